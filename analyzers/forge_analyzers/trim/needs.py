"""The units that have to stay, because the trimmed tree would refer to something that it lacks.

That happens in two ways, which mirror each other. A line that stays may use what a taken unit
added; or a line that comes back may use what a staying unit removed. Either way the taken unit of
the pair stays. Names are matched by their spelling, so a doubt keeps a unit too.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from forge_analyzers.footprint.files import ChangedFile
from forge_analyzers.footprint.scope.labels import name_of
from forge_analyzers.footprint.units import Unit, lines_of, owner
from forge_analyzers.syntax.outline import Symbol
from forge_analyzers.syntax.source import Source
from forge_analyzers.trim.mentions import Mentions, mentions_in, module_name, module_words
from forge_analyzers.words import identifiers

Side = Literal["old", "new"]

_FUNCTIONS = ("function", "method", "test")
_TYPES = ("class", "interface", "type")
# Elsewhere, a file can use its neighbours' definitions without importing them.
_IMPORT_BY_NAME = ("python", "javascript", "typescript", "rust")
_KIN: dict[str | None, str] = {"typescript": "javascript", "kotlin": "java", "cpp": "c"}
_ATTRIBUTE = re.compile(r"(?:\b(?:self|this|cls)\.|@)(\w++)(?::| ?=(?!=))")


class Trimmed(NamedTuple):
    """A changed file as the trim would leave it."""

    file: ChangedFile
    staying: list[Unit]
    taken: list[Unit]
    source: Source

    def text(self, side: Side) -> Source:
        return self.file.new if side == "new" else self.file.old

    def present(self, side: Side) -> list[Unit]:
        """The units whose lines of that side are in the result."""
        return self.staying if side == "new" else self.taken

    def absent(self, side: Side) -> list[Unit]:
        return self.taken if side == "new" else self.staying


class _Missing(NamedTuple):
    """Something that one side has, and the result does not."""

    name: str
    reach: Literal["local", "import", "top", "member", "file"]
    home: Trimmed
    units: list[Unit]  # those that hold it
    host: Symbol | None = None  # a local's function


def needed(files: list[Trimmed]) -> dict[int, str]:
    """By unit number, why it stays. What these need in turn takes another call."""
    reasons = dict(_halves_of_moves(files)) | dict(_frames(files))
    for user, missing in _dangling(files, "new"):
        why = f"{name_of(user) if user else missing.home.file.path} uses {missing.name}"
        reasons |= {unit.number: why for unit in missing.units}
    for user, missing in _dangling(files, "old"):
        if user:
            reasons[user.number] = f"the lines that it replaced use {missing.name}, which is gone"
    return reasons


def _numbers(unit: Unit, side: Side) -> range:
    return unit.new if side == "new" else unit.old


def _holding(units: list[Unit], side: Side, start: int, end: int) -> list[Unit]:
    return [u for u in units if (n := _numbers(u, side)) and n.start <= end and start < n.stop]


def _bound(source: Source) -> set[str]:
    names = {symbol.name for symbol in source.symbols if symbol.parent < 0}
    return names | {entry.alias for entry in source.imports}


def _dangling(files: list[Trimmed], side: Side) -> Iterator[tuple[Unit | None, _Missing]]:
    """Each use of something missing. The user is None for lines that the change did not touch."""
    missing: dict[str, list[_Missing]] = defaultdict(list)
    for file in files:
        for lost in _missing_from(file, side) if file.absent(side) else ():
            missing[lost.name].append(lost)
    for file in files if missing else ():
        source = file.text(side)
        if not source.parsed:
            continue
        bound = _bound(file.source) - {entry.alias for entry in file.source.imports}
        for unit in file.present(side):
            numbers = _numbers(unit, side)
            seen = mentions_in(source, numbers)
            for name in sorted(missing.keys() & (seen.names | seen.imported | seen.files)):
                for lost in missing[name]:
                    if _means(seen, lost, file, owner(source, numbers.start), name in bound):
                        yield unit, lost
        if side == "new" and file.taken:
            changed = {number for unit in file.staying + file.taken for number in unit.new}
            seen = mentions_in(source, set(range(1, len(source.lines) + 1)) - changed)
            for name in sorted(missing.keys() & seen.free):
                own = [lost for lost in missing[name] if lost.home is file]
                yield from ((None, lost) for lost in own if lost.reach in ("import", "top"))


def _means(seen: Mentions, lost: _Missing, file: Trimmed, host: Symbol | None, own: bool) -> bool:
    """Whether a mention in `file` may be of that very thing. `own`: it defines a namesake."""
    here, language = lost.home is file, lost.home.file.language
    if lost.reach == "file":
        return not here and lost.name in seen.files
    if lost.reach == "local":
        return here and host == lost.host and lost.name in seen.free
    if _KIN.get(language, language) != _KIN.get(file.file.language, file.file.language):
        return False
    if lost.reach == "member":
        return lost.name in seen.names
    if here:
        return lost.name in seen.free
    if lost.reach == "import":  # passed on, as by `__init__.py`
        words = {word for entry in file.source.imports for word in module_words(entry.module)}
        through = module_name(lost.home.file.path)
        relative = any(not module_words(entry.module) for entry in file.source.imports)
        return lost.name in seen.imported and (through in words or relative)
    by_sight = lost.name in seen.free and not own and language not in _IMPORT_BY_NAME
    return by_sight or lost.name in seen.imported


def _missing_from(file: Trimmed, side: Side) -> Iterator[_Missing]:
    source, absent, bound = file.text(side), file.absent(side), _bound(file.source)
    status, path = file.file.status, file.file.path
    if side == "new":
        is_gone = status in ("added", "renamed") and not file.staying
    else:
        is_gone, path = status in ("deleted", "renamed"), file.file.old_path or path
    if is_gone:
        name = module_name(path) if file.file.language else posixpath.basename(path)
        yield _Missing(name, "file", file, absent)
    for entry in source.imports:
        if entry.alias and entry.alias not in bound:
            yield _Missing(
                entry.alias, "import", file, _holding(absent, side, entry.start, entry.end)
            )

    remaining = {symbol.qualified for symbol in file.source.symbols}
    lost = [symbol for symbol in source.symbols if symbol.qualified not in remaining]
    lost_types = {symbol.qualified for symbol in lost if symbol.kind in _TYPES}
    for symbol in lost:
        holder = symbol.qualified.rpartition(".")[0]
        nested = any(outer.kind in _FUNCTIONS for outer in source.enclosing(symbol)[1:])
        # Nothing can reach a type's members without naming the type somewhere.
        if nested or holder in lost_types or symbol.kind in ("suite", "test"):
            continue
        units = _holding(absent, side, symbol.start, symbol.end)
        if holder or symbol.name not in bound:
            yield _Missing(symbol.name, "member" if holder else "top", file, units)
    if source.parsed:
        yield from _missing_variables(file, side, bound, lost_types)


def _missing_variables(
    file: Trimmed, side: Side, bound: set[str], lost_types: set[str]
) -> Iterator[_Missing]:
    """Attributes and locals are in no outline. A local is made where it first appears."""
    source, other = file.text(side), file.text("old" if side == "new" else "new")
    attributes = set(_ATTRIBUTE.findall("\n".join(file.source.bare)))
    shared = {owner(source, _numbers(unit, side).start) for unit in file.present(side)}
    for unit in file.absent(side):
        numbers = _numbers(unit, side)
        host = owner(source, numbers.start) if numbers else None
        if host is None or host.kind not in _FUNCTIONS:
            continue
        if host.qualified.rpartition(".")[0] not in lost_types:
            made = set(_ATTRIBUTE.findall("\n".join(lines_of(source.bare, numbers)))) - attributes
            yield from (_Missing(name, "member", file, [unit]) for name in sorted(made))
        if host in shared:
            earlier = lines_of(source.bare, range(host.start, numbers.start))
            earlier += [other.bare_of(s) for s in other.symbols if s.qualified == host.qualified]
            made = mentions_in(source, numbers).free - bound - set(identifiers("\n".join(earlier)))
            yield from (_Missing(name, "local", file, [unit], host) for name in sorted(made))


def _halves_of_moves(files: list[Trimmed]) -> Iterator[tuple[int, str]]:
    """Taking back half of a move would leave no copy of a definition, or two."""
    old = Counter(symbol.qualified for file in files for symbol in file.file.old.symbols)
    new = Counter(symbol.qualified for file in files for symbol in file.file.new.symbols)
    left = Counter(symbol.qualified for file in files for symbol in file.source.symbols)
    uneven = ((old & new) - left) + (left - (old | new))
    sides: tuple[Side, ...] = ("old", "new")
    for file, side in ((file, side) for file in files for side in sides):
        for symbol in file.text(side).symbols:
            if symbol.qualified in uneven and _holding(file.taken, side, symbol.line, symbol.line):
                for unit in _holding(file.taken, side, symbol.start, symbol.end):
                    yield unit.number, f"the rest of the change moves {symbol.qualified}"


def _frames(files: list[Trimmed]) -> Iterator[tuple[int, str]]:
    """What code needs without naming it: the class around it, `package`, an `#include`."""
    growing = {
        file.file.path
        for file in files
        if any("".join(lines_of(file.file.new.code, u.new)).strip() for u in file.staying)
    }
    modules = set(map(module_name, growing))
    for file in (file for file in files if file.taken and file.file.new.parsed):
        source, path = file.file.new, file.file.path
        had = {(entry.module, entry.name) for entry in file.source.imports}
        for entry in source.imports:
            wanted = path in growing or modules.intersection(module_words(entry.module))
            if wanted and entry.name == "*" and (entry.module, "*") not in had:
                for unit in _holding(file.taken, "new", entry.start, entry.end):
                    yield unit.number, f"the code that stays may use {entry.module}"
        remaining = {symbol.qualified for symbol in file.source.symbols}
        for inner in (unit for unit in file.staying if unit.new):
            for outer in source.enclosing(inner.symbol):
                if outer.qualified not in remaining:
                    for unit in _holding(file.taken, "new", outer.start, outer.end):
                        yield unit.number, f"{outer.qualified} holds code that stays"
        for unit in file.taken if file.file.status == "added" and file.staying else ():
            if unit.new.start == 1 and not unit.symbol and unit.end not in source.import_lines:
                yield unit.number, "it opens a file that stays"
