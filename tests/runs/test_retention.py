"""How long the copies in a snapshot are kept."""

import os
import time

import pytest

from forge_analyzers.base.config import Config
from forge_analyzers.evidence import snapshots as retention
from forge_analyzers.evidence.snapshots import present_tree
from forge_analyzers.git.repo import open_repo
from forge_analyzers.git.snapshot_store import is_stored, stored_objects
from forge_analyzers.git.snapshots import take_snapshot
from forge_analyzers.session.closing import close_task
from forge_analyzers.session.opening import open_task
from forge_analyzers.session.work import Work


@pytest.fixture
def repo(fees):
    return open_repo(str(fees.root))


@pytest.fixture
def untracked(fees):
    """Writes a file, and gives the id of its content."""

    def write(content, path="notes.txt"):
        fees.write({path: content})
        return fees.git("hash-object", path)

    return write


def size(repo):
    return sum(stored.size for stored in stored_objects(repo).values())


def test_prompts_alone_do_not_grow_the_store(fees, repo, untracked):
    sizes = set()
    for number in range(2, 6):
        untracked(os.urandom(20_000), "dev.sqlite"), fees.edit(str(number))
        open_task(repo, "one", f"Write notes number {number}", "prompt")
        sizes.add(size(repo) // 1000)
    assert len(sizes) == 1


def test_closing_a_task_takes_its_copies_and_those_of_its_runs(fees, repo, untracked):
    copies = [untracked("at the start\n")]
    open_task(repo, "terminal", "Fix the fee", "person")
    copies.append(untracked("at a run\n"))
    fees.pytest()
    assert [is_stored(repo, id) for id in copies] == [True, True]
    copies.append(untracked("at the end\n"))
    close_task(repo, Config(), None)
    assert not any(is_stored(repo, id) for id in copies)


def test_a_task_that_lapses_loses_them_too(repo, untracked, monkeypatch):
    copy = untracked("one\n")
    open_task(repo, "one", "Fix the fee", "prompt")
    untracked("two\n")
    later = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    present_tree(repo)
    assert not is_stored(repo, copy)


def test_another_conversation_keeps_its_own(repo, untracked):
    copy = untracked("one\n")
    open_task(repo, "one", "Fix the fee", "prompt")
    untracked("two\n")
    open_task(repo, "two", "Fix the tip", "prompt"), close_task(repo, Config(), "two")
    assert is_stored(repo, copy)


def test_a_snapshot_that_is_yet_to_be_recorded_is_spared(fees, repo, untracked):
    copy = untracked("one\n")
    take_snapshot(repo)
    untracked("two\n")
    fees.forge("task", "Fix the fee")
    assert is_stored(repo, copy)


def test_at_the_cap_the_newest_task_stays_whole_and_the_others_still_work(
    fees, repo, untracked, monkeypatch
):
    monkeypatch.setattr(retention, "MAX_BYTES", 100_000)
    for session in "abcd":
        copy = untracked(os.urandom(40_000), "dev.sqlite")
        open_task(repo, session, "Fix the fee", "prompt")
    assert size(repo) <= 150_000 and is_stored(repo, copy), "the cap, and the newest snapshot"
    fees.mend()
    stats = Work(repo.root, "a").stats()
    assert {path.path: path.added for path in stats.paths} == {"dev.sqlite": None, "fees.py": 1}


def test_uninstall_takes_the_copies_of_every_worktree_and_nothing_else(
    fees, repo, untracked, tmp_path
):
    fees.git("worktree", "add", "-q", tmp_path / "linked")
    linked = open_repo(str(tmp_path / "linked"))
    copy = untracked("mine\n")
    (tmp_path / "linked/notes.txt").write_text("mine\n")
    fees.edit("2")
    fees.write({".git/forge/trims/1.patch": "saved\n"})
    for worktree in (repo, linked):
        open_task(worktree, "terminal", "Fix the fee", "person")
    assert fees.forge("uninstall").returncode == 0
    assert not is_stored(repo, copy) and not is_stored(linked, copy)
    assert (fees.root / ".git/forge/trims/1.patch").exists()
    fees.mend()
    assert [(path.path, path.added) for path in Work(repo.root).stats().paths] == [("fees.py", 1)]
