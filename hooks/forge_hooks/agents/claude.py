"""Claude Code, whose payloads and replies several other hosts have copied."""

from collections.abc import Iterator

from forge_analyzers.session.event import Answer, Entry, Event, FileEdit, Occasion
from forge_hooks.agents.host import (
    NEVER_FAILING,
    Host,
    Payload,
    Reader,
    Reply,
    between,
    entries_in,
    number_after,
    records_in,
)

_EDIT_TOOLS = ("Edit", "Write", "NotebookEdit")
_SHELL_TOOLS = ("Bash", "PowerShell")
_OCCASIONS: dict[str, Occasion] = {"resume": "resumed", "fork": "forked", "compact": "compacted"}
_CUT = " characters truncated] ..."
_NOTIFICATION = "<task-notification>"


def parse(payload: Payload, arguments: list[str]) -> Event | None:
    event = begin(payload, _entries_of)
    tool, given = payload.get("tool_name"), payload.part("tool_input")
    prompt, response = payload.text("prompt"), payload.part("tool_response")
    event.is_powershell = tool == "PowerShell"
    if event.name == "SessionStart":
        return session_start(event, payload)
    if event.name == "UserPromptSubmit" and prompt.lstrip().startswith(_NOTIFICATION):
        return _job_ended(event, prompt)
    if event.name == "UserPromptSubmit" and payload.get("source") in (None, "user", "sdk"):
        return event.words("prompt", prompt)
    if event.name == "PreToolUse" and tool in _EDIT_TOOLS:
        return event.edit(edit_in(given))
    if event.name == "PreToolUse" and tool in _SHELL_TOOLS:
        return event.launch()
    if event.name == "PostToolUse" and tool == "ExitPlanMode":
        return event.words("plan", response.text("plan") or given.text("plan"))
    if event.name == "PostToolUse" and tool in _SHELL_TOOLS:
        return _after_shell(event, given.text("command"), response)
    if event.name == "PostToolUseFailure" and tool in _SHELL_TOOLS:
        first, _, rest = payload.text("error").partition("\n")
        code = number_after(first, "Exit code ")
        # Of a long failure it gives the start, and a piece from the middle.
        output, cut, _ = (f"{first}\n{rest}" if code is None else rest).partition(_CUT)
        event.is_partial = bool(cut)
        cut_short = bool(payload.get("is_interrupt")) or rest.startswith("Command timed out")
        return event.shell(given.text("command"), output, code or 1, cut_short)
    if event.name == "Stop":
        return stop(event, payload)
    return None


def reply(event: Event, answer: Answer) -> Reply:
    if answer.sends_back:
        return {"decision": "block", "reason": answer.text}
    if event.kind == "stop":  # context would keep the turn going
        return {"systemMessage": answer.text}
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": answer.text}}


def begin(payload: Payload, reader: Reader) -> Event:
    """From the fields that Codex and Gemini CLI have too."""
    name, folder = payload.text("hook_event_name"), payload.text("cwd")
    event = Event(name, payload.text("session_id"), folder, payload.text("tool_use_id"))
    event.subagent = payload.text("agent_id")
    event.transcript = lambda: entries_in(records_in(payload.text("transcript_path")), reader)
    event.forked_from = lambda: _parent_in(payload.text("transcript_path"), event.session)
    return event


def _parent_in(transcript: str, session: str) -> str:
    """A fork's transcript names its parent: Claude Code's in each copied record, Codex's once."""
    ids = (
        record.text(key) or record.part("payload").text(key)
        for key in ("requestSessionId", "forked_from_id")
        for record in records_in(transcript, key)
    )
    return next((other for other in ids if other not in ("", session)), "")


def session_start(event: Event, payload: Payload) -> Event:
    return event.start(_OCCASIONS.get(payload.text("source"), "new"))


def stop(event: Event, payload: Payload) -> Event:
    is_continued = bool(payload.get("stop_hook_active"))
    return event.stop(payload.text("last_assistant_message"), is_continued)


def edit_in(given: Payload) -> FileEdit:
    path = given.text("file_path", "notebook_path", "path", "filePath")
    new = given.text("new_string", "new_str", "content", "file_text")
    return FileEdit(path, given.text("old_string", "old_str"), new)


def _after_shell(event: Event, command: str, response: Payload) -> Event:
    if job := response.text("backgroundTaskId"):
        return event.running(job, command, log=response.text("backgroundOutputPath"))
    event.log = response.text("persistedOutputPath")
    output = f"{response.text('stdout')}\n{response.text('stderr')}"
    return event.shell(command, output, 0, bool(response.get("interrupted")))


def _job_ended(event: Event, notification: str) -> Event:
    status = between(notification, "<status>", "</status>")
    summary = between(notification, "<summary>", "</summary>").replace(")", "\n")
    event.log = between(notification, "<output-file>", "</output-file>")
    event.interrupted = status not in ("completed", "failed")
    code = number_after(summary, "exit code ") or int(status != "completed")
    return event.finished(between(notification, "<task-id>", "</task-id>"), "", code)


def _entries_of(record: Payload) -> Iterator[Entry]:
    message = record.part("message")
    parts = message.parts("content") or [Payload({"text": message.text("content")})]
    if record.get("isSidechain") or record.get("isMeta") or record.get("isCompactSummary"):
        return
    for part in parts:
        if part.text("name") in _EDIT_TOOLS:
            yield "edit", ""
        elif part.text("name"):
            yield "tool", part.text("name")
        elif record.get("type") == "assistant":
            yield "agent", part.text("text")
        elif record.get("type") == "user" and not part.text("text").startswith(_NOTIFICATION):
            yield "person", part.text("text")


HOST = Host(
    "Claude Code",
    ".claude/settings.json",
    parse,
    reply,
    matchers={
        "UserPromptSubmit": None,
        "PreToolUse": "|".join((*_EDIT_TOOLS, *_SHELL_TOOLS)),
        "PostToolUse": "|".join((*_SHELL_TOOLS, "ExitPlanMode")),
        "PostToolUseFailure": "|".join(_SHELL_TOOLS),
        "Stop": None,
        "SessionStart": None,
    },
    # Copilot runs these too, and refuses an edit whose hook fails.
    handler={"type": "command", "command": NEVER_FAILING, "timeout": 30},
    nests_handlers=True,
    former_matchers=("Bash|PowerShell", "|".join(_EDIT_TOOLS)),
    home_variable="CLAUDE_CONFIG_DIR",
    home_files=("settings.json",),
    local_files=(".claude/settings.local.json",),
    off_switch=("disableAllHooks", True),
    plugin_switch="enabledPlugins.forge@forge",
    needs_root=True,
    if_never_ran="start it in the root and not in a subfolder",
)
