"""An edit beyond the files that the task confines itself to, or in one that it forbids.

Whoever set the limit will review the change believing that it held. For "fix the rounding; don't
change the tests":

    M src/price.py
    M tests/test_price.py    <- ruled out

It reads "only touch src/a.py", "leave docs/ alone", "don't change anything" and the like. A place
is a file, a folder, a glob, "tests", "docs" or "lockfile". A file is left alone if another sentence
asks for it, or it is a lock file or generated file that follows from an allowed edit.
"""

import re
from collections.abc import Iterator

from forge_analyzers.base.text import listed
from forge_analyzers.code.paths import REVIEWABLE
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.segments import changes_behaviour
from forge_analyzers.task.bounds import Bound, ban_on_edits, covers, read_bounds
from forge_analyzers.task.task import Task

_ASKS_FOR = r"(?<!only )\b(?:add|writ|includ|updat|cover|with)\w*\b(?! only).{0,30}\b"
_ASKS_FOR_KIND = {
    "test": _ASKS_FOR + r"(?:test|spec)s?\b",
    "docs": _ASKS_FOR + r"(?:docs|documentation|changelog|readme)\b|\bdocument\b",
}


def check(parsed: ParsedChange) -> Iterator[Hit]:
    task = parsed.task
    assert task is not None
    if not task.accepts_plan and (ban := ban_on_edits(task.said)):
        written = (segment for segment in parsed.segments if segment.file.kind in REVIEWABLE)
        edits = (segment for segment in written if "code" not in ban or changes_behaviour(segment))
        if paths := [*dict.fromkeys(segment.file.path for segment in edits)]:
            # The person may have come to want them, so `trim` does not take them unasked.
            yield _hit(paths, Bound(False, ["edits"], [], ban), parsed)._replace(certain=False)
            return
    bounds = read_bounds(task, [file.path for file in parsed.files])
    reported: set[str] = set()
    for bound in bounds:
        if bound.only:
            allowed = [place for other in bounds if other.only for place in other.places]
            files = [file for file in parsed.files if _is_outside(file, allowed, task)]
        else:
            files = [file for file in parsed.files if _is_forbidden(file, bound, task)]
        if paths := [file.path for file in files if file.path not in reported]:
            reported.update(paths)
            yield _hit(paths, bound, parsed)


def _covered(file: ChangedFile, places: list[str]) -> bool:
    paths = filter(None, (file.path, file.old_path))
    return any(covers(place, path, file.kind) for path in paths for place in places)


def _is_outside(file: ChangedFile, allowed: list[str], task: Task) -> bool:
    if file.kind in ("lock", "generated") or _covered(file, allowed):
        return False
    name = re.escape(file.path.rpartition("/")[2].lower())
    by_name = task.names_file(file.path) and task.asks_for(_ASKS_FOR + name)
    return not by_name and not _kind_is_asked_for(file, task)


def _is_forbidden(file: ChangedFile, bound: Bound, task: Task) -> bool:
    if not _covered(file, bound.places) or _covered(file, bound.exceptions):
        return False
    only_adds = file.status != "deleted" and not any(hunk.removed for hunk in file.hunks)
    return not (only_adds and ("existing" in bound.sentence or _kind_is_asked_for(file, task)))


def _kind_is_asked_for(file: ChangedFile, task: Task) -> bool:
    return file.kind in _ASKS_FOR_KIND and task.asks_for(_ASKS_FOR_KIND[file.kind])


def _hit(paths: list[str], bound: Bound, parsed: ParsedChange) -> Hit:
    segments = [segment for path in paths for segment in parsed.segments_by_path[path]]
    limit = "allows only" if bound.only else "rules out"
    return Hit(
        paths[0],
        segments[0].start,
        None,
        f"{listed(paths)} changed, but the task {limit} {listed(bound.places)}",
        f'the task says "{bound.sentence}"',
        "undo the edit, or say why the task cannot be done without it",
        segments,
        certain=True,
    )
