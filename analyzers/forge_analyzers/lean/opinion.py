"""A reviewer's spans held against the real diff, and segments cut at their edges."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from forge_analyzers.base.text import words_and_marks
from forge_analyzers.lean.report import Span
from forge_analyzers.lean.segments import Segment, lines_of

_ALIKE = 0.5  # the share of their tokens that an edited line and its original have in common
_MAX_COMPARISONS = 250_000


def names(span: Span, segment: Segment) -> bool:
    """A removal is named by the line before it, and a file with no new line by any."""
    if span.path != segment.file.path:
        return False
    if not segment.size or segment.file.status == "deleted":
        return True
    return span.start <= segment.end and segment.start <= span.end


def cut_at_spans(segments: list[Segment], spans: Sequence[Span]) -> list[Segment]:
    """Afterwards a span has all of a segment's added lines, or none."""
    pieces = (piece for segment in segments for piece in _cut(segment, spans))
    return [piece._replace(number=number) for number, piece in enumerate(pieces)]


def _cut(segment: Segment, spans: Sequence[Span]) -> Iterator[Segment]:
    own = [span for span in spans if names(span, segment)]
    named = {line for line in segment.new if any(s.start <= line <= s.end for s in own)}
    if len(named) in (0, len(segment.new)):
        yield segment._replace(woven=segment.woven and not named)
        return
    groups = [[*lines] for _, lines in groupby(segment.new, named.__contains__)]
    runs = [range(lines[0], lines[-1] + 1) for lines in groups]
    edits = _edited_lines(segment)
    if edits == [*segment.new]:
        shift = segment.old.start - segment.new.start
        yield from (
            segment._replace(new=r, old=range(r.start + shift, r.stop + shift)) for r in runs
        )
        return
    # The removed lines go with the code that stays, unless that is only blank lines.
    written = [run for run in runs if "".join(lines_of(segment.file.new.lines, run)).strip()]
    carrier = min(written or runs, key=lambda run: run.start in named)
    for run in runs:
        gap = segment.old.start if run.start < carrier.start else segment.old.stop
        old = segment.old if run is carrier else range(gap, gap)
        # To cut an edited line without restoring its original would lose code.
        is_edit = run is not carrier and any(line in run for line in edits)
        yield segment._replace(old=old, new=run, woven=is_edit)


def _edited_lines(segment: Segment) -> list[int]:
    """For each removed line, the added one that is most like it, if any is much like it."""
    if len(segment.old) * len(segment.new) > _MAX_COMPARISONS:
        return [*segment.new][::-1]  # any may be, and in any order
    added = {n: _Line.of(segment.file.new.lines[n - 1]) for n in segment.new}
    found = []
    for position, line in enumerate(map(_Line.of, lines_of(segment.file.old.lines, segment.old))):
        opposite = segment.new.start + position
        likeness = {number: line.likeness(new) for number, new in added.items()}
        best = max(likeness, key=lambda number: (likeness[number], number == opposite))
        found += [best] if likeness[best] >= _ALIKE else []
    return found


class _Line(NamedTuple):
    opening: tuple[object, ...]  # its indentation and first word
    tokens: set[str]

    @classmethod
    def of(cls, text: str) -> "_Line":
        tokens = words_and_marks(text)
        return cls((len(text) - len(text.lstrip()), *tokens[:1]), set(tokens))

    def likeness(self, other: "_Line") -> float:
        shared = len(self.tokens & other.tokens) / (len(self.tokens | other.tokens) or 1)
        return shared + _ALIKE * (self.opening == other.opening)
