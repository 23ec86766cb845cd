"""What a trim is asked to take, and what it leaves even then because taking it could do harm."""

import re
from collections.abc import Collection
from typing import NamedTuple

from forge_analyzers.code.languages import language_of
from forge_analyzers.git.change import Change
from forge_analyzers.git.repo import Repo, nul_separated
from forge_analyzers.lean.leftovers.agent_files import local_file
from forge_analyzers.lean.report import Footprint
from forge_analyzers.lean.segments import Segment, lines_of


class Choice(NamedTuple):
    """By place in `footprint.changes`."""

    wanted: set[int]
    spared: dict[int, str]  # why each stays, whatever is asked


def choose(
    repo: Repo, change: Change, footprint: Footprint, paths: Collection[str], everything: bool
) -> Choice:
    """Left-over files and what the task forbids; and guesses in `paths`, or everywhere."""
    untracked = set(nul_separated(repo.git("ls-files", "-z", "--others", "--exclude-standard")))
    choice = Choice(set(), {})
    for place, segment in enumerate(footprint.segments):
        if footprint.changes[place].scope != "beyond":
            continue
        file, rule = segment.file, footprint.certain.get(place)
        is_left_over = rule == "scratch-file" and file.status == "added"
        is_certain = is_left_over or rule not in (None, "scratch-file")
        is_loose = file.path in untracked and file.status != "renamed"
        # Unless the change starts at its task, an untracked file may be older than the work.
        if is_loose and not change.base.task_title:
            is_certain = is_left_over and file.kind != "docs"
        is_code = language_of(file.path) and not file.language.source_view
        may_be_own_data = is_loose and not (is_code or is_left_over)
        is_named = any(is_within(n, path) for path in paths for n in (file.path, file.old_path))
        if local_file(file):
            choice.spared[place] = "a tool on this machine relies on it; leave it out of the commit"
        elif _would_expose_files(segment):
            choice.spared[place] = "without it, files that are ignored now might not be"
        elif is_named or ((is_certain or everything) and not may_be_own_data):
            choice.wanted.add(place)
    return choice


def is_within(file: str | None, path: str) -> bool:
    """`path` is a file or a folder, from the root; "" is the root itself."""
    return file is not None and (path in ("", file) or file.startswith(f"{path}/"))


def _would_expose_files(segment: Segment) -> bool:
    file = segment.file
    if not re.search(r"(?:^|/)\.\w*ignore$", file.path):
        return False
    added, removed = lines_of(file.new.lines, segment.new), lines_of(file.old.lines, segment.old)
    ignores_more = any(line.strip() and not line.startswith(("#", "!")) for line in added)
    is_unread_or_moved = not segment.size or file.status == "renamed"
    return ignores_more or is_unread_or_moved or any(line.startswith("!") for line in removed)
