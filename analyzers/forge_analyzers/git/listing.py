"""Which files there are."""

import posixpath

from forge_analyzers.git.change import Change
from forge_analyzers.git.repo import Repo, nul_separated

_MAX_FOLDERS = 100  # they go on one command line


def read_neighbours(repo: Repo | None, change: Change) -> frozenset[str]:
    """The base's files and folders at the root and beside each new path. Empty where unknown."""
    arrived = [file.path for file in change.files if file.status in ("added", "renamed")]
    if not (repo and change.base.rev and arrived):
        return frozenset()
    folders = sorted({posixpath.dirname(path) + "/" for path in arrived if "/" in path}, key=len)
    listing = ("ls-tree", "-z", "-t", "--name-only", change.base.rev, "--", ".")
    output = repo.git(*listing, *folders[:_MAX_FOLDERS], env={"GIT_LITERAL_PATHSPECS": "1"})
    return frozenset(nul_separated(output))


def tree_paths(repo: Repo, rev: str) -> list[str]:
    return nul_separated(repo.git("ls-tree", "-r", "-z", "--name-only", rev))


def tracked_paths(repo: Repo) -> list[str]:
    """It looks at no file, and so is quick in any repository."""
    return nul_separated(repo.git("ls-files", "-z"))


def worktree_paths(repo: Repo) -> list[str]:
    """Tracked or not, without those that are ignored."""
    return nul_separated(repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
