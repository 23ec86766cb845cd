"""Gemini CLI. It takes no context before a tool, so advice on an edit follows the edit."""

import os
from collections.abc import Iterator

from forge_analyzers.session.event import Answer, Entry, Event
from forge_hooks.agents import claude
from forge_hooks.agents.host import (
    NEVER_FAILING,
    Host,
    Payload,
    Reply,
    between,
    number_after,
)

_EDIT_TOOLS = ("replace", "write_file")
_OWN_LINES = ("Exit Code: ", "Signal: ", "Process Group PGID: ", "Background PIDs: ")


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    event = claude.begin(payload, _entries_of)
    event.hooks_prompt = True
    tool, given = payload.get("tool_name"), payload.part("tool_input")
    response = payload.part("tool_response")
    if event.name == "SessionStart":
        return claude.session_start(event, payload)
    if event.name == "PreCompress" and payload.get("trigger") != "auto":
        return event.start("compacting")
    if event.name == "BeforeAgent":
        return event.words("prompt", payload.text("prompt"))
    if event.name == "AfterTool" and tool in _EDIT_TOOLS:
        # Of a tool that failed, the model is given only the error.
        return None if response.get("error") else event.edit(claude.edit_in(given))
    if event.name == "AfterTool" and tool == "run_shell_command":
        event.folder = os.path.join(event.folder, given.text("dir_path"))
        content = response.get("llmContent")
        # Where another hook has changed the command, a remark on that follows the result.
        result = content[0] if isinstance(content, list) and content else content
        return _after_shell(
            event, given.text("command"), str(result), payload.text("transcript_path")
        )
    if event.name == "AfterAgent":
        is_continued = bool(payload.get("stop_hook_active"))
        return event.stop(_last_words(event, payload, is_continued), is_continued)
    return None


def reply(event: Event, answer: Answer) -> Reply:
    if answer.sends_back:
        return {"decision": "deny", "reason": answer.text}
    return claude.reply(event, answer)


def _last_words(event: Event, payload: Payload, is_continued: bool) -> str:
    """The payload has all that was said since the person's prompt, claims taken back included."""
    everything = payload.text("prompt_response")
    last = event.last_message() if is_continued or "\n" in everything else ""
    return last if last and everything.rstrip().endswith(last.rstrip()) else everything


def _entries_of(record: Payload) -> Iterator[Entry]:
    parts = "\n".join(part.text("text") for part in record.parts("content"))
    text = record.text("content") or parts
    if record.get("type") == "user":
        yield "person", text
    elif record.get("type") == "gemini":
        yield "agent", text
        for name in (call.text("name") for call in record.parts("toolCalls")):
            yield ("edit", "") if name in _EDIT_TOOLS else ("tool", name)


def _after_shell(event: Event, command: str, result: str, transcript: str) -> Event | None:
    result = result.strip().removeprefix("<untrusted_context>")
    result = result.removesuffix("</untrusted_context>").strip()
    pid = between(result[:200], "(PID: ", ")")
    if "background" in result[:40] and pid.isdecimal() and transcript:
        # The transcript is in tmp/PROJECT/chats/.
        logs = os.path.join(os.path.dirname(transcript), "..", "..", "background-processes")
        return event.running(pid, command, log=os.path.join(logs, f"background-{pid}.log"))
    if not result.startswith("Output: "):  # refused or cancelled
        return None
    lines, own = result.removeprefix("Output: ").split("\n"), ""
    while lines and lines[-1].startswith(_OWN_LINES):
        own += lines.pop() + "\n"
    output = "" if lines == ["(empty)"] else "\n".join(lines)
    return event.shell(command, output, number_after(own, "Exit Code: ") or 0, "Signal: " in own)


HOST = Host(
    "Gemini CLI",
    ".gemini/settings.json",
    parse,
    reply,
    matchers={
        "BeforeAgent": None,
        "AfterTool": "replace|write_file|run_shell_command",
        "AfterAgent": None,
        "SessionStart": None,
        # As "auto" it comes before each request to the model, even if nothing is compressed.
        "PreCompress": "manual",
    },
    handler={"type": "command", "command": NEVER_FAILING, "timeout": 30_000},  # milliseconds
    nests_handlers=True,
    home_files=("settings.json",),
    off_switch=("hooksConfig.enabled", False),
    needs_root=True,
    if_never_ran="start it in the root and not in a subfolder",
)
