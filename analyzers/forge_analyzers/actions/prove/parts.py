"""A change as its tests and the pieces of its source, and the edits that take pieces back."""

import re
from collections.abc import Collection, Container, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from forge_analyzers.actions.prove.proof import ChangedTest, Part
from forge_analyzers.actions.trim.disk import Rewrite
from forge_analyzers.actions.trim.files import File
from forge_analyzers.actions.trim.references import source_of
from forge_analyzers.base.names import Names, stem_of
from forge_analyzers.base.text import decode, identifiers, split_lines, words_and_marks
from forge_analyzers.code.languages.manifests import is_manifest
from forge_analyzers.code.languages.roles import is_test_module
from forge_analyzers.code.paths import is_fixture, is_test_file, kind_of
from forge_analyzers.code.syntax.constructs import Constructs, Placed
from forge_analyzers.code.syntax.outline import TITLED
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.code.syntax.tree import without_types
from forge_analyzers.git.change import Change, Hunk
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import is_product
from forge_analyzers.lean.segments import Segment, changes_behaviour, cut_segments, lines_of
from forge_analyzers.lean.shown import ShownFile
from forge_analyzers.lean.test_edits.comparison import TestFile

# Weights. A dull piece is tried only to find the cause of a failure.
DULL, TEXT, CODE, CONTROL = range(4)

_SNAPSHOTS = Names("*.snap */__snapshots__/* __snapshots__/* *.golden")
_TOOL_SETTINGS = Names(
    ".* */.* *.config.* *tsconfig*.json *pytest.ini *pytest.toml *tox.ini *setup.cfg *setup.py"
    " *noxfile.py *Makefile *[Jj]ustfile *Dockerfile*"
)
_MAX_QUOTE = 200

Taken = frozenset[int]  # the numbers of the segments that an experiment takes back


class Piece(NamedTuple):
    segment: Segment
    weight: int

    @property
    def defines(self) -> str | None:
        """The name of the new top-level definition that it is."""
        symbol, file = self.segment.symbol, self.segment.file
        if not (symbol and self.segment.new) or symbol.parent >= 0 or symbol.kind == "method":
            return None
        return None if symbol.name in _names(file.old) else symbol.name


