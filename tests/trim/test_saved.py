"""Saving, undoing, conflicts and kills."""

import json
import os
import pickle
import sys
from itertools import count
from pathlib import Path

import pytest

from forge_analyzers.actions.trim.saved import apply, undo
from forge_analyzers.base.errors import Conflict, ForgeError

# Dies, with no clean-up, just before its Nth change to the file system.
DYING = """
import os, pickle, sys
from forge_analyzers.actions.trim import saved

repo, plan = pickle.load(open(sys.argv[1], "rb"))
left = int(sys.argv[3])

def die(event, _):
    global left
    left -= event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod")
    if left < 0:
        os._exit(9)

sys.addaudithook(die)
saved.undo(repo) if sys.argv[2] == "undo" else saved.apply(repo, plan.edits, plan.patch)
"""


@pytest.fixture
def tangled(project, trim):
    project.commit({"a.txt": "a\n", "old/b.txt": "b\n"})
    project.write({"a.txt": "A\n", "old/b.txt": None, "new/c.txt": "c\n", "d.txt": "d\n"})
    (project.root / "old").rmdir()
    return trim.work().repo, trim.plan("a.txt", "old/b.txt", "new/c.txt")


@pytest.mark.parametrize("action", ["apply", "undo"])
def test_a_kill_at_any_step_loses_nothing(project, trim, tangled, tmp_path, action):
    repo, plan = tangled
    (tmp_path / "plan").write_bytes(pickle.dumps(tangled))
    before = trim.state()
    for step in count():
        if action == "undo":
            apply(repo, plan.edits, plan.patch)
        done = project.run(sys.executable, "-c", DYING, tmp_path / "plan", action, step)
        assert done.returncode in (0, 9), done.stderr
        try:
            undo(repo)
        except ForgeError as error:
            assert error.code == "nothing-to-undo"
        assert trim.state() == before, step
        if done.returncode == 0:
            break
    assert step > 6


def test_trims_are_undone_newest_first(project, trim, tangled):
    repo, plan = tangled
    before = trim.state()
    first = apply(repo, plan.edits, plan.patch)
    between, again = trim.state(), trim.plan("d.txt")
    assert apply(repo, again.edits, again.patch) != first
    assert Path(first).read_bytes() == plan.patch
    assert (undo(repo), trim.state()) == ((["d.txt"], 1), between)
    assert (undo(repo).earlier, trim.state()) == (0, before)


@pytest.mark.parametrize(
    "since", [{"a.txt": "x"}, {"old/b.txt": "x"}, {"new/c.txt": "x"}, {"new": ""}]
)
def test_undo_restores_the_files_that_have_not_changed_since(project, trim, tangled, since):
    repo, plan = tangled
    before = trim.files()
    saved = apply(repo, plan.edits, plan.patch)
    trimmed = trim.files()
    project.write(since)
    done = project.forge("trim", "--undo")
    [(path, text)] = since.items()
    others = {name: data for name, data in before.items() if not name.startswith(path)}
    assert (done.returncode, trim.files()) == (3, others | {path: text.encode()})
    assert saved in done.stderr and "nothing was changed" not in done.stderr
    assert Path(saved).read_bytes().count(b"diff --git") == 1

    project.write({path: trimmed.get(path)})
    undo(repo)
    assert trim.files() == before


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_undo_keeps_a_later_edit_elsewhere_in_the_file(project, trim, end):
    def text(*lines):
        return {"a.txt": b"".join(line + end for line in lines)}

    project.commit(text(b"1", b"2", b"3", b"4"))
    project.write(text(b"one", b"2", b"3", b"four"))
    repo, plan = trim.work().repo, trim.plan("a.txt:4")
    apply(repo, plan.edits, plan.patch)
    project.write(text(b"ONE", b"2", b"3", b"4"))
    assert undo(repo) == (["a.txt"], 0)
    assert trim.files() == text(b"ONE", b"2", b"3", b"four")


def test_a_trim_that_the_first_release_saved(project):
    project.commit({"a.txt": "a\n"})
    record = (
        '{"format": 1, "token": 7, "folders": {}, "files": [{"path": "b.txt",'
        ' "before": {"base64": "Ygo=", "mode": 420}, "after": null}]}'
    )
    project.write({".git/forge/trims/1.json": record})
    assert project.data("trim", "--undo") == {"files": ["b.txt"], "earlier": 0}
    assert (project.root / "b.txt").read_bytes() == b"b\n"


def test_apply_touches_nothing_if_a_file_changed_since_the_plan(project, trim, tangled):
    repo, plan = tangled
    project.write({"new/c.txt": "newer\n"})
    edited = trim.state()
    with pytest.raises(Conflict, match=r"new/c\.txt"):
        apply(repo, plan.edits, plan.patch)
    assert trim.state() == edited


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_undo_does_not_write_through_a_symlink(project, tangled, tmp_path):
    repo, plan = tangled
    apply(repo, plan.edits, plan.patch)
    (tmp_path / "outside").mkdir()
    (project.root / "new").symlink_to(tmp_path / "outside")
    with pytest.raises(ForgeError, match=r"but new/c\.txt changed"):
        undo(repo)
    assert not os.listdir(tmp_path / "outside")


@pytest.mark.parametrize(
    "damage",
    [{"format": 2}, {"files": 1}, {"files": [{"path": "../x", "before": None, "after": None}]}],
)
def test_a_record_that_cannot_be_read_is_left_alone(trim, tangled, damage):
    repo, plan = tangled
    record = Path(apply(repo, plan.edits, plan.patch)).with_suffix(".json")
    record.write_text(json.dumps(json.loads(record.read_text()) | damage))
    trimmed = trim.state()
    with pytest.raises(ForgeError, match="git apply"):
        undo(repo)
    assert record.exists() and trim.state() == trimmed


def test_a_trim_outlives_its_worktree_and_no_other_takes_it(project):
    project.commit({"cart.py": "def total():\n    return 1\n"})
    project.git("worktree", "add", "-q", "--detach", "../side")
    project.write({"../side/debug_sum.py": "print(1)\n"})
    saved = project.forge("trim", "Fix total", "--apply", "--json", cwd="../side").stdout
    saved = json.loads(saved)["data"]["saved"]
    project.git("worktree", "remove", "../side")
    project.git("worktree", "add", "-q", "--detach", "../side")
    for folder in (".", "../side"):
        done = project.forge("trim", "--undo", cwd=folder)
        assert done.returncode == 2 and saved in done.stderr
    project.git("apply", saved)
    assert (project.root / "debug_sum.py").exists()


def test_a_trim_that_the_first_release_saved_in_a_worktree(project):
    project.commit({"a.txt": "a\n"})
    project.git("worktree", "add", "-q", "--detach", "../side")
    record = (
        '{"format": 1, "token": 7, "folders": {}, "files": [{"path": "b.txt",'
        ' "before": {"base64": "Ygo=", "mode": 420}, "after": null}]}'
    )
    project.write({".git/worktrees/side/forge/trims/1.json": record})
    assert project.forge("trim", "--undo").returncode == 2
    assert project.forge("trim", "--undo", cwd="../side").returncode == 0
    assert (project.root / "../side/b.txt").read_bytes() == b"b\n"
