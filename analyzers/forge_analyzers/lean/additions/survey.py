"""What the finders of additions ask about a change, worked out once."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import identifiers
from forge_analyzers.code.languages.roles import is_test_module
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import Definition, ParsedChange

_NOT_THE_PRODUCT = Names(
    "example examples sample samples bench* fixture* migrations alembic fuzz stories"
)
_LARGE_CHANGE = 300  # reviewable lines


class Survey:
    def __init__(self, parsed: ParsedChange) -> None:
        self.parsed = parsed
        self._fresh: dict[str, frozenset[int]] = {}
        self._old_names: dict[str, frozenset[str]] = {}

    @property
    def is_large(self) -> bool:
        """A feature of some size has a design, logs and error handling of its own."""
        return (self.parsed.stats.reviewable or 0) > _LARGE_CHANGE

    @cached_property
    def code(self) -> list[ChangedFile]:
        """The product's parsed files that gain lines. A settings file may be code too."""
        return [
            file
            for file in self.parsed.files
            if file.kind in ("source", "config") and file.new.parsed and file.added_lines
            if not _NOT_THE_PRODUCT.has_any(file.path.lower().split("/")[:-1])
        ]

    @cached_property
    def new_definitions(self) -> list[Definition]:
        code = set(self.code)
        return [
            definition
            for definition in self.parsed.definitions
            if definition.status == "new" and definition.file in code
            if definition.symbol.line in self.fresh(definition.file)
        ]

    def fresh(self, file: ChangedFile) -> frozenset[int]:
        """The added lines that were not just moved or re-indented, outside any module of tests."""
        if file.path not in self._fresh:
            modules = (s for s in file.new.symbols if is_test_module(file.language, s))
            in_tests = {line for module in modules for line in module.lines}
            added = (line for line in file.added_lines if line not in in_tests)
            self._fresh[file.path] = frozenset(
                line for line in added if file.new.lines[line - 1].strip() not in self._removed
            )
        return self._fresh[file.path]

    def old_names(self, file: ChangedFile) -> frozenset[str]:
        if file.path not in self._old_names:
            self._old_names[file.path] = frozenset(identifiers("\n".join(file.old.code)))
        return self._old_names[file.path]

    def uses_outside(self, name: str, file: ChangedFile, lines: Iterable[int]) -> int:
        """How often the change's added lines, tests included, have the name apart from those."""
        own = (file.new.code[line - 1] for line in lines if line in file.added_lines)
        return self._added_names[name] - identifiers("\n".join(own)).count(name)

    def is_used(self, file: ChangedFile, symbol: Symbol) -> bool:
        """By the change, or by code that was there before, which may look the name up."""
        if self.uses_outside(symbol.name, file, symbol.lines) or symbol.name in self.old_names(
            file
        ):
            return True
        return not file.language.definitions.is_private(symbol) and self.parsed.base.has_word(
            symbol.name
        )

    @cached_property
    def _removed(self) -> set[str]:
        hunks = (hunk for file in self.parsed.files for hunk in file.hunks)
        return {line.strip() for hunk in hunks for line in hunk.removed}

    @cached_property
    def _added_names(self) -> Counter[str]:
        files = (file for file in self.parsed.files if file.kind != "docs")
        lines = (file.new.code[line - 1] for file in files for line in file.added_lines)
        return Counter(identifiers("\n".join(lines)))


def with_comments_above(file: ChangedFile, lines: range) -> frozenset[int]:
    """The added ones among those lines, and among the comment that introduces them."""
    source, start = file.new, lines.start
    while start > 1 and source.lines[start - 2].strip() and not source.code[start - 2].strip():
        start -= 1
    return file.added_lines.intersection(range(start, lines.stop))
