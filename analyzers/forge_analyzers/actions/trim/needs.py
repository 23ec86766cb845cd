"""The segments that have to stay, because the trimmed tree would refer to something that it lacks.

That happens in two ways, which mirror each other. A line that stays may use what a taken segment
added; or a line that comes back may use what a staying segment removed. Either way the taken one of
the pair stays. Names are matched by their spelling, so a doubt keeps a segment too.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from forge_analyzers.actions.trim.mentions import locals_in, mentions_in, module_words
from forge_analyzers.actions.trim.missing import (
    Missing,
    Side,
    Trimmed,
    bound_in,
    holding,
    host_of,
    missing_from,
    numbers_of,
)
from forge_analyzers.actions.trim.users import uses
from forge_analyzers.code.paths import module_name
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.segments import Segment, lines_of

_SIDES: tuple[Side, ...] = ("old", "new")


def needed(files: list[Trimmed]) -> dict[int, str]:
    """By segment number, why it stays. What these need in turn takes another call."""
    reasons = dict(_halves_of_moves(files)) | dict(_frames(files))
    for user, missing in _dangling(files, "new"):
        why = f"{user.symbol.qualified if user.symbol else user.file.path} uses {missing.name}"
        reasons |= {segment.number: why for segment in missing.segments}
    for user, missing in _dangling(files, "old"):
        reasons[user.number] = f"the lines that it replaced use {missing.name}, which is gone"
    return reasons or dict(_unbinding(files))


def _dangling(files: list[Trimmed], side: Side) -> Iterator[tuple[Segment, Missing]]:
    """Each use of something missing by a changed line. `users.py` looks at the other lines."""
    missing: dict[str, list[Missing]] = defaultdict(list)
    for file in files:
        for lost in missing_from(file, side) if file.absent(side) else ():
            missing[lost.name].append(lost)
    for file in (file for file in files if missing and file.text(side).parsed):
        source = file.text(side)
        for segment in file.present(side):
            numbers, host = numbers_of(segment, side), host_of(source, segment, side)
            seen = mentions_in(source, numbers)
            for name in sorted(missing.keys() & (seen.names | seen.imported | seen.files)):
                for lost in missing[name]:
                    if lost.host:
                        if lost.home is file and host == lost.host and name in seen.free:
                            yield segment, lost
                    elif uses(file.file.path, source, numbers, lost):
                        yield segment, lost


def _unbinding(files: list[Trimmed]) -> Iterator[tuple[int, str]]:
    """A function made of both versions may use a name before binding it, though neither does."""
    for file in (file for file in files if file.taken and file.staying):
        members: dict[str, list[Segment]] = defaultdict(list)
        for segment in file.taken:
            hosts = (host_of(file.text(side), segment, side) for side in _SIDES)
            for function in {host.qualified for host in hosts if host}:
                members[function].append(segment)
        for function, segments in members.items():
            known = _unbound(file.file.old, function) | _unbound(file.file.new, function)
            if names := _unbound(file.source, function) - known:
                yield from (
                    (segment.number, f"{function} uses {min(names)}") for segment in segments
                )


def _unbound(source: Source, function: str) -> set[str]:
    """Keywords and built-in names too, so it only means something beside another version's."""
    names: set[str] = set()
    for symbol in (symbol for symbol in source.symbols if symbol.qualified == function):
        bound = bound_in(source)
        for line in range(symbol.line, symbol.end + 1):
            bound |= locals_in(source, [line])
            names |= mentions_in(source, [line]).free - bound
    return names


def _halves_of_moves(files: list[Trimmed]) -> Iterator[tuple[int, str]]:
    """Taking back half of a move would leave no copy of a definition, or two."""
    old = Counter(symbol.qualified for file in files for symbol in file.file.old.symbols)
    new = Counter(symbol.qualified for file in files for symbol in file.file.new.symbols)
    left = Counter(symbol.qualified for file in files for symbol in file.source.symbols)
    uneven = ((old & new) - left) + (left - (old | new))
    for file, side in ((file, side) for file in files for side in _SIDES):
        for symbol in file.text(side).symbols:
            if symbol.qualified in uneven and holding(file.taken, side, symbol.line, symbol.line):
                for segment in holding(file.taken, side, symbol.start, symbol.end):
                    yield segment.number, f"the rest of the change moves {symbol.qualified}"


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
            unnamed = entry.name == "*" or entry.module == "__future__"
            if wanted and unnamed and (entry.module, entry.name) not in had:
                for segment in holding(file.taken, "new", entry.start, entry.end):
                    yield segment.number, f"the code that stays may use {entry.module}"
        remaining = {symbol.qualified for symbol in file.source.symbols}
        for inner in (segment for segment in file.staying if segment.new):
            for outer in source.enclosing(inner.symbol):
                if outer.qualified not in remaining:
                    for segment in holding(file.taken, "new", outer.start, outer.end):
                        yield segment.number, f"{outer.qualified} holds code that stays"
        for segment in file.taken if file.file.status == "added" and file.staying else ():
            if (
                segment.new.start == 1
                and not segment.symbol
                and segment.end not in source.import_lines
            ):
                yield segment.number, "it opens a file that stays"
