"""What every search for a weakening works from."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from forge_analyzers.base.text import name_parts
from forge_analyzers.code.languages.roles import tests_among
from forge_analyzers.code.syntax.constructs import starting_on
from forge_analyzers.code.syntax.outline import CALLABLE, Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.behaviour import changes_behaviour
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import compare_definitions
from forge_analyzers.lean.segments import cut_segments

Sort = Literal[
    "skipped",
    "deleted",
    "loosened",
    "removed",
    "relaxed",
    "special-cased",
    "focused",
    "disarmed",
    "widened",
    "cut",
    "revalued",
]

_MIN_TELLING_LENGTH = 6
_SUPPORT = ("variable", "function", "method")


class Weakening(NamedTuple):
    sort: Sort
    path: str
    line: int  # on the new side
    test: str | None  # its qualified name; None for a whole file or a setting
    evidence: str
    test_path: str | None = None  # the test's file, where the edit is in another
    values: tuple[str, ...] = ()  # those that a special case looks for, or that are newly expected


class TestFile:
    """A changed file's tests by qualified name. A name has several if it is used twice."""

    def __init__(self, file: ChangedFile) -> None:
        self.file = file
        self.before, self.after = _by_name(file.old), _by_name(file.new)

    def edited(self) -> list[tuple[Symbol, Symbol]]:
        """Both versions of each test that is on both sides, and differs."""
        single = (tests[0] for tests in self.before.values() if len(tests) == 1)
        pairs = [
            (old, self.after[old.qualified][0]) for old in single if old.qualified in self.after
        ]
        return [(o, n) for o, n in pairs if self.file.old.code_of(o) != self.file.new.code_of(n)]

    def users_of(self, symbol: Symbol) -> list[str | None]:
        """The test itself, or the tests that name a table or a helper. None if no test does."""
        if symbol.qualified in self.after:
            return [symbol.qualified]
        new = self.file.new
        present = (test for test, *_ in self.after.values())
        return [t.qualified for t in present if symbol.name in words_in([new.code_of(t)])] or [None]

    def edited_support(self) -> list[tuple[Symbol, Symbol]]:
        """Both versions of each table or helper that differs."""
        old, new = self.file.old, self.file.new
        owners = {old.owner_at(line) for line in self.file.removed_lines}
        names = {owner.qualified for owner in owners if owner and owner.kind in _SUPPORT}
        owners = {new.owner_at(line) for line in self.file.added_lines}
        names |= {owner.qualified for owner in owners if owner and owner.kind in _SUPPORT}
        was = {s.qualified: s for s in old.symbols if s.qualified in names - self.before.keys()}
        return [
            (was[symbol.qualified], symbol) for symbol in new.symbols if symbol.qualified in was
        ]

    def now_at(self, old_line: int) -> int:
        starts = [hunk.new_start for hunk in self.file.hunks if hunk.old_start <= old_line]
        return max(starts[-1] if starts else 1, 1)


class Surroundings:
    """What the rest of the change does, worked out only if a test lost something."""

    def __init__(self, files: list[ChangedFile]) -> None:
        self._files = files

    @cached_property
    def added_words(self) -> set[str]:
        """Those that the change adds to tests."""
        tests = (file for file in self._files if file.holds_tests)
        return words_in(file.new.code[line - 1] for file in tests for line in file.added_lines)

    def added_words_outside(self, host: ChangedFile, symbol: Symbol) -> set[str]:
        return words_in(
            file.new.code[line - 1]
            for file in self._files
            if file.holds_tests
            for line in file.added_lines
            if file is not host or line not in symbol.lines
        )

    @cached_property
    def retired_words(self) -> set[str]:
        """The names, and other telling words, that left the product's code."""
        sources = [file for file in self._files if file.kind == "source"]
        gone = {word for file in sources for word in _lost_words(file)}
        gone -= words_in(line for file in sources for hunk in file.hunks for line in hunk.added)
        defined = {symbol.name for file in sources for symbol in file.old.symbols}
        return {word for word in gone if word in defined or _is_telling(word)}

    @cached_property
    def changes_behaviour(self) -> bool:
        return any(map(changes_behaviour, cut_segments(self._files)))

    @cached_property
    def edited_words(self) -> set[str]:
        """Those of the product's functions that the change edits, as they are after it."""
        return words_in(file.new.code_of(new) for file, _, new in self._edited_functions)

    def has_lost_its_subject(self, host: ChangedFile, test: Symbol) -> bool:
        """The test calls a removed function, or stands in for what its subject stopped calling."""
        words, called = words_in([host.old.code_of(test)]), _called_by(host, test)
        if not called.isdisjoint(self._removed_functions):
            return True
        for file, old, new in self._edited_functions:
            if new.name in called:
                dropped = _called_by(file, old) - words_in([file.new.code_of(new)])
                if any(map(_is_a_compound, dropped & (words - called))):
                    return True
        return False

    @cached_property
    def _removed_functions(self) -> set[str]:
        """Other code may still use the name, for a function of another class."""
        sources = [f for f in self._files if f.kind == "source" and not f.holds_tests]
        return {
            definition.symbol.name
            for definition in compare_definitions(sources)
            if definition.status == "removed" and definition.symbol.kind in CALLABLE
            if _is_a_compound(definition.symbol.name)
        }

    @cached_property
    def _edited_functions(self) -> list[tuple[ChangedFile, Symbol, Symbol]]:
        edited = []
        for file in (file for file in self._files if file.kind == "source"):
            tests = tests_among(file.language, file.new.symbols)
            was = {symbol.qualified: symbol for symbol in file.old.symbols}
            for new in file.new.symbols:
                old = was.get(new.qualified) if new.kind in CALLABLE and new not in tests else None
                if old and file.old.code_of(old) != file.new.code_of(new):
                    edited.append((file, old, new))
        return edited


def words_in(lines: Iterable[str]) -> set[str]:
    """Names, numbers and the words of strings."""
    return set(re.findall(r"\w+", "\n".join(lines)))


def _called_by(file: ChangedFile, old: Symbol) -> set[str]:
    return {call.name for call in starting_on(file.before.calls, old.lines)}


def _is_a_compound(name: str) -> bool:
    """One word, such as `get`, is the name of too many things."""
    return len(name_parts(name)) > 1


def _by_name(source: Source) -> dict[str, list[Symbol]]:
    tests: dict[str, list[Symbol]] = {}
    for symbol in tests_among(source.language, source.symbols):
        tests.setdefault(symbol.qualified, []).append(symbol)
    return tests


def _lost_words(file: ChangedFile) -> set[str]:
    if not file.holds_tests:
        return words_in(file.old.code) - words_in(file.new.code)
    # The words of a deleted test would excuse its own deletion.
    tests = {symbol.name for symbol in tests_among(file.language, file.old.symbols)}
    return {s.name for s in file.old.symbols} - tests - {s.name for s in file.new.symbols}


def _is_telling(word: str) -> bool:
    return "_" in word or (len(word) >= _MIN_TELLING_LENGTH and not word.isdigit())
