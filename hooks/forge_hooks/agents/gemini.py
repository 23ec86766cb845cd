"""Gemini CLI. It takes no context before a tool, so advice on an edit follows the edit."""

from __future__ import annotations

from forge_hooks.agents.claude import begin, edit_in, nested, reply
from forge_hooks.agents.event import Event, number_after, text_in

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
        content = text_in(payload.get("tool_response"), "llmContent").strip()
        content = content.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>")
        lines, own = content.strip().removeprefix("Output: ").split("\n"), ""
        while lines and lines[-1].startswith(_OWN_LINES):
            own += lines.pop() + "\n"
        cut_short = "Signal: " in own or content.lstrip().startswith("Command was ")
        code = number_after(own, "Exit Code: ") or 0
        return event.shell(text_in(given, "command"), "\n".join(lines), code, cut_short)
    if event.name == "AfterAgent" and not payload.get("stop_hook_active"):
        return event.stop(text_in(payload, "prompt_response"))
    return None


def hooks(command: str) -> dict[str, Payload]:
    return nested(_MATCHERS, command, timeout=30_000)  # milliseconds
