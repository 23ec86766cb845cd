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

- The hunk is a caller, helper, import, test or document of what was asked for.
- The change holds together as one piece, even if the task's words are not in it. If nothing in it
  matches the task, the verdict is `unknown`.
- The hunk is a style, template or translation that the requested code uses.
- One of the task's requests names it or matches it best, or a pasted trace points at it.
- It adapts code to a signature, field or constant that the rest of the change alters, or makes
  existing code use a definition that the rest adds.
- It changes a number or a text that the task states, or the checksum of a manifest that changed.
- It is the code nearest to the task, and only tests match the task, which asks for none.
- It edits only an interface that the task names.
- The agent's context names its function.
- It only raises the project's or a schema's version, or is under a hundredth of the change.
- The rest of the change does not match the task clearly better.
- The task points at something that forge cannot see, and there is no context.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import count, listed
from forge_analyzers.code.syntax.outline import CALLABLE, Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.scope.labels import name_of
from forge_analyzers.lean.segments import Segment, lines_of

NEEDS_TASK = True

_MAX_ADAPTATION = 8  # lines, removed and added


def check(parsed: ParsedChange) -> Iterator[Hit]:
    for segments, why in parsed.strays:
        if _is_in_named_interface(segments, parsed) or _adapts_calls(segments, parsed):
            continue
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


def _is_in_named_interface(segments: list[Segment], parsed: ParsedChange) -> bool:
    """Unlike a class, it has no code in which an extra could hide."""
    names = parsed.task.names if parsed.task else frozenset()
    return all(
        any(
            symbol.kind == "interface" and symbol.name in names
            for symbol in segment.side.enclosing(segment.symbol)
        )
        for segment in segments
    )


def _adapts_calls(segments: list[Segment], parsed: ParsedChange) -> bool:
    """Each is a small edit at a call whose function takes or gives something else than it did."""
    if any(segment.size > _MAX_ADAPTATION or not segment.old for segment in segments):
        return False
    strayed = {segment.number for stray in parsed.strays for segment in stray.segments}
    altered = {
        segment.symbol.name
        for segment in parsed.segments
        if segment.number not in strayed and segment.symbol and _alters_signature(segment)
    }
    return all(
        any(
            call.name in altered and call.line <= segment.end and segment.start <= call.end + 1
            for call in segment.file.after.calls
        )
        for segment in segments
    )


def _alters_signature(segment: Segment) -> bool:
    symbol = segment.symbol
    if not (symbol and symbol.kind in CALLABLE and segment.old and segment.new):
        return False
    old = next((s for s in segment.file.old.symbols if s.qualified == symbol.qualified), None)
    return old is not None and _signature(segment.file.old, old) != _signature(
        segment.file.new, symbol
    )


def _signature(source: Source, function: Symbol) -> str:
    """With the line on which a body opens, unless a statement starts there."""
    lines = lines_of(source.code, range(function.line, max(function.body, function.line + 1)))
    opening = source.code[function.body - 1].strip()
    return "".join("".join([*lines, opening if opening.startswith(")") else ""]).split())
