"""A Python file, cut down to what tells whether a record of it still holds."""

import zlib
from typing import NamedTuple

from forge_analyzers.languages import UNKNOWN, language_of
from forge_analyzers.syntax.language import load
from forge_analyzers.syntax.outline import Symbol


class Function(NamedTuple):
    heading: int  # a digest of its decorators and its signature
    whole: int


class Shape(NamedTuple):
    functions: dict[str, Function]  # by qualified name; overloads and setters count as one
    outline: int  # a digest of all but bodies, imports and plain functions
    imports: list[int]
    spans: list[tuple[range, str]]  # each function's lines

    def function_at(self, line: int) -> str:
        """Empty for a line outside any."""
        return next((name for lines, name in self.spans if line in lines), "")


def shape_of(path: str, text: str) -> Shape:
    skim = (language_of(path) or UNKNOWN).skim
    symbols, imports, code = load(skim)(text) if skim else ([], [], text)
    lines = code.split("\n")
    outline, functions, spans = [*lines], dict[str, Function](), []
    for symbol in filter(_is_function, symbols):
        start, body, end = symbol.start - 1, max(symbol.body, symbol.line + 1) - 1, symbol.end
        earlier = functions.get(symbol.qualified, Function(0, 0))
        functions[symbol.qualified] = Function(
            _digest(lines[start:body], earlier.heading), _digest(lines[start:end], earlier.whole)
        )
        spans.append((symbol.lines, symbol.qualified))
        # A new method may override another, and a decorator may register its function.
        is_plain = symbol.parent < 0 and not symbol.annotations
        hidden = range(start if is_plain else body, end)
        outline[hidden.start : hidden.stop] = [""] * len(hidden)
    imported = [_digest([repr(entry[:3])]) for entry in imports]
    return Shape(functions, _digest(outline), imported, spans)


def _is_function(symbol: Symbol) -> bool:
    return symbol.kind in ("function", "method")


def _digest(lines: list[str], earlier: int = 0) -> int:
    text = "\n".join(line.rstrip() for line in lines if line.strip())
    return zlib.crc32(text.encode(errors="replace"), earlier)
