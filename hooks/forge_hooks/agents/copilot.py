"""GitHub Copilot. Under its own event names a payload has none, so the command line says which."""

import os
import time
from collections.abc import Iterator

from forge_analyzers.git.location import locate
from forge_analyzers.session.event import Answer, Entry, Event
from forge_hooks.agents import claude
from forge_hooks.agents.codex import edits_in_patch
from forge_hooks.agents.host import (
    Host,
    Payload,
    entries_in,
    list_in,
    never_failing,
    number_after,
    object_in,
    records_in,
    text_in,
)

_EDIT_TOOLS = ("edit", "create", "write", "apply_patch")
_SHELL_TOOLS = ("bash", "powershell", "read_bash", "read_powershell")
_UNFINISHED = ("<command with shellId", "<command started in")
_STOP_BEGINS = ("hook.start", "agentStop")
_SECONDS_FOR_TRANSCRIPT = 2


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    name = (text_in(payload, "hook_event_name") or "".join(arguments[:1])).lower()
    session, call = text_in(payload, "sessionId", "session_id"), text_in(payload, "tool_use_id")
    event = Event(name, session, text_in(payload, "cwd"), call)
    if not arguments and _has_own_hooks(event.folder):
        return None  # a copy by way of Claude Code's settings, with no id to tell it by
    if parent := text_in(payload, "parentAgentId"):
        event.session, event.subagent = parent, session
    transcript = text_in(payload, "transcriptPath", "transcript_path")
    event.transcript = lambda: entries_in(records_in(transcript), _entries_of)
    event.hooks_prompt = True
    tool = text_in(payload, "toolName", "tool_name").lower()
    given = payload.get("toolArgs", payload.get("tool_input"))
    fields = object_in(given)
    if name == "sessionstart":
        return event.start("resumed" if payload.get("source") == "resume" else "new")
    if name == "precompact":
        return event.start("compacting")
    if name.startswith("userpromptsubmit"):
        return event.words("prompt", text_in(payload, "prompt"))
    if name == "pretooluse" and tool in _EDIT_TOOLS:
        patch = given if isinstance(given, str) and not fields else text_in(fields, "input")
        return event.edit(*edits_in_patch(patch), claude.edit_in(fields))
    if name.startswith("posttooluse") and tool in _SHELL_TOOLS:
        return _after_shell(event, fields, payload)
    if name in ("agentstop", "stop"):
        _wait_for_last_message(transcript)
        return claude.stop(event, payload)
    return None


def reply(event: Event, answer: Answer) -> Payload:
    if answer.sends_back:
        return {"decision": "block", "reason": answer.text}
    if event.kind == "stop":  # a line in the timeline; all else would start another turn
        return {"type": "progress", "message": answer.text}
    return {"additionalContext": answer.text}


def _handler(command: str, event: str) -> Payload:
    call = never_failing(f"{command} {event}")
    return {"type": "command", "bash": call, "powershell": call, "timeoutSec": 30}


def _has_own_hooks(folder: str) -> bool:
    where = locate(folder)
    return where is not None and os.path.exists(os.path.join(where.root, HOST.settings))


def _wait_for_last_message(transcript: str) -> None:
    """Only the transcript has it, and Copilot writes that a moment late."""
    deadline = time.monotonic() + _SECONDS_FOR_TRANSCRIPT
    while _is_behind(transcript) and time.monotonic() < deadline:
        time.sleep(0.05)


def _is_behind(transcript: str) -> bool:
    """It lists calls of hooks too, so the newest should be the start of this one."""
    newest = next(records_in(transcript, '"hookType"'), None)
    if newest is None:
        return False
    return (newest.get("type"), text_in(newest.get("data"), "hookType")) != _STOP_BEGINS


def _after_shell(event: Event, given: Payload, payload: Payload) -> Event:
    result, error = payload.get("toolResult", payload.get("tool_result")), text_in(payload, "error")
    output = text_in(result, "textResultForLlm", "text_result_for_llm") or error
    command = text_in(given, "command")
    # The last line is Copilot's own, as `<shellId: 2 completed with exit code 1>`.
    rest, _, last = output.rstrip().rpartition("\n")
    shell = last.partition("shellId: ")[2].partition(" ")[0].rstrip(">.")
    job = f"{event.subagent} {shell or text_in(given, 'shellId')}"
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
    data = object_in(record.get("data"))
    if record.get("agentId") or data.get("parentToolCallId"):
        return  # a subagent's
    if record.get("type") == "user.message":
        yield "person", text_in(data, "content")
    elif record.get("type") == "assistant.message":
        yield "agent", text_in(data, "content")
        if any(text_in(call, "name") in _EDIT_TOOLS for call in list_in(data, "toolRequests")):
            yield "edit", ""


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
    handler=_handler,
    defaults={"version": 1},
    former_matchers=("bash|powershell",),
    home_variable="COPILOT_HOME",
    home_files=("settings.json",),
    local_files=(".github/copilot/settings.json", ".github/copilot/settings.local.json"),
    off_switch=("disableAllHooks", True),
    if_never_ran="check that it trusts this folder",
)
