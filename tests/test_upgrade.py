"""A repository in which the first release did its work, taken up by this one.

`repository-0.1.json` has its files as that release left them, but for the path of Python in the
hooks. It must never be regenerated.
"""

import json
import shlex
import sys
import time
from base64 import b64decode
from pathlib import Path

import pytest

from forge_analyzers.base.journal import Journal
from forge_analyzers.evidence.results import load_results
from forge_analyzers.evidence.runs import read_runs
from forge_analyzers.git.repo import open_repo
from forge_analyzers.git.snapshot_store import is_stored
from forge_hooks.cli import dispatch
from forge_hooks.git.scripts import _signed

STORED = json.loads(Path(__file__).with_name("repository-0.1.json").read_text())


@pytest.fixture
def released(project, monkeypatch):
    project.write({path: text.encode() for path, text in STORED["text"].items()})
    project.write({path: b64decode(text) for path, text in STORED["base64"].items()})
    project.git("reset", "-q")
    for hook in (project.root / path for path in STORED["text"] if path.startswith(".git/hooks")):
        if b"=PYTHON" in (script := hook.read_bytes()):
            python = f"={shlex.quote(sys.executable)}".encode()
            hook.write_bytes(_signed(script.split(b"\n", 2)[2].replace(b"=PYTHON", python)))
        hook.chmod(0o755)
    (project.root / ".git/forge").chmod(0o755)
    an_hour_later = next(Journal(str(project.root / ".git")).read())["at"] + 3600
    monkeypatch.setattr(time, "time", lambda: an_hour_later)
    monkeypatch.chdir(project.root)
    return project


@pytest.fixture
def forge(monkeypatch, capsys):
    """In this process, whose clock is set back to when the task was open."""

    def data(*words):
        monkeypatch.setattr(sys, "argv", ["forge", *map(str, words), "--json"])
        dispatch.main()
        return json.loads(capsys.readouterr().out)["data"]

    return data


def test_its_task_runs_review_and_trim_are_whole(released, forge, tmp_path):
    assert forge("gate")["verdict"] == "pass"
    assert forge("task")["task"] == "Fix `fee` so that it charges three percent"
    assert [(path["path"], path["added"]) for path in forge("stats")["paths"]] == [("fees.py", 1)]
    journal = Journal(str(released.root / ".git"))
    results = [[*load_results(journal, run.id).values()] for run in read_runs(journal)]
    assert results == [["passed"], ["failed"]]
    (tmp_path / "review.md").write_text(STORED["review"], encoding="utf-8")
    assert forge("review", "--verify", tmp_path / "review.md")["state"] == "valid"
    assert forge("task", "--close")["outcome"] == "done"
    forge("trim", "--undo")
    assert (released.root / "debug_fee.py").read_text() == "print(1)\n"


def test_its_store_is_closed_and_loses_only_the_copy_of_a_private_file(released, forge):
    copies = released.git("hash-object", ".env", "notes.txt").split()
    repo = open_repo()
    assert [is_stored(repo, id) for id in copies] == [True, True]
    forge("gate")
    assert [is_stored(repo, id) for id in copies] == [False, True]
    assert (released.root / ".git/forge").stat().st_mode & 0o077 == 0


def test_its_hooks_still_run_and_can_be_removed(released, forge):
    released.write({"mailer.py": "def send(message):\n    breakpoint()\n"})
    said = released.run("git", "commit", "-qm", "Simplify send", "mailer.py").stderr
    assert "own hook ran" in said and "debug-leftover" in said
    assert forge("uninstall")["restored"] == ["pre-commit"]
