"""The tests that a change may break, or that an edit to some code would."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from forge_analyzers.base.state import cache_folder
from forge_analyzers.code.languages import family_of
from forge_analyzers.code.paths import is_fixture
from forge_analyzers.git.change import Change, FileChange
from forge_analyzers.git.files import tree_inventory, with_texts, worktree_inventory
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.graph.edges import LOADING, Graph
from forge_analyzers.predict.graph.edits import Action, Edit, compare, removed_file, whole_file
from forge_analyzers.predict.graph.routes import requesters
from forge_analyzers.predict.graph.search import rank, select
from forge_analyzers.predict.graph.starts import siblings_of, starts_of
from forge_analyzers.predict.index.lookup import Index
from forge_analyzers.predict.index.refresh import is_indexed, with_index
from forge_analyzers.predict.learned import record_path
from forge_analyzers.predict.order.ranking import order
from forge_analyzers.predict.order.signs import Leads
from forge_analyzers.predict.records import Identity, Place, Prediction, Progress

_MAX_COMPARED = 300  # files; in a larger change, comments are not told from code
_UNREACHED = 0.25  # what the words of an edit count for, if it leads to no test


class Impact(NamedTuple):
    tests: list[Prediction]  # best first
    edited: list[Place]  # what the search started from; empty for comments and layout
    unreached: list[Place]  # the edited code that no test was seen to reach
    test_files: int  # in the whole repository


def predict_change(
    repo: Repo,
    change: Change,
    failed: Collection[Identity] = (),
    progress: Progress | None = None,
) -> Impact:
    """`failed`: tests that failed lately, which rise among those selected."""
    files = [file for file in change.files if file.regular]
    if change.base.rev and len(files) <= _MAX_COMPARED:
        files = with_texts(repo, files)
    inventory = (
        tree_inventory(repo, change.base.rev) if change.base.rev else worktree_inventory(repo)
    )
    left = [f.old_path or f.path for f in files if f.old_path or f.status == "deleted"]
    for path in left:
        inventory.pop(path, None)
    inventory.update({file.path: file.new_id for file in files if file.status != "deleted"})
    gone = [path for path in left if path not in inventory]
    # A patch's new side is nowhere else.
    patched = {f.path: f.new_text.encode() for f in files if f.new_text and not change.base.rev}
    cache = cache_folder(repo.common_dir)

    def predict(index: Index) -> Impact:
        edits = [edit for file in files for edit in _edits(index, file, cache)]
        edits += [Edit((file.path, LOADING)) for file in change.files if not file.regular]
        return _with_record(index, gone, edits, failed, files)

    return with_index(repo, inventory, predict, progress, patched)


def predict_targets(
    repo: Repo,
    targets: Sequence[str],
    failed: Collection[Identity] = (),
    progress: Progress | None = None,
) -> Impact:
    """Each target is PATH (from the root; a file or a folder), PATH:LINE or SYMBOL."""
    from forge_analyzers.predict.targets import edits_for

    def predict(index: Index) -> Impact:
        edits = [edit for target in targets for edit in edits_for(index, target)]
        return _with_record(index, [], edits, failed, [])

    return with_index(repo, worktree_inventory(repo), predict, progress)


def _edits(index: Index, file: FileChange, cache: str) -> list[Edit]:
    path, old, new = file.path, file.old_text, file.new_text
    left = file.old_path or path
    how: Action = "changed" if file.status == "modified" else file.status
    if not is_indexed(path):
        return [Edit((name, LOADING), how=how) for name in dict.fromkeys((path, left))]
    edits = []
    if how in ("deleted", "renamed") and left not in index.inventory:
        edits = removed_file(left, old or "", how, cache)
    if how == "changed" and old is not None and new is not None:
        edits = compare(path, old, new, cache, index)
        # With equal texts the line ends or the encoding differ, and a shell minds those.
        is_resaved_script = old == new and (new.startswith("#!") or family_of(path) == "bash")
        if file.has_new_mode or is_resaved_script or is_fixture(path):
            edits.append(Edit((path, LOADING)))
        return edits
    if how != "deleted":
        edits += whole_file(path, index.units(path), how)
    return edits


def _with_record(
    index: Index,
    gone: list[str],
    edits: list[Edit],
    failed: Collection[Identity],
    files: list[FileChange],
) -> Impact:
    """Narrowed by what `forge tests --learn` saw, where it has been run."""
    graph = Graph(index, gone)
    impact = _predict(graph, edits, failed)
    if not (edits and os.path.exists(record_path(index.repo.common_dir))):
        return impact
    from forge_analyzers.predict.learned.narrow import Narrower
    from forge_analyzers.predict.learned.record import Record

    if (record := Record.load(index.repo)) is None:
        return impact
    narrower = Narrower(record, graph, {file.path: file for file in files})
    tests, seen = narrower.narrow(
        edits, impact.tests, lambda rest: _predict(Graph(index, gone), rest, failed).tests
    )
    reached = _places(graph, seen)
    return impact._replace(tests=tests, unreached=[p for p in impact.unreached if p not in reached])


def _predict(graph: Graph, edits: list[Edit], failed: Collection[Identity]) -> Impact:
    index = graph.index
    starts, whole = starts_of(graph, edits)
    selected = select(graph, edits, starts)
    ties = rank(graph, starts, {})
    if requests := requesters(graph, edits, ties):
        ties = rank(graph, requests, ties)
    unreached = set(selected.unreached)
    evidence = Leads(
        [e._replace(weight=e.weight * _UNREACHED) if e in unreached else e for e in edits],
        selected.trail,
        ties,
        siblings_of(graph, list(dict.fromkeys(edit.node[0] for edit in edits))),
        selected.whole | whole,
        selected.too_wide,
        set(failed),
    )
    edited, untested = _places(graph, edits), _places(graph, selected.unreached)
    return Impact(order(graph, evidence), edited, untested, len(index.test_files))


def _places(graph: Graph, edits: list[Edit]) -> list[Place]:
    places = []
    for edit in edits:
        path, at = edit.node
        unit = graph.unit(edit.node)
        name = unit.qualified if unit else at.lstrip(".") if isinstance(at, str) else None
        places.append(Place(path, edit.line, name))
    return list(dict.fromkeys(places))
