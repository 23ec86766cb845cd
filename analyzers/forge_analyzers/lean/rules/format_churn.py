"""Code that is only reformatted, away from the real edits.

The reviewer has to read every line to learn that nothing happened in it, and the real edit hides
among them. For "fix the rounding in total", in another function:

    -    return {'name': name}
    +    return {
    +        "name": name,
    +    }

A file counts once three of its lines have the same tokens as before, apart from quotes and trailing
commas. Lines are left alone if an edit beside them forces the new layout, their function is being
rewritten, the task asks for formatting, or the change edits a formatter's settings.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from forge_analyzers.base.text import count, listed
from forge_analyzers.code.syntax.constructs import same_letters, same_meaning
from forge_analyzers.code.syntax.outline import CALLABLE
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.segments import Segment, lines_of

NEEDS_TASK = True

_MIN_LINES = 3
_NEARBY = 15  # lines
_NEXT_TO = 2  # lines
_MAX_ALIGNED = 40  # lines that a formatter may line up with one edit

_FORMATTERS = r"\b(?:\w*fmt|gofumpt|prettier|black|ruff|yapf|biome|spotless|rubocop|eslint)\b"
_FORMATTER_SETTINGS = (
    r"prettier|editorconfig|clang-format|rustfmt|biome\.json|ruff\.toml|pre-commit"
)


def check(parsed: ParsedChange) -> Iterator[Hit]:
    files = [
        file
        for file in parsed.files
        if file.kind in ("source", "test") and file.old.parsed and file.new.parsed
        if file.removed_lines
    ]
    by_file = [_churn(file, parsed.segments_by_path[file.path]) for file in files]
    by_file = [segments for segments in by_file if _lines(segments) >= _MIN_LINES]
    if not by_file or _is_asked_for(parsed):
        return
    by_file.sort(key=_lines, reverse=True)
    churn = [segment for segments in by_file for segment in segments]
    first, spread = churn[0], f" in {len(by_file)} files" if by_file[1:] else ""
    shown = [segments[0] for segments in by_file] if spread else churn
    places = listed([f"{segment.file.path}:{segment.start}" for segment in shown])
    yield Hit(
        first.file.path,
        first.start,
        first.symbol.qualified if first.symbol else None,
        f"{count(_lines(churn), 'line')}{spread} only reformatted",
        f"the tokens are the same as before at {places}",
        "restore the old layout, or reformat in a commit of its own",
        churn,
    )


def _is_asked_for(parsed: ParsedChange) -> bool:
    task = parsed.task
    assert task is not None
    if task.points_elsewhere or task.mentions("formatting") or task.asks_for(_FORMATTERS):
        return True
    settings = (file.path for file in parsed.files if file.kind == "config")
    return any(re.search(_FORMATTER_SETTINGS, path) for path in settings)


def _churn(file: ChangedFile, segments: list[Segment]) -> list[Segment]:
    same = [run for run in _runs(segments) if _only_layout_differs(file, *_span(run))]
    if not same:
        return []
    numbers = {segment.number for run in same for segment in run}
    edits = [each for each in segments if each.number not in numbers and _has_code(file, each)]
    edited = sorted(line for segment in edits for line in (segment.start, segment.end))
    free = (run for run in same if not _is_forced(file, *_span(run), edited))
    return [each for run in free if not _is_amid_a_rewrite(run, edits) for each in run]


def _lines(segments: list[Segment]) -> int:
    return sum(max(len(segment.old), len(segment.new)) for segment in segments)


def _is_amid_a_rewrite(run: list[Segment], edits: list[Segment]) -> bool:
    """Whether at least as many lines nearby, in the same function, are really edited."""
    function = run[0].symbol
    if function is None or function.kind not in CALLABLE:
        return False
    first = bisect_left(edits, run[0].start - _NEARBY, key=lambda edit: edit.end)
    stop = bisect_left(edits, run[-1].end + _NEARBY + 1, key=lambda edit: edit.start)
    near = [edit for edit in edits[first:stop] if edit.old and edit.symbol == function]
    return _lines(near) >= max(_lines(run), _MIN_LINES)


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
