"""A Python file, cut down to what tells whether a record of it still holds."""

import zlib
from typing import NamedTuple

from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.code.syntax.language import load
from forge_analyzers.code.syntax.outline import Symbol

_INERT_NAMES = ("__all__", "__author__", "__version__")  # no test takes another path for these


class Function(NamedTuple):
    heading: int  # a digest of its decorators and its signature
    whole: int


class FileShape(NamedTuple):
    functions: dict[str, Function]  # by qualified name; overloads and setters count as one
    # Digests of what is in no function, by the class that holds it; "" for the module's own code.
    outline: dict[str, int]
    imports: dict[str, int]  # by the name that each binds
    spans: list[tuple[range, str]]  # each function's lines

    def function_at(self, line: int) -> str:
        """Empty for a line outside any."""
        return next((name for lines, name in self.spans if line in lines), "")


def shape_of(path: str, text: str) -> FileShape:
    skim = (language_of(path) or UNKNOWN).skim
    symbols, imports, code = load(skim)(text) if skim else ([], [], text)
    lines = code.split("\n")
    functions, spans = dict[str, Function](), []
    owners: list[str | None] = [""] * len(lines)
    outline = {"": 0}
    for symbol in symbols:
        start, end = symbol.start - 1, symbol.end
        if symbol.kind == "class":
            owners[start:end] = [symbol.qualified] * (end - start)
        elif symbol.name in _INERT_NAMES:
            owners[start:end] = [None] * (end - start)
        elif _is_function(symbol):
            body = max(symbol.body, symbol.line + 1) - 1
            earlier = functions.get(symbol.qualified, Function(0, 0))
            functions[symbol.qualified] = Function(
                _digest(lines[start:body], earlier.heading),
                _digest(lines[start:end], earlier.whole),
            )
            spans.append((symbol.lines, symbol.qualified))
            # A new method may override another, and a decorator may register its function.
            if (owner := owners[start]) or symbol.annotations:
                marks = [symbol.name, *lines[start : symbol.line - 1]]
                outline[owner or ""] = _digest(marks, outline.get(owner or "", 0))
            owners[start:end] = [None] * (end - start)
    for owner, line in zip(owners, lines, strict=False):
        if owner is not None and line.strip():
            outline[owner] = _digest([line], outline.get(owner, 0))
    imported = {entry.alias: _digest([repr(entry[:3])]) for entry in imports}
    return FileShape(functions, outline, imported, spans)


def _is_function(symbol: Symbol) -> bool:
    return symbol.kind in ("function", "method")


def _digest(lines: list[str], earlier: int = 0) -> int:
    text = "\n".join(line.rstrip() for line in lines if line.strip())
    return zlib.crc32(text.encode(errors="replace"), earlier)
