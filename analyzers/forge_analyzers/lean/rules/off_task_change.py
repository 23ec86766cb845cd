"""A group of hunks that neither the task nor the on-task hunks account for.

It is reviewed under a title that does not mention it, and cannot be reverted without the fix. For
"fix the last page being dropped":

    paging.py   page_count():  total // size  ->  ceil(total / size)
    mailer.py   send():        retries = 3    ->  retries = 10    <- a commit of its own

[The scope model](scope.md) groups the hunks. A group is left alone if a request names it, or the
rest of the change uses it or does not match the task clearly better.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import count, listed
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.scope.labels import name_of


def check(parsed: ParsedChange) -> Iterator[Hit]:
    for segments, why in parsed.strays:
        first = segments[0]
        places = listed([*dict.fromkeys(name_of(segment) for segment in segments)])
        size = count(sum(segment.size for segment in segments), "line")
        written = (line for line in first.new if first.file.new.lines[line - 1].strip())
        yield Hit(
            first.file.path,
            next(written, first.start),
            first.symbol.qualified if first.symbol else None,
            f"the task does not account for {size} in {places}",
            why,
            "move it to a commit of its own, or say in the task why it is needed",
            segments,
        )
