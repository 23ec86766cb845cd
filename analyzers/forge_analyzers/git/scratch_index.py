"""A throwaway copy of the index, so that git can be shown untracked files without staging them."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from forge_analyzers.git.repo import Repo, nul_separated

MAX_UNTRACKED_BYTES = 20 * 1024 * 1024  # of one file; a larger one is never read
SELF_CONTAINED = (
    *("-c", "core.splitIndex=false"),  # it would write its shared half into the git directory
    *("-c", "core.ignoreStat=false"),  # it would mark new entries as never to be read from disk
    *("-c", "index.skipHash=true"),  # nobody checks a throwaway index, and hashing it takes time
    *("-c", "core.hooksPath=" + os.devnull),
)


@contextmanager
def scratch_index(repo: Repo) -> Iterator[Repo]:
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory(prefix="forge-") as folder:
        view = repo._replace(index_file=os.path.join(folder, "index"))
        if os.path.exists(repo.index_file):
            # Git compares entries with the index's own time to catch same-second edits.
            shutil.copy2(repo.index_file, view.index_file)
        yield view


def list_untracked(repo: Repo) -> tuple[list[str], list[str]]:
    """Those that may be read, and those that are too large."""
    paths = nul_separated(repo.git("ls-files", "-z", "--others", "--exclude-standard"))
    huge = [path for path in paths if size_of(repo, path) > MAX_UNTRACKED_BYTES]
    return [path for path in paths if path not in huge], huge


def size_of(repo: Repo, path: str) -> int:
    try:
        return os.lstat(os.path.join(repo.root, path)).st_size
    except OSError:
        return 0


@contextmanager
def with_untracked(repo: Repo, untracked: Collection[str]) -> Iterator[Repo]:
    """The repository as if these files had been added, with no object written."""
    if not untracked:
        yield repo
        return
    # An entry with no stat data is always read from disk, so the id is only a placeholder.
    placeholder = "1" * (40 if repo.object_format == "sha1" else 64)
    entries = "".join(
        f"{160000 if path.endswith('/') else 100644} {placeholder}\t{path.removesuffix('/')}\0"
        for path in untracked
    )
    with scratch_index(repo) as view:
        view.git(*SELF_CONTAINED, "update-index", "-z", "--index-info", stdin=os.fsencode(entries))
        yield view
