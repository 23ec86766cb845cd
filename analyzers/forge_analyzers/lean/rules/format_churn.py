"""Code that is only reformatted, away from the real edits.

The reviewer has to read every line to learn that nothing happened in it, and the real edit hides
among them. For "fix the rounding in total", in another function:

    -    return {'name': name}
    +    return {
    +        "name": name,
    +    }

A file counts once three of its lines have the same tokens as before, apart from quotes and trailing
commas. Lines are left alone if an edit beside them forces the new layout, the code around them is
rewritten, the task asks for formatting, or the change edits a formatter's settings.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from forge_analyzers.base.text import count, listed
from forge_analyzers.code.syntax.constructs import same_letters, same_meaning
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.rules import hit_at
from forge_analyzers.lean.segments import Segment, lines_of

_MIN_LINES = 3
_NEARBY = 15  # lines
_MAX_WRAPPED = 4  # segments that git may make of one re-wrapped statement
_MAX_GAP = 10  # unchanged lines between those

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
    message = f"{count(_lines(churn), 'line')}{spread} only reformatted"
    step = "restore the old layout, or reformat in a commit of its own"
    evidence = f"the tokens are the same as before at {places}"
    yield hit_at(first.file, first.start, message, step, evidence)._replace(beyond=churn)


def _is_asked_for(parsed: ParsedChange) -> bool:
    task = parsed.task
    assert task is not None
    if task.points_elsewhere or task.mentions("formatting") or task.asks_for(_FORMATTERS):
        return True
    settings = (file.path for file in parsed.files if file.kind == "config")
    return any(re.search(_FORMATTER_SETTINGS, path) for path in settings)


def _churn(file: ChangedFile, segments: list[Segment]) -> list[Segment]:
    same = [segment for run in _runs(segments) for segment in run if _has_code(file, segment)]
    if not same:
        return []
    edits = {segment for segment in segments if _has_code(file, segment)} - {*same}
    rewritten = {line: edit.symbol for edit in edits if edit.old for line in edit.new}
    beside = {line for edit in edits for line in (edit.start - 1, edit.end + 1)}
    block_of = [0, *accumulate(not line.strip() for line in file.new.lines)]
    blocks = {block_of[line] for edit in edits for line in (edit.start, edit.end)}

    def is_forced(segment: Segment) -> bool:
        """A formatter wraps the lines beside an edit anew, and aligns those of its block."""
        old, new = lines_of(file.old.code, segment.old), lines_of(file.new.code, segment.new)
        only_spacing = [*map(str.split, old)] == [*map(str.split, new)]
        is_aligned = only_spacing and block_of[segment.end] in blocks
        return is_aligned or not beside.isdisjoint(segment.new)

    def is_amid_a_rewrite(segment: Segment) -> bool:
        near = range(segment.start - _NEARBY, segment.end + _NEARBY + 1)
        edited = sum(line in rewritten and rewritten[line] == segment.symbol for line in near)
        return edited >= max(_lines([segment]), _MIN_LINES)

    return [s for s in same if not is_forced(s) and not is_amid_a_rewrite(s)]


def _lines(segments: list[Segment]) -> int:
    return sum(max(len(segment.old), len(segment.new)) for segment in segments)


def _runs(segments: list[Segment]) -> Iterator[list[Segment]]:
    """Those that change only the layout. Git may match a line inside a re-wrapped statement."""
    position = 0
    while position < len(segments):
        runs = (segments[position : position + size] for size in range(1, _MAX_WRAPPED + 1))
        run = next(filter(_only_layout_differs, runs), [])
        position += len(run) or 1
        yield run


def _has_code(file: ChangedFile, segment: Segment) -> bool:
    lines = lines_of(file.old.code, segment.old) + lines_of(file.new.code, segment.new)
    return any(map(str.strip, lines))


def _only_layout_differs(run: list[Segment]) -> bool:
    file, first, last = run[0].file, run[0], run[-1]
    old, new = range(first.old.start, last.old.stop), range(first.new.start, last.new.stop)
    if len(new) - sum(len(segment.new) for segment in run) > _MAX_GAP:
        return False
    was, now = lines_of(file.old.lines, old), lines_of(file.new.lines, new)
    if was == now or not same_letters(was, now):
        return False
    before, after = file.before.tokens_on(old), file.after.tokens_on(new)
    following = "".join(file.new.code[new.stop - 1 : new.stop]).strip()[:1]
    return bool(before) and same_meaning(before, after, file.language, following)
