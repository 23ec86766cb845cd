"""Indexes of a change's new code, so that each question about it is one look-up."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import identifiers
from forge_analyzers.code.languages.roles import is_registered, is_test_module
from forge_analyzers.code.syntax.constructs import Placed
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange

_Record = TypeVar("_Record", bound=Placed)

_NOT_THE_PRODUCT = Names(
    "example examples sample samples demo demos bench* fixture* __fixtures__ testdata migration"
    " migrations alembic fuzz stories"
)
_LARGE_CHANGE = 300  # reviewable lines


class NewCode:
    """A parsed file of the product that gains lines."""

    def __init__(self, file: ChangedFile, removed: set[str]) -> None:
        self.file = file
        modules = (s for s in file.new.symbols if is_test_module(file.language, s))
        in_tests = {line for module in modules for line in module.lines}
        self.lines = written_lines(file, removed) - in_tests
        self.symbols: list[Symbol] = []  # the definitions that are new, and not moved or renamed

    @cached_property
    def old_names(self) -> frozenset[str]:
        return frozenset(identifiers("\n".join(self.file.old.code)))


class Survey:
    def __init__(self, parsed: ParsedChange) -> None:
        self.parsed = parsed
        # A feature of some size has a design, logs and error handling of its own.
        self.is_large = (parsed.stats.reviewable or 0) > _LARGE_CHANGE
        self.removed = removed_texts(parsed)
        by_path = {
            file.path: NewCode(file, self.removed)
            for file in parsed.files
            if file.kind in ("source", "config") and file.new.parsed and file.added_lines
            if is_product(file.path)
        }
        for file, symbol, status, _ in parsed.definitions:
            code = by_path.get(file.path)
            if code and status == "new" and symbol.line in code.lines:
                code.symbols.append(symbol)
        self.code = list(by_path.values())

    def uses_outside(self, name: str, file: ChangedFile, lines: Iterable[int]) -> int:
        """How often the product's added lines have the name, apart from those lines of the file."""
        own = (file.new.code[line - 1] for line in lines if line in file.added_lines)
        return self._added_names[name] - identifiers("\n".join(own)).count(name)

    @cached_property
    def heirs(self) -> dict[str, set[str]]:
        """For each type's name, those of the changed files' types that extend or implement it."""
        heirs: dict[str, set[str]] = {}
        for file in self.parsed.files:
            for symbol in file.new.symbols:
                for base in {*symbol.bases} - {symbol.name}:  # as in `Logger(logging.Logger)`
                    heirs.setdefault(base, set()).add(symbol.name)
        return heirs

    @cached_property
    def most_arguments(self) -> Counter[str]:
        """For each name that the change calls, the most arguments that it gives by position."""
        most: Counter[str] = Counter()
        for file in self.parsed.files:
            for call in file.after.calls:
                given = sum(code[1:2] not in (("=",), (":",)) for code in call.arguments)
                most[call.name] = max(most[call.name], given)
        return most

    @cached_property
    def _added_names(self) -> Counter[str]:
        files = (file for file in self.parsed.files if file.kind not in ("docs", "test"))
        lines = (file.new.code[line - 1] for file in files for line in file.added_lines)
        return Counter(identifiers("\n".join(lines)))


def is_product(path: str) -> bool:
    """As against an example, a fixture, a benchmark or a migration, which stand alone."""
    return not _NOT_THE_PRODUCT.has_any(path.lower().split("/")[:-1])


def is_found_by_name(parsed: ParsedChange, file: ChangedFile, symbol: Symbol) -> bool:
    """Whether a runtime or a framework may use a definition that no code mentions."""
    language = file.language
    return (
        symbol.name in language.definitions.entry_points
        or "default" in symbol.heading
        or file.path in language.definitions.declaration_files
        or is_registered(language, symbol)
        or parsed.frameworks.loads_name(file.path, symbol.name)
    )


def removed_texts(parsed: ParsedChange) -> set[str]:
    return {line.strip() for file in parsed.files for hunk in file.hunks for line in hunk.removed}


def written_lines(file: ChangedFile, removed: set[str]) -> frozenset[int]:
    """The added lines that were not just moved or re-indented."""
    return frozenset(n for n in file.added_lines if file.new.lines[n - 1].strip() not in removed)


def within(records: Sequence[_Record], lines: range) -> Sequence[_Record]:
    """The records that start on those lines. They have to be in source order."""
    first = bisect_left(records, lines.start, key=lambda record: record.line)
    return records[first : bisect_left(records, lines.stop, first, key=lambda record: record.line)]


def with_comments_above(file: ChangedFile, lines: range) -> range:
    source, start = file.new, lines.start
    while start > 1 and source.lines[start - 2].strip() and not source.code[start - 2].strip():
        start -= 1
    return range(start, lines.stop)
