"""A file's tests before and after a change, and what the rest of the change does."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from forge_analyzers.base.text import name_parts
from forge_analyzers.code.languages.roles import tests_among
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.segments import changes_behaviour, cut_segments

Sort = Literal[
    "skipped",
    "focused",  # another test is marked as the only one to run
    "deleted",
    "removed",  # an assertion
    "loosened",
    "disarmed",  # an assertion stays, and cannot fail
    "widened",  # a tolerance
    "cut",  # rows of a table of cases
    "relaxed",  # a setting
    "special-cased",
    "revalued",  # an expected value, which only a failing run shows to be a weakening
]

_MIN_TELLING_LENGTH = 6


class Weakening(NamedTuple):
    sort: Sort
    path: str
    line: int  # on the new side
    test: str | None  # its qualified name; None for a whole file or a setting
    evidence: str
    test_path: str | None = None  # the test's file, where the edit is in another
    rule: tuple[str, ...] = ()  # a special case's inputs, if a task could give them as a rule


class TestFile:
    """A changed file's tests, by their qualified names."""

    def __init__(self, file: ChangedFile) -> None:
        self.file = file
        self.before, self.after = _tests_by_name(file.old), _tests_by_name(file.new)

    @cached_property
    def edited(self) -> list[tuple[Symbol, Symbol]]:
        """Both versions of each test, table and helper that differs."""
        old, new = self.file.old, self.file.new
        owners = [*map(old.owner_at, self.file.removed_lines)]
        owners += map(new.owner_at, self.file.added_lines)
        names = {s.qualified for s in owners if s and s.kind in ("variable", "function", "method")}
        was, now = _unique(old, names | {*self.before}), _unique(new, names | {*self.after})
        pairs = ((was[name], now[name]) for name in was if name in now)
        return [(one, other) for one, other in pairs if old.code_of(one) != new.code_of(other)]

    def users_of(self, symbol: Symbol) -> list[str]:
        """The test itself, or the tests that name a table or a helper."""
        if symbol.qualified in self.after:
            return [symbol.qualified]
        code_of = self.file.new.code_of
        return [name for name, t in self.after.items() if symbol.name in words_in([code_of(t)])]

    def now_at(self, old_line: int) -> int:
        """The place on the new side where a removed line was."""
        starts = [hunk.new_start for hunk in self.file.hunks if hunk.old_start <= old_line]
        return max(starts[-1] if starts else 1, 1)


class Surroundings:
    """What the rest of the change does, worked out only if a test lost something."""

    def __init__(self, files: list[ChangedFile]) -> None:
        self.files = files
        self._product = [file for file in files if file.kind == "source"]

    @cached_property
    def added_words(self) -> set[str]:
        """The words that the change adds to tests."""
        tests = (file for file in self.files if file.holds_tests)
        return words_in(file.new.code[line - 1] for file in tests for line in file.added_lines)

    @cached_property
    def retired_words(self) -> set[str]:
        """The names and long words that left the product's code, so that their tests may go too."""
        product = self._product
        was_defined = {symbol.name for file in product for symbol in file.old.symbols}
        undefined = was_defined - {symbol.name for file in product for symbol in file.new.symbols}
        uncalled = {call.name for file in product for call in file.before.calls}
        uncalled -= {call.name for file in product for call in file.after.calls}
        gone = {word for file in product for word in _lost_words(file)}
        gone -= words_in(line for file in product for hunk in file.hunks for line in hunk.added)
        telling = {w for w in gone if w in was_defined or "_" in w or len(w) >= _MIN_TELLING_LENGTH}
        return telling | ((undefined | uncalled) & self.reworked_names)

    @cached_property
    def reworked_names(self) -> set[str]:
        """The names on the product's removed lines. A single word names too many things."""
        product = (file for file in self._product if not file.holds_tests)
        words = words_in(file.old.code[line - 1] for file in product for line in file.removed_lines)
        return {word for word in words if len(name_parts(word)) > 1}

    @cached_property
    def changes_behaviour(self) -> bool:
        return any(map(changes_behaviour, cut_segments(self.files)))


def words_in(lines: Iterable[str]) -> set[str]:
    """Names, numbers and the words of strings."""
    return set(re.findall(r"\w+", "\n".join(lines)))


def _tests_by_name(source: Source) -> dict[str, Symbol]:
    return {test.qualified: test for test in tests_among(source.language, source.symbols)}


def _unique(source: Source, names: set[str]) -> dict[str, Symbol]:
    """Namesakes are left out, as nothing tells which of them became which."""
    found: dict[str, list[Symbol]] = {}
    for symbol in source.symbols:
        if symbol.qualified in names:
            found.setdefault(symbol.qualified, []).append(symbol)
    return {name: symbols[0] for name, symbols in found.items() if len(symbols) == 1}


def _lost_words(file: ChangedFile) -> set[str]:
    if not file.holds_tests:
        return words_in(file.old.code) - words_in(file.new.code)
    # Where tests stand among the code, the words of a deleted one would excuse its own deletion.
    tests = {symbol.name for symbol in tests_among(file.language, file.old.symbols)}
    return {s.name for s in file.old.symbols} - tests - {s.name for s in file.new.symbols}
