"""Cursor. It gets no note at a stop: all that it takes there starts another turn."""

from __future__ import annotations

import os

from forge_hooks.agents.claude import edit_in, guarded
from forge_hooks.agents.event import Event, object_in, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from forge_hooks.agents.event import Payload

SETTINGS = ".cursor/hooks.json"
DEFAULTS: Payload = {"version": 1}

_MATCHERS = {
    "beforeSubmitPrompt": None,
    "preToolUse": "Write",
    "postToolUse": "Shell",
    "postToolUseFailure": "Shell",
}


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    tool, given = payload.get("tool_name"), object_in(payload.get("tool_input"))
    command, roots = text_in(given, "command"), payload.get("workspace_roots")
    root = str(roots[0]) if isinstance(roots, list) and roots else ""
    event = Event(
        text_in(payload, "hook_event_name"),
        text_in(payload, "conversation_id", "session_id"),
        os.path.join(_native(root), _native(text_in(given, "cwd") or text_in(payload, "cwd"))),
        text_in(payload, "tool_use_id"),
    )
    if event.name == "beforeSubmitPrompt":
        return event.prompt(text_in(payload, "prompt"))
    if event.name == "preToolUse" and tool == "Write":
        edit = edit_in(given)
        edit.path = _native(edit.path)
        return event.edit(edit)
    if event.name == "postToolUse" and tool == "Shell":
        result = object_in(payload.get("tool_output"))
        code, output = result.get("exitCode"), text_in(result, "output", "stdout")
        return event.shell(command, output, code) if isinstance(code, int) else None
    if event.name == "postToolUseFailure" and tool == "Shell":
        unfinished = payload.get("failure_type") in ("timeout", "permission_denied")
        cut_short = unfinished or bool(payload.get("is_interrupt"))
        return event.shell(command, text_in(payload, "error_message"), 1, cut_short)
    return None


def reply(event: Event, text: str) -> Payload:
    return {"additional_context": text}


def hooks(command: str) -> dict[str, Payload]:
    """Cursor appends the payload as a here-document, which has to reach forge and not the guard."""
    return {
        name: {
            "command": guarded(command),
            **({"matcher": matcher} if matcher else {}),
            "timeout": 30,
        }
        for name, matcher in _MATCHERS.items()
    }


def _native(path: str) -> str:
    """On Windows the editor gives the path of a URI, as `/c:/code`."""
    return path[1:] if path[:1] == "/" and path[2:4] == ":/" else path
