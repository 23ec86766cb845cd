"""What one side of a change defines, and the trimmed file no longer does."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from forge_analyzers.actions.trim.mentions import attributes_in, locals_in, mentions_in
from forge_analyzers.code.paths import module_name
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.segments import Segment

Side = Literal["old", "new"]

_FUNCTIONS = ("function", "method", "test")
_TYPES = ("class", "interface", "type")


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
    return [u for u in segments if (n := numbers_of(u, side)) and n.start <= end and start < n.stop]


def bound_in(source: Source) -> set[str]:
    names = {symbol.name for symbol in source.symbols if symbol.parent < 0}
    return names | {
        entry.alias for entry in source.imports if not _function_at(source, entry.start)
    }


def _function_at(source: Source, line: int) -> Symbol | None:
    host = source.owner_at(line)
    return host if host and host.kind in _FUNCTIONS else None


def host_of(source: Source, segment: Segment, side: Side) -> Symbol | None:
    """A segment may start or end with blank lines that are outside its function."""
    return next(
        filter(None, (_function_at(source, line) for line in numbers_of(segment, side))), None
    )


def _locals_of(source: Source, function: Symbol) -> set[str]:
    """Those of that function in another version of its file."""
    versions = (symbol for symbol in source.symbols if symbol.qualified == function.qualified)
    return {name for f in versions for name in locals_in(source, f.lines)}


def missing_from(file: Trimmed, side: Side) -> Iterator[Missing]:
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
            yield Missing(
                entry.alias, "import", file, holding(absent, side, entry.start, entry.end)
            )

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
