"""Code reformatted away from the task: the same tokens, apart from quotes and trailing commas.

Finds re-wrapped, re-spaced, re-indented and re-quoted code, once a file has three such lines.

## Why it hurts

The reviewer has to read every line to learn that nothing happened in it, the real edit hides among
them, and `git blame` and other people's branches pay for it later.

## Example

For "fix the rounding in total", bad, in another function:

    -    return {'name': name, 'price': price}
    +    return {
    +        "name": name,
    +        "price": price,
    +    }

Good: leave it, or reformat in a commit of its own.

## When it stays quiet

- The task asks for formatting or tidying, or the change edits a formatter's settings.
- A real edit next to it forces the new alignment or indentation.
- The lines around it, in the same function, are being rewritten anyway.
- The task is a refactoring, and really edits four times as many of the file's lines.
- The meaning changes: a tuple's only comma, a block's depth, the spaces around a shell's `=`, the
  inside of a string.
- Only blank lines, comments or line ends change.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from forge_analyzers.base.text import count, listed
from forge_analyzers.code.syntax.constructs import same_letters, same_meaning
from forge_analyzers.code.syntax.outline import CALLABLE
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.segments import Segment, lines_of
from forge_analyzers.task.task import wants
from forge_analyzers.task.wishes import Wish

NEEDS_TASK = True

_MIN_LINES = 3
_NEARBY = 15  # lines
_DWARFED = 4  # times as many lines are really edited
_NEXT_TO = 2  # lines
_MAX_ALIGNED = 40  # lines that a formatter may line up with one edit

_REFACTORING = r"(?i)\W*(?:please )?(?:refactor|restructur|rewrit|rework|simplif)"
_FORMATTER_SETTINGS = (
    r"prettier|editorconfig|clang-format|rustfmt|biome\.json|ruff\.toml|pre-commit"
)


def check(parsed: ParsedChange) -> Iterator[Hit]:
    for file in parsed.files:
        if file.kind not in ("source", "test") or not (file.old.parsed and file.new.parsed):
            continue
        segments = parsed.segments_by_path[file.path]
        churn = _churn(file, segments)
        lines = _lines(churn)
        if lines < _MIN_LINES or _is_part_of_a_refactoring(churn, segments, parsed):
            continue
        if _is_asked_for(parsed):
            return
        first = churn[0]
        yield Hit(
            file.path,
            first.start,
            first.symbol.qualified if first.symbol else None,
            f"{count(lines, 'line')} only reformatted",
            f"the tokens are the same as before at line {listed([str(u.start) for u in churn])}",
            "restore the old layout, or reformat in a commit of its own",
            churn,
        )


def _is_asked_for(parsed: ParsedChange) -> bool:
    settings = (file.path for file in parsed.files if file.kind == "config")
    return wants(parsed.task, Wish.FORMATTING) or any(
        re.search(_FORMATTER_SETTINGS, path) for path in settings
    )


def _churn(file: ChangedFile, segments: list[Segment]) -> list[Segment]:
    same = [run for run in _runs(segments) if _only_layout_differs(file, *_span(run))]
    if not same:
        return []
    numbers = {segment.number for run in same for segment in run}
    edits = [u for u in segments if u.number not in numbers and _has_code(file, u)]
    edited = sorted(line for segment in edits for line in (segment.start, segment.end))
    free = (run for run in same if not _is_forced(file, *_span(run), edited))
    return [u for run in free if not _is_amid_a_rewrite(run, edits) for u in run]


def _lines(segments: list[Segment]) -> int:
    return sum(max(len(segment.old), len(segment.new)) for segment in segments)


def _is_amid_a_rewrite(run: list[Segment], edits: list[Segment]) -> bool:
    function = run[0].symbol
    if function is None or function.kind not in CALLABLE:
        return False
    near = [
        edit
        for edit in edits
        if edit.old and edit.symbol == function
        if edit.start - _NEARBY <= run[-1].end and run[0].start <= edit.end + _NEARBY
    ]
    return _lines(near) >= max(_lines(run), _MIN_LINES)


def _is_part_of_a_refactoring(
    churn: list[Segment], segments: list[Segment], parsed: ParsedChange
) -> bool:
    if not (parsed.task and re.match(_REFACTORING, parsed.task.subject)):
        return False
    rewritten = _lines([segment for segment in segments if segment.old]) - _lines(churn)
    return rewritten >= _DWARFED * _lines(churn)


def _runs(segments: list[Segment]) -> Iterator[list[Segment]]:
    """Each segment, or several where git matched a line inside one re-wrapped statement."""
    position = 0
    while position < len(segments):
        ahead = segments[position : position + 4]
        runs = (ahead[:size] for size in range(1, len(ahead) + 1))
        close = (run for run in runs if len(run) == 1 or _gap(run) <= _MAX_ALIGNED // 4)
        run = next((r for r in close if _same_letters(r[0].file, *_span(r))), ahead[:1])
        position += len(run)
        if any(_has_code(segment.file, segment) for segment in run):
            yield run


def _gap(run: list[Segment]) -> int:
    return len(_span(run)[1]) - sum(len(segment.new) for segment in run)


def _span(run: list[Segment]) -> tuple[range, range]:
    return range(run[0].old.start, run[-1].old.stop), range(run[0].new.start, run[-1].new.stop)


def _has_code(file: ChangedFile, segment: Segment) -> bool:
    return any(
        map(str.strip, lines_of(file.old.code, segment.old) + lines_of(file.new.code, segment.new))
    )


def _same_letters(file: ChangedFile, old: range, new: range) -> bool:
    before, after = lines_of(file.old.lines, old), lines_of(file.new.lines, new)
    return before != after and same_letters(before, after)


def _only_layout_differs(file: ChangedFile, old: range, new: range) -> bool:
    if not _same_letters(file, old, new):
        return False
    before, after = file.before.tokens_on(old), file.after.tokens_on(new)
    following = "".join(file.new.code[new.stop - 1 : new.stop]).strip()[:1]
    return bool(before) and same_meaning(before, after, file.language, following)


def _is_forced(file: ChangedFile, old: range, new: range, edited: list[int]) -> bool:
    """Whether a real edit is right beside these lines, or in the block that they line up with."""
    before, after = lines_of(file.old.code, old), lines_of(file.new.code, new)
    only_spacing = [line.split() for line in before] == [line.split() for line in after]
    place = bisect_left(edited, new.start)
    for line in edited[max(place - 1, 0) : place + 1]:
        between = range(line + 1, new.start) if line < new.start else range(new.stop, line)
        reach = _MAX_ALIGNED if only_spacing else _NEXT_TO - 1
        if len(between) <= reach and all(map(str.strip, lines_of(file.new.lines, between))):
            return True
        symbol = file.new.symbol_at(line)
        if only_spacing and symbol and symbol is file.new.symbol_at(new.start):
            return True
    return False
