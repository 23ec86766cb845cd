"""What a snapshot copies, and how a change is read from one that lacks some content."""

import os
import sys

import pytest

from forge_analyzers.base.redaction import is_private
from forge_analyzers.git.diff import read_index, read_tree, read_worktree
from forge_analyzers.git.files import files_with
from forge_analyzers.git.history import Base
from forge_analyzers.git.repo import open_repo
from forge_analyzers.git.snapshot_store import object_sizes
from forge_analyzers.git.snapshots import take_snapshot


@pytest.fixture
def repo(project):
    project.commit({"app.py": "x = 1\n", "docs/guide.md": "Guide\n"})
    return open_repo(str(project.root))


def start(repo):
    return Base(take_snapshot(repo), "the start", is_snapshot=True)


def counts(change):
    return {file.path: (file.status, file.added) for file in change.files}


def has_copy(project, repo, path):
    return bool(object_sizes(repo, [project.git("hash-object", path)]))


@pytest.mark.parametrize(
    "path", [".env", "api/.env.production", "prod.env", "tls/Server.KEY", "id_rsa", "secrets.yml"]
)
def test_these_are_private(path):
    assert is_private(path)


@pytest.mark.parametrize(
    "path", [".env.example", "env.py", "secrets.py", "id_rsa.pub", ".env/lib/a.py", "keys.ts"]
)
def test_these_are_not(path):
    assert not is_private(path)


def test_a_private_file_is_known_by_its_id_alone(project, repo):
    project.write({"my app/.env": "KEY=one\n", "notes.txt": "a\n"})
    base = start(repo)
    assert (has_copy(project, repo, "my app/.env"), has_copy(project, repo, "notes.txt")) == (0, 1)
    project.write({"app.py": "x = 2\n"})
    assert counts(read_worktree(repo, base)) == {"app.py": ("modified", 1)}
    before = take_snapshot(repo)
    project.write({"my app/.env": "KEY=two\n"})
    after, both = (
        take_snapshot(repo),
        {"app.py": ("modified", 1), "my app/.env": ("modified", None)},
    )
    assert after != before
    assert counts(read_worktree(repo, base)) == counts(read_tree(repo, base, after)) == both
    project.git("add", "-A")
    assert counts(read_index(repo, base)) == both
    assert after == project.git("write-tree")
    project.write({"my app/.env": None})
    assert counts(read_worktree(repo, base))["my app/.env"] == ("deleted", None)


def test_an_edit_to_a_tracked_private_file_is_not_copied(project, repo):
    project.commit({".env": "KEY=\n"})
    project.write({".env": "KEY=one\n"})
    base = start(repo)
    assert not has_copy(project, repo, ".env")
    assert read_worktree(repo, base).files == []


def test_past_its_budget_the_largest_files_are_not_copied(project, repo, monkeypatch):
    monkeypatch.setattr("forge_analyzers.git.snapshots.MAX_COPIED_BYTES", 1000)
    project.write({"data.csv": "1\n" * 499, "new.py": "y = 1\n"})
    base = start(repo)
    assert (has_copy(project, repo, "data.csv"), has_copy(project, repo, "new.py")) == (0, 1)
    project.write({"new.py": "y = 2\n"})
    assert counts(read_worktree(repo, base)) == {"new.py": ("modified", 1)}


@pytest.mark.parametrize("has_commit", [True, False])
def test_git_gc_takes_nothing_that_a_snapshot_needs(project, has_commit):
    if has_commit:
        project.commit({"app.py": "x = 1\n"})
    repo = open_repo(str(project.root))
    project.write({"docs/guide.md": "one\n", "loose.txt": "dangling\n"})
    project.git("add", "docs"), project.git("write-tree")
    project.git("hash-object", "-w", "loose.txt")
    base = start(repo)
    project.write({"docs/guide.md": "one\ntwo\n", "loose.txt": "dangling\nstill\n"})
    project.git("add", "-A"), project.git("gc", "-q", "--prune=now")
    grown = ("modified", 1)
    assert counts(read_worktree(repo, base)) == {"docs/guide.md": grown, "loose.txt": grown}


def test_a_huge_untracked_file_is_listed_and_never_read(project, repo):
    project.write({"grows.txt": "word\n"})
    base = start(repo)
    for name in ("dump.py", "grows.txt"):
        project.write({name: "word = 1\n" * 2000})
        os.truncate(project.root / name, 21 * 1024 * 1024)
    change = read_worktree(repo, base)
    assert counts(change) == {"dump.py": ("added", None), "grows.txt": ("modified", None)}
    assert files_with(repo, ["word"]) == []
    assert "over the limit of 20 MB" in project.judge("Add a word").unparsed[0].reason


DAMAGE = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[:-6],
    "garbage": lambda content: b"not an object",
    "missing": lambda content: None,
}


def damage(project, id, how):
    path = project.root / ".git/forge/objects" / id[:2] / id[2:]
    content = path.read_bytes()
    path.chmod(0o600)
    path.unlink()
    project.write({path: DAMAGE[how](content)} if how != "missing" else {})


@pytest.mark.parametrize("how", DAMAGE)
@pytest.mark.parametrize("part", ["", "docs", "docs/guide.md"])
def test_a_damaged_object_is_written_again(project, repo, how, part):
    project.write({"docs/guide.md": "A longer guide\n"})
    tree = take_snapshot(repo)
    damage(project, repo.ask("rev-parse", f"{tree}:{part}"), how)
    assert take_snapshot(open_repo(repo.root)) == tree
    assert repo.git("show", f"{tree}:docs/guide.md") == b"A longer guide\n"


@pytest.mark.parametrize("part", ["", "docs", "docs/guide.md"])
def test_an_object_that_cannot_be_written_again_stops_nothing(project, repo, part):
    project.write({"docs/guide.md": "A longer guide\n"})
    project.data("task", "Shorten the guide")
    damage(project, repo.ask("rev-parse", f"{take_snapshot(repo)}:{part}"), "truncated")
    project.write({"docs/guide.md": "Short\n"})
    assert [file["path"] for file in project.data("stats")["paths"]] == ["docs/guide.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs modes, and setpriv")
def test_a_read_only_store_gets_a_remedy(project):
    project.data("task", "Write a guide")
    project.write({"guide.md": "Guide\n"})
    (project.root / ".git/forge/objects").chmod(0o500)
    # Modes bind root only without this capability.
    bound = ("setpriv", "--bounding-set=-dac_override") if os.getuid() == 0 else ()
    assert "make that folder writable" in project.run(*bound, "forge", "task", "Write more").stderr
