"""The definitions that the index of a repository keeps, and what a language may say of them."""

from collections.abc import Sequence
from typing import NamedTuple

from forge_analyzers.code.syntax.outline import Import, Role, Symbol

COMPUTED_IMPORT = "<import>"  # a term that no text has
STARTS_PROCESS = "<process>"  # another, for a use of what one of `process_modules` gives


class Unit(NamedTuple):
    """A definition outside any function. A file's first unit is the code that is in no other."""

    name: str
    qualified: str
    kind: str  # a `SymbolKind`, or "file"
    start: int
    end: int
    parent: int  # index of the unit around it
    owner: str  # the type that it is a member of; "" if it is not a member
    bases: tuple[str, ...]
    role: Role


class FileUnits(NamedTuple):
    units: list[Unit]
    imports: list[Import]
    lines: list[str]  # without comments and imports
    spans: list[list[tuple[int, int]]]  # for each unit, the slices of `lines` that are its own
    package: str
    annotated: list[list[str]]  # for each unit, the last name of each of its annotations

    def own_lines(self, unit: int) -> list[str]:
        return [line for start, end in self.spans[unit] for line in self.lines[start:end]]


class UnitReader:
    """A term is a word of a unit's code, with the dot or the bracket that follows it."""

    knows_full_names = True  # `runner_name` needs nothing in front of it

    def name_of(self, symbol: Symbol, role: Role) -> str:
        """The name by which other code asks for it."""
        return symbol.name

    def amend_terms(self, file: FileUnits, terms: list[set[str]]) -> None:
        """`terms` has a set for each unit."""

    def makers_of_tests(self, file: FileUnits, terms: Sequence[set[str]]) -> set[int]:
        """The suites, and the file, that may hold tests besides those with a written name."""
        return set()

    def examples(self, text: str) -> list[str]:
        """The parts of a file's comments that are compiled, or run as tests."""
        return []

    def docstrings(self, text: str) -> list[str]:
        """The documentation that the program can read as it runs."""
        return []

    def embedded(self, text: str) -> list[str]:
        """Patterns for the files that the compiler takes in, from the file's own folder."""
        return []

    def is_collected(self, unit: Unit) -> bool:
        """Whether a runner looks for tests in this class."""
        return True

    def runner_name(self, unit: Unit) -> str:
        """A test or a class of tests as its runner spells it."""
        titled = unit.kind in ("suite", "test")
        return unit.qualified if titled else unit.qualified.replace(".", "::")


class TitledTests(UnitReader):
    """For runners whose tests are calls, which a loop or a helper can make."""

    _CALLS = frozenset(("it(", "it.", "test(", "test.", "specify("))

    def makers_of_tests(self, file: FileUnits, terms: Sequence[set[str]]) -> set[int]:
        units = file.units
        makers = {i for i, u in enumerate(units) if u.role != "test" and terms[i] & self._CALLS}
        has_titles = any(unit.kind in ("suite", "test") for unit in units)
        by_helper = has_titles and any(units[i].kind == "function" for i in makers)
        parents = {unit.parent for unit in units}
        return {
            i
            for i, unit in enumerate(units)
            if unit.kind in ("suite", "file")
            and (by_helper or i in makers or (i > 0 and i not in parents))
        }
