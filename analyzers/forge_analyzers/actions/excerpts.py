"""The diff as a reviewer reads it: hunks with their scope and context, and without secrets."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from forge_analyzers.base.redaction import redacted
from forge_analyzers.code.paths import REVIEWABLE
from forge_analyzers.lean.files import load_files
from forge_analyzers.lean.report import Footprint, Scope, ScopedHunk
from forge_analyzers.lean.segments import Segment, cut_segments
from forge_analyzers.lean.shown import ShownFile
from forge_analyzers.session.work import Work

_ORDER: tuple[Scope | None, ...] = ("beyond", "asked", "needed", None)
_CONTEXT = 3
_MAX_SIDE = 80  # removed or added lines of one hunk
_MAX_WIDTH = 240


class Line(NamedTuple):
    sign: Literal["+", "-", " ", "…"]  # the last stands for lines that are left out
    old: int | None
    new: int | None
    text: str


class Excerpt(NamedTuple):
    scope: Scope | None  # None where there is no task
    path: str
    status: str
    symbol: str | None
    why: str | None
    lines: list[Line]
    span: range  # on the new side; a deletion has the line before it


def excerpts(work: Work, footprint: Footprint, key: str | None) -> Iterator[Excerpt]:
    """Beyond first. They are made on demand, as a page has room for only so many."""
    if not footprint.examined:
        return
    segments = [*footprint.segments]
    if not segments:  # with no task, nothing was labelled
        segments = cut_segments(load_files(work.repo, work.change, footprint.stats)[0])
    labels: dict[int, ScopedHunk] = dict(enumerate(footprint.changes))
    for scope in _ORDER:
        chosen = [s for s in segments if (labels[s.number].scope if labels else None) == scope]
        for path, group in groupby(chosen, lambda segment: segment.file.path):
            hunks = [*group]
            file, shown = ShownFile(hunks[0].file, key), 1
            for segment in hunks:
                start, stop = _room(segments, segment)
                lines = _around(file, segment, max(start, shown), stop)
                shown = stop
                symbol = segment.symbol and segment.symbol.qualified
                why = labels[segment.number].why if labels else None
                span = range(segment.start, segment.end + 1)
                bare = Excerpt(scope, path, file.status, symbol, why, [], span)
                yield redacted(bare, key)._replace(lines=lines)


def _room(segments: list[Segment], segment: Segment) -> tuple[int, int]:
    """The lines that may be shown with it. Context never includes another hunk's lines."""
    start = max(segment.new.start - _CONTEXT, 1)
    stop = min(segment.new.stop + _CONTEXT, len(segment.file.new.lines) + 1)
    for other in segments[max(segment.number - 1, 0) : segment.number + 2]:
        if other.file is segment.file and other.number < segment.number:
            start = max(start, other.new.stop)
        elif other.file is segment.file and other.number > segment.number:
            stop = min(stop, other.new.start)
    return start, stop


def _around(file: ShownFile, segment: Segment, start: int, stop: int) -> list[Line]:
    if file.kind not in REVIEWABLE:
        return [Line("…", None, None, f"a {file.kind} file is not shown")]
    if not segment.size:
        return [Line("…", None, None, "no line has changed")]
    return [
        *_context(file, range(start, segment.new.start), segment.old.start - segment.new.start),
        *(Line("-", n, None, file.old_line(n, _MAX_WIDTH)) for n in segment.old[:_MAX_SIDE]),
        *_left_out(segment.old, "removed"),
        *(Line("+", None, n, file.new_line(n, _MAX_WIDTH)) for n in segment.new[:_MAX_SIDE]),
        *_left_out(segment.new, "added"),
        *_context(file, range(segment.new.stop, stop), segment.old.stop - segment.new.stop),
    ]


def _context(file: ShownFile, numbers: range, shift: int) -> list[Line]:
    """Nothing if it is all blank, as it also is in a file that was too large to load."""
    lines = [Line(" ", n + shift, n, file.new_line(n, _MAX_WIDTH)) for n in numbers]
    return lines if any(line.text for line in lines) else []


def _left_out(numbers: range, how: str) -> list[Line]:
    rest = len(numbers) - _MAX_SIDE
    return [Line("…", None, None, f"{rest:,} more {how}, not shown")] if rest > 0 else []
