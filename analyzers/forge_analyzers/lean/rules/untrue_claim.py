"""A claim in an agent's closing message that the reviewer says the change or the runs contradict.

It has no line of its own, so it is reported at the change's first.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import quote
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit


def check(parsed: ParsedChange) -> Iterator[Hit]:
    assert parsed.opinion is not None
    first = parsed.segments[0]
    for claim, why in parsed.opinion.untrue:
        message, step = f"{quote(claim, 200)} is not so", "make it true, or take it back"
        yield Hit(first.file.path, first.start, None, message, why, step)
