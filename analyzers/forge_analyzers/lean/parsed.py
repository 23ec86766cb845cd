"""Everything that rules know about a change, gathered once."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from forge_analyzers.code.frameworks import Frameworks, is_inside
from forge_analyzers.code.syntax.constructs import Constructs
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.files import BaseTree, ChangedFile
from forge_analyzers.lean.report import Addition, AdditionKind
from forge_analyzers.lean.segments import Segment, Stray, cut_segments, split_at_extras
from forge_analyzers.lean.stats import Stats
from forge_analyzers.task.task import Task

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
    was: "Definition | None" = None  # what it was moved or renamed from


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
            was = unclaimed.pop(namesakes.pop(0))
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
            arrived[position] = definition._replace(status="renamed", was=unclaimed.pop(best))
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


class ParsedChange(NamedTuple):
    task: Task | None
    stats: Stats
    files: list[ChangedFile]
    segments: list[Segment]
    segments_by_path: dict[str, list[Segment]]
    definitions: list[Definition]
    base: BaseTree
    frameworks: Frameworks
    additions: Sequence[Added] = ()
    strays: Sequence[Stray] = ()  # from the scope model, which runs after the other rules


def gather(
    task: Task | None, stats: Stats, files: list[ChangedFile], base: BaseTree
) -> ParsedChange:
    segments = cut_segments(files)
    return ParsedChange(
        task,
        stats,
        files,
        segments,
        _by_path(segments),
        compare_definitions(files),
        base,
        _frameworks(files, base),
    )


def _frameworks(files: list[ChangedFile], base: BaseTree) -> Frameworks:
    """As the change leaves them. Imports are looked for in the changed files only."""
    changed = {file.path: file.new for file in files if file.new.lines}

    def texts(paths: list[str]) -> dict[str, str]:
        unchanged = dict(base.texts([path for path in paths if path not in changed]))
        return unchanged | {p: "\n".join(changed[p].lines) for p in paths if p in changed}

    def importers(module: str) -> list[str]:
        imports = ((path, entry) for path, source in changed.items() for entry in source.imports)
        return [path for path, entry in imports if is_inside(entry.module, module)]

    return Frameworks(lambda: [*base.paths, *changed], texts, importers)


def with_additions(parsed: ParsedChange, additions: Sequence[Added]) -> ParsedChange:
    """The lines of the forbidden additions become segments of their own."""
    extras: dict[str, dict[int, bool]] = {}
    for added in (each for each in additions if each.forbidden):
        extras.setdefault(added.file.path, {}).update(dict.fromkeys(added.own_lines, added.woven))
    segments = split_at_extras(parsed.segments, extras)
    by_path = _by_path(segments)
    return parsed._replace(additions=additions, segments=segments, segments_by_path=by_path)


def _by_path(segments: list[Segment]) -> dict[str, list[Segment]]:
    by_path: dict[str, list[Segment]] = {}
    for segment in segments:
        by_path.setdefault(segment.file.path, []).append(segment)
    return by_path
