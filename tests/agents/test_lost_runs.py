"""Runs whose result does not come with the tool call that started them."""

import json
import subprocess

import pytest

from forge_analyzers.base.journal import Journal
from forge_analyzers.runners.command_line import output_file
from forge_analyzers.runners.shell import runs_in_background

GIVEN = {"command": "pytest -q"}


def runs(project):
    return [*Journal(str(project.root / ".git")).read("run")][::-1]


def outcomes(project):
    return [run["outcome"] for run in runs(project)]


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ("pytest -q > 'my log.txt' 2>&1; tail -3 'my log.txt'", "my log.txt"),
        ("cd web && npm test &> ../out", "../out"),
        ("pytest 2>&1 | tee all.log | tail", "all.log"),
        ("pytest >> all.log", "all.log"),
        ("pytest 2> errors.log", None),
        ("pytest > /dev/null", None),
        ("echo x > a.txt && pytest", None),
    ],
)
def test_where_the_output_goes(line, path):
    assert output_file(line) == path


def test_what_runs_in_the_background():
    lines = ["pytest > a 2>&1 &", "a && pytest &> b", "pytest & wait", "pytest -k 'a & b'"]
    assert [runs_in_background(line) for line in lines] == [True, False, False, False]


def test_a_run_that_is_sent_to_a_file_counts_once_and_the_file_is_no_edit(claude, fees):
    fees.mend(), claude.shell("pytest -q > out.txt 2>&1"), claude.shell("tail out.txt")
    claude.shell("false && pytest -q > out.txt")
    fees.write({"out.txt": None})
    assert (outcomes(fees), fees.data("gate")["verdict"]) == (["passed"], "pass")


@pytest.mark.parametrize("shown", ["", "; head -2 all.log"])
def test_each_run_is_read_from_its_own_part_of_a_growing_log(claude, fees, shown):
    line = f"pytest -q >> all.log 2>&1{shown}"
    for body in ("1", "amount * 3 // 100", "2"):
        fees.edit(body), claude.shell(line)
    claude.shell("rm all.log"), fees.mend(), claude.shell(line.replace("-q", "-vv -rA"))
    assert outcomes(fees) == ["failed", "passed", "failed", "passed"]
    assert ([run["executed"] for run in runs(fees)], fees.data("gate")["verdict"]) == (
        [2] * 4,
        "pass",
    )


def test_a_job_of_the_shell_is_recorded_when_its_log_is_closed(claude, fees):
    with open(fees.root.parent / "out.log", "w") as log:
        claude.after_shell({"command": "pytest -q > ../out.log 2>&1 &"}, "", 0)
        subprocess.run(["pytest", "-q"], cwd=fees.root, stdout=log)
        claude.shell("sleep 0")
        assert outcomes(fees) == []
    claude.shell("tail ../out.log")
    assert outcomes(fees) == ["failed"]


def test_claudes_background_run_is_credited_to_the_files_that_it_started_on(claude, fees):
    log = fees.root.parent / "job.output"
    response = {"backgroundTaskId": "b1", "backgroundOutputPath": str(log)}
    fees.mend()
    claude.event("PostToolUse", tool_name="Bash", tool_input=GIVEN, tool_response=response)
    log.write_text(fees.run("pytest", "-q").stdout), fees.edit("0")
    claude.prompt(
        f"<task-notification><task-id>b1</task-id><output-file>{log}</output-file>"
        "<status>completed</status><summary>(exit code 0)</summary></task-notification>"
    )
    assert (outcomes(fees), fees.data("gate")["verdict"]) == (["passed"], "undecided")
    assert fees.data("task")["task"] is None


def test_copilots_slow_run_comes_in_pieces(hosts, fees):
    copilot, lines = hosts["copilot"](fees), fees.run("pytest", "-q").stdout.splitlines(True)
    pieces = [
        ("bash", GIVEN, [*lines[:-1], "<command with shellId: 7 is still running after 30 s.>"]),
        ("read_bash", {"shellId": "7"}, [lines[-1], "<shellId: 7 completed with exit code 1>"]),
    ]
    for tool, given, text in pieces:
        result = {"textResultForLlm": "".join(text)}
        copilot.event("postToolUse", toolName=tool, toolArgs=given, toolResult=result)
    [run] = runs(fees)
    assert (run["exit_code"], run["failures"][0]["name"]) == (1, "test_fee")


