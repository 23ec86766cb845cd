"""Codex CLI, whose settings and replies have the shape of Claude Code's."""

import os
from collections.abc import Iterator

from forge_analyzers.session.event import Entry, Event, FileEdit
from forge_hooks.agents import claude
from forge_hooks.agents.host import (
    Host,
    Payload,
    records_in,
)

_FILE_HEADERS = ("*** Add File: ", "*** Delete File: ", "*** Update File: ")
# So that a teammate without forge sees no error. No guard suits both of Windows' shells.
_GUARDED = "{command}" if os.name == "nt" else "({command} || exit 0)"


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    event, tool = claude.begin(payload, _entries_of), payload.get("tool_name")
    command = payload.part("tool_input").text("command")
    if event.name == "SessionStart":
        return claude.session_start(event, payload)
    if event.name == "UserPromptSubmit":
        return event.words("prompt", payload.text("prompt"))
    if event.name == "PreToolUse" and tool == "apply_patch":
        return event.edit(*edits_in_patch(command))
    if event.name == "PostToolUse" and tool == "Bash":
        return _after_shell(event, command, payload)
    if event.name == "Stop":
        return claude.stop(event, payload)
    return None


def edits_in_patch(patch: str) -> list[FileEdit]:
    """One for each hunk. The patch has no line numbers, so its context has to find the place."""
    hunks: list[tuple[str, list[str], list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        if line.startswith(_FILE_HEADERS):
            hunks.append((line.partition(": ")[2].strip(), [], []))
        elif hunks and line.startswith("@@") and (hunks[-1][1] or hunks[-1][2]):
            hunks.append((hunks[-1][0], [], []))
        elif hunks and line[:1] in (" ", "-", "+"):
            _, old, new = hunks[-1]
            if line[0] != "+":
                old.append(line[1:])
            if line[0] != "-":
                new.append(line[1:])
    return [
        FileEdit(path, "\n".join(old), "\n".join(new) if old else "") for path, old, new in hunks
    ]


def _after_shell(event: Event, command: str, payload: Payload) -> Event:
    if whole := _execution_in(payload.text("transcript_path"), event.call, command):
        code = whole.get("exit_code")
        output = whole.text("aggregated_output")
        return event.shell(command, output, code if isinstance(code, int) else None)
    output = payload.text("tool_response") or payload.part("tool_response").text("output", "stdout")
    return event.shell(command, output, None, output.startswith("command timed out after"))


def _execution_in(transcript: str, call: str, command: str) -> Payload | None:
    """It has the exit code, and all the output of a slow command, whose hook gets only the last."""
    from forge_analyzers.runners.command_line import checks_in

    for record in records_in(transcript, call) if call and checks_in(command) else ():
        item = _item_of(record)
        if item.get("id") == call and "aggregated_output" in item:
            return item
    return None


def _item_of(record: Payload) -> Payload:
    payload = record.part("payload")
    return payload.part("item") if payload.get("type") == "item_completed" else Payload({})


def _entries_of(record: Payload) -> Iterator[Entry]:
    payload, item = record.part("payload"), _item_of(record)
    if item.get("type") == "FileChange" or payload.get("name") == "apply_patch":
        yield "edit", ""
    elif payload.text("type").endswith("_call"):
        yield "tool", payload.text("name", "type")
    elif record.get("type") == "response_item" and payload.get("role") in ("assistant", "user"):
        text = "\n".join(part.text("text") for part in payload.parts("content"))
        yield ("agent", text) if payload["role"] == "assistant" else ("person", text)


HOST = Host(
    "Codex",
    ".codex/hooks.json",
    parse,
    claude.reply,
    matchers={
        "UserPromptSubmit": None,
        "PreToolUse": "apply_patch",
        "PostToolUse": "Bash",
        "Stop": None,
        "SessionStart": None,
    },
    handler={"type": "command", "command": _GUARDED, "timeout": 30},
    nests_handlers=True,
    home_variable="CODEX_HOME",
    home_files=("hooks.json", "config.toml"),
    local_files=(".codex/config.toml",),
    off_switch=("features.hooks", False),
    if_never_ran="trust the hooks in its /hooks",
)
