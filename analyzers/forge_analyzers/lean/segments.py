"""Hunks cut where one definition ends and the next begins: the pieces that get a scope."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from forge_analyzers.base.text import identifiers
from forge_analyzers.code.languages.roles import is_test_module
from forge_analyzers.code.syntax.constructs import (
    Call,
    Constructs,
    Token,
    same_meaning,
    split_at,
    touching,
)
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.git.change import Hunk
from forge_analyzers.lean.files import ChangedFile

# The added lines to set apart, each with whether it is woven in.
_Extras = dict[tuple[ChangedFile, int], bool]


class Segment(NamedTuple):
    number: int  # its place among the change's segments
    file: ChangedFile
    old: range  # numbers of the removed lines; if empty, it starts at the line after the gap
    new: range  # the same for the added lines
    symbol: Symbol | None  # from the old side if nothing is added
    woven: bool = False  # it holds an extra, but also requested code, or code that this needs

    @property
    def start(self) -> int:
        return self.new.start if self.new else self.new.start - 1

    @property
    def end(self) -> int:
        return self.new.stop - 1

    @property
    def size(self) -> int:
        return len(self.old) + len(self.new)

    @property
    def side(self) -> Source:
        """The side that `symbol` belongs to."""
        return self.file.new if self.new else self.file.old


class Stray(NamedTuple):
    """Segments that belong together, and not to the task."""

    segments: list[Segment]  # the most telling first
    why: str


class _Run(NamedTuple):
    lines: range
    symbol: Symbol | None


def cut_segments(files: list[ChangedFile]) -> list[Segment]:
    """A file without hunks (renamed, binary, empty) is one segment with no lines."""
    segments: list[Segment] = []
    for file in files:
        for hunk in file.hunks or [Hunk(0, 0, [], [])]:
            for old, new, symbol in _cut(file, hunk):
                segments.append(Segment(len(segments), file, old, new, symbol))
    return segments


def split_at_extras(segments: list[Segment], extras: _Extras) -> list[Segment]:
    pieces = (piece for segment in segments for piece in _split(segment, extras))
    return [piece._replace(number=number) for number, piece in enumerate(pieces)]


def _split(segment: Segment, places: _Extras) -> Iterator[Segment]:
    extras = {n: places[segment.file, n] for n in segment.new if (segment.file, n) in places}
    if not extras:
        yield segment
        return
    runs: list[tuple[bool, range]] = []
    for is_extra, group in groupby(segment.new, extras.__contains__):
        lines = list(group)
        is_blank = not any(segment.file.new.lines[line - 1].strip() for line in lines)
        span = range(lines[0], lines[-1] + 1)
        if runs and runs[-1][0] and (is_extra or is_blank):
            runs[-1] = True, range(runs[-1][1].start, span.stop)
        else:
            runs.append((is_extra or is_blank, span))
    # The removed lines stay with the first lines that replace them.
    carrier = next((n for n, (is_extra, _) in enumerate(runs) if not is_extra), 0)
    for position, (is_extra, span) in enumerate(runs):
        gap = segment.old.start if position < carrier else segment.old.stop
        old = segment.old if position == carrier else range(gap, gap)
        woven = is_extra and (bool(old) or any(extras.get(line) for line in span))
        yield segment._replace(old=old, new=span, woven=woven)


def lines_of(view: list[str], numbers: range) -> list[str]:
    """Those lines of a `Source`'s lines, code or bare."""
    return view[numbers.start - 1 : numbers.stop - 1]


def _cut(file: ChangedFile, hunk: Hunk) -> list[tuple[range, range, Symbol | None]]:
    old, new = _numbers(hunk.old_start, hunk.removed), _numbers(hunk.new_start, hunk.added)
    added, removed = _runs(file.new, new), _runs(file.old, old)
    if not added:
        return [(run.lines, new, run.symbol) for run in removed] or [(old, new, None)]
    # Removed lines go, in order, with the added run of the same definition.
    places = {_name(run): place for place, run in reversed(list(enumerate(added)))}
    counts, place = [0] * len(added), 0
    for run in removed:
        if run.symbol:
            place = max(place, places.get(_name(run), place))
        counts[place] += len(run.lines)
    pieces, position = [], old.start
    for run, count in zip(added, counts, strict=True):
        pieces.append((range(position, position + count), run.lines, run.symbol))
        position += count
    return pieces


def _numbers(start: int, lines: list[str]) -> range:
    return range(start, start + len(lines)) if lines else range(start + 1, start + 1)


def _name(run: _Run) -> str | None:
    return run.symbol.qualified if run.symbol else None


def _runs(source: Source, numbers: range) -> list[_Run]:
    """Blank lines and comments go with the code after them, or at the end with that before."""
    if not source.parsed or numbers.stop > len(source.lines) + 1:
        return [_Run(numbers, None)] if numbers else []
    coded = [line for line in numbers if source.code[line - 1].strip()]
    if not coded:
        return [_Run(numbers, _commented(source, numbers))] if numbers else []
    runs, start = [], numbers.start
    for (symbol, _), lines in groupby(
        coded, lambda n: (source.owner_at(n), n in source.import_lines)
    ):
        stop = max(lines) + 1
        runs.append(_Run(range(start, stop), symbol))
        start = stop
    last = runs.pop()
    return [*runs, last._replace(lines=range(last.lines.start, numbers.stop))]


def _commented(source: Source, numbers: range) -> Symbol | None:
    """What a comment is about: the definition right below it, or else the one around it."""
    below = numbers.stop
    limit = min(below + 80, len(source.lines) + 1)
    while below < limit and source.lines[below - 1].strip() and not source.code[below - 1].strip():
        below += 1
    symbol = source.owner_at(below)
    return symbol if symbol and symbol.start == below else source.owner_at(numbers.start)


def changes_behaviour(segment: Segment) -> bool:
    file, hosts = segment.file, segment.side.enclosing(segment.symbol)
    in_tests = any(is_test_module(file.language, symbol) for symbol in hosts)
    if file.kind not in ("source", "config") or in_tests:
        return False
    if not file.new.parsed:
        return _filled(file.old, segment.old) != _filled(file.new, segment.new)
    before = _working_tokens(file.old, file.before, segment.old)
    return not same_meaning(
        before, _working_tokens(file.new, file.after, segment.new), file.language
    )


def _filled(source: Source, lines: range) -> list[str]:
    return [line.rstrip() for line in lines_of(source.lines, lines) if line.strip()]


def _working_tokens(source: Source, constructs: Constructs, lines: range) -> list[Token]:
    """Without the statements that only print or log, and the imports that serve those."""
    language = source.language
    idle = {entry.start for entry in source.imports if entry.module in language.idioms.log_modules}
    for call in touching(constructs.calls, frozenset(lines)):
        speaks = (language.idioms.print_calls, language.idioms.log_calls, language.idioms.debuggers)
        span = range(call.line, call.end + 1)
        if any(names.has_any(call.spellings) for names in speaks):
            idle.update(span if stands_alone(call, constructs.tokens_on(span)) else ())
    return [token for token in constructs.tokens_on(lines) if token.line not in idle]


def stands_alone(call: Call, tokens: Sequence[Token]) -> bool:
    """Whether its lines hold nothing else, apart from the variable that keeps a new logger."""
    statements = [code for code in split_at(tuple(token.text for token in tokens), ";") if code]
    if len(statements) != 1:
        return False
    code = statements[0][2:] if statements[0][1:2] == ("=",) else statements[0]
    return identifiers(" ".join(code[:2]))[:1] == identifiers(call.callee)[:1]
