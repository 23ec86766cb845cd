"""GitHub Copilot. Under its own event names a payload has none, so the command line says which.

It gets no note at a stop: all that it takes there starts another turn.
"""

from __future__ import annotations

from forge_hooks.agents.claude import edit_in
from forge_hooks.agents.event import Event, number_after, object_in, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from forge_hooks.agents.event import Payload

SETTINGS = ".github/hooks/forge.json"
DEFAULTS: Payload = {"version": 1}

_EVENTS = ("userPromptSubmitted", "preToolUse", "postToolUse", "postToolUseFailure")
_EXIT = "<exited with exit code "


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    name = (text_in(payload, "hook_event_name") or "".join(arguments[:1])).lower()
    session, call = text_in(payload, "sessionId", "session_id"), text_in(payload, "tool_use_id")
    event = Event(name, session, text_in(payload, "cwd"), call)
    tool = text_in(payload, "toolName", "tool_name").lower()
    given = object_in(payload.get("toolArgs", payload.get("tool_input")))
    if name.startswith("userpromptsubmit"):
        return event.prompt(text_in(payload, "prompt"))
    if name == "pretooluse" and tool in ("edit", "create", "write"):
        return event.edit(edit_in(given))
    if name.startswith("posttooluse") and tool in ("bash", "powershell"):
        result = payload.get("toolResult", payload.get("tool_result"))
        error = text_in(payload, "error")
        output = text_in(result, "textResultForLlm", "text_result_for_llm") or error
        code = number_after(output, _EXIT)
        output = output if code is None else output.rpartition(_EXIT)[0]
        return event.shell(text_in(given, "command"), output, code or (1 if error else code))
    return None


def reply(event: Event, text: str) -> Payload:
    return {"additionalContext": text}


def hooks(command: str) -> dict[str, Payload]:
    call, separator, fallback = command.partition(" || ")
    return {
        name: {"type": "command", "bash": f"{call} {name}{separator}{fallback}", "timeoutSec": 30}
        for name in _EVENTS
    }
