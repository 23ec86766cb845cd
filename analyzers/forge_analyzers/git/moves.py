"""How HEAD has moved, and a snapshot carried along with it."""

import os
import zlib
from collections.abc import Collection
from typing import NamedTuple

from forge_analyzers.git.blobs import read_blobs
from forge_analyzers.git.repo import Repo, nul_separated
from forge_analyzers.git.scratch_index import scratch_index
from forge_analyzers.git.snapshot_store import store

_MAX_ENTRIES = 2000
_WINDOW = 3  # entries that make a position in the reflog unmistakable
_OWN_WORK = ("commit:", "commit (amend)", "commit (initial)", "revert:")


class Moves(NamedTuple):
    arrivals: list[tuple[str, str]]  # from and to, where other work came in: a pull, a rebase
    committed: bool


def reflog_position(repo: Repo) -> str:
    return _position(_entries(repo, _WINDOW))


def moves_since(
    repo: Repo, position: str, start: str | None, head: str, own_branches: Collection[str | None]
) -> Moves:
    entries = _entries(repo, _MAX_ENTRIES)
    places = (n for n in range(len(entries) + 1) if _position(entries[n : n + _WINDOW]) == position)
    newer = entries[: next(places, 0)]
    if not newer:  # no reflog tells whose work it is
        return Moves([(start, head)] if start else [], committed=False)
    arrivals: list[tuple[str, str]] = []
    here, committed, rebasing, away = start, False, False, False
    for entry in reversed(newer):
        commit, _, action = entry.split(" ", 2)
        verb = action.partition(":")[0]
        rebasing = "(start)" in verb or (rebasing and not ("(finish)" in verb or "(abort)" in verb))
        if verb == "checkout":
            away = action.rpartition(" to ")[2] not in own_branches
        if action.startswith(_OWN_WORK) and not (rebasing or away):
            committed = True
        elif here and here != commit and not (verb == "reset" and is_ancestor(repo, commit, here)):
            # The steps of a rebase are one move, whose two ends both hold the task's commits.
            joined = arrivals.pop()[0] if arrivals and arrivals[-1][1] == here else here
            arrivals.append((joined, commit))
        here = commit
    return Moves([(old, new) for old, new in arrivals if old != new], committed)


def is_ancestor(repo: Repo, commit: str, of: str) -> bool:
    return repo.ask("merge-base", "--is-ancestor", commit, of) is not None


def carry(repo: Repo, snapshot: str, old: str, new: str) -> str:
    """The snapshot with the changes from `old` to `new`, which win where the two collide."""
    with scratch_index(repo) as view:
        store(view, "read-tree", "--empty")
        store(view, "read-tree", "-i", "-m", "--aggressive", old, snapshot, new)
        stages: dict[str, dict[str, tuple[str, str]]] = {}
        for entry in nul_separated(view.git("ls-files", "-z", "--unmerged")):
            about, path = entry.split("\t", 1)
            mode, blob, stage = about.split()
            stages.setdefault(path, {})[stage] = (mode, blob)
        entries = []
        for path, sides in stages.items():
            entries.append(f"0 {'0' * len(new)}\t{path}\0")
            if "3" in sides:
                entries.append(f"{sides['3'][0]} {_merged(view, sides)}\t{path}\0")
        store(view, "update-index", "-z", "--index-info", stdin=os.fsencode("".join(entries)))
        return store(view, "write-tree", "--missing-ok")


def _merged(view: Repo, sides: dict[str, tuple[str, str]]) -> str:
    """Stage 1 is the common blob, 2 the snapshot's and 3 the new one."""
    contents = [*read_blobs(view, [sides[stage][1] for stage in "213" if stage in sides])]
    if len(contents) < 3 or any(content is None or b"\0" in content for content in contents):
        return sides["3"][1]
    paths = [f"{view.index_file}.{number}" for number in range(3)]
    for path, content in zip(paths, contents, strict=True):
        with open(path, "wb") as file:
            file.write(content or b"")
    merged = view.git("merge-file", "-p", "--theirs", *paths)
    return store(view, "hash-object", "-w", "--stdin", stdin=merged)


def _entries(repo: Repo, limit: int) -> list[str]:
    """Newest first: the commit, when, and what was done."""
    options = ("--no-show-signature", "--no-color", "--date=unix", "--format=%H %gd %gs")
    listing = repo.ask("log", "--walk-reflogs", *options, f"--max-count={limit}", "HEAD", "--")
    return listing.split("\n") if listing else []


def _position(entries: list[str]) -> str:
    return f"{zlib.crc32(os.fsencode(chr(0).join(entries))):08x}"
