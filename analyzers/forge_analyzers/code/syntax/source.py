"""One version of a file, line by line, with its symbols and constructs if it could be parsed."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from forge_analyzers.base.text import split_lines
from forge_analyzers.code.syntax.cache import constructs_of, outline_of
from forge_analyzers.code.syntax.constructs import Constructs
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.outline import CALLABLE, Import, Symbol, Unparsed


class Source:
    """Lists are indexed from 0, so line N is `lines[N - 1]`. Unparsed, the three are the same."""

    def __init__(
        self, text: str, language: Language | None = None, cache: str | None = None
    ) -> None:
        """Raises `Unparsed` past a limit. With no language, the text is only cut into lines."""
        outline = outline_of(text, language, cache) if language else None
        self._text, self._cache = text, cache
        self.language = language or Language()
        self.parsed = outline is not None
        self.lines = split_lines(text)
        self.code = split_lines(outline.code) if outline else self.lines  # without comments
        self.bare = split_lines(outline.bare) if outline else self.lines  # nor strings' contents
        self.symbols: list[Symbol] = outline.symbols if outline else []
        self.imports: list[Import] = outline.imports if outline else []
        self.exports: Sequence[Import] = outline.exports if outline else []
        self.unread: Sequence[int] = outline.unread if outline else []

    @cached_property
    def constructs(self) -> Constructs:
        """Those of the whole file. A long file's cost far more than a few definitions' do."""
        return self._constructs(None)

    def constructs_in(self, spans: Iterable[range]) -> Constructs:
        """At least those on the spans of lines."""
        merged: list[range] = []
        for span in sorted(filter(None, spans), key=lambda span: span.start):
            if merged and span.start <= merged[-1].stop:
                merged[-1] = range(merged[-1].start, max(merged[-1].stop, span.stop))
            else:
                merged.append(span)
        if merged == [range(1, len(self.lines) + 1)]:
            return self.constructs
        return self._constructs(merged) if merged else Constructs()

    def symbol_at(self, line: int) -> Symbol | None:
        """The innermost symbol that holds the line."""
        return self._innermost[line] if 0 < line < len(self._innermost) else None

    def owner_at(self, line: int) -> Symbol | None:
        """The definition that a line is a part of. A nested function is a part of its host."""
        chain = self.enclosing(self.symbol_at(line))
        hosts = [symbol for symbol in chain if symbol.kind in CALLABLE]
        return hosts[-1] if hosts else next(iter(chain), None)

    def enclosing(self, symbol: Symbol | None) -> list[Symbol]:
        """The symbol and those around it, innermost first."""
        chain = []
        while symbol is not None:
            chain.append(symbol)
            symbol = self.symbols[symbol.parent] if symbol.parent >= 0 else None
        return chain

    def code_of(self, symbol: Symbol) -> str:
        return "\n".join(self.code[symbol.start - 1 : symbol.end])

    @cached_property
    def import_lines(self) -> frozenset[int]:
        spans = {(entry.start, entry.end) for entry in self.imports}
        return frozenset(line for start, end in spans for line in range(start, end + 1))

    def _constructs(self, spans: list[range] | None) -> Constructs:
        if not (self.parsed and self.lines):
            return Constructs()
        try:
            return constructs_of(self._text, self.language, spans, self._cache)
        except Unparsed:
            self.unread = range(1, len(self.lines) + 1)
            return Constructs()

    @cached_property
    def _innermost(self) -> list[Symbol | None]:
        owners: list[Symbol | None] = [None] * (len(self.lines) + 1)
        for symbol in self.symbols:
            owners[symbol.start : symbol.end + 1] = [symbol] * (symbol.end + 1 - symbol.start)
        return owners
