"""Reading one file for the index: its units, and the terms that each of them holds."""

import re
from functools import cache, lru_cache
from itertools import accumulate

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.text import stems
from forge_analyzers.code.frameworks import spellings_of_all
from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.code.languages.roles import role_of
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.outline import TITLED, Import, Outline, Symbol, Unparsed
from forge_analyzers.code.syntax.source import outline_of
from forge_analyzers.code.syntax.units import STARTS_PROCESS, FileUnits, Unit
from forge_analyzers.predict.index.store import AT_IMPORT, REQUESTS, SERVES, PathWords, spellings

_SAY_NOTHING = frozenset("test spec unittest src lib main index init mod".split())
_MAX_OVERLAP = 30
_HOLDS_UNITS = ("class", "interface", "module", "extension", "suite", "variable", "type")
_HAS_MEMBERS = ("class", "interface", "variable", "type")

# After a quote, an interpolated base or a host. The slash leads, as that is quickest.
_URL = re.compile(r"""/(?<=["'`}]/)(?![/*])|://[\w.:-]++/(?![/*])""")
_CALL_WITH_URL = re.compile(r"""\(\s*+[rf]?["'`](?:[A-Z]++ )?(?:/|["'`])""")
_CALLEE = re.compile(r"(?<![\w.])@?[\w.]++$")
_MAX_CALLEE = 60


def scan(path: str, text: str) -> tuple[FileUnits, list[set[str]]]:
    """With the terms of each unit."""
    language = language_of(path) or UNKNOWN
    file = split_into_units(language, text)
    terms = read_terms(file, language)
    for at in language.indexing.unit_reader.makers_of_tests(file, terms):
        file.units[at] = file.units[at]._replace(role="test")
    return file, terms


def path_words(path: str) -> PathWords:
    """A file whose name says nothing, such as `basket/tests.py`, is named for its folder."""
    parts = [words for part in (*path.split("/")[:-1], stem_of(path)) if (words := _telling(part))]
    return frozenset().union(*parts), parts[-1] if parts else frozenset()


@lru_cache(maxsize=4096)
def _telling(name: str) -> frozenset[str]:
    return frozenset(stems(name)) - _SAY_NOTHING


def split_into_units(language: Language, text: str, cache: str | None = None) -> FileUnits:
    """A file past a limit of the parser is one unit."""
    if language.indexing.skim:
        symbols, imports, code = language.indexing.skim(text)
        lines, package = code.split("\n"), ""
    else:
        try:
            outline = outline_of(text, language, cache)
        except Unparsed:
            outline = Outline([], [], text, text)
        symbols, lines, package = outline.symbols, outline.code.split("\n"), outline.package
        # Whoever imports a name that is only handed on is found without that statement.
        _blank_statements(lines, [*outline.imports, *outline.exports])
        renamed = [entry for entry in outline.exports if entry.name != entry.alias]
        imports = [*outline.imports, *(entry._replace(start=0, end=0) for entry in renamed)]
    units, annotated = _units(language, [] if _is_minified(symbols, lines) else symbols, len(lines))
    return FileUnits(units, imports, lines, _spans(units), package, annotated)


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
    reader = language.indexing.unit_reader
    for index, symbol in enumerate(symbols):
        parent = places.get(symbol.parent)
        if parent is None or not symbol.name:  # inside a function, or with a computed title
            continue
        titled = symbol.kind in TITLED
        if (
            language.tests.table_marks.has_any(symbol.marks)
            if titled
            else units[parent].kind == "suite"
        ):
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


def read_terms(file: FileUnits, language: Language) -> list[set[str]]:
    """For each unit, the words of its text: a syntax tree's tokens would take too long.

    Words in strings count, as they name fixtures, attributes, modules and files.
    """
    lines = _spaced("\n".join(file.lines), language).split("\n")
    terms = []
    for unit, spans in zip(file.units, file.spans, strict=True):
        if len(spans) == 1:
            own = lines[spans[0][0] : spans[0][1]]
        else:  # `del name` tidies a module, and uses nothing
            own = [line for a, b in spans for line in lines[a:b] if line[:4] != "del "]
            own += unit.bases
        words = " ".join(own).split()
        # To define a name is not to use it.
        if unit.kind != "variable" and (opening := unit.name + "(") in words:
            words.remove(opening)
        elif unit.kind != "module" and unit.name in words:
            words.remove(unit.name)
        terms.append(set(words))
    language.indexing.unit_reader.amend_terms(file, terms)
    if language.modules.runs_at_import:
        terms[0] |= _called_at_import(file, terms)
    starters = [
        entry.alias for entry in file.imports if entry.module in language.indexing.process_modules
    ]
    starting = {term for alias in starters if alias for term in spellings(alias)[:3]}
    for held in terms:
        if not starting.isdisjoint(held):
            held.add(STARTS_PROCESS)
    _mark_requests(file, terms)
    return terms


def _called_at_import(file: FileUnits, terms: list[set[str]]) -> set[str]:
    called = {name for names in file.annotated for name in names}
    for unit, held in zip(file.units, terms, strict=True):
        if unit.kind == "variable":
            called.update(term for term in held if term[-1] == "(")
    return {AT_IMPORT + term.strip(".(") for term in called}


def _spaced(code: str, language: Language) -> str:
    data = code.encode(errors="replace").replace(b"..", b" ")
    for mark in language.indexing.member_marks:
        data = data.replace(mark.encode(), b".")
    data = data.translate(_kept_bytes(language.indexing.name_marks))
    return data.replace(b".", b". .").replace(b"(", b"( ").decode()


@cache
def _kept_bytes(name_marks: str) -> bytes:
    marks = f"_.(\n{name_marks}"
    return bytes(b if chr(b).isalnum() or b > 127 or chr(b) in marks else 32 for b in range(256))


def _mark_requests(file: FileUnits, terms: list[set[str]]) -> None:
    """By the terms of all frameworks, as the index keeps a text's wherever that text stands."""
    senders = spellings_of_all("client_terms"), spellings_of_all("route_name_calls")
    sending = {term for each in senders for term in each.written.split()}
    for at, held in enumerate(terms):
        code = "\n".join(file.own_lines(at))
        if not sending.isdisjoint(held) or ("/" in code and _URL.search(code)):
            held.add(REQUESTS)
        if file.units[at].role != "test" and _declares_a_route(code, file.annotated[at]):
            held.add(SERVES)


def _declares_a_route(code: str, annotations: list[str]) -> bool:
    for call in _CALL_WITH_URL.finditer(code) if annotations or "/" in code else ():
        found = _CALLEE.search(code[max(call.start() - _MAX_CALLEE, 0) : call.start()])
        if found and _is_endpoint(found[0]):
            return True
    return any(_is_endpoint(f"@{name}") for name in annotations)


@cache
def _is_endpoint(callee: str) -> bool:
    if mark := callee.partition("@")[2]:
        return spellings_of_all("endpoint_marks").has_any((mark, mark.rpartition(".")[2]))
    return callee in spellings_of_all("endpoint_calls")
