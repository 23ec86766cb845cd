"""The folder of loose git objects that snapshots are made of, apart from the repository's own."""

import atexit
import os
import re
import time
import zlib
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from forge_analyzers.base.state import make_folder, objects_folder, state_folder, unwritable
from forge_analyzers.git.repo import SELF_CONTAINED, GitError, Repo, also_reading

# Asked for an object that it lacks, a partial clone would turn to its remote.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1"}

_LEASE_SECONDS = 3600
_BLOCK_BYTES = 4096  # the least that a file takes up on most disks


class Stored(NamedTuple):
    size: int
    written: float  # git renews this when it is asked to write the object again


def store(repo: Repo, *args: str, stdin: bytes = b"", is_copy: bool = False) -> str:
    """Runs git to write into the store. Without `is_copy` it skips what the repository has."""
    folder = objects_folder(repo.git_dir)
    env = {} if is_copy else also_reading(os.path.join(repo.common_dir, "objects"))
    env |= {"GIT_OBJECT_DIRECTORY": folder}
    loose = ("-c", "core.safecrlf=false", "-c", "core.bigFileThreshold=2g")
    try:
        make_folder(folder)
        _take_lease(repo)
        return repo.git(*SELF_CONTAINED, *loose, *args, stdin=stdin, env=env).decode().strip()
    except OSError as error:
        raise unwritable(repo.git_dir, error.strerror) from error
    except GitError as error:
        if all(os.access(place, os.W_OK) for place in [folder, *map(os.fspath, _entries(folder))]):
            raise
        raise unwritable(repo.git_dir, "its objects are read-only") from error


def is_stored(repo: Repo, id: str) -> bool:
    return os.path.exists(_place(repo, id))


def object_sizes(repo: Repo, ids: Collection[str]) -> dict[str, int]:
    """The sizes of those objects that the store or the repository has."""
    asked = "".join(f"{id}\n" for id in ids).encode()
    question = ("cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)")
    answers = repo.git(*question, stdin=asked, env=OFFLINE).decode().splitlines() if ids else []
    return {id: int(size) for id, size in map(str.split, answers) if size.isdigit()}


def stored_objects(repo: Repo) -> dict[str, Stored]:
    found = {}
    for folder in _entries(objects_folder(repo.git_dir)):
        for entry in _entries(folder.path):
            try:
                status = entry.stat()
            except FileNotFoundError:  # another forge is pruning too
                continue
            size = max(status.st_size, _BLOCK_BYTES)
            found[folder.name + entry.name] = Stored(size, status.st_mtime)
    return found


class Walk:
    """Finds the stored objects of snapshots, and opens each tree once.

    It reads the trees itself, as `git rev-list` would go through the whole repository too.
    """

    def __init__(self, repo: Repo, stored: Collection[str]) -> None:
        self._repo, self._stored = repo, stored
        self._seen: set[tuple[str, str]] = set()

    def objects_of(self, tree: str, folder: str = "") -> Iterator[tuple[str, str | None]]:
        """Each id, with its path if it is a file's. Those of a tree that was walked are skipped."""
        if tree not in self._stored or (tree, folder) in self._seen:
            return
        self._seen.add((tree, folder))
        try:
            with open(_place(self._repo, tree), "rb") as file:
                content = zlib.decompress(file.read()).partition(b"\0")[2]
        except (FileNotFoundError, zlib.error):
            return
        yield tree, None
        entry = rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2)
        for mode, name, raw_id in re.findall(entry, content):
            if (id := raw_id.hex()) not in self._stored:
                continue
            if mode == b"40000":
                yield from self.objects_of(id, f"{folder}{os.fsdecode(name)}/")
            else:
                yield id, folder + os.fsdecode(name)


def remove_objects(repo: Repo, objects: Mapping[str, Stored]) -> None:
    for id, stored in objects.items():
        path = _place(repo, id)
        try:
            if os.stat(path).st_mtime == stored.written:  # or a new snapshot has just used it
                os.chmod(path, 0o600)  # Windows will not delete a read-only file
                os.remove(path)
                os.rmdir(os.path.dirname(path))
        except OSError:  # it is gone already, or its folder holds others
            pass


def in_use_since(repo: Repo, by_this_process_too: bool) -> float:
    """What was written from then on may be of a snapshot that a running forge has yet to record."""
    since = float("inf")
    for lease in _entries(_leases(repo)):
        try:
            taken = lease.stat().st_mtime
        except FileNotFoundError:
            continue
        if taken < time.time() - 2 * _LEASE_SECONDS:  # its process was killed
            _give_up(lease.path)
        elif by_this_process_too or not lease.name.startswith(f"{os.getpid()}-"):
            since = min(since, taken)
    return since


def _take_lease(repo: Repo) -> None:
    """A process that lives long, as the MCP server does, takes a new one every hour."""
    path = os.path.join(_leases(repo), f"{os.getpid()}-{int(time.time() / _LEASE_SECONDS)}")
    if not os.path.exists(path):
        make_folder(_leases(repo))
        open(path, "wb").close()
        atexit.register(_give_up, path)


def _give_up(lease: str) -> None:
    try:
        os.remove(lease)
    except OSError:
        pass


def _leases(repo: Repo) -> str:
    return os.path.join(state_folder(repo.git_dir), "leases")


def _place(repo: Repo, id: str) -> str:
    return os.path.join(objects_folder(repo.git_dir), id[:2], id[2:])


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return [*os.scandir(folder)]
    except (FileNotFoundError, NotADirectoryError):
        return []
