"""The tests that a change may break, or that an edit to some code would."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from forge_analyzers.git.blobs import with_texts
from forge_analyzers.git.change import Change, FileChange
from forge_analyzers.git.inventory import Inventory, tree_inventory, worktree_inventory
from forge_analyzers.git.repo import Repo
from forge_analyzers.languages import family_of
from forge_analyzers.predict.graph import assets, reach
from forge_analyzers.predict.graph.edges import LOADING, Graph, Link
from forge_analyzers.predict.graph.edits import Action, Edit, compare, removed_file, whole_file
from forge_analyzers.predict.graph.reach import Hop
from forge_analyzers.predict.graph.starts import is_test_code, siblings_of, starts_of
from forge_analyzers.predict.index.lookup import Index
from forge_analyzers.predict.index.refresh import is_indexed, with_index
from forge_analyzers.predict.rank.order import Leads, order
from forge_analyzers.predict.rank.shared_words import shared_words
from forge_analyzers.predict.records import Identity, Place, Prediction, Progress
from forge_analyzers.state import cache_folder

_MAX_COMPARED = 300  # files; in a larger change, comments are not told from code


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
    gone = _apply(files, inventory)
    # A patch's new side is nowhere else.
    patched = {f.path: f.new_text.encode() for f in files if f.new_text and not change.base.rev}
    cache = cache_folder(repo.common_dir)

    def predict(index: Index) -> Impact:
        edits = [edit for file in files for edit in _edits(index, file, cache)]
        edits += [Edit((file.path, LOADING)) for file in change.files if not file.regular]
        return _predict(Graph(index, gone), edits, failed)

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
        return _predict(Graph(index, []), edits, failed)

    return with_index(repo, worktree_inventory(repo), predict, progress)


def _apply(files: list[FileChange], inventory: Inventory) -> list[str]:
    """Makes the inventory the change's new side. Gives the paths that it no longer has."""
    left = [f.old_path or f.path for f in files if f.old_path or f.status == "deleted"]
    for path in left:
        inventory.pop(path, None)
    inventory.update({file.path: file.new_id for file in files if file.status != "deleted"})
    return [path for path in left if path not in inventory]


def _edits(index: Index, file: FileChange, cache: str) -> list[Edit]:
    path, old, new = file.path, file.old_text, file.new_text
    left = file.old_path or path
    how: Action = "changed" if file.status == "modified" else file.status
    if not is_indexed(path):
        if how == "changed" and old and new and assets.only_comments_differ(path, old, new):
            return []
        return [Edit((name, LOADING), how=how) for name in dict.fromkeys((path, left))]
    edits = []
    if how in ("deleted", "renamed") and left not in index.inventory:
        edits = removed_file(left, old or "", how, cache)
    if how == "changed" and old is not None and new is not None:
        return compare(path, old, new, cache)
    if how != "deleted":
        edits += whole_file(path, index.units(path), how)
    return edits


def _predict(graph: Graph, edits: list[Edit], failed: Collection[Identity]) -> Impact:
    index = graph.index
    starts, whole = starts_of(graph, edits)
    paths = list(dict.fromkeys(edit.node[0] for edit in edits))
    code = {path for path in paths if is_indexed(path) and not is_test_code(index, path)}
    families = {family_of(path) for path in code}

    ties = reach.rank(graph, starts)
    graph.allow(reach.CHECKING_WORK)
    unreached = [
        edit
        for edit in edits
        if edit.node[0] in code
        and edit.how not in ("removed", "deleted", "renamed")
        and not reach.reaches_a_test(graph, edit.node)
    ]
    # Something may call it in a way that no reading shows, so whatever imports it is kept.
    # Nothing can have depended on a new definition, unless it is a member that overrides one.
    fallback = {
        (edit.node[0], LOADING): Hop(reach.FAINTEST, Link.HOLDS, edit.node)
        for edit in unreached
        if edit.how != "added" or ((unit := graph.unit(edit.node)) and unit.owner)
    }
    opaque = reach.opaque_code(graph, families) if code else {}
    selected = reach.select(graph, opaque | fallback | starts)
    if selected is None:
        kin = {family_of(path) for path, _ in starts}
        reason = "the edit reaches too much code to rule it out"
        whole = {path: reason for path in index.test_files if family_of(path) in kin} | whole

    evidence = Leads(
        selected or opaque | starts,
        ties,
        shared_words(graph, edits, ties),
        siblings_of(index, paths),
        whole,
        selected is None,
        failed,
    )
    places = [_places(graph, listed) for listed in (edits, unreached)]
    return Impact(order(graph, evidence), places[0], places[1], len(index.test_files))


def _places(graph: Graph, edits: list[Edit]) -> list[Place]:
    places = []
    for edit in edits:
        path, at = edit.node
        unit = graph.unit(edit.node)
        name = unit.qualified if unit else at.lstrip(".") if isinstance(at, str) else None
        places.append(Place(path, edit.line, name))
    return list(dict.fromkeys(places))
