"""The corners of each host's payloads, as its source or its documentation has them."""

import json
from pathlib import Path

import pytest

from forge_hooks.agents import claude, codex, copilot, cursor, gemini
from forge_hooks.agents.host import Payload

GIVEN = {"command": "pytest"}
PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n*** End Patch\n"


def parse(host, payload, arguments):
    return host.parse(Payload(payload), arguments)


def after(host, name, tool, given=GIVEN, **fields):
    payload = {"hook_event_name": name, "tool_name": tool, "tool_input": given}
    return parse(host, {"cwd": "/repo"} | payload | fields, [])


def outcome(event):
    """None for a command that did not run to its end, and must not count as a pass."""
    ended = event and not (event.interrupted or event.is_running)
    return None if not ended else (event.text.strip(), event.exit_code)


@pytest.mark.parametrize("code", [1, -1073741819, 3221225477])
def test_claude_code_on_windows(code):
    event = after(claude, "PostToolUseFailure", "PowerShell", error=f"Exit code {code}\nboom")
    assert outcome(event) == ("boom", code)


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ("1 failed", ("1 failed", None)),
        ("command timed out after 10000 milliseconds\n..", None),
    ],
)
def test_codex_output(response, expected):
    assert outcome(after(codex, "PostToolUse", "Bash", tool_response=response)) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Output: (empty)\nProcess Group PGID: 7", ("", 0)),
        (["Output: no\nExit Code: 2\nProcess Group PGID: 7", {"text": "modified"}], ("no", 2)),
        ("Output: ..\nSignal: 9", None),
        ("Command moved to background (PID: 7). Output hidden.", None),
        ("Command was cancelled by user before it could start.", None),
        ("Sandbox expansion required", None),
    ],
)
def test_gemini_output(content, expected):
    event = after(gemini, "AfterTool", "run_shell_command", tool_response={"llmContent": content})
    assert outcome(event) == expected


def test_gemini_runs_in_the_folder_that_the_call_names():
    given, response = GIVEN | {"dir_path": "web"}, {"llmContent": "Output: ok"}
    event = after(gemini, "AfterTool", "run_shell_command", given, tool_response=response)
    assert Path(event.folder) == Path("/repo/web")


@pytest.mark.parametrize(
    ("name", "fields", "expected"),
    [
        ("postToolUse", {"tool_output": '{"output": "no", "exitCode": 3}'}, ("no", 3)),
        ("postToolUse", {"tool_output": '{"pid": 7}'}, None),
        ("postToolUseFailure", {"error_message": "no", "failure_type": "error"}, ("no", 1)),
        ("postToolUseFailure", {"error_message": "no", "failure_type": "permission_denied"}, None),
    ],
)
def test_cursor_output(name, fields, expected):
    assert outcome(after(cursor, name, "Shell", **fields)) == expected


def test_cursor_on_windows_gives_the_path_of_a_uri():
    given = {"file_path": "/c:/code/a.py"}
    event = after(cursor, "preToolUse", "Write", given, cwd="", workspace_roots=["/c:/code"])
    assert (Path(event.folder), event.edits[0].path) == (Path("c:/code"), "c:/code/a.py")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("no\n<shellId: 12 completed with exit code 1>", ("no", 1)),
        ("no\n<exited with exit code 1>\n", ("no", 1)),
        ("<shellId: 0 completed with exit code 0>", ("", 0)),
        ("make ended with exit code 2", ("make ended with exit code 2", None)),
        ("..\n<command with shellId: 1 is still running after 30 seconds. Use read_bash.>", None),
        ("<command started in background with shellId: 1>", None),
    ],
)
def test_copilot_output(text, expected):
    payload = {"toolName": "bash", "toolArgs": GIVEN, "toolResult": {"textResultForLlm": text}}
    assert outcome(parse(copilot, payload, ["postToolUse"])) == expected


@pytest.mark.parametrize("given", [PATCH, {"input": PATCH}])
def test_copilot_edits_by_patch(given):
    [edit] = parse(copilot, {"toolName": "apply_patch", "toolArgs": given}, ["preToolUse"]).edits
    assert (edit.path, edit.old, edit.new) == ("a.py", "x = 1", "x = 2")


def test_copilot_is_heard_through_claude_codes_settings_until_it_has_its_own(hosts, fees):
    agent = hosts["copilot"](fees)
    payload = agent.payload(
        "UserPromptSubmit", timestamp="2026-01-01T00:00:00Z", prompt="Fix `fee`"
    )
    agent.send(payload, command="claude")
    fees.forge("install", "--agent", "copilot")
    agent.send(payload | {"session_id": "two"}, command="claude")
    tasks = [fees.data("task", "--session", name)["task"] for name in ("one", "two")]
    assert tasks == ["Fix `fee`", None]


def copilots_hook(moment, name):
    return json.dumps({"type": f"hook.{moment}", "data": {"hookType": name}}) + "\n"


@pytest.mark.parametrize(
    ("written", "waits"),
    [
        (copilots_hook("end", "postToolUse"), 1),
        (copilots_hook("start", "agentStop") + copilots_hook("end", "agentStop"), 1),
        (copilots_hook("start", "agentStop"), 0),
        ("of another format\n", 0),
    ],
)
def test_copilots_stop_waits_until_the_transcript_has_caught_up(
    tmp_path, monkeypatch, written, waits
):
    transcript, pauses = tmp_path / "events.jsonl", []
    transcript.write_text(written)

    def catch_up(seconds):
        pauses.append(seconds)
        transcript.write_text(written + copilots_hook("start", "agentStop"))

    monkeypatch.setattr("time.sleep", catch_up)
    assert parse(copilot, {"transcriptPath": str(transcript)}, ["agentStop"]).kind == "stop"
    assert len(pauses) == waits
