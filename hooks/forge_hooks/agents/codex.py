"""Codex CLI, whose settings and replies have the shape of Claude Code's."""

from __future__ import annotations

from forge_hooks.agents.claude import begin, guarded, nested, reply, session_start
from forge_hooks.agents.event import (
    TURN_FLAG,
    Event,
    FileEdit,
    list_in,
    number_after,
    object_in,
    text_in,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from forge_hooks.agents.event import Payload
    from forge_hooks.agents.transcript import Entry

__all__ = ["DEFAULTS", "SETTINGS", "hooks", "parse", "reply"]

SETTINGS = ".codex/hooks.json"
DEFAULTS: Payload = {}

_MATCHERS = {
    "UserPromptSubmit": None,
    "PreToolUse": "apply_patch",
    "PostToolUse": "Bash",
    "Stop": None,
    "SessionStart": None,
}
_FILE_HEADERS = ("*** Add File: ", "*** Delete File: ", "*** Update File: ")
_SHELLS = ("sh", "bash", "zsh", "powershell", "pwsh")


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    event, tool = begin(payload, _entries_of), payload.get("tool_name")
    command = text_in(payload.get("tool_input"), "command")
    if event.name == "SessionStart":
        return session_start(event, payload)
    if event.name == "UserPromptSubmit":
        return event.prompt(text_in(payload, "prompt"))
    if event.name == "PreToolUse" and tool == "apply_patch":
        return event.edit(*edits_in_patch(command))
    if event.name == "PostToolUse" and tool == "Bash":
        return _after_shell(event, _script_in(command), payload.get("tool_response"))
    if event.name == "Stop":
        is_continued = bool(payload.get("stop_hook_active"))
        return event.stop(text_in(payload, "last_assistant_message"), is_continued)
    return None


def hooks(command: str) -> dict[str, Payload]:
    return nested(_MATCHERS, guarded(f"{command} {TURN_FLAG}"), timeout=30)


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


def _after_shell(event: Event, command: str, response: object) -> Event | None:
    if whole := _execution_in_transcript(event, command):
        code = whole.get("exit_code")
        output = text_in(whole, "aggregated_output")
        return event.shell(command, output, code if isinstance(code, int) else None)
    output = response if isinstance(response, str) else text_in(response, "output", "stdout")
    # Hooks get the bare output, with no exit code. The model's copy has a header with one.
    header, found, body = output.partition("\nOutput:\n")
    if not (found and "Wall time" in header and len(header) < 500):
        return event.shell(command, output, None, output.startswith("command timed out after"))
    code = number_after(header.replace("Exit code: ", "with code "), "with code ")
    return None if "Process running" in header else event.shell(command, body, code)


def _execution_in_transcript(event: Event, command: str) -> Payload | None:
    """It has the exit code, and all the output of a slow command, whose hook gets only the last."""
    from forge_analyzers.runners.command_line import checks_in
    from forge_hooks.agents.transcript import records_with

    records = records_with(event.transcript, event.call) if event.call else ()
    for record in records if checks_in(command) else ():
        item = _item_of(record)
        if item.get("id") == event.call and "aggregated_output" in item:
            return item
    return None


def _item_of(record: Payload) -> Payload:
    payload = object_in(record.get("payload"))
    return object_in(payload.get("item")) if payload.get("type") == "item_completed" else {}


def _entries_of(record: Payload) -> Iterator[Entry]:
    payload, item = object_in(record.get("payload")), _item_of(record)
    yield "conversation", text_in(payload, "forked_from_id")
    if item.get("type") == "FileChange" or payload.get("name") == "apply_patch":
        yield "edit", ""
    elif record.get("type") == "response_item" and payload.get("role") in ("assistant", "user"):
        text = "\n".join(text_in(part, "text") for part in list_in(payload, "content"))
        yield ("agent", text) if payload["role"] == "assistant" else ("person", text)


def _script_in(command: str) -> str:
    """A tool that takes an argument list reports it joined, as `bash -lc 'cd web && npm test'`."""
    import shlex

    from forge_analyzers.runners.shell import MAX_CHARACTERS

    try:
        program, *options, script = shlex.split(command[:MAX_CHARACTERS])
    except ValueError:
        return command
    name = program.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    only_options = all(option.startswith("-") for option in options)
    takes_script = options[-1:] in (["-c"], ["-lc"], ["-Command"])
    return script if name in _SHELLS and only_options and takes_script else command
