"""The segments that have to stay, because the trimmed tree would refer to something that it lacks.

That happens in two ways, which mirror each other. A line that stays may use what a taken segment
added; or a line that comes back may use what a staying segment removed. Either way the taken one of
the pair stays. Names are matched by their spelling, so a doubt keeps a segment too.
"""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from forge_analyzers.actions.trim.references import (
    Missing,
    Side,
    Trimmed,
    bound_in,
    holding,
    host_of,
    locals_in,
    mentions_in,
    missing_from,
    module_words,
    numbers_of,
    source_of,
)
from forge_analyzers.base.text import start_of_file
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of, module_name
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.git.files import files_with
from forge_analyzers.git.repo import Repo, nul_separated
from forge_analyzers.git.saved_reports import START_BYTES, is_saved_report
from forge_analyzers.lean.segments import Segment, lines_of

_SIDES: tuple[Side, ...] = ("old", "new")

_MAX_BYTES = 16 * 1024 * 1024
_ONLY_LISTS_FILES = ("ignore", ".patch", ".diff", ".log")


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
    """Each use of something missing by a changed line. `Users` looks at the other lines."""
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
                for segment in segments:
                    yield segment.number, f"{function} uses {min(names)}"


def _unbound(source: Source, function: str) -> set[str]:
    """The names that a function uses before binding them, keywords and built-ins among them."""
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
        if any("".join(lines_of(file.file.new.code, s.new)).strip() for s in file.staying)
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
        for inner in (s for s in file.staying if "".join(lines_of(source.lines, s.new)).strip()):
            for outer in source.enclosing(inner.symbol):
                if outer.qualified not in remaining:
                    for segment in holding(file.taken, "new", outer.start, outer.end):
                        yield segment.number, f"{outer.qualified} holds code that stays"
        for segment in file.taken if file.file.status == "added" and file.staying else ():
            is_preamble = segment.new.start == 1 and not segment.symbol
            if is_preamble and segment.end not in source.import_lines:
                yield segment.number, "it opens a file that stays"


class Users:
    """The files of the whole repository, changed or not, that use what a trim would remove."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._searched: set[str] = set()
        self._sources: dict[str, Source] = {}
        # `git grep` cannot see into UTF-16, which it takes for binary.
        rows = nul_separated(repo.git("ls-files", "-zco", "--exclude-standard", "--eol"))
        binary = (row.partition("\t")[2] for row in rows if " w/-text" in row)
        self._texts = {p: self._read(p) for p in binary if "\0" not in self._read(p, 64)}

    def needed(self, files: list[Trimmed]) -> Iterator[tuple[int, str]]:
        """The segments that stay, and why."""
        lost = [m for file in files if file.taken for m in missing_from(file, "new") if not m.host]
        names = {missing.name for missing in lost} - self._searched
        self._searched |= names
        self._texts |= {path: self._read(path) for path in files_with(self.repo, names, "-aw")}
        trimmed = {file.file.path: file.source for file in files if file.taken}
        texts = self._texts | {path: "\n".join(left.lines) for path, left in trimmed.items()}
        for missing in lost:
            for path, text in texts.items():
                if missing.name not in text or _uses_nothing(path, text):
                    continue
                source = trimmed.get(path) or self._source(path)
                if uses(path, source, range(1, len(source.code) + 1), missing):
                    yield from ((s.number, f"{path} uses {missing.name}") for s in missing.segments)
                    break

    def _read(self, path: str, limit: int = _MAX_BYTES) -> str:
        return start_of_file(os.path.join(self.repo.root, path), limit)

    def _source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = source_of(path, self._texts[path])
        return self._sources[path]


def _uses_nothing(path: str, text: str) -> bool:
    is_report = not language_of(path) and is_saved_report(path, text[:START_BYTES])
    return is_report or "\0" in text or path.endswith(_ONLY_LISTS_FILES)


def uses(path: str, source: Source, numbers: Collection[int], lost: Missing) -> bool:
    """Whether those lines may mean what is lost.

    Code of the same family is read by its syntax; strings and other files by their words.
    """
    home, language, name = lost.home.file, language_of(path), lost.name
    is_kin = source.parsed and language is not None and language.family == home.language.family
    lines = [n for n in numbers if n <= len(source.code) and name in source.code[n - 1]]
    if not lines:
        return False
    seen, here = mentions_in(source, lines if is_kin else ()), path == home.path
    code = "\n".join(source.code[n - 1] for n in lines)
    outside_strings = "\n".join(source.bare[n - 1] for n in lines if is_kin)
    word = re.compile(rf"\b{re.escape(name)}\b")
    is_spelled = len(word.findall(code)) > len(word.findall(outside_strings))
    is_spelled = is_spelled and kind_of(path) != "docs"
    if lost.reach == "file":
        file_name = name + (posixpath.splitext(home.path)[1] if home.new.parsed else "")
        is_named = re.search(rf"(?<![\w.-]){re.escape(file_name)}(?![\w-]|\.\w)", code)
        is_module = name != file_name and (name in seen.files or is_spelled)
        return not here and (is_module or bool(is_named))
    if lost.reach == "member":
        return is_spelled or name in seen.names
    if here:
        return name in seen.free
    if lost.reach == "import":  # passed on, as by `__init__.py`
        modules = [module_words(entry.module) for entry in source.imports]
        return name in seen.imported and any(not m or module_name(home.path) in m for m in modules)
    has_namesake = any(symbol.name == name and symbol.parent < 0 for symbol in source.symbols)
    by_sight = (
        not home.language.modules.names_need_import and name in seen.names and not has_namesake
    )
    if home.status == "added" and not lost.home.staying:  # any other user names the file too
        return by_sight
    return by_sight or name in seen.imported or (is_spelled and not has_namesake)
