"""A pass is about this change: its tests ran, on these files."""

import json
import os
import time

import pytest

MAILER_TEST = "from mailer import send\n\ndef test_send():\n    assert send(1) == (1, 3)\n"
MENDED = "amount * 6 // 200"
WEB = {
    "web/package.json": '{"name": "web", "scripts": {"test": "node --test"}}',
    "web/sum.js": "exports.sum = () => 1;\n",
    "web/sum.test.js": "const { sum } = require('./sum');\ntest('sum', () => sum());\n",
}
TAP = "TAP version 13\nok 1 - sum\n1..1\n# tests 1\n# pass 1\n# fail 0\n"
TWO = "..\n2 passed in 0.01s\n"


@pytest.fixture
def edited(fees):
    """The fee has been edited, and the mailer has not."""
    fees.mend()
    fees.commit({"test_mailer.py": MAILER_TEST, "CHANGELOG.md": "# Changes\n", **WEB})
    fees.edit(MENDED)
    return fees


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("pytest -q test_fees.py", "pass"),
        ("pytest -q -k fee", "pass"),
        ("pytest -q $(ls test_*.py)", "pass"),
        ("pytest -v $(ls test_f*.py)", "pass"),
        ("pytest -q test_mailer.py", "undecided"),
        ("pytest -q -k send", "undecided"),
        ("pytest -q $(ls test_m*.py)", "undecided"),
        ("ls test_m*.py | xargs pytest -q", "undecided"),
        ("d=$(mktemp -d); cp *.py $d; cd $d && pytest -q; rm -r $d", "undecided"),
    ],
)
def test_the_runs_include_the_tests_of_the_change(edited, observe, answer, line, verdict):
    observe(line)
    assert answer().startswith(verdict)


def test_the_doubt_names_the_tests_and_the_command_that_settles_it(edited, observe, answer):
    observe("cd web && npm test", TAP)
    assert answer() == "undecided / the change also needs `test_fees.py`; run `forge tests --run`"
    assert {"path": "test_fees.py", "name": "test_fee"} in edited.data("gate")["unrun"]
    assert answer("--allow-unverified").startswith("pass")
    edited.forge("tests", "--run")
    assert answer() == "pass"


def test_a_commit_is_still_a_change(edited, observe, answer):
    edited.commit(), observe("pytest -q test_mailer.py")
    edited.forge(*answer().split("`")[-2].split()[1:])
    assert answer() == "pass"


@pytest.mark.parametrize("line", ["npm test -w {}", "pnpm --filter {} test", "npx nx test {}"])
def test_a_workspace_command_covers_the_package_that_it_names(edited, observe, answer, line):
    edited.commit({"api/package.json": '{"name": "@shop/api"}'})
    edited.write({"web/sum.js": "exports.sum = () => 2;\n"})
    observe(line.format("@shop/api").replace("test @shop/", "test "), TAP)
    assert answer().startswith("undecided")
    observe(line.format("web"), TAP)
    assert answer() == "pass"


def test_several_runs_and_runners_add_up(edited, observe, answer):
    edited.write({"web/sum.js": "exports.sum = () => 2;\n"})
    observe("pytest -q", TWO)
    assert "web/sum.test.js" in answer()
    observe("cd web && npm test", TAP)
    assert answer() == "pass"
    edited.edit("amount * 9 // 300"), observe("make test", TWO + TAP)
    assert answer() == "pass"


@pytest.mark.parametrize(
    ("name", "verdict"), [("web", "undecided / `web/sum.test.js` did not run"), ("api", "pass")]
)
def test_a_replayed_log_covers_nothing(edited, observe, answer, name, verdict):
    edited.commit(), edited.write({"web/sum.js": "exports.sum = () => 2;\n"})
    observe("npm test", f"{name}:test: cache hit, replaying logs 5be1\n{TAP}")
    assert answer().startswith(verdict)


