"""Everything that rules know about a change, gathered once."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from forge_analyzers.lean.definitions import Definition, compare_definitions
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.segments import Segment, Stray, cut_segments
from forge_analyzers.lean.stats import Stats
from forge_analyzers.syntax.source import Source
from forge_analyzers.task.reading.task import Task


class Facts(NamedTuple):
    task: Task | None
    stats: Stats
    files: list[ChangedFile]
    segments: list[Segment]
    segments_by_path: dict[str, list[Segment]]
    definitions: list[Definition]
    neighbours: frozenset[str]  # the base's paths at the root and beside each new file
    strays: Sequence[Stray] = ()  # from the scope model, which runs after the other rules
    lookalikes: Mapping[str, Source] = {}  # the base's files that may hold a new function's twin


def gather(
    task: Task | None,
    stats: Stats,
    files: list[ChangedFile],
    neighbours: frozenset[str] = frozenset(),
) -> Facts:
    segments = cut_segments(files)
    by_path: dict[str, list[Segment]] = {}
    for segment in segments:
        by_path.setdefault(segment.file.path, []).append(segment)
    return Facts(task, stats, files, segments, by_path, compare_definitions(files), neighbours)
