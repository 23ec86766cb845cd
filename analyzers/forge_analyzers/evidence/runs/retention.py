"""How long snapshots are kept. docs/storage.md tells it to users."""

import os
import time
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import LAPSE_HOURS, Journal, Record, lineage
from forge_analyzers.base.redaction import is_private
from forge_analyzers.base.state import state_folder
from forge_analyzers.code.paths import kind_of
from forge_analyzers.git.files import tracked_paths
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.snapshot_store import Walk, in_use_since, remove_objects, stored_objects

MAX_BYTES = 64 * 1024 * 1024
# The runs that the gate looks back on: these many, of this long or of an open task.
RUNS_KEPT = 200
RUN_SECONDS = 24 * 3600

_WHOLE_TASKS = 10  # of those that are open; a conversation that was left never closes its own
_PRUNE_SECONDS = 3600


class _Untracked(Enum):
    """Which of a snapshot's untracked files are kept."""

    ALL = auto()
    TESTS = auto()  # without them, a failing test could be weakened unseen
    NONE = auto()


def is_open(task: Record) -> bool:
    hours = LAPSE_HOURS.get(task.get("origin", ""), 0)
    return "opened" in task and not task.get("closed") and task["at"] > time.time() - hours * 3600


def prune_if_due(repo: Repo) -> None:
    """Before a snapshot is taken."""
    try:
        is_late = os.stat(_last_pruned(repo)).st_mtime < time.time() - _PRUNE_SECONDS
    except OSError:
        is_late = True
    if is_late or sum(stored.size for stored in stored_objects(repo).values()) > MAX_BYTES:
        _prune(repo, spares_own=True)


def prune_ended(repo: Repo) -> None:
    """After a task has been closed or replaced."""
    _prune(repo, spares_own=False)


def drop_untracked_copies(repo: Repo) -> None:
    """In every worktree. Tasks and runs stay, and still know those files by their ids."""
    linked = os.path.join(repo.common_dir, "worktrees")
    names = os.listdir(linked) if os.path.isdir(linked) else []
    for git_dir in (repo.common_dir, *(os.path.join(linked, name) for name in names)):
        worktree = repo._replace(git_dir=git_dir, index_file=os.path.join(git_dir, "index"))
        _prune(worktree, spares_own=False, is_leaving=True)


def _prune(repo: Repo, spares_own: bool, is_leaving: bool = False) -> None:
    try:
        # In this order: whoever wrote an object still has a lease, or has made its record.
        if not (stored := stored_objects(repo)):
            return
        since = float("inf") if is_leaving else in_use_since(repo, spares_own)
        snapshots = [*_snapshots(Journal(repo.git_dir))]
        if is_leaving:
            snapshots = [(tree, _Untracked.NONE) for tree, _ in snapshots]
        in_use = sorted(
            (id for id in stored if stored[id].written >= since), key=stored.__getitem__
        )
        room = MAX_BYTES
        for id in dict.fromkeys([*_wanted(repo, set(stored), snapshots), *in_use]):
            if stored[id].size <= room:
                room -= stored.pop(id).size
        remove_objects(repo, stored)
        with open(_last_pruned(repo), "wb") as file:
            os.utime(file.name)
    except (ForgeError, OSError):  # the store is read-only, or a newer forge's
        pass


def _wanted(repo: Repo, stored: set[str], snapshots: list[tuple[str, _Untracked]]) -> list[str]:
    """Trees first, as a snapshot is still of use without a file's content."""
    walks = {untracked: Walk(repo, stored) for untracked in _Untracked}
    found = [(*entry, kept) for tree, kept in snapshots for entry in walks[kept].objects_of(tree)]
    files = [(id, path, kept) for id, path, kept in found if path and not is_private(path)]
    needs_listing = any(kept is not _Untracked.ALL for *_, kept in files)
    tracked = set(tracked_paths(repo)) if needs_listing else set()
    return [id for id, path, _ in found if path is None] + [
        id
        for id, path, kept in files
        if kept is _Untracked.ALL
        or path in tracked
        or (kept is _Untracked.TESTS and kind_of(path) == "test")
    ]


def _snapshots(journal: Journal) -> Iterator[tuple[str, _Untracked]]:
    """Those that are still of use, the most needed first."""
    tasks = [task for task in journal.read("task") if "opened" in task and "tree" in task]
    newest = [*{task["session"]: task for task in reversed(tasks)}.values()]
    standing = sorted(filter(is_open, newest), key=lambda task: -task["seq"])
    whole = standing[:_WHOLE_TASKS]
    for task in whole:
        yield task["tree"], _Untracked.ALL
        yield task.get("earlier_tree", ""), _Untracked.ALL

    since = min([time.time() - RUN_SECONDS, *(task["opened"] for task in standing)])
    runs = [r for r in islice(journal.read("run"), RUNS_KEPT) if r["at"] >= since and r.get("tree")]
    failures = [run for run in runs if run.get("outcome") == "failed"]
    last_end = max((task["at" if task.get("closed") else "opened"] for task in newest), default=0)
    for run in runs:
        own = [task for task in whole if task["session"] in lineage(run["session"])]
        if run["at"] > last_end or any(task["opened"] <= run["at"] for task in own):
            yield run["tree"], _Untracked.ALL
        elif failures and run["seq"] >= failures[-1]["seq"]:
            yield run["tree"], _Untracked.TESTS
        else:
            yield run["tree"], _Untracked.NONE
    # The gate also asks what a test was when the work on it began.
    for run in failures:
        for session in lineage(run["session"]):
            earlier = (t for t in tasks if t["session"] == session and t["opened"] <= run["at"])
            if start := next(earlier, None):
                yield start["tree"], _Untracked.TESTS
    for task in standing[_WHOLE_TASKS:]:
        yield task["tree"], _Untracked.NONE


def _last_pruned(repo: Repo) -> str:
    return os.path.join(state_folder(repo.git_dir), "pruned")
