"""Gemini CLI. It takes no context before a tool, so advice on an edit follows the edit."""

from __future__ import annotations

import os

from forge_hooks.agents.claude import begin, edit_in, nested, reply
from forge_hooks.agents.event import Event, never_failing, number_after, object_in, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from forge_hooks.agents.event import Payload

__all__ = ["DEFAULTS", "SETTINGS", "hooks", "parse", "reply"]

SETTINGS = ".gemini/settings.json"
DEFAULTS: Payload = {}

_MATCHERS = {
    "BeforeAgent": None,
    "AfterTool": "replace|write_file|run_shell_command",
    "AfterAgent": None,
}
_OWN_LINES = ("Exit Code: ", "Signal: ", "Process Group PGID: ", "Background PIDs: ")


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    event, tool, given = begin(payload), payload.get("tool_name"), payload.get("tool_input")
    if event.name == "BeforeAgent":
        return event.prompt(text_in(payload, "prompt"))
    if event.name == "AfterTool" and tool in ("replace", "write_file"):
        return event.edit(edit_in(given))
    if event.name == "AfterTool" and tool == "run_shell_command":
        event.folder = os.path.join(event.folder, text_in(given, "dir_path"))
        content = object_in(payload.get("tool_response")).get("llmContent")
        # Where another hook has changed the command, a remark on that follows the result.
        result = content[0] if isinstance(content, list) and content else content
        return _after_shell(event, text_in(given, "command"), str(result))
    if event.name == "AfterAgent" and not payload.get("stop_hook_active"):
        return event.stop(text_in(payload, "prompt_response"))
    return None


def hooks(command: str) -> dict[str, Payload]:
    return nested(_MATCHERS, never_failing(command), timeout=30_000)  # milliseconds


def _after_shell(event: Event, command: str, result: str) -> Event | None:
    result = result.strip().removeprefix("<untrusted_context>")
    result = result.removesuffix("</untrusted_context>").strip()
    if not result.startswith("Output: "):  # refused, cancelled, or still running
        return None
    lines, own = result.removeprefix("Output: ").split("\n"), ""
    while lines and lines[-1].startswith(_OWN_LINES):
        own += lines.pop() + "\n"
    output = "" if lines == ["(empty)"] else "\n".join(lines)
    return event.shell(command, output, number_after(own, "Exit Code: ") or 0, "Signal: " in own)