class CutChange:
    def __init__(self, repo: Repo, change: Change, files: list[ChangedFile]) -> None:
        for file in files:
            file.hunks = _aligned(file)
        changes, segments = {file.path: file for file in change.files}, cut_segments(files)
        self.segments = [s for s in segments if not _is_installed(s.file)]
        self._files = {
            file.path: File(repo, changes[file.path], own)
            for file in files
            if (own := [segment for segment in self.segments if segment.file is file])
        }
        self.of_tests = frozenset(s.number for s in self.segments if _belongs_to_tests(s))
        self.of_source = frozenset(s.number for s in self.segments) - self.of_tests
        self.tests = [test for file in files for test in _changed_tests(file)]
        self.test_files = [
            file.path
            for file in files
            if file.status != "deleted" and not is_fixture(file.path)
            if is_test_file(file.path, bool(TestFile(file).after))
            if any(s.file is file and s.number in self.of_tests for s in self.segments)
        ]
        source = [s for s in self.segments if s.number in self.of_source and _changes_code(s)]
        source = [s for s in source if changes[s.file.path].regular]
        self.pieces = sorted((Piece(s, _weight(s)) for s in source), key=lambda p: -p.weight)
        self.names = {name for file in files for name in _names_that_come_or_go(file)}
        self._shown: dict[str, ShownFile] = {}
        self.edits(self.of_source | self.of_tests)  # reads the files before anyone edits them

    def ways_to_revert(self, piece: Piece) -> Iterator[Taken]:
        """The piece alone, and then with the rest of its definition. Each leaves sound syntax."""
        segment, file = piece.segment, self._files[piece.segment.file.path]
        own = [s for s in file.segments if s.number in self.of_source]
        definition = [s for s in own if _hosts(segment)[0] in _hosts(s)]
        is_new = segment.symbol and segment.symbol.qualified not in _qualified(segment.file.old)
        groups = [definition] if is_new else [_with_its_variables(segment, definition), definition]
        for group in dict.fromkeys(map(tuple, groups)):
            taken = {s.number for s in (*group, *_supports(group, own))}
            if not any(file.obstacles(taken)) and not any(file.breakages(taken)):
                yield frozenset(taken)

    def edits(self, taken: Taken) -> list[Rewrite]:
        chosen = set(taken)
        files = (file for file in self._files.values() if not any(file.obstacles(chosen)))
        return [_compilable(edit, f.file) for f in files for edit in f.edits(chosen, None)]

    def with_only(self, kept: Taken) -> Taken:
        """What to take back, to leave the base with only these segments. Imports stay for them."""
        dull = {piece.segment.number for piece in self.pieces if _only_imports(piece.segment)}
        return self.of_source - kept - dull

    def is_added(self, path: str) -> bool:
        return path in self._files and self._files[path].change.status in ("added", "renamed")

    def was_there(self, test: ChangedTest) -> bool:
        old = _qualified(self._files[test.path].file.old) if test.path in self._files else ()
        return test.name in old or test.name.replace("::", ".") in old

    def users_of(self, piece: Piece) -> list[Segment]:
        """The other segments that name the new definition."""
        name, own = piece.defines, piece.segment
        return [
            s
            for s in self.segments
            if name and s.file.new.parsed and not (s.file is own.file and name in _hosts(s))
            if name in _used(s.file.new, s.new)
        ]

    def part(self, piece: Piece) -> Part:
        segment, file = piece.segment, piece.segment.file
        if file.path not in self._shown:
            self._shown[file.path] = ShownFile(file)
        shown, symbol = self._shown[file.path], segment.symbol and segment.symbol.qualified
        old, new = _coded(file.old, segment.old), _coded(file.new, segment.new)
        quote = []
        if old and (not new or len(old) == len(new) == 1):
            line = _most_telling(old, file.old, file.before, [])
            quote.append(f"- {shown.old_line(line, _MAX_QUOTE).strip()}")
        if new:
            line = _most_telling(new, file.new, file.after, lines_of(file.old.code, segment.old))
            quote.append(
                f"+ {shown.new_line(new[0] if piece.defines else line, _MAX_QUOTE).strip()}"
            )
        start, end = (new[0], new[-1]) if new else (segment.start, segment.end)
        return Part(file.path, start, end, symbol, quote, piece.weight < CODE)


def _most_telling(lines: list[int], side: Source, found: Constructs, others: list[str]) -> int:
    """The first that decides something, among those that were not merely indented."""
    control, same = _control_lines(found), {line.strip() for line in others}
    return min(lines, key=lambda n: (side.code[n - 1].strip() in same, n not in control))


def _aligned(file: ChangedFile) -> list[Hunk]:
    """git may take one definition's last brace for another's, and then neither can go alone."""
    old, new = file.old, file.new
    kept = [
        [n for n in range(len(side.lines) + 2) if n not in changed]
        for side, changed in ((old, file.removed_lines), (new, file.added_lines))
    ]
    if not (old.parsed and new.parsed and file.hunks) or len(kept[0]) != len(kept[1]):
        return file.hunks
    lasting = _qualified(old) & _qualified(new)

    def is_same(was: int, now: int) -> bool:
        owners = {o and o.qualified for o in (old.owner_at(was), new.owner_at(now))}
        return len(owners) == 1 or lasting.isdisjoint(owners) or not new.code[now - 1].strip()

    hunks = []
    for (was, now), (next_was, next_now) in pairwise(
        p for p in zip(*kept, strict=True) if is_same(*p)
    ):
        removed, added = old.lines[was : next_was - 1], new.lines[now : next_now - 1]
        if removed or added:
            hunks.append(Hunk(was + bool(removed), now + bool(added), removed, added))
    return hunks


def _is_installed(file: ChangedFile) -> bool:
    """Manifests and the tools' settings go with the packages that are installed now."""
    is_setting = file.kind == "config" and file.path in _TOOL_SETTINGS
    return is_setting or file.kind == "lock" or is_manifest(file.path)


