"""opencode, through forge's own plugin, opencode.js.

That names events and takes replies as Claude Code does. Tools and prompts are opencode's.
"""

import os
from collections.abc import Iterator

from forge_analyzers.session.event import Entry, Event, FileEdit
from forge_hooks.agents import claude
from forge_hooks.agents.codex import edits_in_patch
from forge_hooks.agents.host import (
    Host,
    Payload,
    entries_in,
)

_EDIT_TOOLS = ("edit", "write", "apply_patch")


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    event, given = claude.begin(payload, _entries_of), payload.part("tool_input")
    event.transcript = lambda: entries_in(reversed(payload.parts("parts")), _entries_of)
    if event.name == "SessionStart":
        return claude.session_start(event, payload)
    if event.name == "UserPromptSubmit":
        return event.words("prompt", _unquoted(payload.text("prompt")))
    if event.name == "PreToolUse":
        return event.edit(*_edits_in(given))
    if event.name == "PostToolUse":
        return _after_shell(event, given, payload.part("tool_response"))
    if event.name == "Stop":
        return claude.stop(event, payload)
    return None


def _entries_of(part: Payload) -> Iterator[Entry]:
    if name := part.text("tool"):
        yield ("edit", "") if name in _EDIT_TOOLS else ("tool", name)
    else:
        yield "agent", part.text("text")


def _edits_in(given: Payload) -> list[FileEdit]:
    if patch := given.text("patchText"):
        return edits_in_patch(patch)
    old, new = given.text("oldString"), given.text("newString", "content")
    return [FileEdit(given.text("filePath"), old, new)]


def _after_shell(event: Event, given: Payload, result: Payload) -> Event:
    event.folder = os.path.join(event.folder, given.text("workdir"))
    facts = result.part("metadata")
    event.log, output = facts.text("outputPath"), result.text("output")
    code = facts.get("exit")
    if not isinstance(code, int):  # it ran out of time, or the person stopped it
        output = output.partition("\n\n<shell_metadata>")[0]
        return event.shell(given.text("command"), output, None, interrupted=True)
    return event.shell(given.text("command"), "" if output == "(no output)" else output, code)


def _unquoted(prompt: str) -> str:
    """`opencode run` puts an argument that holds a space in quotes, and escapes those in it."""
    inside = prompt[1:-1]
    if prompt == f'"{inside}"' and '"' not in inside.replace('\\"', ""):
        return inside.replace('\\"', '"')
    return prompt


HOST = Host("opencode", ".opencode/plugins/forge.js", parse, claude.reply)
