"""Everything that rules know about a change, gathered once."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from forge_analyzers.code.frameworks import Frameworks, is_inside
from forge_analyzers.lean.definitions import Definition, compare_definitions
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.repository import BaseTree
from forge_analyzers.lean.segments import Segment, Stray, cut_segments, split_at_extras
from forge_analyzers.lean.stats import Stats
from forge_analyzers.task.task import Task

if TYPE_CHECKING:
    from forge_analyzers.lean.additions.added import Added


class ParsedChange(NamedTuple):
    task: Task | None
    stats: Stats
    files: list[ChangedFile]
    segments: list[Segment]
    segments_by_path: dict[str, list[Segment]]
    definitions: list[Definition]
    base: BaseTree
    frameworks: Frameworks
    additions: "Sequence[Added]" = ()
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


def with_additions(
    parsed: ParsedChange, additions: "Sequence[Added]", apart: "Iterable[Added]"
) -> ParsedChange:
    """The lines of the additions that stand `apart` become segments of their own."""
    extras: dict[str, dict[int, bool]] = {}
    for added in apart:
        extras.setdefault(added.file.path, {}).update(dict.fromkeys(added.lines, added.woven))
    segments = split_at_extras(parsed.segments, extras)
    by_path = _by_path(segments)
    return parsed._replace(additions=additions, segments=segments, segments_by_path=by_path)


def _by_path(segments: list[Segment]) -> dict[str, list[Segment]]:
    by_path: dict[str, list[Segment]] = {}
    for segment in segments:
        by_path.setdefault(segment.file.path, []).append(segment)
    return by_path
