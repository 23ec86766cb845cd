"""From a file's text to its units and its imports."""

from itertools import accumulate

from forge_analyzers.code.languages.roles import role_of
from forge_analyzers.code.languages.units import FileUnits, Unit, unit_reader
from forge_analyzers.code.syntax.language import Language, load
from forge_analyzers.code.syntax.outline import TITLED, Import, Outline, Symbol, Unparsed

_MAX_OVERLAP = 30
_HOLDS_UNITS = ("class", "interface", "module", "extension", "suite", "variable", "type")
_HAS_MEMBERS = ("class", "interface", "variable", "type")


def split_into_units(language: Language, text: str, cache: str | None = None) -> FileUnits:
    """A file past a limit of the parser is one unit."""
    if language.skim:
        symbols, imports, code = load(language.skim)(text)
        lines, package = code.split("\n"), ""
    else:
        outline = _outline(language, text, cache)
        symbols, lines, package = outline.symbols, outline.code.split("\n"), outline.package
        # Whoever imports a name that is only handed on is found without that statement.
        _blank_statements(lines, [*outline.imports, *outline.exports])
        renamed = [entry for entry in outline.exports if entry.name != entry.alias]
        imports = [*outline.imports, *(entry._replace(start=0, end=0) for entry in renamed)]
    units, annotated = _units(language, [] if _is_minified(symbols, lines) else symbols, len(lines))
    return FileUnits(units, imports, lines, _spans(units), package, annotated)


def _outline(language: Language, text: str, cache: str | None) -> Outline:
    from forge_analyzers.code.syntax.cache import outline_of

    try:
        return outline_of(text, language, cache)
    except Unparsed:
        return Outline([], [], text, text)


def _blank_statements(lines: list[str], entries: list[Import]) -> None:
    for entry in entries:
        if not entry.inline:
            lines[entry.start - 1 : entry.end] = [""] * (entry.end + 1 - entry.start)


def _is_minified(symbols: list[Symbol], lines: list[str]) -> bool:
    """Units own whole lines, so thousands on one line would each be read in full."""
    offsets = [0, *accumulate(map(len, lines))]
    covered = sum(offsets[symbol.end] - offsets[symbol.start - 1] for symbol in symbols)
    return covered > _MAX_OVERLAP * offsets[-1]


def _units(
    language: Language, symbols: list[Symbol], length: int
) -> tuple[list[Unit], list[list[str]]]:
    """With the names of each unit's annotations."""
    units = [Unit("", "", "file", 1, length, -1, "", (), "")]
    annotated: list[list[str]] = [[]]
    places = {-1: 0}  # a symbol's index, to its unit's
    reader = unit_reader(language)
    for index, symbol in enumerate(symbols):
        parent = places.get(symbol.parent)
        if parent is None or not symbol.name:  # inside a function, or with a computed title
            continue
        titled = symbol.kind in TITLED
        if language.table_marks.has_any(symbol.marks) if titled else units[parent].kind == "suite":
            continue  # it is a part of what holds it
        role = role_of(language, symbol, symbols[symbol.parent] if symbol.parent >= 0 else None)
        if symbol.kind in _HOLDS_UNITS:
            places[index] = len(units)
        units.append(
            Unit(
                reader.name_of(symbol, role),
                symbol.qualified,
                "module" if symbol.kind == "extension" else symbol.kind,
                symbol.start,
                symbol.end,
                parent,
                _owner(symbol, units[parent]),
                symbol.bases,
                role,
            )
        )
        annotated.append([] if titled else [a.name.rpartition(".")[2] for a in symbol.annotations])
    return units, annotated


def _owner(symbol: Symbol, around: Unit) -> str:
    if around.kind in _HAS_MEMBERS or around.owner:
        return around.name
    if symbol.kind == "method":
        return symbol.qualified.rpartition(".")[0].rpartition(".")[2] or "?"
    return symbol.name if symbol.kind == "extension" else ""


def _spans(units: list[Unit]) -> list[list[tuple[int, int]]]:
    spans = [[(unit.start - 1, unit.end)] for unit in units]
    for unit in units[1:]:
        around = spans[unit.parent]
        start, end = around.pop()
        if start < unit.start - 1:
            around.append((start, unit.start - 1))
        around.append((max(start, unit.end), end))
    return spans
