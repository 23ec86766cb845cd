"""Claude Code."""

from __future__ import annotations

import os

from forge_hooks.agents.event import (
    Event,
    FileEdit,
    never_failing,
    number_after,
    object_in,
    saved_output,
    text_in,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from forge_hooks.agents.event import Payload

SETTINGS = ".claude/settings.json"
DEFAULTS: Payload = {}

_EDIT_TOOLS = ("Edit", "Write", "NotebookEdit")
_SHELL_TOOLS = ("Bash", "PowerShell")
_MATCHERS = {
    "UserPromptSubmit": None,
    "PreToolUse": "|".join(_EDIT_TOOLS),
    "PostToolUse": "|".join(_SHELL_TOOLS),
    "PostToolUseFailure": "|".join(_SHELL_TOOLS),
    "Stop": None,
}


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    event, tool, given = begin(payload), payload.get("tool_name"), payload.get("tool_input")
    if event.name == "UserPromptSubmit" and payload.get("source") in (None, "user", "sdk"):
        return event.prompt(text_in(payload, "prompt"))
    if event.name == "PreToolUse" and tool in _EDIT_TOOLS:
        return event.edit(edit_in(given))
    if event.name == "PostToolUse" and tool in _SHELL_TOOLS:
        response = object_in(payload.get("tool_response"))
        if response.get("backgroundTaskId"):
            return None
        saved = saved_output(text_in(response, "persistedOutputPath"))
        output = f"{saved or text_in(response, 'stdout')}\n{text_in(response, 'stderr')}"
        return event.shell(text_in(given, "command"), output, 0, bool(response.get("interrupted")))
    if event.name == "PostToolUseFailure" and tool in _SHELL_TOOLS:
        first, _, rest = text_in(payload, "error").partition("\n")
        code = number_after(first, "Exit code ")
        output = f"{first}\n{rest}" if code is None else rest
        cut_short = bool(payload.get("is_interrupt")) or rest.startswith("Command timed out")
        return event.shell(text_in(given, "command"), output, code or 1, cut_short)
    if event.name == "Stop" and not payload.get("stop_hook_active"):
        return event.stop(text_in(payload, "last_assistant_message"))
    return None


def reply(event: Event, text: str) -> Payload:
    if event.kind == "stop":  # context would keep the turn going
        return {"systemMessage": text}
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def hooks(command: str) -> dict[str, Payload]:
    # Copilot runs these too, and refuses an edit whose hook fails.
    return nested(_MATCHERS, never_failing(command), timeout=30)


def begin(payload: Payload) -> Event:
    """From the fields that Codex and Gemini CLI have too."""
    session = "/".join(filter(None, (text_in(payload, "session_id"), text_in(payload, "agent_id"))))
    name, folder = text_in(payload, "hook_event_name"), text_in(payload, "cwd")
    return Event(name, session, folder, text_in(payload, "tool_use_id"))


def edit_in(given: object) -> FileEdit:
    path = text_in(given, "file_path", "notebook_path", "path", "filePath")
    new = text_in(given, "new_string", "new_str", "content", "file_text")
    return FileEdit(path, text_in(given, "old_string", "old_str"), new)


def guarded(command: str) -> str:
    """So that a teammate without forge sees no error. No form suits both of Windows' shells."""
    return command if os.name == "nt" else f"({command} || exit 0)"


def nested(matchers: dict[str, str | None], command: str, timeout: int) -> dict[str, Payload]:
    handlers: Payload = {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
    return {
        name: {"matcher": matcher, **handlers} if matcher else handlers
        for name, matcher in matchers.items()
    }
