"""Snapshots that identify the files that a run tested, and how long they are kept.

docs/storage.md tells users the same.
"""

import os
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import LAPSE_HOURS, Journal, Record, lineage
from forge_analyzers.base.redaction import is_private
from forge_analyzers.base.state import replace_file, state_folder
from forge_analyzers.base.text import decode, start_of_file
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.evidence.runs import RUN_SECONDS
from forge_analyzers.git.files import files_with, read_blobs, tracked_paths
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.saved_reports import START_BYTES, is_saved_report
from forge_analyzers.git.snapshot_store import Walk, in_use_since, remove_objects, stored_objects
from forge_analyzers.git.snapshots import changed_paths, take_snapshot, untracked_files

_MAX_BY_PRODUCTS = 100
_MAX_REPORTS = 10
_LOG_SLACK_SECONDS = 1

MAX_BYTES = 64 * 1024 * 1024
RUNS_KEPT = 200  # of those whose failures have been settled

_WHOLE_TASKS = 10  # of those that are open; a conversation that was left never closes its own
_PRUNE_SECONDS = 3600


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
    mark = _last_pruned(repo)
    is_late = not os.path.exists(mark) or os.path.getmtime(mark) < time.time() - _PRUNE_SECONDS
    if is_late or sum(stored.size for stored in stored_objects(repo).values()) > MAX_BYTES:
        _prune(repo, spares_own=True)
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


def beside_commit(repo: Repo, commit: str) -> dict[str, str]:
    """How the present files differ from the commit, apart from extra ones that no code names."""
    present = tree_if_possible(repo)
    changed = changed_paths(repo, commit, present) if present else {}
    return {p: status for p, status in changed.items() if status != "A" or is_needed(repo, p)}


def is_needed(repo: Repo, path: str) -> bool:
    """Whether a file is code, lies among the tests, or is named by code."""
    if language_of(path) or kind_of(path) == "test":
        return True
    return any(map(language_of, files_with(repo, [path.rpartition("/")[2]])))


def differences(repo: Repo, tested: str, tree: str) -> list[str]:
    """The paths, apart from saved reports of forge's own. Raises if a snapshot has been pruned."""
    changed = changed_paths(repo, tested, tree) if tested != tree else {}
    sides = {"A": (tree,), "D": (tested,)}
    others = [path for path in changed if not language_of(path)][:_MAX_REPORTS]
    names = [(path, side) for path in others for side in sides.get(changed[path], (tested, tree))]
    contents = read_blobs(repo, [f"{side}:{path}" for path, side in names]) if names else ()
    reports = set(others)
    for (path, _), content in zip(names, contents, strict=True):
        if content is None or not is_saved_report(path, decode(content[:START_BYTES])):
            reports.discard(path)
    return [path for path in changed if path not in reports]


def settled_runs(repo: Repo) -> set[str]:
    """The ids of the failed runs of which the gate has found that no failure stands."""
    return set(start_of_file(Journal(repo.git_dir).settled_path).split())


def note_settled(repo: Repo, ids: set[str]) -> None:
    with suppress(OSError):  # a read-only git directory only makes the gate slower
        if ids != settled_runs(repo):
            replace_file(Journal(repo.git_dir).settled_path, "\n".join(ids).encode())


def is_open(task: Record) -> bool:
    hours = LAPSE_HOURS.get(task.get("origin", ""), 0)
    return "opened" in task and not task.get("closed") and task["at"] > time.time() - hours * 3600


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
    with suppress(ForgeError, OSError):  # the store is read-only, or a newer forge's
        # In this order: whoever wrote an object still has a lease, or has made its record.
        if not (stored := stored_objects(repo)):
            return
        since = float("inf") if is_leaving else in_use_since(repo, spares_own)
        wanted = _wanted(repo, set(stored), is_leaving)
        in_use = [id for id, found in stored.items() if found.written >= since]
        room = MAX_BYTES
        for id in dict.fromkeys([*wanted, *in_use]):
            if stored[id].size <= room:
                room -= stored.pop(id).size
        remove_objects(repo, stored)
        replace_file(_last_pruned(repo), b"")


def _wanted(repo: Repo, stored: set[str], is_leaving: bool) -> list[str]:
    """Trees first, as a snapshot is still of use without a file's content."""
    walk, tracked = Walk(repo, stored), cache(lambda: set(tracked_paths(repo)))
    trees, files = [], []
    for snapshots, is_whole in zip(_snapshots(repo), (True, False), strict=True):
        for id, path in chain.from_iterable(map(walk.objects_of, snapshots)):
            if path is None:
                trees.append(id)
            elif not is_private(path):
                # Without its earlier version, a failing test could be weakened unseen.
                is_kept = not is_leaving and (is_whole or kind_of(path) == "test")
                files += [id] if is_kept or path in tracked() else []
    return trees + files


def _snapshots(repo: Repo) -> tuple[list[str], list[str]]:
    """Those that are kept whole, and those of which only tracked files and tests are."""
    journal, settled = Journal(repo.git_dir), settled_runs(repo)
    tasks = [task for task in journal.read("task") if "opened" in task and "tree" in task]
    newest = [*{task["session"]: task for task in reversed(tasks)}.values()]
    standing = sorted(filter(is_open, newest), key=lambda task: -task["seq"])
    whole, partial = standing[:_WHOLE_TASKS], standing[_WHOLE_TASKS:]
    whole += [{"tree": t[key]} for t in whole for key in ("earlier_tree", "own_tree") if t.get(key)]
    since = min([time.time() - RUN_SECONDS, *(task["opened"] for task in standing)])
    last_end = max((task["at" if task.get("closed") else "opened"] for task in newest), default=0)
    for position, run in enumerate(journal.read("run")):
        is_recent = run["at"] >= since and position < RUNS_KEPT
        may_stand = run.get("signature") and run.get("id") not in settled
        if not (run.get("tree") and (is_recent or may_stand)):
            continue
        owners = lineage(run["session"])
        own = [t for t in tasks if t["session"] in owners and t["opened"] <= run["at"]]
        is_current = run["at"] > last_end or any(task in own for task in standing[:_WHOLE_TASKS])
        (whole if is_recent and is_current else partial).append(run)
        # The gate also asks what a test was when the work on it began.
        if own and run.get("outcome") == "failed":
            partial.append(max(own, key=lambda task: task["opened"]))
    return [record["tree"] for record in whole], [record["tree"] for record in partial]


def _last_pruned(repo: Repo) -> str:
    return os.path.join(state_folder(repo.git_dir), "pruned")