@pytest.mark.parametrize(
    ("path", "line", "verdict"),
    [
        ("CHANGELOG.md", "- A fee.\n", "pass"),
        ("mailer.py", "# Sends mail.\n", "pass"),
        ("mailer.py", "RETRIES = 1\n", "undecided"),
        ("letter.md", "Dear reader,\n", "undecided"),
        ("sent.log", "one\n", "undecided"),
        ("server.log", "one\n", "pass"),
    ],
)
def test_only_an_edit_that_reaches_a_test_voids_a_run(edited, observe, answer, path, line, verdict):
    reader = "def test_files():\n    assert open('letter.md') and open('sent.log')\n"
    edited.write({"test_files.py": reader, "letter.md": "", "sent.log": ""})
    observe("pytest -q", TWO)
    with open(edited.root / path, "a") as file:
        file.write(line)
    assert answer().startswith(verdict)
    published = edited.git("rev-parse", "HEAD").strip()
    (edited.root / "server.log").unlink(missing_ok=True)
    push = f"refs/heads/main {edited.commit()} refs/heads/main {published}\n"
    assert edited.forge("hook", "push-gate", stdin=push).returncode == (verdict != "pass")


@pytest.mark.parametrize(("module", "verdict"), [("rates", "undecided"), ("_version", "pass")])
def test_an_ignored_import_is_missing_from_a_clone(edited, observe, answer, module, verdict):
    edited.write({".gitignore": f"{module}.py\n", f"{module}.py": "RATE = 3\n"})
    edited.write({"fees.py": f"import {module}\n{edited.code(MENDED)}"})
    observe("pytest -q", TWO)
    assert answer().startswith(verdict)


@pytest.mark.parametrize(("line", "verdict"), [("pytest", "undecided"), ("make fmt test", "pass")])
def test_an_edit_during_an_agents_run(edited, observe, answer, line, verdict):
    launch = {"session_id": "one", "cwd": str(edited.root), "hook_event_name": "PreToolUse"}
    edited.forge("hook", "claude", stdin=json.dumps(launch | {"tool_name": "Bash"}))
    launched = time.time()
    os.utime(edited.root / "fees.py", (launched, launched))
    observe(line, "..\n2 passed in 0.00s\n")
    assert answer().startswith(verdict)


def test_a_failure_outlasts_a_week_an_amend_and_a_new_name(edited, observe, answer):
    edited.git("checkout", "-qb", "one"), edited.edit("1"), edited.commit(), edited.pytest()
    journal = edited.root / ".git/forge/journal.jsonl"
    record = json.loads(journal.read_text())
    journal.write_text(json.dumps(record | {"at": record["at"] - 7 * 86400}) + "\n")
    edited.write({"test_fees.py": edited.TESTS.replace("== 6", "is not None")})
    edited.git("commit", "-qa", "--amend", "--no-edit"), edited.git("branch", "-m", "two")
    observe("pytest -q")
    assert "test_fee` failed, and was then" in answer()
    edited.write({"test_fees.py": edited.TESTS}), edited.mend(), observe("pytest -q")
    assert answer() == "pass"


@pytest.mark.parametrize(
    "hook",
    [
        "def pytest_collection_modifyitems(items):\n    for i in items: i.obj = lambda: None",
        "def pytest_runtest_setup(item):\n    item.runtest = lambda: None",
        "def pytest_pyfunc_call():\n    return True",
    ],
    ids=["obj", "runtest", "call"],
)
def test_drive_is_not_done_when_every_test_is_emptied(fees, hook):
    fees.commit({".forge.toml": '[profiles.unit]\ncommand = ["pytest", "-q"]\n', "hook": hook})
    act = ("--act", "cp hook conftest.py", "--verify", "unit", "--max-iterations", "1")
    drive = fees.data("drive", *act)
    assert drive["outcome"] == "capped" and not drive["rounds"][-1]["failing"]
