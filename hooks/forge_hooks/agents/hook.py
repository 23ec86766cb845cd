"""`forge hook HOST`: one payload in, one JSON object or nothing out, and always exit 0."""

import json
import os
import sys

from forge_analyzers.git.location import locate
from forge_analyzers.session.record import note_run
from forge_analyzers.session.respond import respond
from forge_hooks.agents.host import Payload, Reply, load_host

MAX_PAYLOAD_BYTES = 32 * 1024 * 1024
MAX_CHARACTERS = 4000  # hosts drop or cut context from about 10,000


def main(name: str, arguments: list[str]) -> int:
    try:
        content = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES)
        payload = Payload(content.decode(errors="replace").lstrip("\ufeff").strip())
        if reply := _reply(name, payload, arguments):
            os.write(1, json.dumps(reply).encode() + b"\n")
    except (Exception, KeyboardInterrupt):
        # Not even a word on standard error, which Gemini CLI reads in place of empty output.
        if os.environ.get("FORGE_DEBUG"):
            import traceback

            traceback.print_exc()
    return 0


def _reply(name: str, payload: Payload, arguments: list[str]) -> Reply | None:
    name = _sender(name, payload)
    host = load_host(name)
    event = host.parse(payload, [word for word in arguments if not word.startswith("-")])
    if event is None:
        return None
    event.folder, event.session = event.folder or os.getcwd(), event.session[:200] or name
    where = locate(event.folder)
    if where is None:
        return None
    note_run(where.common_dir, name)
    answer = respond(event, where)
    if not (text := answer.text):
        return None
    from forge_hooks.output.terminal import safe

    if event.kind != "edit":  # which has no time, and quotes only what was stored redacted
        from forge_analyzers.base.redaction import redact

        text = redact(text)
    text = "\n".join(map(safe, f"forge: {text}".split("\n")))
    return host.reply(event, answer._replace(text=text[:MAX_CHARACTERS]))


def _sender(name: str, payload: Payload) -> str:
    """Cursor and Copilot also call the hooks in Claude Code's settings, with their own payloads."""
    if "cursor_version" in payload:
        return "cursor"
    is_copilots = not {"sessionId", "tool_result", "timestamp"}.isdisjoint(payload)
    return "copilot" if name == "claude" and is_copilots else name
