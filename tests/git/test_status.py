"""The status of a large repository, for which forge keeps git's cache of untracked files."""

import os
import time

import pytest

from forge_analyzers.git.repo import open_repo
from forge_analyzers.git.status import worktree_status


@pytest.fixture
def large(project, monkeypatch):
    """A settled project whose status has been asked for once."""
    monkeypatch.setattr("forge_analyzers.git.status._LARGE_INDEX_BYTES", 0)
    project.write({"shop/cart.py": "a = 1\n", "shop/deep/tax.py": "b = 1\n", ".gitignore": "*.o\n"})
    project.write({"shop/deep/tax.o": "built\n"})
    project.commit()
    (project.root / ".git/forge").mkdir()
    for path in (project.root, *project.root.glob("shop/**")):
        os.utime(path, (time.time() - 60,) * 2)
    assert status(project) == ([], [], [])
    assert len(copies(project)) == 1
    return project


def status(project):
    return worktree_status(open_repo(str(project.root)))


def copies(project):
    return [*project.root.glob(".git/forge/cache/status/*")]


def test_later_edits_are_seen_and_the_users_index_is_left_alone(large):
    index = (large.root / ".git/index").read_bytes()
    large.write({"shop/cart.py": "a = 2\n", "shop/deep/néw one.py": ""})
    assert status(large) == ([], ["shop/cart.py"], ["shop/deep/néw one.py"])
    large.write({"shop/deep/other.py": "", ".gitignore": "n*\n"})
    assert status(large).untracked == ["shop/deep/other.py", "shop/deep/tax.o"]
    assert (large.root / ".git/index").read_bytes() == index


def test_the_copy_follows_the_users_index(large):
    large.write({"shop/new.py": ""})
    assert status(large).untracked == ["shop/new.py"]
    large.git("add", "shop/new.py")
    assert status(large) == (["shop/new.py"], [], [])
    assert len(copies(large)) == 1


def test_a_damaged_copy_changes_nothing(large):
    copies(large)[0].write_bytes(b"DIRC")
    large.write({"shop/cart.py": "a = 22\n"})
    assert status(large) == ([], ["shop/cart.py"], [])


def test_head_is_the_same_whether_its_ref_is_loose_packed_or_detached(large):
    repo = open_repo(str(large.root))
    head = repo.ask("rev-parse", "HEAD")
    for command in (["status"], ["pack-refs", "--all"], ["checkout", "-q", "--detach"]):
        large.git(*command)
        assert repo.resolve("HEAD") == head
    large.git("checkout", "-q", "--orphan", "new")
    assert repo.resolve("HEAD") is None
