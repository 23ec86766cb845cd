"""An edit to a file whose header says that it is generated, when no possible source changed.

The next run of the generator undoes it. It is left alone if the task asks to generate or update
something, or more than two generated files changed.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import clip
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.stats import PathStats, header_of, says_generated
from forge_analyzers.task.task import is_named, paths_in

_MAX_BY_HAND = 2
_RUNS_A_GENERATOR = (
    r"generat|codegen|\bregen|\b(?:re)?(?:build|run|sync)\b|\b(?:bump|upgrad|refresh)"
)


def check(parsed: ParsedChange) -> Iterator[Hit]:
    task, paths = parsed.task, parsed.stats.paths
    if task and (task.points_elsewhere or task.asks_for(_RUNS_A_GENERATOR)):
        return
    if sum(each.kind == "generated" for each in paths) > _MAX_BY_HAND:
        return
    edited = {f.path: f for f in parsed.files if f.kind == "generated" and f.status == "modified"}
    for path, text in parsed.base.texts([path for path in edited if edited[path].hunks]):
        header = header_of(text)
        if says_generated(text) and not any(_may_feed(p, path, header, parsed) for p in paths):
            mark = next(line for line in header.split("\n") if "generated" in line)
            message = "a generated file changed, and nothing that could be its source did"
            step = "edit its source, and generate it again"
            yield Hit(path, edited[path].hunks[0].new_start, None, message, clip(mark, 120), step)


def _may_feed(other: PathStats, path: str, header: str, parsed: ParsedChange) -> bool:
    named = paths_in(header)
    if other.kind == "generated" or is_named(other.path, named):
        return other.kind != "generated"
    if other.kind in ("test", "docs"):
        return other.kind == kind_of(path)
    # Where the header names a schema, other code matters only if it may be the generator.
    schemas = (p for p in parsed.base.paths if not language_of(p) and is_named(p, named))
    is_code = language_of(other.path) and other.kind == "source"
    is_plain = is_code and "gen" not in other.path.lower()
    return not (is_plain and any(schemas))
