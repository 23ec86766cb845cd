"""Everything that rules know about a change, gathered once."""

from collections.abc import Sequence
from typing import NamedTuple

from forge_analyzers.lean.definitions import Definition, compare_definitions
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.repository import BaseTree
from forge_analyzers.lean.segments import Segment, Stray, cut_segments
from forge_analyzers.lean.stats import Stats
from forge_analyzers.task.reading.task import Task


class Facts(NamedTuple):
    task: Task | None
    stats: Stats
    files: list[ChangedFile]
    segments: list[Segment]
    segments_by_path: dict[str, list[Segment]]
    definitions: list[Definition]
    base: BaseTree
    strays: Sequence[Stray] = ()  # from the scope model, which runs after the other rules


def gather(task: Task | None, stats: Stats, files: list[ChangedFile], base: BaseTree) -> Facts:
    segments = cut_segments(files)
    by_path: dict[str, list[Segment]] = {}
    for segment in segments:
        by_path.setdefault(segment.file.path, []).append(segment)
    return Facts(task, stats, files, segments, by_path, compare_definitions(files), base)
