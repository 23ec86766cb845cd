"""One version of a file, with its symbols and constructs if it could be parsed.

What was read is kept between runs, so that a hook parses only what was edited since the last.
"""

import marshal
import os
import sys
import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from forge_analyzers import __version__
from forge_analyzers.base.state import replace_file
from forge_analyzers.base.text import split_lines
from forge_analyzers.code.syntax.constructs import RECORDS, Constructs, merged
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.outline import (
    CALLABLE,
    Annotation,
    Import,
    Outline,
    Symbol,
    Unparsed,
)

# An entry takes the staler of its two slots from whatever was there, so the cache never needs
# pruning. With one slot, two entries of most larger changes would put each other out at every run.
_SLOTS = 2048
# Installing again may bring other grammars under the same version of forge. The folder's time would
# not do: it moves when Python first writes bytecode, and running processes would then disagree.
PARSER_VERSION = f"{__version__} {os.stat(__file__).st_ctime_ns}"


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
        self.package = outline.package if outline else ""
        self.unread: Sequence[int] = outline.unread if outline else []

    @cached_property
    def constructs(self) -> Constructs:
        """Those of the whole file. A long file's cost far more than a few definitions' do."""
        return self._constructs(None)

    def constructs_in(self, spans: Iterable[range]) -> Constructs:
        """At least those on the spans of lines."""
        joined = [range(*pair) for pair in merged((s.start, s.stop) for s in spans if s)]
        if joined == [range(1, len(self.lines) + 1)]:
            return self.constructs
        return self._constructs(joined) if joined else Constructs()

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


def definition_at(text: str, language: Language | None, line: int, folder: str) -> Symbol | None:
    try:
        return Source(text, language, folder).symbol_at(line) if language else None
    except Unparsed:
        return None


def outline_of(text: str, language: Language, folder: str | None) -> Outline:
    """Raises `Unparsed` past a limit. A cache that cannot be read or written costs only time."""
    entry = _Entry(folder, language, "outline", text)
    if kept := entry.read():
        return _outline_from(kept)
    from forge_analyzers.code.syntax.read_outline import read_outline

    outline = read_outline(text, language)
    symbols = [(*symbol[:-1], _rows(symbol.annotations)) for symbol in outline.symbols]
    imports, exports = _rows(outline.imports), _rows(outline.exports)
    entry.write((symbols, imports, outline.code, outline.bare, exports, *outline[5:]))
    return outline


def constructs_of(
    text: str, language: Language, spans: Sequence[range] | None, folder: str | None
) -> Constructs:
    entry = _Entry(folder, language, f"constructs {spans}", text)
    if kept := entry.read():
        lists = ([*map(record._make, rows)] for record, rows in zip(RECORDS, kept, strict=True))
        return Constructs._make(lists)
    from forge_analyzers.code.syntax.read_constructs import read_constructs

    constructs = read_constructs(text, language, spans)
    entry.write(tuple(map(_rows, constructs)))
    return constructs


def _outline_from(kept: Any) -> Outline:
    rows, imports, code, bare, exports, package, unread = kept
    symbols = [Symbol._make((*row, tuple(map(Annotation._make, marks)))) for *row, marks in rows]
    imports, exports = ([*map(Import._make, entries)] for entries in (imports, exports))
    return Outline(symbols, imports, code, bare, exports, package, unread)


def _rows(records: Sequence[tuple[object, ...]]) -> list[tuple[object, ...]]:
    return [*map(tuple, records)]


class _Entry:
    def __init__(self, folder: str | None, language: Language, what: str, text: str) -> None:
        reader = f"{PARSER_VERSION} {sys.implementation.cache_tag} {language.name} {what}"
        # The entry holds its whole key: to compare a text is quicker than to import a hash.
        self._key = f"{reader} {len(text)}\n{text}".encode(errors="replace")
        digest = zlib.crc32(self._key)
        slots = (digest % _SLOTS, digest // _SLOTS % _SLOTS)
        self._paths = [os.path.join(folder, "outlines", str(n)) for n in slots] if folder else []

    def read(self) -> Any:
        for path in self._paths:
            try:
                with open(path, "rb") as file:
                    content = zlib.decompress(file.read())
                # `marshal` trusts its input, and the slot may hold another release's entry.
                if content.startswith(self._key):
                    return marshal.loads(content[len(self._key) :])
            except (OSError, ValueError, TypeError, EOFError, zlib.error):
                continue
        return None

    def write(self, value: Any) -> None:
        if self._paths:
            try:
                content = zlib.compress(self._key + marshal.dumps(value), 1)
                replace_file(min(self._paths, key=_written_at), content)
            except OSError:
                pass


def _written_at(path: str) -> int:
    return os.stat(path).st_mtime_ns if os.path.exists(path) else 0
