"""The size of a change in git's own numbers, and which of its lines a person has to read."""

import os
import re
from collections.abc import Sequence
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from forge_analyzers.base.config import Policy
from forge_analyzers.base.errors import Unmeasurable
from forge_analyzers.base.text import decode, split_lines, start_of_file
from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.code.paths import REVIEWABLE, Kind, kind_of
from forge_analyzers.git.change import Change, FileChange, Hunk
from forge_analyzers.git.diff import read_attributes
from forge_analyzers.git.files import read_blobs, with_texts
from forge_analyzers.git.history import Base
from forge_analyzers.git.repo import Repo, is_inside

_HEADER_BYTES = 2048
_MAX_FILES = 5000
_BLOCKS = (("/*", "*/"), ("<!--", "-->"), ('"""', '"""'))
_MARKER = (
    r"(?m)^[^\w@<\n]*+(?:@generated\b|<auto-?generated)"
    r"|\bthis (?:\w+ )?(?:file|code)\b.{0,30}\b(?:auto-?|automatically @?)generated"
)
# Scaffolding also says who generated it, and is meant to be edited.
_ORIGIN = (
    r"(?m)^[^\w\n]*+(?:code |file |auto-?|automatically )?generated\b"
    r"|(?:\bthis (?:\w+ )?(?:file|code)|do not (?:edit|modify))\b.{0,40}generated"
)
_WARNING = r"(?:do not|don't) (?:\w+ )?(?:edit|modify|change|make)|will be (?:lost|overwritten)"

MAX_NOTEBOOK_BYTES = 32 * 1024 * 1024
_MAX_DIFFLIB_LINES = 5000


class PathStats(NamedTuple):
    path: str
    old_path: str | None
    kind: Kind
    added: int | None  # None for a binary file
    removed: int | None
    ignored: bool


class Unjudged(NamedTuple):
    """A file that was judged by its hunks alone, or not at all."""

    path: str
    reason: str


class Totals(NamedTuple):
    files: int
    added: int
    removed: int


class Stats(NamedTuple):
    """Every figure is None, with a reason and a remedy, when the change cannot be measured."""

    base: Base
    files: int | None
    added: int | None
    removed: int | None
    reviewable: int | None  # lines added and removed that a person has to read
    kinds: dict[Kind, Totals]
    paths: list[PathStats]
    reason: str | None = None
    remedy: str | None = None
    claimed_generated: Sequence[str] = ()  # the files that gain a header which says so


def measure(repo: Repo | None, change: Change, policy: Policy) -> Stats:
    attributes = read_attributes(repo, change.base, [f.path for f in change.files]) if repo else {}
    kind_by_path = {
        file.path: kind_of(file.path, attributes.get(file.path), binary=file.added is None)
        for file in change.files
    }
    to_read = [file for file in change.files if kind_by_path[file.path] in REVIEWABLE]
    stored = repo if change.base.rev else None
    undecided = [f for f in to_read if "linguist-generated" not in attributes.get(f.path, ())]
    generated, claimed = _read_headers(stored, undecided, trust_new=not change.base.is_pull_request)
    kind_by_path |= dict.fromkeys(generated, "generated")
    ignored = policy.ignores()
    paths = [
        PathStats(f.path, f.old_path, kind_by_path[f.path], f.added, f.removed, ignored(f.path))
        for f in change.files
    ]
    kinds = {
        kind: _totals([path for path in paths if path.kind == kind])
        for kind in sorted({path.kind for path in paths})
    }
    to_read = [f for f in to_read if f.path not in generated and not ignored(f.path)]
    notebooks = as_written(stored, to_read)
    written = (notebooks.get(file.path, file) for file in to_read)
    reviewable = sum((file.added or 0) + (file.removed or 0) for file in written)
    return Stats(change.base, *_totals(paths), reviewable, kinds, paths, claimed_generated=claimed)


def unmeasured(error: Unmeasurable) -> Stats:
    return Stats(Base(None, "not found"), None, None, None, None, {}, [], str(error), error.remedy)


def _totals(paths: list[PathStats]) -> Totals:
    added = sum(path.added or 0 for path in paths)
    return Totals(len(paths), added, sum(path.removed or 0 for path in paths))


def says_generated(text: str) -> bool:
    if "generated" not in text[:_HEADER_BYTES].lower():
        return False
    header = header_of(text)
    warns = re.search(_ORIGIN, header) and re.search(_WARNING, header)
    return bool(warns or re.search(_MARKER, header))


