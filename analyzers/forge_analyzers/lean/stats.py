"""The size of a change, in git's own numbers."""

from collections.abc import Sequence
from typing import NamedTuple

from forge_analyzers.base.config import Policy
from forge_analyzers.base.errors import Unmeasurable
from forge_analyzers.code.paths import REVIEWABLE, Kind, kind_of
from forge_analyzers.git.change import Change
from forge_analyzers.git.diff import read_attributes
from forge_analyzers.git.history import Base
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.generated import read_headers
from forge_analyzers.lean.written import as_written


class PathStats(NamedTuple):
    path: str
    old_path: str | None
    kind: Kind
    added: int | None  # None for a binary file
    removed: int | None
    ignored: bool


class Totals(NamedTuple):
    files: int
    added: int
    removed: int


class Stats(NamedTuple):
    """Every figure is None, with a reason and a remedy, when the change cannot be measured."""

    base: Base
    files: int | None
    added: int | None
    removed: int | None
    reviewable: int | None  # lines added and removed that a person has to read
    kinds: dict[Kind, Totals]
    paths: list[PathStats]
    reason: str | None = None
    remedy: str | None = None
    claimed_generated: Sequence[str] = ()  # the files that gain a header which says so


def measure(repo: Repo | None, change: Change, policy: Policy) -> Stats:
    attributes = read_attributes(repo, change.base, [f.path for f in change.files]) if repo else {}
    kind_by_path = {
        file.path: kind_of(file.path, attributes.get(file.path), binary=file.added is None)
        for file in change.files
    }
    to_read = [file for file in change.files if kind_by_path[file.path] in REVIEWABLE]
    stored = repo if change.base.rev else None
    undecided = [f for f in to_read if "linguist-generated" not in attributes.get(f.path, ())]
    headers = read_headers(stored, undecided, trust_new=not change.base.is_pull_request)
    kind_by_path |= dict.fromkeys(headers.generated, "generated")
    ignored = policy.ignores()
    paths = [
        PathStats(f.path, f.old_path, kind_by_path[f.path], f.added, f.removed, ignored(f.path))
        for f in change.files
    ]
    kinds = {
        kind: _totals([path for path in paths if path.kind == kind])
        for kind in sorted({path.kind for path in paths})
    }
    to_read = [f for f in to_read if f.path not in headers.generated and not ignored(f.path)]
    notebooks = as_written(stored, to_read)
    written = (notebooks.get(file.path, file) for file in to_read)
    reviewable = sum((file.added or 0) + (file.removed or 0) for file in written)
    return Stats(
        change.base, *_totals(paths), reviewable, kinds, paths, claimed_generated=headers.claimed
    )


def unmeasured(error: Unmeasurable) -> Stats:
    return Stats(Base(None, "not found"), None, None, None, None, {}, [], str(error), error.remedy)


def _totals(paths: list[PathStats]) -> Totals:
    added = sum(path.added or 0 for path in paths)
    return Totals(len(paths), added, sum(path.removed or 0 for path in paths))
