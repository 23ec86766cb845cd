"""Far more lines to review than a task that calls itself small needs.

A reviewer sizes their attention by the title, so three hundred lines under "fix typo" get the
glance that a typo deserves.

    src/errors.py | 312 ++++++++++------    <- for "fix typo in the error message"

The allowance is 40 lines of source and configuration for a typo or a one-line change, and 400 for
any other short task that opens with "fix". A task that lists several things, or says "all", has no
limit. Deleted files, and lines that were only moved or re-indented, do not count. This is a guess.
"""

import re
from collections import Counter
from collections.abc import Iterator

from forge_analyzers.base.text import count, listed
from forge_analyzers.lean.facts.leftovers import leftovers
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.task.task import Task

_TRIVIAL_ALLOWANCE = 40
_FIX_ALLOWANCE = 400

_MAX_TASK = 200  # characters
_TRIVIAL = r"\b(?:typo|misspelling|one[- ]line(?:r| fix| change))\b"
_FIX = r"(?:please )?(?:bug|hot)?fix\b"
_SEVERAL = r"\b(?:and|all|every\w*)\b|[,;&+]"


def check(parsed: ParsedChange) -> Iterator[Hit]:
    task = parsed.task
    assert task is not None
    if not (allowance := _allowance(task)):
        return
    files = [
        file
        for file in parsed.files
        if file.kind in ("source", "config") and file.status != "deleted"
        if file.path not in leftovers(parsed)
    ]
    sizes = _lines_to_read(files)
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
    text = task.text.lower()
    is_one_thing = len(text) < _MAX_TASK and len(task.requests) == 1
    if not is_one_thing or task.points_elsewhere or re.search(_SEVERAL, text):
        return None
    if re.search(_TRIVIAL, text):
        return _TRIVIAL_ALLOWANCE
    return _FIX_ALLOWANCE if re.match(_FIX, text) else None


def _lines_to_read(files: list[ChangedFile]) -> Counter[str]:
    """By path. A line that is removed here and added there was moved."""
    added = {line.strip() for file in files for hunk in file.hunks for line in hunk.added}
    removed = {line.strip() for file in files for hunk in file.hunks for line in hunk.removed}
    idle = added & removed | {""}
    lines = ((f.path, line) for f in files for h in f.hunks for line in (*h.added, *h.removed))
    return Counter(path for path, line in lines if line.strip() not in idle)