def _belongs_to_tests(segment: Segment) -> bool:
    file = segment.file
    if kind_of(file.path) == "test" or is_fixture(file.path) or file.path in _SNAPSHOTS:
        return True
    if not file.language.tests.inline_tests:
        return file.holds_tests
    hosts = segment.side.enclosing(segment.symbol)
    marks = (mark for symbol in hosts for mark in symbol.marks)
    for_tests = file.language.tests.only_in_tests.has_any(marks)
    return for_tests or any(is_test_module(file.language, symbol) for symbol in hosts)


def _changed_tests(file: ChangedFile) -> Iterator[ChangedTest]:
    tests = TestFile(file)
    for name, test in tests.after.items() if file.holds_tests and not is_fixture(file.path) else ():
        was = words_and_marks(file.old.code_of(tests.before[name])) if name in tests.before else []
        if was != words_and_marks(file.new.code_of(test)):
            yield ChangedTest(file.path, name if test.kind in TITLED else name.replace(".", "::"))


def _changes_code(segment: Segment) -> bool:
    file = segment.file
    sides = ((file.old, segment.old), (file.new, segment.new))
    old, new = ([side.code[n - 1].rstrip() for n in _coded(side, lines)] for side, lines in sides)
    return file.kind in ("source", "config") and old != new


def _weight(segment: Segment) -> int:
    file = segment.file
    sides = ((file.old, file.before, segment.old), (file.new, file.after, segment.new))
    if _only_imports(segment) or _only_tidies(segment) or not is_product(file.path):
        return DULL
    if not changes_behaviour(segment) or _changes_only_types(segment):
        return DULL
    old, new = (
        [
            t.text
            for t in found.tokens_on(lines)
            if t.kind not in ("string", "text") and t.text != ","
        ]
        for _, found, lines in sides
    )
    if old == new:
        return TEXT
    if Piece(segment, CODE).defines:
        return CODE
    has_control = any(_control_lines(found).intersection(lines) for _, found, lines in sides)
    return CONTROL if has_control else CODE


def _only_tidies(segment: Segment) -> bool:
    """Whether it only renames variables, or removes what is whole, unused or merely moved."""
    file, (was, now) = segment.file, _definition_lines(segment)
    gone = _bound(file.before, was) - _used(file.new, now)
    if file.status == "deleted" or not _coded(file.new, segment.new):
        unused = (b for b in file.before.bindings if b.value and b.name in gone)
        lines = {n for binding in unused for n in range(binding.line, binding.end + 1)}
        moved = {file.new.code[n - 1].strip() for n in file.added_lines & now}
        lines |= {n for n in _coded(file.old, segment.old) if file.old.code[n - 1].strip() in moved}
        is_whole = file.status == "deleted" or bool(was and not now)
        return is_whole or lines.issuperset(_coded(file.old, segment.old))
    old, new = file.before.tokens_on(segment.old), file.after.tokens_on(segment.new)
    fresh = _bound(file.after, now) - _used(file.old, was)
    pairs = {(a.text, b.text) for a, b in zip(old, new, strict=False) if a.text != b.text}
    return bool(pairs) and len(old) == len(new) and all(a in gone and b in fresh for a, b in pairs)


def _only_imports(segment: Segment) -> bool:
    sides = ((segment.file.old, segment.old), (segment.file.new, segment.new))
    return all(side.import_lines.issuperset(_coded(side, lines)) for side, lines in sides)


def _changes_only_types(segment: Segment) -> bool:
    file, language = segment.file, segment.file.language
    if not (language.syntax.type_nodes and file.old.parsed and file.new.parsed):
        return False
    sides = ((file.old, segment.old), (file.new, segment.new))
    old, new = (without_types("\n".join(side.code), language, lines) for side, lines in sides)
    was, now = (words_and_marks("\n".join(lines_of(side.code, lines))) for side, lines in sides)
    return old == new and was != now  # with the same words, it is the indent that differs


