"""From a file's text to its units and its imports."""

import re
from itertools import accumulate
from typing import NamedTuple

from forge_analyzers.predict.paths import COMPONENTS, family_of
from forge_analyzers.predict.records import Unit
from forge_analyzers.predict.roles import role_of
from forge_analyzers.syntax.languages import language_of
from forge_analyzers.syntax.outline import Import, Symbol, Unparsed
from forge_analyzers.syntax.skim import skim

_MAX_OVERLAP = 30
_HOLDS_UNITS = ("class", "interface", "module", "suite", "variable", "type")
_HAS_MEMBERS = ("class", "interface", "variable", "type")
_FIXTURE_NAME = r"""fixture\([^()]{0,200}?\bname=["'](\w+)"""
_PACKAGE = r"(?m)^package[ \t]++([\w.]++)"
_SPECIFIER = r"""\b(?:from|import|require)[ (]{0,3}["']([^"'\n]{1,300})["']"""
# Statements that only hand names on. Whoever imports the names is found without them.
_EXPORT_LIST = (
    r"(?m)^(?:export (?:type )?\{([\w\s,$]*+)\}|module\.exports = \{[\w\s,$]*+\}"
    r"|(?:export default|module\.exports =) [\w$]++|(?:module\.)?exports\.(\w++) = \2);?$"
)


class FileUnits(NamedTuple):
    units: list[Unit]
    imports: list[Import]
    lines: list[str]  # without comments and imports
    spans: list[list[tuple[int, int]]]  # for each unit, the slices of `lines` that are its own
    package: str  # as Java and Kotlin declare it

    def own_lines(self, unit: int) -> list[str]:
        return [line for start, end in self.spans[unit] for line in self.lines[start:end]]


def split_into_units(path: str, text: str, cache: str | None = None) -> FileUnits:
    """Depends on the path only through its extension. A file past a limit is one unit."""
    family = family_of(path)
    symbols, imports, code = skim(text) if family == "python" else _outline(path, text, cache)
    if family == "javascript":
        code = _without_export_lists(code, imports)
    lines = code.split("\n")
    if family != "python":
        _blank_imports(lines, imports, family)
    units = _units([] if _is_minified(symbols, lines) else symbols, lines, family)
    package = re.search(_PACKAGE, code) if family == "java" else None
    return FileUnits(units, imports, lines, _spans(units), package[1] if package else "")


def _outline(path: str, text: str, cache: str | None) -> tuple[list[Symbol], list[Import], str]:
    from forge_analyzers.syntax.cache import outline_of

    language = language_of(path)
    if language and not path.endswith(COMPONENTS):
        try:
            outline = outline_of(text, language, cache)
            return outline.symbols, list(outline.imports), outline.code
        except Unparsed:
            pass
    return [], [Import(module, "", "", 0, 0) for module in re.findall(_SPECIFIER, text)], text


def _without_export_lists(code: str, imports: list[Import]) -> str:
    """`export { a as b }` becomes an import of the file from itself."""

    def blank(match: re.Match[str]) -> str:
        for words in map(str.split, (match[1] or "").split(",")):
            if "as" in words[1:-1]:
                imports.append(Import("", words[-3], words[-1], 0, 0, True))
        return "\n" * match[0].count("\n")

    return re.sub(_EXPORT_LIST, blank, code)


def _blank_imports(lines: list[str], imports: list[Import], family: str) -> None:
    for entry in imports:
        # In JavaScript an import can be part of any expression.
        whole = family != "javascript" or (
            entry.start
            and (entry.alias or entry.exported)
            and lines[entry.start - 1].startswith(("import", "export", "const", "var", "let"))
            and lines[entry.end - 1].count("(") <= 1
        )
        if whole and entry.start:
            lines[entry.start - 1 : entry.end] = [""] * (entry.end + 1 - entry.start)


def _is_minified(symbols: list[Symbol], lines: list[str]) -> bool:
    """Units own whole lines, so thousands on one line would each be read in full."""
    offsets = [0, *accumulate(map(len, lines))]
    covered = sum(offsets[symbol.end] - offsets[symbol.start - 1] for symbol in symbols)
    return covered > _MAX_OVERLAP * offsets[-1]


def _units(symbols: list[Symbol], lines: list[str], family: str) -> list[Unit]:
    units = [Unit("", "", "file", 1, len(lines), -1, "", (), "")]
    places = {-1: 0}  # a symbol's index, to its unit's
    for index, symbol in enumerate(symbols):
        name, qualified, kind, start, end, line, _, parent_symbol, bases = symbol
        parent = places.get(parent_symbol)
        if parent is None or not name:  # inside a function, or with a computed title
            continue
        around = units[parent]
        if around.kind == "suite" and kind not in ("suite", "test"):
            continue
        heading = lines[line - 1] if start == line else "\n".join(lines[start - 1 : line])
        if kind in ("suite", "test") and re.search(
            r"\.(?:each|for)\b", "".join(lines[start - 1 : line])
        ):
            continue  # its titles are computed, so it is part of what holds it
        owner = ""
        if around.kind in _HAS_MEMBERS or around.owner:
            owner = around.name
        elif kind == "method":
            owner = qualified.rpartition(".")[0].rpartition(".")[2] or "?"
        elif kind == "module" and re.search(r"\b(?:impl|extension)\b", heading):
            owner = name
        role = role_of(symbol, heading, family, bool(owner))
        if role == "fixture" and (renamed := re.search(_FIXTURE_NAME, heading)):
            name = renamed[1]
        if family == "rust" and owner and not role and (around.bases or around.kind == "interface"):
            role = "override"
        if kind in _HOLDS_UNITS:
            places[index] = len(units)
        units.append(Unit(name, qualified, kind, start, end, parent, owner, bases, role))
    return units


def _spans(units: list[Unit]) -> list[list[tuple[int, int]]]:
    spans = [[(unit.start - 1, unit.end)] for unit in units]
    for unit in units[1:]:
        around = spans[unit.parent]
        start, end = around.pop()
        if start < unit.start - 1:
            around.append((start, unit.start - 1))
        around.append((max(start, unit.end), end))
    return spans
