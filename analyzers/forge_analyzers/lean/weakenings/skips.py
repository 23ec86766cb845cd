"""A skip, or an expected failure, on a test that ran before."""

from collections import Counter

from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.weakenings.context import TestFile, Weakening
from forge_analyzers.syntax.constructs import Constructs
from forge_analyzers.syntax.outline import Symbol
from forge_analyzers.syntax.source import Source
from forge_analyzers.text import clip


def added_skips(tests: TestFile) -> list[Weakening]:
    file = tests.file
    added = sorted(_skip_lines(file.new, file.after) & file.added_lines)
    if not added:
        return []
    was, now = _skips_by_test(file.old), _skips_by_test(file.new)
    if now.total() <= was.total():
        return []  # it was only moved
    known = {None, *(symbol.qualified for symbol in file.old.symbols)}
    found = {}
    for line in added:
        name = _skipped_at(file.new, line)
        if now[name] > was[name] and name in known and name not in found:
            found[name] = Weakening(
                "skipped", file.path, line, name, clip(file.new.lines[line - 1], 120)
            )
    return list(found.values())


def was_skipped(file: ChangedFile, test: Symbol) -> bool:
    """By a mark, or by the first thing that it does."""
    return not _skip_lines(file.old, file.before).isdisjoint(range(test.start, test.body + 2))


def _skip_lines(source: Source, constructs: Constructs) -> set[int]:
    marks = source.language.skip_marks
    lines = {call.line for call in constructs.calls if marks.has_any(call.spellings)}
    lines |= {bound.line for bound in constructs.bindings if _is_a_mark(source, bound.value)}
    for symbol in source.symbols:
        lines |= {mark.line for mark in symbol.annotations if marks.has_any(mark.spellings)}
        if symbol.kind == "test" and symbol.name in marks:
            lines.add(symbol.line)
    return lines


def _is_a_mark(source: Source, value: tuple[str, ...]) -> bool:
    return len(value) > 1 and "".join(value).strip("[]") in source.language.skip_marks


def _skips_by_test(source: Source) -> Counter[str | None]:
    return Counter(_skipped_at(source, line) for line in _skip_lines(source, source.constructs))


def _skipped_at(source: Source, line: int) -> str | None:
    """None for the whole file. A mark in a variable is for all that stands beside it."""
    symbol = source.owner_at(line)
    if symbol and symbol.kind == "variable":
        symbol = source.symbols[symbol.parent] if symbol.parent >= 0 else None
    return symbol.qualified if symbol else None