def _control_lines(found: Constructs) -> set[int]:
    records: list[Placed] = [*found.branches, *found.exits, *found.handlers]
    return {record.line for record in (*records, *(c for c in found.choices if not c.is_row))}


def _with_its_variables(segment: Segment, definition: list[Segment]) -> list[Segment]:
    """With the segments that use a variable which it brings, or that dropped one which it needs.

    Half such an edit would raise an error, and a test would seem to have noticed.
    """
    file = segment.file
    old, new = _definition_lines(segment)
    staying = _bound(file.after, new.difference(segment.new)) | _bound(file.before, segment.old)
    brought = _bound(file.after, segment.new) - staying
    needed = (_bound(file.before, old) & _used(file.old, segment.old)) - staying
    return [
        other
        for other in definition
        if other is segment
        or brought & _used(file.new, other.new)
        or needed & _bound(file.before, other.old)
    ]


def _definition_lines(segment: Segment) -> tuple[set[int], set[int]]:
    """On the old side and on the new. Empty for code outside any definition."""
    name, file = segment.symbol and segment.symbol.qualified, segment.file
    old, new = (
        {line for symbol in side.symbols if symbol.qualified == name for line in symbol.lines}
        for side in (file.old, file.new)
    )
    return old, new


def _bound(found: Constructs, lines: Container[int]) -> set[str]:
    variables = {b.name for b in found.bindings if b.line in lines and not b.is_attribute}
    return variables | {parameter.name for parameter in found.parameters if parameter.line in lines}


def _used(side: Source, lines: Iterable[int]) -> set[str]:
    return set(identifiers("\n".join(side.bare[n - 1] for n in lines if n <= len(side.bare))))


def _supports(group: Collection[Segment], own: list[Segment]) -> list[Segment]:
    """The segments that removed an import or a definition which the group's old lines use."""
    file = own[0].file
    gone = _names(file.old) - _names(file.new)
    used = gone & {name for segment in group for name in _used(file.old, segment.old)}
    lines = {n for symbol in file.old.symbols if symbol.name in used for n in symbol.lines}
    lines |= {n for i in file.old.imports if i.alias in used for n in range(i.start, i.end + 1)}
    return [segment for segment in own if lines.intersection(segment.old)]


def _compilable(edit: Rewrite, file: ChangedFile) -> Rewrite:
    """With the imports that the edit leaves unused set aside, where those stop the build."""
    set_aside = file.language.modules.idle_import
    if not (set_aside and edit.after):
        return edit
    source = source_of(edit.path, decode(edit.after.data))
    idle = (_qualifiers(file.new) | _qualifiers(file.old)) - _qualifiers(source)
    lines = split_lines(edit.after.data.decode("latin-1"))
    for entry in (entry for entry in source.imports if entry.alias in idle):
        lines[entry.start - 1] = set_aside(lines[entry.start - 1])
    data = "".join(f"{line}\n" for line in lines).encode("latin-1")
    return edit._replace(after=edit.after._replace(data=data))


def _qualifiers(source: Source) -> set[str]:
    return set(re.findall(r"(?<![\w.])(\w+)\.", "\n".join(source.bare)))


def _names_that_come_or_go(file: ChangedFile) -> set[str]:
    old, new = (
        {*_names(side), *(b.name for b in found.bindings), *(p.name for p in found.parameters)}
        for side, found in ((file.old, file.before), (file.new, file.after))
    )
    module = {stem_of(file.path), *file.path.split("/")[-2:-1]}
    return (old ^ new) | (set() if file.status == "modified" else module)


def _names(source: Source) -> set[str]:
    return {symbol.name for symbol in source.symbols} | {entry.alias for entry in source.imports}


def _qualified(source: Source) -> set[str]:
    return {symbol.qualified for symbol in source.symbols}


def _hosts(segment: Segment) -> list[str | None]:
    return [symbol.qualified for symbol in segment.side.enclosing(segment.symbol)] or [None]


def _coded(source: Source, lines: range) -> list[int]:
    return [n for n, code in zip(lines, lines_of(source.code, lines), strict=False) if code.strip()]
