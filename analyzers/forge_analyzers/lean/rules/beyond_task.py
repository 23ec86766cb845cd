"""Changed lines that the reviewer says nobody asked for, and the request does not need.

It takes the place of the guesses. `trim` takes these lines, even out of the hunk that has the fix.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import clip
from forge_analyzers.lean.opinion import names
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.segments import Segment, lines_of


def check(parsed: ParsedChange) -> Iterator[Hit]:
    """One cause gives one finding, however many places it has."""
    assert parsed.opinion is not None
    by_reason: dict[str, dict[int, Segment]] = {}
    for span in parsed.opinion.beyond:
        for segment in parsed.segments_by_path[span.path]:
            if names(span, segment):
                by_reason.setdefault(span.why, {})[segment.number] = segment
    for why, named in by_reason.items():
        yield _hit(why or "this is beyond the task", [*named.values()])


def _hit(why: str, segments: list[Segment]) -> Hit:
    first = segments[0]
    line, evidence = first.start, f"the file is {first.file.status}"
    numbers = first.new or first.old
    for number, text in zip(numbers, lines_of(first.side.lines, numbers), strict=False):
        if text.strip():
            line, evidence = number if first.new else line, clip(text, 120)
            break
    symbol = first.symbol.qualified if first.symbol else None
    step = "take it out with `forge trim`, or say in the task why it is needed"
    return Hit(first.file.path, line, symbol, why, evidence, step, segments, certain=True)
