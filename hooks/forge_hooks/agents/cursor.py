"""Cursor. It gets no note at a stop: all that it takes there starts another turn."""

from __future__ import annotations

from forge_hooks.agents.claude import edit_in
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
    roots = payload.get("workspace_roots")
    root = str(roots[0]) if isinstance(roots, list) and roots else ""
    event = Event(
        text_in(payload, "hook_event_name"),
        text_in(payload, "conversation_id", "session_id"),
        text_in(given, "cwd") or text_in(payload, "cwd") or root,
        text_in(payload, "tool_use_id"),
    )
    if event.name == "beforeSubmitPrompt":
        return event.prompt(text_in(payload, "prompt"))
    if event.name == "preToolUse" and tool == "Write":
        return event.edit(edit_in(given))
    if event.name == "postToolUse" and tool == "Shell":
        output = text_in(object_in(payload.get("tool_output")), "output", "stdout")
        return event.shell(text_in(given, "command"), output, 0)
    if event.name == "postToolUseFailure" and tool == "Shell":
        cut_short = bool(payload.get("is_interrupt")) or payload.get("failure_type") == "timeout"
        return event.shell(
            text_in(given, "command"), text_in(payload, "error_message"), 1, cut_short
        )
    return None


def reply(event: Event, text: str) -> Payload:
    return {"additional_context": text}


def hooks(command: str) -> dict[str, Payload]:
    return {
        name: {"command": command, **({"matcher": matcher} if matcher else {}), "timeout": 30}
        for name, matcher in _MATCHERS.items()
    }