def _read_headers(
    repo: Repo | None, files: list[FileChange], *, trust_new: bool
) -> tuple[set[str], list[str]]:
    """The generated files, and those that only gain a header which says so, and are still read."""
    files = [file for file in files if file.regular][:_MAX_FILES]
    now = _generated(repo, [file for file in files if file.status != "deleted"], "new")
    older = [f for f in files if f.status == "deleted" or (f.path in now and f.status != "added")]
    before = _generated(repo, older, "old")
    gained = now - before
    claimed = [file.path for file in (older if trust_new else files) if file.path in gained]
    return (now | before).difference(claimed), claimed


def _generated(repo: Repo | None, files: list[FileChange], side: Literal["old", "new"]) -> set[str]:
    starts, stored = {}, {}
    for file in files:
        text, id = (file.new_text, file.new_id) if side == "new" else (file.old_text, file.old_id)
        if text is not None:
            starts[file.path] = text
        elif id:
            stored[file.path] = id
        elif repo and side == "new" and is_inside(file.path):
            starts[file.path] = start_of_file(os.path.join(repo.root, file.path), _HEADER_BYTES)
    if repo and stored:
        blobs = read_blobs(repo, stored.values(), _HEADER_BYTES, cut=True)
        starts |= {path: decode(blob or b"") for path, blob in zip(stored, blobs, strict=True)}
    return {path for path, text in starts.items() if says_generated(text)}


def header_of(text: str) -> str:
    """The leading comments, in lower case. There may be no grammar: code starts with a letter."""
    lines, closer = [], ""
    for line in map(str.strip, text[:_HEADER_BYTES].lower().split("\n")):
        if not closer and line[:1].isalnum():
            break
        lines.append(line)
        for opening, closing in () if closer else _BLOCKS:
            if line.startswith(opening):
                closer, line = closing, line.removeprefix(opening)
        if closer in line:
            closer = ""
    return "\n".join(lines)


def as_written(repo: Repo | None, files: list[FileChange]) -> dict[str, FileChange]:
    """By path, each notebook that can be read, with its cells' source for its texts and hunks."""
    stored = [file for file in files if (language_of(file.path) or UNKNOWN).source_view]
    unloaded = [file for file in stored if file.new_text is None]
    if repo and unloaded:
        stored += with_texts(repo, unloaded, MAX_NOTEBOOK_BYTES)
    written = {}
    for file in stored:
        view = (language_of(file.path) or UNKNOWN).source_view
        if view is None or file.old_text is None or file.new_text is None:
            continue
        try:
            old, new = view(file.old_text), view(file.new_text)
        except (ValueError, RecursionError):
            continue
        hunks = compare_lines(split_lines(old), split_lines(new), skip_blank=True)
        added, removed = sum(len(h.added) for h in hunks), sum(len(h.removed) for h in hunks)
        written[file.path] = file._replace(
            old_text=old, new_text=new, hunks=hunks, added=added, removed=removed
        )
    return written


def compare_lines(old: list[str], new: list[str], skip_blank: bool = False) -> list[Hunk]:
    from difflib import SequenceMatcher

    before, after = (
        [number for number, line in enumerate(side, 1) if line or not skip_blank]
        for side in (old, new)
    )
    differences = [(0, len(before), 0, len(after))]
    if max(len(before), len(after)) <= _MAX_DIFFLIB_LINES:
        matcher = SequenceMatcher(None, [old[n - 1] for n in before], [new[n - 1] for n in after])
        differences = [code[1:] for code in matcher.get_opcodes() if code[0] != "equal"]
    hunks = []
    none: list[int] = []
    for i, i_end, j, j_end in differences:
        old_at, new_at = before[i - 1] if i else 0, after[j - 1] if j else 0
        for gone, came in zip_longest(
            _runs(before[i:i_end]), _runs(after[j:j_end]), fillvalue=none
        ):
            lines = [old[n - 1] for n in gone], [new[n - 1] for n in came]
            hunks.append(Hunk(gone[0] if gone else old_at, came[0] if came else new_at, *lines))
            old_at, new_at = max([old_at, *gone]), max([new_at, *came])
    return hunks


def _runs(numbers: list[int]) -> list[list[int]]:
    """Cut wherever a number is left out."""
    groups = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    return [[number for _, number in group] for _, group in groups]
