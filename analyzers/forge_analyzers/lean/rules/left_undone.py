"""Something that the task asks for, and that the reviewer says the change does not do.

It has no line of its own, so it is reported at the change's first.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import quote
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit


def check(parsed: ParsedChange) -> Iterator[Hit]:
    assert parsed.opinion is not None
    first = parsed.segments[0]
    for request, why in parsed.opinion.undone:
        message, step = f"{quote(request, 200)} is not done", "do it, or say why not"
        yield Hit(first.file.path, first.start, None, message, why, step)
