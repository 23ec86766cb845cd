"""A group of hunks that neither the task nor the on-task hunks account for.

Hunks are grouped by what ties them together: a shared rare name, a definition and its use, a call,
a test of a file, the same edit made twice. A group is reported when it says little of what the task
says, and little ties it to the part that does. Its tests and documents go with it.

## Why it hurts

It is reviewed under a title that does not mention it, and cannot be reverted without the fix.

## Example

For "fix the last page being dropped", bad:

    paging.py   page_count():  total // size  ->  ceil(total / size)
    mailer.py   send():        retries = 3    ->  retries = 10

Good: the first line alone, and the second in a commit of its own.

## When it stays quiet

- The task points at something that forge cannot see, such as review comments.
- The rest of the change uses the group, or does not match the task clearly better.
- A request names it or matches it best, or a pasted trace points at it.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import count, listed
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.scope.labels import name_of

NEEDS_TASK = True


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