def test_geminis_background_run_is_read_from_its_log(hosts, fees):
    gemini, folder = hosts["gemini"](fees), fees.root.parent / "tmp"
    (folder / "project/chats").mkdir(parents=True)
    gemini.event(
        "AfterTool",
        tool_name="run_shell_command",
        tool_input=GIVEN,
        tool_response={"llmContent": "Command moved to background (PID: 42). Output hidden."},
        transcript_path=str(folder / "project/chats/one.jsonl"),
    )
    fees.write({folder / "background-processes/background-42.log": fees.run("pytest").stdout})
    gemini.stop("Done.")
    assert outcomes(fees) == ["failed"]


def test_codexs_transcript_has_the_whole_of_a_slow_run(hosts, fees):
    codex, path = hosts["codex"](fees), fees.root.parent / "rollout.jsonl"
    payload = codex.payload("PostToolUse", tool_name="Bash", tool_input=GIVEN, tool_response=".")
    item = {"id": payload["tool_use_id"], "aggregated_output": fees.run("pytest").stdout}
    record = {"payload": {"type": "item_completed", "item": item | {"exit_code": 1}}}
    path.write_text(json.dumps(record))
    codex.send(payload | {"transcript_path": str(path)})
    assert [(run["outcome"], run["exit_code"]) for run in runs(fees)] == [("failed", 1)]


@pytest.mark.parametrize("words", ["run -- pytest -q", "run unit"])
def test_a_run_that_forge_could_not_record_is_recorded_by_the_hook(hosts, fees, words):
    fees.commit({".forge.toml": '[profiles.unit]\ncommand = ["pytest", "-q"]\n'})
    fees.write({".git/forge": "a file, so that nothing can be stored under this name"})
    done = fees.forge(*words.split())
    fees.write({".git/forge": None})
    hosts["codex"](fees).after_shell({"command": f"forge {words}"}, done.stdout + done.stderr, 1)
    assert [(run["command"], run["outcome"]) for run in runs(fees)] == [("pytest -q", "failed")]


def test_a_run_that_the_host_ended_is_recorded_as_stopped(claude, fees):
    claude.after_shell(GIVEN, "Command timed out after 2m\n..", 143)
    assert outcomes(fees) == ["stopped"]


def test_fresh_subagents_share_the_conversations_streak(claude, fees):
    for body in ("0", "0 * 1", "0 * 2"):
        fees.edit(body)
        error = f"Exit code 1\n{fees.run('pytest').stdout}"
        said = claude.event(
            "PostToolUseFailure", tool_name="Bash", tool_input=GIVEN, error=error, agent_id=body
        )
    assert "root cause" in said


def test_a_failure_is_known_again_in_output_that_claude_cut(claude, fees):
    rows = "@pytest.mark.parametrize('n', range(80))\ndef test_rows(n):\n    assert fee(n) == -1\n"
    fees.commit({"test_fees.py": f"import pytest\nfrom fees import fee\n\n{rows}"})
    for body in ("{}[1]", "{}[1] + 1000", "1 + {}[1] + 1000000"):
        fees.edit(body)
        log = fees.run("pytest").stdout
        claude.after_shell(GIVEN, f"{log[:5000]}\n\n... [9 characters truncated] ...\n\n", 1)
    assert fees.data("loop")["state"] == "stuck"


def test_the_verdict_at_the_end_of_a_huge_saved_log_is_read(claude, fees):
    log = fees.root.parent / "the output.txt"
    log.write_text("a line of noise\n" * 2_000_000 + fees.run("pytest").stdout)
    response = {"stdout": "a line", "persistedOutputPath": str(log)}
    given = {"command": "pytest; true"}
    claude.event("PostToolUse", tool_name="Bash", tool_input=given, tool_response=response)
    assert outcomes(fees) == ["failed"]


@pytest.mark.parametrize(("duration", "verdict"), [(900, "pass"), (30_014.2, "undecided")])
def test_cursor_reports_success_for_a_command_that_is_still_running(hosts, fees, duration, verdict):
    cursor, given = hosts["cursor"](fees), {"command": "pytest -q", "timeout": 30_000}
    cursor.prompt("Round the fee"), fees.mend()
    cursor.event("subagentStart", parent_conversation_id="one", tool_call_id="call")
    result = {"output": fees.run("pytest", "-q").stdout, "exitCode": 0}
    call = {"tool_name": "Shell", "tool_input": given, "tool_output": result, "duration": duration}
    hosts["cursor"](fees, "child").event("postToolUse", parent_tool_call_id="call", **call)
    assert (fees.data("gate")["verdict"], fees.data("task")["task"]) == (verdict, "Round the fee")
