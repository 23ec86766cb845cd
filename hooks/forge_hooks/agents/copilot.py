"""GitHub Copilot. Under its own event names a payload has none, so the command line says which."""

from __future__ import annotations

import os

from forge_analyzers.git.location import locate
from forge_hooks.agents.claude import edit_in
from forge_hooks.agents.codex import edits_in_patch
from forge_hooks.agents.event import (
    Event,
    never_failing,
    number_after,
    object_in,
    saved_output,
    text_in,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from forge_hooks.agents.event import Payload

SETTINGS = ".github/hooks/forge.json"
DEFAULTS: Payload = {"version": 1}

_MATCHERS = {
    "userPromptSubmitted": None,
    "preToolUse": "edit|create|apply_patch",
    "postToolUse": "bash|powershell",
    "postToolUseFailure": None,  # it takes no matcher
    "agentStop": None,
}
_UNFINISHED = ("<command with shellId", "<command started in")


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    name = (text_in(payload, "hook_event_name") or "".join(arguments[:1])).lower()
    session, call = text_in(payload, "sessionId", "session_id"), text_in(payload, "tool_use_id")
    event = Event(name, session, text_in(payload, "cwd"), call)
    if not arguments and _has_own_hooks(event.folder):
        return None  # a copy by way of Claude Code's settings, with no id to tell it by
    tool = text_in(payload, "toolName", "tool_name").lower()
    given = payload.get("toolArgs", payload.get("tool_input"))
    fields = object_in(given)
    if name.startswith("userpromptsubmit"):
        return event.prompt(text_in(payload, "prompt"))
    if name == "pretooluse" and tool in ("edit", "create", "write", "apply_patch"):
        patch = given if isinstance(given, str) and not fields else text_in(fields, "input")
        return event.edit(*edits_in_patch(patch), edit_in(fields))
    if name.startswith("posttooluse") and tool in ("bash", "powershell"):
        return _after_shell(event, text_in(fields, "command"), payload)
    if name in ("agentstop", "stop") and not payload.get("stop_hook_active"):
        return event.stop(text_in(payload, "last_assistant_message"))
    return None


def reply(event: Event, text: str) -> Payload:
    if event.kind == "stop":  # a line in the timeline; all else would start another turn
        return {"type": "progress", "message": text}
    return {"additionalContext": text}


def hooks(command: str) -> dict[str, Payload]:
    return {
        name: {
            "type": "command",
            **({"matcher": matcher} if matcher else {}),
            **dict.fromkeys(("bash", "powershell"), never_failing(f"{command} {name}")),
            "timeoutSec": 30,
        }
        for name, matcher in _MATCHERS.items()
    }


def _has_own_hooks(folder: str) -> bool:
    where = locate(folder)
    return where is not None and os.path.exists(os.path.join(where.root, SETTINGS))


def _after_shell(event: Event, command: str, payload: Payload) -> Event | None:
    result, error = payload.get("toolResult", payload.get("tool_result")), text_in(payload, "error")
    output = text_in(result, "textResultForLlm", "text_result_for_llm") or error
    # The last line is Copilot's own, as `<shellId: 2 completed with exit code 1>`.
    rest, _, last = output.rstrip().rpartition("\n")
    if any(mark in last for mark in _UNFINISHED):
        return None
    code = number_after(last, " with exit code ") if last.startswith("<") else None
    if code is not None:
        output = rest
    if output.startswith("Output too large"):
        output = saved_output(output.partition("\n")[0].partition("Saved to: ")[2]) or output
    return event.shell(command, output, code or (1 if error else code))
