"""GitHub Copilot. Under its own event names a payload has none, so the command line says which."""

import os
import time
from collections.abc import Iterator

from forge_analyzers.git.location import locate
from forge_analyzers.session.event import Answer, Entry, Event
from forge_hooks.agents import claude
from forge_hooks.agents.codex import edits_in_patch
from forge_hooks.agents.host import (
    NEVER_FAILING,
    Host,
    Payload,
    Reply,
    entries_in,
    number_after,
    records_in,
)

_EDIT_TOOLS = ("edit", "create", "write", "apply_patch")
_SHELL_TOOLS = ("bash", "powershell", "read_bash", "read_powershell")
_UNFINISHED = ("<command with shellId", "<command started in")
_HOOK = '"hookType"'
_STOP_BEGINS = ("hook.start", "agentStop")
_SECONDS_FOR_TRANSCRIPT = 2
_CALL = NEVER_FAILING.format(command="{command} {event}")


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    name = (payload.text("hook_event_name") or "".join(arguments[:1])).lower()
    session, call = payload.text("sessionId", "session_id"), payload.text("tool_use_id")
    event = Event(name, session, payload.text("cwd"), call)
    if not arguments and _has_own_hooks(event.folder):
        return None  # a copy by way of Claude Code's settings, with no id to tell it by
    if parent := payload.text("parentAgentId"):
        event.session, event.subagent = parent, session
    transcript = payload.text("transcriptPath", "transcript_path")
    event.transcript = lambda: entries_in(records_in(transcript), _entries_of)
    tool = payload.text("toolName", "tool_name").lower()
    event.hooks_prompt, event.is_powershell = True, "powershell" in tool
    given = payload.part("toolArgs", "tool_input")
    if name == "sessionstart":
        return event.start("resumed" if payload.get("source") == "resume" else "new")
    if name == "precompact":
        return event.start("compacting")
    if name.startswith("userpromptsubmit"):
        return event.words("prompt", payload.text("prompt"))
    if name == "pretooluse" and tool in _EDIT_TOOLS:
        patch = given.text("input") if given else payload.text("toolArgs", "tool_input")
        return event.edit(*edits_in_patch(patch), claude.edit_in(given))
    if name.startswith("posttooluse") and tool in _SHELL_TOOLS:
        return _after_shell(event, given, payload)
    if name in ("agentstop", "stop"):
        _wait_for_last_message(transcript)
        return claude.stop(event, payload)
    return None


def reply(event: Event, answer: Answer) -> Reply:
    if answer.sends_back:
        return {"decision": "block", "reason": answer.text}
    if event.kind == "stop":  # a line in the timeline; all else would start another turn
        return {"type": "progress", "message": answer.text}
    return {"additionalContext": answer.text}


def _has_own_hooks(folder: str) -> bool:
    where = locate(folder)
    return where is not None and os.path.exists(os.path.join(where.root, HOST.settings))


def _wait_for_last_message(transcript: str) -> None:
    """Only the transcript has it, and Copilot writes that a moment late."""
    deadline = time.monotonic() + _SECONDS_FOR_TRANSCRIPT
    # It lists calls of hooks too, so the newest should be the start of this one.
    while time.monotonic() < deadline and (hook := next(records_in(transcript, _HOOK), None)):
        if (hook.get("type"), hook.part("data").text("hookType")) == _STOP_BEGINS:
            return
        time.sleep(0.05)


def _after_shell(event: Event, given: Payload, payload: Payload) -> Event:
    result, error = payload.part("toolResult", "tool_result"), payload.text("error")
    output = result.text("textResultForLlm", "text_result_for_llm") or error
    command = given.text("command")
    # The last line is Copilot's own, as `<shellId: 2 completed with exit code 1>`.
    rest, _, last = output.rstrip().rpartition("\n")
    shell = last.partition("shellId: ")[2].partition(" ")[0].rstrip(">.")
    job = f"{event.subagent} {shell or given.text('shellId')}"
    if any(mark in last for mark in _UNFINISHED):
        return event.running(job, command, rest)
    code = number_after(last, " with exit code ") if last.startswith("<") else None
    if code is not None:
        output = rest
    if output.startswith("Output too large"):
        event.log = output.partition("\n")[0].partition("Saved to: ")[2]
    if command:
        return event.shell(command, output, code or (1 if error else code))
    return event.running(job, "", output) if code is None else event.finished(job, output, code)


def _entries_of(record: Payload) -> Iterator[Entry]:
    data = record.part("data")
    if record.get("agentId") or data.get("parentToolCallId"):
        return  # a subagent's
    if record.get("type") == "user.message":
        yield "person", data.text("content")
    elif record.get("type") == "assistant.message":
        yield "agent", data.text("content")
        for name in (call.text("name") for call in data.parts("toolRequests")):
            yield ("edit", "") if name in _EDIT_TOOLS else ("tool", name)


HOST = Host(
    "Copilot",
    ".github/hooks/forge.json",
    parse,
    reply,
    matchers={
        "userPromptSubmitted": None,
        "preToolUse": "edit|create|apply_patch",
        "postToolUse": "|".join(_SHELL_TOOLS),
        "postToolUseFailure": None,  # it takes no matcher
        "agentStop": None,
        "sessionStart": None,
        "preCompact": None,
    },
    handler={"type": "command", "bash": _CALL, "powershell": _CALL, "timeoutSec": 30},
    defaults={"version": 1},
    former_matchers=("bash|powershell",),
    home_variable="COPILOT_HOME",
    home_files=("settings.json",),
    local_files=(".github/copilot/settings.json", ".github/copilot/settings.local.json"),
    off_switch=("disableAllHooks", True),
    if_never_ran="check that it trusts this folder",
)
