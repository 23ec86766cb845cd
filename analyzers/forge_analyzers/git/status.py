"""How the working tree differs from HEAD and the index, from one `git status`."""

import os
import time
from contextlib import suppress

from forge_analyzers.base.state import cache_folder, make_folder, state_folder
from forge_analyzers.git.repo import (
    SELF_CONTAINED,
    GitError,
    Repo,
    WorktreeStatus,
    nul_separated,
    scratch_index,
)

MAX_UNTRACKED_BYTES = 20 * 1024 * 1024  # of one file; a larger one is never read

_LARGE_INDEX_BYTES = 256 * 1024  # about 2,500 files
# Looking into a submodule's files would start a second `git status` there.
_STATUS = ("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty")
_UNTRACKED_CACHE = ("-c", "core.untrackedCache=true", "-c", "status.showUntrackedFiles=all")


def worktree_status(repo: Repo) -> WorktreeStatus:
    """It looks at every file, so whoever needs both a diff and a snapshot should ask once."""
    if repo.status is not None:
        return repo.status
    has_store = os.path.isdir(state_folder(repo.git_dir))
    if has_store and size_of(repo, repo.index_file) > _LARGE_INDEX_BYTES:
        listing = _with_untracked_cache(repo)
    else:
        listing = repo.git(*_STATUS)
    status = WorktreeStatus([], [], [])
    for entry in nul_separated(listing):
        in_index, on_disk, path = entry[0], entry[1], entry[3:]
        if in_index == "?":
            status.untracked.append(path)
            continue
        if in_index != " ":
            status.staged.append(path)
        if on_disk != " ":
            status.edited.append(path)
    return status


def size_of(repo: Repo, path: str) -> int:
    try:
        return os.lstat(os.path.join(repo.root, path)).st_size
    except OSError:
        return 0


def too_large(repo: Repo, untracked: list[str]) -> list[str]:
    return [path for path in untracked if size_of(repo, path) > MAX_UNTRACKED_BYTES]


def _with_untracked_cache(repo: Repo) -> bytes:
    """Git can skip the folders that have not changed, which halves its time.

    It keeps what it knows of them in the index. Forge may not write the user's, so it keeps a copy
    of its own until the user's changes.
    """
    index = os.stat(repo.index_file)
    folder = os.path.join(cache_folder(repo.git_dir), "status")
    kept = os.path.join(folder, f"{index.st_ino}-{index.st_size}-{index.st_mtime_ns}")
    source = repo._replace(index_file=kept) if os.path.exists(kept) else repo
    started = time.time()
    with suppress(OSError, GitError), scratch_index(source) as view:
        before = os.stat(view.index_file).st_mtime_ns
        options = (*SELF_CONTAINED, *_UNTRACKED_CACHE)
        listing = view.git(*options, *_STATUS, env={"GIT_OPTIONAL_LOCKS": "1"})
        if os.stat(view.index_file).st_mtime_ns != before:
            _keep(view.index_file, kept, started)
        return listing
    with suppress(OSError):  # the copy is damaged
        os.remove(kept)
    return repo.git(*_STATUS)


def _keep(index_file: str, kept: str, started: float) -> None:
    import shutil

    folder, draft = os.path.dirname(kept), f"{kept}.{os.getpid()}"
    with suppress(OSError):  # the store is read-only, or another forge is doing the same
        make_folder(folder)
        for name in os.listdir(folder):
            os.remove(os.path.join(folder, name))
        shutil.copyfile(index_file, draft)
        # Git distrusts all that is as new as its index, and so what changed while it was looking.
        os.utime(draft, (started - 1, started - 1))
        os.replace(draft, kept)
