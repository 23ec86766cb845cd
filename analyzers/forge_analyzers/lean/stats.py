"""The size of a change, in git's own numbers."""

from typing import NamedTuple

from forge_analyzers.errors import Unmeasurable
from forge_analyzers.git.attributes import read_attributes
from forge_analyzers.git.base import Base
from forge_analyzers.git.change import Change
from forge_analyzers.git.repo import Repo
from forge_analyzers.kinds import REVIEWABLE, Kind, kind_of
from forge_analyzers.lean.policy import Policy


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


def measure(repo: Repo | None, change: Change, policy: Policy) -> Stats:
    attributes = read_attributes(repo, [file.path for file in change.files]) if repo else {}
    ignored = policy.ignores()
    paths = [
        PathStats(
            file.path,
            file.old_path,
            kind_of(file.path, attributes.get(file.path), binary=file.added is None),
            file.added,
            file.removed,
            ignored(file.path),
        )
        for file in change.files
    ]
    kinds = {
        kind: _totals([path for path in paths if path.kind == kind])
        for kind in sorted({path.kind for path in paths})
    }
    to_read = _totals([path for path in paths if path.kind in REVIEWABLE and not path.ignored])
    return Stats(change.base, *_totals(paths), to_read.added + to_read.removed, kinds, paths)


def unmeasured(error: Unmeasurable) -> Stats:
    return Stats(Base(None, "not found"), None, None, None, None, {}, [], str(error), error.remedy)


def _totals(paths: list[PathStats]) -> Totals:
    added = sum(path.added or 0 for path in paths)
    return Totals(len(paths), added, sum(path.removed or 0 for path in paths))
