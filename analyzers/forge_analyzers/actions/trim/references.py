"""The names that code binds and refers to, and those that a trimmed file would no longer define."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

from forge_analyzers.base.text import identifiers
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import module_name
from forge_analyzers.code.syntax.constructs import Token, starting_on
from forge_analyzers.code.syntax.outline import Symbol, Unparsed
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.segments import Segment

_MEMBER_MARKS = (".", "?.", "->")

Side = Literal["old", "new"]

_FUNCTIONS = ("function", "method", "test")
_TYPES = ("class", "interface", "type")


class References(NamedTuple):
    names: set[str]
    free: set[str]  # not as a member of something
    imported: set[str]  # what can only be another module's
    files: set[str]  # modules by their stem, and other files by their name


def mentions_in(source: Source, numbers: Collection[int]) -> References:
    found = References(set(), set(), set(), set())
    aliases = {entry.alias for entry in source.imports}
    for number in numbers:
        tokens = source.constructs.tokens_on(range(number, number + 1))
        found.files.update(posixpath.basename(text) for text in _quoted(tokens) if "." in text)
        root = ""
        for joint, name in _joined_names(tokens):
            root = root if joint else name
            found.names.add(name)
            if joint not in _MEMBER_MARKS:
                found.free.add(name)
            if joint == "::" or root in aliases:
                found.imported.add(name)
        symbol = source.symbol_at(number)
        if symbol and symbol.kind == "module" and symbol.start == symbol.end:  # it is another file
            found.files.add(symbol.name)
    for entry in source.imports:
        if any(number in numbers for number in range(entry.start, entry.end + 1)):
            found.imported.add(entry.name)
            found.files.update(module_words(f"{entry.module}.{entry.name}"))
    if any(entry.name == "*" for entry in source.imports):
        found.imported.update(found.free)
    return found


def locals_in(source: Source, numbers: Collection[int]) -> set[str]:
    """The parameters, variables and imports that those lines of a function bind."""
    names = {entry.alias for entry in source.imports if entry.start in numbers}
    names |= {parameter.name for parameter in starting_on(source.constructs.parameters, numbers)}
    bindings = starting_on(source.constructs.bindings, numbers)
    return names | {binding.name for binding in bindings if not binding.is_attribute}


def attributes_in(source: Source, numbers: Collection[int]) -> set[str]:
    """The attributes that those lines give to their own object."""
    bindings = starting_on(source.constructs.bindings, numbers)
    return {binding.name for binding in bindings if binding.is_attribute}


def module_words(module: str) -> list[str]:
    return re.findall(r"[\w-]+", module)


def _quoted(tokens: Iterable[Token]) -> list[str]:
    """Names and paths in strings: `__all__`, a quoted type, the target of a mock, a data file."""
    contents = (token.text[1:-1] for token in tokens if token.kind in ("string", "text"))
    return [text for text in contents if re.fullmatch(r"[\w./-]+", text)]


def _joined_names(tokens: Collection[Token]) -> Iterator[tuple[str, str]]:
    """Each name, after the mark that makes it a member of what stands before it."""
    before = ""
    for token in tokens:
        if token.kind in ("name", "keyword"):
            joint = "." if token.text[0] == "@" else before
            yield joint if joint in (*_MEMBER_MARKS, "::") else "", token.text.lstrip("@#")
        before = token.text
    for text in _quoted(tokens):
        for first, *members in (identifiers(part) or [""] for part in text.split("/")):
            yield from [("", first), *((".", member) for member in members)]


def source_of(path: str, text: str) -> Source:
    try:
        return Source(text, language_of(path))
    except Unparsed:
        return Source(text)


class Trimmed(NamedTuple):
    """A changed file as the trim would leave it."""

    file: ChangedFile
    staying: list[Segment]
    taken: list[Segment]
    source: Source

    def text(self, side: Side) -> Source:
        return self.file.new if side == "new" else self.file.old

    def present(self, side: Side) -> list[Segment]:
        """The segments whose lines of that side are in the result."""
        return self.staying if side == "new" else self.taken

    def absent(self, side: Side) -> list[Segment]:
        return self.taken if side == "new" else self.staying


class Missing(NamedTuple):
    """Something that one side has, and the result does not."""

    name: str
    reach: Literal["local", "import", "top", "member", "file"]
    home: Trimmed
    segments: list[Segment]  # those that hold it
    host: Symbol | None = None  # a local's function


def numbers_of(segment: Segment, side: Side) -> range:
    return segment.new if side == "new" else segment.old


def holding(segments: list[Segment], side: Side, start: int, end: int) -> list[Segment]:
    """The segments that have one of these lines of that side."""
    spans = ((segment, numbers_of(segment, side)) for segment in segments)
    return [segment for segment, span in spans if span and span.start <= end and start < span.stop]


def bound_in(source: Source) -> set[str]:
    """The names that a file defines or imports at its top level."""
    imported = {entry.alias for entry in source.imports if not _function_at(source, entry.start)}
    return imported | {symbol.name for symbol in source.symbols if symbol.parent < 0}


def _function_at(source: Source, line: int) -> Symbol | None:
    host = source.owner_at(line)
    return host if host and host.kind in _FUNCTIONS else None


def host_of(source: Source, segment: Segment, side: Side) -> Symbol | None:
    """The function around a segment, which may start or end with blank lines outside it."""
    functions = (_function_at(source, line) for line in numbers_of(segment, side))
    return next(filter(None, functions), None)


def _locals_of(source: Source, function: Symbol) -> set[str]:
    """The locals of that function in another version of its file."""
    versions = (symbol for symbol in source.symbols if symbol.qualified == function.qualified)
    return {name for f in versions for name in locals_in(source, f.lines)}


def missing_from(file: Trimmed, side: Side) -> Iterator[Missing]:
    """What that side of the change defines, and the trimmed file does not."""
    source, absent, bound = file.text(side), file.absent(side), bound_in(file.source)
    status, path = file.file.status, file.file.path
    if side == "new":
        is_gone = status in ("added", "renamed") and not file.staying
    else:
        is_gone, path = status in ("deleted", "renamed"), file.file.old_path or path
    if is_gone:
        name = module_name(path) if file.file.new.parsed else posixpath.basename(path)
        yield Missing(name, "file", file, absent)
    for entry in source.imports:
        if entry.alias and entry.alias not in bound and not _function_at(source, entry.start):
            segments = holding(absent, side, entry.start, entry.end)
            yield Missing(entry.alias, "import", file, segments)

    # Counted, since overloads and a property's accessors share a name.
    fewer = Counter((symbol.qualified, symbol.kind) for symbol in source.symbols)
    fewer -= Counter((symbol.qualified, symbol.kind) for symbol in file.source.symbols)
    lost = [
        symbol
        for symbol in source.symbols
        if (symbol.qualified, symbol.kind) in fewer
        and holding(absent, side, symbol.line, symbol.line)
    ]
    lost_types = {symbol.qualified for symbol in lost if symbol.kind in _TYPES}
    for symbol in lost:
        holder = symbol.qualified.rpartition(".")[0]
        nested = any(outer.kind in _FUNCTIONS for outer in source.enclosing(symbol)[1:])
        # Nothing can reach a type's members without naming the type somewhere.
        if nested or holder in lost_types or symbol.kind in ("suite", "test"):
            continue
        segments = holding(absent, side, symbol.start, symbol.end)
        if holder or symbol.name not in bound:
            yield Missing(symbol.name, "member" if holder else "top", file, segments)
    if source.parsed:
        yield from _missing_variables(file, side, bound, lost_types)


def _missing_variables(
    file: Trimmed, side: Side, bound: set[str], lost_types: set[str]
) -> Iterator[Missing]:
    """Attributes and locals are in no outline. A local may be made where it first appears."""
    source, other = file.text(side), file.text("old" if side == "new" else "new")
    attributes = attributes_in(file.source, range(len(file.source.lines) + 1))
    shared = {host_of(source, segment, side) for segment in file.present(side)}
    for segment in file.absent(side):
        numbers = numbers_of(segment, side)
        host = host_of(source, segment, side)
        if host is None:
            continue
        if host.qualified.rpartition(".")[0] not in lost_types:
            made = attributes_in(source, numbers) - attributes
            yield from (Missing(name, "member", file, [segment]) for name in sorted(made))
        if host in shared:
            unbound = locals_in(source, numbers) - _locals_of(file.source, host)
            earlier = mentions_in(source, range(host.start, numbers.start)).names
            for version in (s for s in other.symbols if s.qualified == host.qualified):
                earlier |= mentions_in(other, version.lines).names
            first = mentions_in(source, numbers).free - earlier
            made = (first | unbound) - bound
            yield from (Missing(name, "local", file, [segment], host) for name in sorted(made))
