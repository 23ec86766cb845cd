"""`forge hook HOST`: one payload in, one JSON object or nothing out, and always exit 0."""

from __future__ import annotations

import json
import os
import sys

from forge_analyzers.git.location import locate
from forge_analyzers.session.marks import first_time, keep, kept, note_run
from forge_hooks.agents.event import TURN_FLAG

TYPE_CHECKING = False
if TYPE_CHECKING:
    from forge_analyzers.git.location import Location
    from forge_hooks.agents.event import Event, Host, Payload

MAX_PAYLOAD_BYTES = 32 * 1024 * 1024
MAX_CHARACTERS = 4000  # hosts drop or cut context from about 10,000


def main(name: str, arguments: list[str]) -> int:
    try:
        content = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES)
        payload = json.loads(content.decode(errors="replace").lstrip("\ufeff"))
        if isinstance(payload, dict) and (answer := _answer(name, payload, arguments)):
            os.write(1, json.dumps(answer).encode() + b"\n")
    except (Exception, KeyboardInterrupt):
        # Not even a word on standard error, which Gemini CLI reads in place of empty output.
        if os.environ.get("FORGE_DEBUG"):
            import traceback

            traceback.print_exc()
    return 0


def load_host(name: str) -> Host:
    host: Host = __import__(f"forge_hooks.agents.{name}", fromlist=["parse"])
    return host


def _answer(name: str, payload: Payload, arguments: list[str]) -> Payload | None:
    name = _sender(name, payload)
    host = load_host(name)
    event = host.parse(payload, [word for word in arguments if word != TURN_FLAG])
    if event is None or event.kind is None:
        return None
    event.folder, event.session = event.folder or os.getcwd(), event.session[:200] or name
    where = locate(event.folder)
    if where is None:
        return None
    note_run(where.common_dir, name)
    event.may_turn = TURN_FLAG in arguments
    _join_parent(event, where)
    handler = __import__(f"forge_hooks.agents.on_{event.kind}", fromlist=["respond"])
    # Two settings files may both call forge for one tool call.
    if not handler.wanted(event, where) or (
        event.call and not first_time(where.common_dir, event.session, event.kind, event.call)
    ):
        return None
    text: str | None = handler.respond(event, where)
    if event.kind in ("prompt", "edit", "shell") and not event.subagent:
        text = "\n".join(filter(None, (_take_waiting(event, where), text)))
    if not text:
        return None
    from forge_hooks.output.terminal import safe

    if event.kind != "edit":  # which has no time, and quotes only what was stored redacted
        from forge_analyzers.base.redaction import redact

        text = redact(text)
    lines = map(safe, f"forge: {text}".split("\n"))
    return host.reply(event, "\n".join(lines)[:MAX_CHARACTERS])


def _join_parent(event: Event, where: Location) -> None:
    """A subagent with an id of its own may name its parent only at its prompt."""
    if event.subagent and event.kind == "prompt":
        parent = kept(where.common_dir, event.session, "parent") or event.session
        keep(where.common_dir, event.subagent, "parent", parent)
    if parent := kept(where.common_dir, event.session, "parent"):
        event.session, event.subagent = parent, event.subagent or event.session


def _take_waiting(event: Event, where: Location) -> str:
    """What an event that takes no answer has left to be said."""
    if text := kept(where.common_dir, event.session, "to say"):
        keep(where.common_dir, event.session, "to say", "")
    return text


def _sender(name: str, payload: Payload) -> str:
    """Cursor and Copilot also call the hooks in Claude Code's settings, with their own payloads."""
    if "cursor_version" in payload:
        return "cursor"
    copilots = not {"sessionId", "tool_result", "timestamp"}.isdisjoint(payload)
    return "copilot" if name == "claude" and copilots else name
