"""What a segment touches, as sets that are quick to compare."""

import posixpath
from collections import Counter
from typing import Literal, NamedTuple

from forge_analyzers.base.text import identifiers, words_and_marks
from forge_analyzers.code.languages.roles import is_test_module
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.scope.words import Vocabulary, Words, words_of
from forge_analyzers.lean.segments import Segment, lines_of

Purpose = Literal["code", "import", "comment", "layout", "test", "docs", "changelog", "config"]

_CHANGELOGS = ("changes", "changelog", "history", "news", "release", "whatsnew", "whats-new")
_NOT_IN_A_SUBJECT = frozenset(("test", "spec", "index", "mod", "init", "src", "lib", "main"))
_AROUND_SYMBOL = 40
_AROUND_LOOSE_LINES = 4


class Traits(NamedTuple):
    segment: Segment
    purpose: Purpose
    size: int  # lines that are not blank
    gained: frozenset[str]  # tokens, marks included
    lost: frozenset[str]
    edited: frozenset[str]  # the names among those
    fresh: frozenset[str]  # of those, the ones that the change brings in or takes out altogether
    names: frozenset[str]  # every name on its lines
    declared: frozenset[str]  # names whose signature or import it changes
    host: str  # the name by which other code reaches its definition
    around: frozenset[str]  # the names near it
    edit_words: Words
    line_words: Words
    symbol_words: Words
    around_words: Words
    path_words: Words
    subject: frozenset[str]  # what its file is about: the same for foo.py and test_foo.py

    @property
    def path(self) -> str:
        return self.segment.file.path

    @property
    def own_words(self) -> frozenset[str]:
        return self.line_words.members | self.symbol_words.members | self.path_words.members


def traits_of(segments: list[Segment], vocabulary: Vocabulary) -> list[Traits]:
    edits = [_edit(segment) for segment in segments]
    net: Counter[str] = Counter()
    for gained, _ in edits:
        net.update(gained)
    # Every use that is left was added by the change, or none is left.
    fresh = {t for gained, lost in edits for t in (*gained, *lost) if vocabulary.uses[t] <= net[t]}
    return [
        _traits(segment, *edit, fresh, vocabulary)
        for segment, edit in zip(segments, edits, strict=True)
    ]


def _edit(segment: Segment) -> tuple[Counter[str], Counter[str]]:
    old = Counter(words_and_marks("\n".join(lines_of(segment.file.old.lines, segment.old))))
    new = Counter(words_and_marks("\n".join(lines_of(segment.file.new.lines, segment.new))))
    return new - old, old - new


def _traits(
    segment: Segment,
    gained: Counter[str],
    lost: Counter[str],
    fresh: set[str],
    vocabulary: Vocabulary,
) -> Traits:
    file = segment.file
    lines = lines_of(file.old.lines, segment.old) + lines_of(file.new.lines, segment.new)
    names = frozenset(identifiers("\n".join(lines)))
    edited = names & (gained.keys() | lost.keys())
    around = frozenset(identifiers("\n".join(_around(segment))))
    path = posixpath.splitext(file.path)[0].split("/")
    subjects = (words_of(identifiers(part)) - _NOT_IN_A_SUBJECT for part in reversed(path))
    title = segment.symbol.qualified if segment.symbol else ""
    return Traits(
        segment,
        _purpose(segment, bool(gained or lost)),
        sum(bool(line.strip()) for line in lines),
        frozenset(gained),
        frozenset(lost),
        edited,
        edited & fresh,
        names,
        _declared(file.old, segment.old, edited) | _declared(file.new, segment.new, edited),
        _host(segment),
        around,
        vocabulary.vector(edited),
        vocabulary.vector(names),
        vocabulary.vector(identifiers(title)),
        vocabulary.vector(around),
        vocabulary.vector(identifiers(" ".join(path[-2:]))),
        next(filter(None, subjects), frozenset()),
    )


def _purpose(segment: Segment, tokens_differ: bool) -> Purpose:
    file = segment.file
    if file.kind == "docs":
        return "changelog" if any(name in file.path.lower() for name in _CHANGELOGS) else "docs"
    if file.kind == "config":
        return "config"
    chain = segment.side.enclosing(segment.symbol)
    if file.kind == "test" or any(is_test_module(file.language, symbol) for symbol in chain):
        return "test"
    sides = ((file.old, segment.old), (file.new, segment.new))
    coded = [(side, n) for side, numbers in sides for n in numbers if side.code[n - 1].strip()]
    if coded and all(n in side.import_lines for side, n in coded):
        return "import"
    if segment.size and not tokens_differ and _same_tokens(segment, "lines"):
        return "layout"
    return "comment" if segment.size and _same_tokens(segment, "code") else "code"


def _same_tokens(segment: Segment, view: Literal["lines", "code"]) -> bool:
    old = lines_of(getattr(segment.file.old, view), segment.old)
    new = lines_of(getattr(segment.file.new, view), segment.new)
    return "".join("".join(old).split()) == "".join("".join(new).split())


def _declared(source: Source, numbers: range, edited: frozenset[str]) -> frozenset[str]:
    declared: set[str] = set()
    for line in numbers:
        symbol = source.symbol_at(line)
        if symbol and symbol.line <= line <= max(symbol.line, symbol.body - 1):
            declared.add(symbol.name)
        elif line in source.import_lines:
            declared |= edited.intersection(identifiers(source.code[line - 1]))
    return frozenset(declared)


def _host(segment: Segment) -> str:
    """A constructor or a special method is reached by its class's name."""
    special = segment.file.language.definitions
    names = (symbol.name for symbol in segment.side.enclosing(segment.symbol))
    plain = (name for name in names if name not in special.implicit_members)
    return next((name for name in plain if name not in special.constructors), "")


def _around(segment: Segment) -> list[str]:
    numbers, symbol = segment.new or segment.old, segment.symbol
    start, stop = numbers.start - _AROUND_LOOSE_LINES, numbers.stop + _AROUND_LOOSE_LINES
    if symbol and symbol.kind in ("function", "method", "test", "variable", "type"):
        start = max(symbol.start - 3, numbers.start - _AROUND_SYMBOL)
        stop = min(symbol.end + 1, numbers.stop + _AROUND_SYMBOL)
    return lines_of(segment.side.lines, range(max(start, 1), stop))
