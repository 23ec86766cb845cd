"""Everything that rules know about a change, gathered once."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from forge_analyzers.lean.definitions import Definition, compare_definitions
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.repository import BaseTree
from forge_analyzers.lean.segments import Segment, Stray, cut_segments, split_at_extras
from forge_analyzers.lean.stats import Stats
from forge_analyzers.task.task import Task

if TYPE_CHECKING:
    from forge_analyzers.lean.additions.added import Added


class ParsedChange(NamedTuple):
    task: Task | None
    stats: Stats
    files: list[ChangedFile]
    segments: list[Segment]
    segments_by_path: dict[str, list[Segment]]
    definitions: list[Definition]
    base: BaseTree
    additions: "Sequence[Added]" = ()
    strays: Sequence[Stray] = ()  # from the scope model, which runs after the other rules


def gather(
    task: Task | None, stats: Stats, files: list[ChangedFile], base: BaseTree
) -> ParsedChange:
    segments = cut_segments(files)
    return ParsedChange(
        task, stats, files, segments, _by_path(segments), compare_definitions(files), base
    )


def with_additions(
    parsed: ParsedChange, additions: "Sequence[Added]", apart: "Iterable[Added]"
) -> ParsedChange:
    """The lines of the additions that stand `apart` become segments of their own."""
    extras: dict[str, dict[int, bool]] = {}
    for added in apart:
        extras.setdefault(added.file.path, {}).update(dict.fromkeys(added.lines, added.woven))
    segments = split_at_extras(parsed.segments, extras)
    by_path = _by_path(segments)
    return parsed._replace(additions=additions, segments=segments, segments_by_path=by_path)


def _by_path(segments: list[Segment]) -> dict[str, list[Segment]]:
    by_path: dict[str, list[Segment]] = {}
    for segment in segments:
        by_path.setdefault(segment.file.path, []).append(segment)
    return by_path
