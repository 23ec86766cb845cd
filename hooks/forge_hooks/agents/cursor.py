"""Cursor. It has no way to show the person a note at a stop."""

from __future__ import annotations

import os

from forge_hooks.agents.claude import edit_in
from forge_hooks.agents.event import TURN_FLAG, Event, list_in, object_in, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from forge_hooks.agents.event import Payload
    from forge_hooks.agents.transcript import Entry

SETTINGS = ".cursor/hooks.json"
DEFAULTS: Payload = {"version": 1}

_MATCHERS = {
    "beforeSubmitPrompt": None,
    "preToolUse": "Write",
    "postToolUse": "Shell",
    "postToolUseFailure": "Shell",
    "afterAgentResponse": None,
    "stop": None,
    "sessionStart": None,
    "preCompact": None,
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
    event.transcript, event.reader = text_in(payload, "transcript_path"), _entries_of
    if event.name in ("sessionStart", "preCompact"):
        return event.start("new" if event.name == "sessionStart" else "compacting")
    if event.name == "afterAgentResponse":
        return event.message(text_in(payload, "text"))
    if event.name == "stop" and payload.get("status") in (None, "completed"):
        return event.stop("", bool(payload.get("loop_count")))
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
        if payload.get("failure_type") == "permission_denied":
            return None
        cut_short = payload.get("failure_type") == "timeout" or bool(payload.get("is_interrupt"))
        return event.shell(command, text_in(payload, "error_message"), 1, cut_short)
    return None


def reply(event: Event, text: str) -> Payload:
    if event.kind == "stop":
        return {"followup_message": text} if event.takes_turn else {}
    return {"additional_context": text}


def hooks(command: str) -> dict[str, Payload]:
    """With no guard, as none suits both a here-document after it and PowerShell's pipe before it.

    Cursor does not take a missing program for a refusal.
    """
    return {
        name: {
            "command": f"{command} {TURN_FLAG}",
            **({"matcher": matcher} if matcher else {}),
            "timeout": 30,
        }
        for name, matcher in _MATCHERS.items()
    }


def _entries_of(record: Payload) -> Iterator[Entry]:
    for part in list_in(record.get("message"), "content"):
        if text_in(part, "name") in ("Write", "StrReplace", "ApplyPatch"):
            yield "edit", ""
        elif record.get("role") == "assistant":
            yield "agent", text_in(part, "text")
        elif record.get("role") == "user":
            yield "person", text_in(part, "text")


def _native(path: str) -> str:
    """On Windows the editor gives the path of a URI, as `/c:/code`."""
    return path[1:] if path[:1] == "/" and path[2:4] == ":/" else path
