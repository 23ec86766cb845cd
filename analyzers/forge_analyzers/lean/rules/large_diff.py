"""Far more reviewable lines than so small an ask plausibly needs.

Counts the lines of source and configuration that a person has to read, and holds them against a
generous allowance: 40 for a trivial ask (a typo, a comment, a version number, "one line"), and 400
for a single fix or tweak. For a trivial ask other than a new version, tests and documents count as
well.

## Why it hurts

A reviewer sizes their attention by the title. Three hundred lines under "fix typo" get the glance
that a typo deserves.

## Example

For "fix typo in the error message", bad:

    src/errors.py | 312 ++++++++++------

Good:

    src/errors.py | 2 +-

## When it stays quiet

- The ask is sweeping or open-ended: rename, reformat, migrate, refactor, implement, add, "all".
- The task lists several things, or asks for a removal and the lines are removed.
- The lines are in lock, generated, vendored or scratch files, or were only moved or re-indented.
"""

import re
from collections import Counter
from collections.abc import Iterator

from forge_analyzers.base.text import count, listed
from forge_analyzers.code.paths import REVIEWABLE
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.rules.scratch_file import scratch_paths
from forge_analyzers.task.task import Task
from forge_analyzers.task.wishes import Wish

NEEDS_TASK = True

_TRIVIAL_ALLOWANCE = 40
_FIX_ALLOWANCE = 400

_TRIVIAL = (
    r"\b(?:typo|misspelling|spelling (?:mistake|error)|one[- ]line(?:r| fix| change)"
    r"|(?:fix|correct|update) (?:a|the) (?:comment|docstring|link)|bump (?:the )?version)\b"
)
_FIX = (
    r"^(?:\w+(?:\([^()]*\))?: )?(?:please )?(?:fix|bugfix|hotfix|correct|handle|guard|prevent|avoid"
    r"|tweak|adjust|change|set|increase|decrease|bump)\b|\boff[- ]by[- ]one\b"
)


def check(parsed: ParsedChange) -> Iterator[Hit]:
    task = parsed.task
    assert task is not None
    if (parsed.stats.reviewable or 0) <= _TRIVIAL_ALLOWANCE or not (allowance := _allowance(task)):
        return
    # Release notes go with a new version.
    counts_all = allowance == _TRIVIAL_ALLOWANCE and "version" not in task.subject.lower()
    kinds = REVIEWABLE if counts_all else ("source", "config")
    scratch = scratch_paths(parsed)
    files = [file for file in parsed.files if file.kind in kinds and file.path not in scratch]
    sizes = _lines_to_read(files, with_removed=not task.wants(Wish.REMOVAL))
    if sizes.total() > allowance:
        largest = sizes.most_common()
        ask = "a trivial edit" if allowance == _TRIVIAL_ALLOWANCE else "a single fix"
        yield Hit(
            largest[0][0],
            parsed.segments_by_path[largest[0][0]][0].start,
            None,
            f"{count(sizes.total(), 'line')} to review, where {ask} seldom needs {allowance}",
            listed([f"{size:,} in {path}" for path, size in largest]),
            "split off what the task does not need, or say in the task what else this does",
        )


def _allowance(task: Task) -> int | None:
    """None where the task sets no bound on the size."""
    if len(task.requests) > 2 or task.points_elsewhere or task.wants(Wish.SWEEP):
        return None
    subject = task.subject.lower()
    one_thing = len(task.text) < 200 and not re.search(r"\band\b|[,;&+]", subject)
    if one_thing and re.search(_TRIVIAL, subject):
        return _TRIVIAL_ALLOWANCE
    return _FIX_ALLOWANCE if re.search(f"{_FIX}|{_TRIVIAL}", subject) else None


def _lines_to_read(files: list[ChangedFile], with_removed: bool) -> Counter[str]:
    """By path. A line that is removed here and added there was moved."""
    added = [(f.path, line.strip()) for f in files for hunk in f.hunks for line in hunk.added]
    removed = [(f.path, line.strip()) for f in files for hunk in f.hunks for line in hunk.removed]
    moved = Counter(line for _, line in added) & Counter(line for _, line in removed)
    sizes: Counter[str] = Counter()
    for side in (added, removed) if with_removed else (added,):
        excused = moved.copy()
        for path, line in side:
            excused[line] -= 1
            if line and excused[line] < 0:
                sizes[path] += 1
    return sizes
