"""The identity of the working tree, which the files that runs write do not change."""

import os
from collections.abc import Collection, Sequence

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import decode
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.evidence.runs.retention import prune_if_due
from forge_analyzers.git.files import read_blobs
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.snapshots import changed_paths, take_snapshot, untracked_files
from forge_analyzers.lean.saved_reports import START_BYTES, is_saved_report

_MAX_BY_PRODUCTS = 100
_MAX_REPORTS = 10
_LOG_SLACK_SECONDS = 1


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
