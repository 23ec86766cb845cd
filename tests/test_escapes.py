"""Whatever a file's name, a task or a log holds reaches a terminal or a CI log as text."""

import os
import re
import sys

import pytest

CONTROL = "\x1b]0;title\x07\x1b[2J\x9b2J\u202e\r"
WORKFLOW = "\n::add-mask::x\n"
TASK = f"Fix `fee` in fees.py {CONTROL}{WORKFLOW}"
MODULE = f"reproduce{CONTROL}{WORKFLOW}.py"
LOG = f"FAILED test_fees.py::test_fee{CONTROL[:-1]} - ValueError: {CONTROL[:-1]}\n1 failed in 1s\n"


@pytest.mark.skipif(os.name != "posix", reason="such names are not allowed")
def test_no_command_passes_on_a_control_character_or_a_workflow_command(fees, tmp_path):
    (log := tmp_path / "log").write_text(LOG, encoding="utf-8")
    (summary := tmp_path / "summary").write_text(f"All tests pass {CONTROL}", encoding="utf-8")
    fees.commit({f"test_{MODULE}": "from fees import fee\n\ndef test_it():\n    fee(1)\n"})
    fees.commit({"mailer.py": "breakpoint()\n"}, message=TASK)
    said = {"task": fees.forge("task", TASK, "--owner", f"team{CONTROL}", "--estimate", "1")}
    replay_log = f"import sys; print(open({str(log)!r}, encoding='utf-8').read()); sys.exit(1)"
    for body in ("0", "0 * amount", "amount - amount"):
        fees.edit(body)
        fees.forge("run", "--", sys.executable, "-c", f"{replay_log}  # {CONTROL[:-1]}")
    fees.write({MODULE: f"print({CONTROL[:-1]!r})  # {CONTROL[:-1]}\n"})
    for command in (
        *("lean", "stats", "tests", "loop", "gate", "review", "task", "replay", "hook pre-commit"),
        *("advise fees.py:2", "substrate", f"signature {log}", f"gate --claims {summary}"),
        *("lean --format markdown", "lean --format sarif", "review --format markdown"),
        *("trim --apply", "trim --undo", "task --close", "calibrate"),
    ):
        said[command] = fees.forge(*command.split())
    said["an error"] = fees.forge("lean", "--base", TASK)
    for command, done in said.items():
        output = done.stdout + done.stderr
        assert output and "internal error" not in output, command
        assert not re.search(r"(?m)[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]|^\s*::", output), command
