"""Everything that rules know about a change, gathered once."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, TypeVar

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import identifiers
from forge_analyzers.code.frameworks import Frameworks, is_inside
from forge_analyzers.code.languages.roles import is_registered, is_test_module
from forge_analyzers.code.syntax.constructs import Constructs, Placed
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.files import BaseTree, ChangedFile
from forge_analyzers.lean.report import Addition, AdditionKind, Opinion
from forge_analyzers.lean.segments import Segment, Stray, cut_segments, split_at_extras
from forge_analyzers.lean.stats import Stats
from forge_analyzers.task.task import Task

_Record = TypeVar("_Record", bound=Placed)

_NOT_THE_PRODUCT = Names(
    "example examples sample samples demo demos bench* fixture* __fixtures__ testdata migration"
    " migrations alembic fuzz stories"
)
_LARGE_CHANGE = 300  # reviewable lines
_SAME_BODY = 0.75
_MAX_COMPARISONS = 20_000
_MIN_TOKENS_ACROSS_FILES = 20


class Added(NamedTuple):
    """Something of a known kind that the change adds."""

    kind: AdditionKind
    name: str
    file: ChangedFile
    line: int
    lines: Sequence[int] = ()  # all that it takes up, where that is more than `line`
    asked: bool = False  # the task, or the rest of the change, accounts for it
    known_as: str = ""  # the name by which a task may ask for it
    woven: bool = True  # the requested code would not work if its lines were simply cut
    forbidden: bool = False

    @property
    def own_lines(self) -> frozenset[int]:
        return self.file.added_lines.intersection(self.lines or [self.line])

    def public(self) -> Addition:
        return Addition(self.kind, self.name, self.file.path, self.line, self.asked)


class Definition(NamedTuple):
    file: ChangedFile
    symbol: Symbol  # on the old side if it was removed, else on the new
    status: Literal["new", "moved", "renamed", "removed"]
    was: Symbol | None = None  # what it was moved or renamed from


def compare_definitions(files: list[ChangedFile]) -> list[Definition]:
    """The definitions that came or went. One that is on both sides of its file is left out."""
    arrived = [Definition(f, s, "new") for f in files for s in _only_in(f.new, f.old)]
    left = [Definition(f, s, "removed") for f in files for s in _only_in(f.old, f.new)]
    unclaimed = dict(enumerate(left))
    by_name: dict[str, list[int]] = {}
    for index, definition in unclaimed.items():
        by_name.setdefault(definition.symbol.name, []).append(index)

    for position, definition in enumerate(arrived):
        if namesakes := by_name.get(definition.symbol.name):
            was = unclaimed.pop(namesakes.pop(0)).symbol
            arrived[position] = definition._replace(status="moved", was=was)

    bodies = {index: _body(gone.file.before, gone.symbol) for index, gone in unclaimed.items()}
    by_body = {frozenset(body.items()): index for index, body in bodies.items()}
    compare_all = len(arrived) * len(bodies) <= _MAX_COMPARISONS
    for position, definition in enumerate(arrived):
        if definition.status != "new" or not unclaimed:
            continue
        body = _body(definition.file.after, definition.symbol)
        candidates = bodies if compare_all else [by_body.get(frozenset(body.items()), -1)]
        scores = {
            index: _likeness(body, bodies[index])
            for index in candidates
            if index in unclaimed and _could_be_renamed(unclaimed[index], definition, body)
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best is not None and scores[best] >= _SAME_BODY:
            arrived[position] = definition._replace(
                status="renamed", was=unclaimed.pop(best).symbol
            )
    return [*arrived, *unclaimed.values()]


def _only_in(side: Source, other: Source) -> list[Symbol]:
    known = {symbol.qualified for symbol in other.symbols}
    return [symbol for symbol in side.symbols if symbol.qualified not in known]


def _body(constructs: Constructs, symbol: Symbol) -> Counter[str]:
    """Pairs of tokens, which keep enough of the order to tell two functions apart."""
    texts = (token.text for token in constructs.tokens_on(symbol.lines))
    found = ["_" if text.strip('"') == symbol.name else text for text in texts]
    return Counter(map(" ".join, pairwise(found)))


def _could_be_renamed(old: Definition, new: Definition, body: Counter[str]) -> bool:
    kinds = {old.symbol.kind, new.symbol.kind}
    if len(kinds) > 1 and kinds != {"function", "method"}:
        return False
    return old.file is new.file or body.total() >= _MIN_TOKENS_ACROSS_FILES


def _likeness(first: Counter[str], second: Counter[str]) -> float:
    return 2 * (first & second).total() / (first.total() + second.total() or 1)


class NewCode:
    """A parsed file of the product that gains lines."""

    def __init__(self, file: ChangedFile, written: frozenset[int]) -> None:
        self.file = file
        modules = (s for s in file.new.symbols if is_test_module(file.language, s))
        in_tests = {line for module in modules for line in module.lines}
        self.lines = written - in_tests
        self.symbols: list[Symbol] = []  # the definitions that are new, and not moved or renamed

    @cached_property
    def old_names(self) -> frozenset[str]:
        return frozenset(identifiers("\n".join(self.file.old.code)))


class ParsedChange:
    """With indexes of its new code, so that each question about that is one look-up."""

    def __init__(
        self, task: Task | None, stats: Stats, files: list[ChangedFile], base: BaseTree
    ) -> None:
        self.task, self.stats, self.files, self.base = task, stats, files, base
        self.segments = cut_segments(files)
        self.segments_by_path: dict[str, list[Segment]] = {}
        self.additions: Sequence[Added] = ()
        self.strays: Sequence[Stray] = ()  # from the scope model, which runs after the other rules
        self.opinion: Opinion | None = None  # a reviewer's, once it has answered
        self.definitions = compare_definitions(files)
        # A feature of some size has a design, logs and error handling of its own.
        self.is_large = (stats.reviewable or 0) > _LARGE_CHANGE
        self._removed = {line.strip() for f in files for hunk in f.hunks for line in hunk.removed}

    def take_additions(self, additions: Sequence[Added]) -> None:
        """Before any rule runs. The lines of the forbidden ones become segments of their own."""
        extras = {(a.file, line): a.woven for a in additions if a.forbidden for line in a.own_lines}
        self.additions = additions
        self.take_segments(split_at_extras(self.segments, extras))

    def take_segments(self, segments: list[Segment]) -> None:
        self.segments, self.segments_by_path = segments, {}
        for segment in segments:
            self.segments_by_path.setdefault(segment.file.path, []).append(segment)

    def written_lines(self, file: ChangedFile) -> frozenset[int]:
        """The added lines that were not just moved or re-indented."""
        lines = file.new.lines
        return frozenset(n for n in file.added_lines if lines[n - 1].strip() not in self._removed)

    @cached_property
    def code(self) -> list[NewCode]:
        by_file = {
            file: NewCode(file, self.written_lines(file))
            for file in self.files
            if file.kind in ("source", "config") and file.new.parsed and file.added_lines
            if is_product(file.path)
        }
        for file, symbol, status, _ in self.definitions:
            if status == "new" and file in by_file and symbol.line in by_file[file].lines:
                by_file[file].symbols.append(symbol)
        return list(by_file.values())

    @cached_property
    def frameworks(self) -> Frameworks:
        """As the change leaves them. Imports are looked for in the changed files only."""
        changed = {file.path: file.new for file in self.files if file.new.lines}

        def texts(paths: list[str]) -> dict[str, str]:
            unchanged = dict(self.base.texts([path for path in paths if path not in changed]))
            return unchanged | {p: "\n".join(changed[p].lines) for p in paths if p in changed}

        def importers(module: str) -> list[str]:
            imports = (
                (path, entry) for path, source in changed.items() for entry in source.imports
            )
            return [path for path, entry in imports if is_inside(entry.module, module)]

        return Frameworks(lambda: [*self.base.paths, *changed], texts, importers)

    def uses_outside(self, name: str, file: ChangedFile, lines: Iterable[int]) -> int:
        """How often the product's added lines have the name, apart from those lines of the file."""
        own = (file.new.code[line - 1] for line in lines if line in file.added_lines)
        return self._added_names[name] - identifiers("\n".join(own)).count(name)

    @cached_property
    def heirs(self) -> dict[str, set[str]]:
        """For each type's name, those of the changed files' types that extend or implement it."""
        heirs: dict[str, set[str]] = {}
        for file in self.files:
            for symbol in file.new.symbols:
                for base in {*symbol.bases} - {symbol.name}:  # as in `Logger(logging.Logger)`
                    heirs.setdefault(base, set()).add(symbol.name)
        return heirs

    @cached_property
    def most_arguments(self) -> Counter[str]:
        """For each name that the change calls, the most arguments that it gives by position."""
        most: Counter[str] = Counter()
        for file in self.files:
            for call in file.after.calls:
                given = sum(code[1:2] not in (("=",), (":",)) for code in call.arguments)
                most[call.name] = max(most[call.name], given)
        return most

    @cached_property
    def _added_names(self) -> Counter[str]:
        files = (file for file in self.files if file.kind not in ("docs", "test"))
        lines = (file.new.code[line - 1] for file in files for line in file.added_lines)
        return Counter(identifiers("\n".join(lines)))


def is_product(path: str) -> bool:
    """As against an example, a fixture, a benchmark or a migration, which stand alone."""
    return not _NOT_THE_PRODUCT.has_any(path.lower().split("/")[:-1])


def is_found_by_name(parsed: ParsedChange, file: ChangedFile, symbol: Symbol) -> bool:
    """Whether a runtime or a framework may use a definition that no code mentions."""
    language = file.language
    return (
        symbol.name in language.definitions.entry_points
        or "default" in symbol.heading
        or file.path in language.definitions.declaration_files
        or is_registered(language, symbol)
        or parsed.frameworks.loads_name(file.path, symbol.name)
    )


def within(records: Sequence[_Record], lines: range) -> Sequence[_Record]:
    """The records that start on those lines. They have to be in source order."""
    first = bisect_left(records, lines.start, key=lambda record: record.line)
    return records[first : bisect_left(records, lines.stop, first, key=lambda record: record.line)]


def with_comments_above(file: ChangedFile, lines: range) -> range:
    source, start = file.new, lines.start
    while start > 1 and source.lines[start - 2].strip() and not source.code[start - 2].strip():
        start -= 1
    return range(start, lines.stop)
