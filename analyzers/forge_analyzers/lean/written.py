"""The lines that a person wrote in a file, where those are not the lines that git compares."""

from itertools import groupby, zip_longest

from forge_analyzers.base.text import split_lines
from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.git.change import FileChange, Hunk
from forge_analyzers.git.files import with_texts
from forge_analyzers.git.repo import Repo

MAX_NOTEBOOK_BYTES = 32 * 1024 * 1024
_MAX_DIFFLIB_LINES = 5000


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
