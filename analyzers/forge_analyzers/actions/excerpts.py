"""The diff as a reviewer reads it: hunks with their scope and context, and without secrets."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from forge_analyzers.base.redaction import REDACTED, is_private, redacted
from forge_analyzers.code.paths import REVIEWABLE
from forge_analyzers.lean.files import ChangedFile, load_files
from forge_analyzers.lean.report import Footprint, Scope, ScopedHunk
from forge_analyzers.lean.segments import Segment, cut_segments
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
            file, shown = hunks[0].file, 1
            text = _Text(file, key)
            status = f"renamed from {file.old_path}" if file.old_path else file.status
            for segment in hunks:
                start, stop = _room(segments, segment)
                lines = text.around(segment, max(start, shown), stop)
                shown = stop
                symbol = segment.symbol and segment.symbol.qualified
                why = labels[segment.number].why if labels else None
                bare = Excerpt(scope, path, status, symbol, why, [])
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


class _Text:
    def __init__(self, file: ChangedFile, key: str | None) -> None:
        self._file, self._key = file, key
        sides = ("\n".join(file.old.lines), "\n".join(file.new.lines))
        is_withheld = any(map(is_private, (file.old_path or file.path, file.path), sides))
        self._kind = "private" if is_withheld else file.kind
        # A secret may span lines, and only the whole file shows which they are.
        shown = sides if self._kind in REVIEWABLE else ("", "")
        self._old, self._new = ({*redacted(text, key).split("\n")} for text in shown)

    def around(self, segment: Segment, start: int, stop: int) -> list[Line]:
        if self._kind not in REVIEWABLE:
            return [Line("…", None, None, f"a {self._kind} file is not shown")]
        if not segment.size:
            return [Line("…", None, None, "no line has changed")]
        return [
            *self._context(range(start, segment.new.start), segment.old.start - segment.new.start),
            *(Line("-", n, None, self._line(n, old=True)) for n in segment.old[:_MAX_SIDE]),
            *_left_out(segment.old, "removed"),
            *(Line("+", None, n, self._line(n)) for n in segment.new[:_MAX_SIDE]),
            *_left_out(segment.new, "added"),
            *self._context(range(segment.new.stop, stop), segment.old.stop - segment.new.stop),
        ]

    def _context(self, numbers: range, shift: int) -> list[Line]:
        """Nothing if it is all blank, as it also is in a file that was too large to load."""
        lines = [Line(" ", n + shift, n, self._line(n)) for n in numbers]
        return lines if any(line.text for line in lines) else []

    def _line(self, number: int, old: bool = False) -> str:
        side, harmless = (self._file.old, self._old) if old else (self._file.new, self._new)
        line = "".join(side.lines[number - 1 : number])
        if line not in harmless:
            alone = redacted(line, self._key)
            line = REDACTED if alone == line else alone
        return line if len(line) <= _MAX_WIDTH else line[:_MAX_WIDTH] + "…"


def _left_out(numbers: range, how: str) -> list[Line]:
    rest = len(numbers) - _MAX_SIDE
    return [Line("…", None, None, f"{rest:,} more {how}, not shown")] if rest > 0 else []
