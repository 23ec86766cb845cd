"""Cursor. It has no way to show the person a note at a stop."""

import os
from collections.abc import Iterator

from forge_analyzers.session.event import Answer, Entry, Event
from forge_hooks.agents.claude import edit_in
from forge_hooks.agents.host import (
    Host,
    Payload,
    Reply,
    entries_in,
    records_in,
)

_USUAL_TIMEOUT = 30_000  # milliseconds


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    tool, given = payload.get("tool_name"), payload.part("tool_input")
    command, roots = given.text("command"), payload.get("workspace_roots")
    root = str(roots[0]) if isinstance(roots, list) and roots else ""
    event = Event(
        payload.text("hook_event_name"),
        payload.text("conversation_id", "session_id"),
        os.path.join(_native(root), _native(given.text("cwd") or payload.text("cwd"))),
        payload.text("tool_use_id"),
    )
    if call := payload.text("parent_tool_call_id"):  # a subagent has a conversation of its own
        event.session = call
    if event.name == "subagentStart":
        event.session = payload.text("parent_conversation_id") or event.session
        event.subagent = payload.text("tool_call_id", "subagent_id")
        return event.words("prompt", "")
    transcript = payload.text("transcript_path")
    event.transcript = lambda: entries_in(records_in(transcript), _entries_of)
    if event.name in ("sessionStart", "preCompact"):
        return event.start("new" if event.name == "sessionStart" else "compacting")
    if event.name == "afterAgentResponse":
        return event.words("message", payload.text("text"))
    if event.name == "stop" and payload.get("status") in (None, "completed"):
        return event.stop("", bool(payload.get("loop_count")))
    if event.name == "beforeSubmitPrompt":
        return event.words("prompt", payload.text("prompt"))
    if event.name == "preToolUse" and tool == "Write":
        edit = edit_in(given)
        return event.edit(edit._replace(path=_native(edit.path)))
    if event.name == "postToolUse" and tool == "Shell":
        result = payload.part("tool_output")
        code, output = result.get("exitCode"), result.text("output", "stdout")
        if "shell_id" in result or _has_timed_out(given.get("timeout"), payload.get("duration")):
            return event.running("", command, output)
        return event.shell(command, output, code) if isinstance(code, int) else None
    if event.name == "postToolUseFailure" and tool == "Shell":
        if payload.get("failure_type") == "permission_denied":
            return None
        cut_short = payload.get("failure_type") == "timeout" or bool(payload.get("is_interrupt"))
        return event.shell(command, payload.text("error_message"), 1, cut_short)
    return None


def _has_timed_out(timeout: object, duration: object) -> bool:
    """Cursor then moves the command to the background, and reports that it exited with 0."""
    if not isinstance(duration, int | float):
        return False
    if isinstance(timeout, int | float):
        return duration >= timeout
    return 0 <= duration - _USUAL_TIMEOUT < _USUAL_TIMEOUT / 10


def reply(event: Event, answer: Answer) -> Reply:
    if event.kind == "stop":
        return {"followup_message": answer.text} if answer.sends_back else {}
    return {"additional_context": answer.text}


def _entries_of(record: Payload) -> Iterator[Entry]:
    for part in record.part("message").parts("content"):
        if part.text("name") in ("Write", "StrReplace", "ApplyPatch"):
            yield "edit", ""
        elif part.text("name"):
            yield "tool", part.text("name")
        elif record.get("role") == "assistant":
            yield "agent", part.text("text")
        elif record.get("role") == "user":
            yield "person", part.text("text")


def _native(path: str) -> str:
    """On Windows the editor gives the path of a URI, as `/c:/code`."""
    return path[1:] if path[:1] == "/" and path[2:4] == ":/" else path


HOST = Host(
    "Cursor",
    ".cursor/hooks.json",
    parse,
    reply,
    matchers={
        "beforeSubmitPrompt": None,
        "preToolUse": "Write",
        "postToolUse": "Shell",
        "postToolUseFailure": "Shell",
        "afterAgentResponse": None,
        "stop": None,
        "subagentStart": None,
        "sessionStart": None,
        "preCompact": None,
    },
    # No guard suits both a here-document after the command and PowerShell's pipe before it, and
    # Cursor does not take a missing program for a refusal.
    handler={"command": "{command}", "timeout": 30},
    defaults={"version": 1},
    home_files=("hooks.json",),
)
