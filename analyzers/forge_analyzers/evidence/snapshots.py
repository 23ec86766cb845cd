"""Snapshots that identify the files that a run tested, and how long they are kept.

docs/storage.md tells users the same.
"""

import os
import time
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from itertools import islice

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import LAPSE_HOURS, Journal, Record, lineage
from forge_analyzers.base.redaction import is_private
from forge_analyzers.base.state import state_folder
from forge_analyzers.base.text import decode
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.evidence.runs import RUN_SECONDS
from forge_analyzers.git.files import read_blobs, tracked_paths
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.saved_reports import START_BYTES, is_saved_report
from forge_analyzers.git.snapshot_store import Walk, in_use_since, remove_objects, stored_objects
from forge_analyzers.git.snapshots import changed_paths, take_snapshot, untracked_files

_MAX_BY_PRODUCTS = 100
_MAX_REPORTS = 10
_LOG_SLACK_SECONDS = 1

MAX_BYTES = 64 * 1024 * 1024
RUNS_KEPT = 200  # as many as the gate looks back on

_WHOLE_TASKS = 10  # of those that are open; a conversation that was left never closes its own
_PRUNE_SECONDS = 3600


class _Untracked(Enum):
    """Which of a snapshot's untracked files are kept."""

    ALL = auto()
    TESTS = auto()  # without them, a failing test could be weakened unseen
    NONE = auto()


def known_by_products(repo: Repo) -> Sequence[str]:
    """One that was edited after the last run is an input, such as a golden file."""
    last = next(Journal(repo.git_dir).read("run"), {})
    return [path for path in last.get("by_products", ()) if not _edited(repo, path, last["at"])]


def _edited(repo: Repo, path: str, since: float) -> bool:
    # In `forge run -- pytest 2>&1 | tee out.txt`, the last lines come after the record.
    slack = 0 if kind_of(path) == "test" else _LOG_SLACK_SECONDS
    try:
        return os.lstat(os.path.join(repo.root, path)).st_mtime > since + slack
    except OSError:
        return False


def present_tree(repo: Repo, by_products: Collection[str] = ()) -> str:
    prune_if_due(repo)
    return take_snapshot(repo, by_products or known_by_products(repo))


def tree_if_possible(repo: Repo, by_products: Sequence[str] = ()) -> str | None:
    """A command is run even where the git directory is read-only, or the disk is full."""
    try:
        return present_tree(repo, by_products)
    except (ForgeError, OSError):
        return None


def tree_of_run(repo: Repo, before: str | None, started: float) -> tuple[str | None, list[str]]:
    """The tree that a run tested, and the untracked files, other than code, that runs wrote."""
    if before is None:
        return None, []
    known = known_by_products(repo)
    by_products = [
        path
        for path in untracked_files(repo)
        if path in known
        or (not language_of(path) and os.lstat(os.path.join(repo.root, path)).st_mtime >= started)
    ][:_MAX_BY_PRODUCTS]
    if set(by_products) <= set(known):
        return before, by_products
    after = take_snapshot(repo, by_products)
    edited_meanwhile = changed_paths(repo, before, after).keys() - by_products
    return (before if edited_meanwhile else after), by_products


def beside_commit(repo: Repo, commit: str) -> tuple[str | None, dict[str, str]]:
    """The present tree, and how it differs from the commit, extra files other than code aside."""
    present = tree_if_possible(repo)
    changed = changed_paths(repo, commit, present) if present else {}
    return present, {p: status for p, status in changed.items() if status != "A" or language_of(p)}


def same_apart_from(repo: Repo, tested: str, tree: str, papers: Collection[str] = ()) -> bool:
    """Whether a run speaks for `tree`: only `papers` differ, and saved reports of forge's own."""
    if tested == tree:
        return True
    try:
        changed = changed_paths(repo, tested, tree)
    except ForgeError:  # the snapshot has been pruned
        return False
    others = {path: status for path, status in changed.items() if path not in papers}
    if len(others) > _MAX_REPORTS:
        return False
    sides = {"A": (tree,), "D": (tested,)}
    names = [f"{side}:{p}" for p, s in others.items() for side in sides.get(s, (tested, tree))]
    return all(
        content is not None and is_saved_report(name, decode(content[:START_BYTES]))
        for name, content in zip(names, read_blobs(repo, names), strict=True)
    )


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
