"""One version of a file, line by line, with its symbols where it could be parsed."""

from functools import cached_property

from forge_analyzers.syntax.outline import Import, Outline, Symbol
from forge_analyzers.text import split_lines


class Source:
    """Lists are indexed from 0, so line N is `lines[N - 1]`. Unparsed, the three are the same."""

    def __init__(self, text: str, outline: Outline | None = None) -> None:
        self.parsed = outline is not None
        self.lines = split_lines(text)
        self.code = split_lines(outline.code) if outline else self.lines  # without comments
        self.bare = split_lines(outline.bare) if outline else self.lines  # nor strings' contents
        self.symbols: list[Symbol] = outline.symbols if outline else []
        self.imports: list[Import] = outline.imports if outline else []

    def symbol_at(self, line: int) -> Symbol | None:
        """The innermost symbol that holds the line."""
        return self._innermost[line] if 0 < line < len(self._innermost) else None

    def enclosing(self, symbol: Symbol | None) -> list[Symbol]:
        """The symbol and those around it, innermost first."""
        chain = []
        while symbol is not None:
            chain.append(symbol)
            symbol = self.symbols[symbol.parent] if symbol.parent >= 0 else None
        return chain

    def code_of(self, symbol: Symbol) -> str:
        return "\n".join(self.code[symbol.start - 1 : symbol.end])

    def bare_of(self, symbol: Symbol) -> str:
        return "\n".join(self.bare[symbol.start - 1 : symbol.end])

    @cached_property
    def import_lines(self) -> frozenset[int]:
        spans = {(entry.start, entry.end) for entry in self.imports}
        return frozenset(line for start, end in spans for line in range(start, end + 1))

    @cached_property
    def _innermost(self) -> list[Symbol | None]:
        owners: list[Symbol | None] = [None] * (len(self.lines) + 1)
        for symbol in self.symbols:
            owners[symbol.start : symbol.end + 1] = [symbol] * (symbol.end + 1 - symbol.start)
        return owners
