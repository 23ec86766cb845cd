"""Which of a change's segments a trim takes, and what that makes of each file."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from forge_analyzers.actions.trim.disk import Rewrite, executables, patch_of, tracks_modes
from forge_analyzers.actions.trim.files import File
from forge_analyzers.actions.trim.needs import Users, needed
from forge_analyzers.code.languages import language_of
from forge_analyzers.git.change import Change
from forge_analyzers.git.repo import Repo, nul_separated
from forge_analyzers.lean.facts.leftovers import is_local
from forge_analyzers.lean.report import Footprint, ScopedHunk
from forge_analyzers.lean.segments import Segment, lines_of


class TrimChoice(NamedTuple):
    """What a trim is asked to take and to leave, by place in `footprint.changes`."""

    wanted: set[int]
    spared: dict[int, str]  # why each stays, whatever is asked


def choose(
    repo: Repo,
    change: Change,
    footprint: Footprint,
    paths: Collection[str],
    everything: bool,
    others: Mapping[str, str],
) -> TrimChoice:
    """What is left over, forbidden or reviewed; and guesses in `paths`, or everywhere.

    `others` are the files with somebody else's work, and why. They go only if they are named.
    """
    untracked = set(nul_separated(repo.git("ls-files", "-z", "--others", "--exclude-standard")))
    choice = TrimChoice(set(), {})
    for place, segment in enumerate(footprint.segments):
        if not _is_beyond(footprint, place):
            continue
        file, rule = segment.file, footprint.certain.get(place)
        is_left_over = rule == "scratch-file" and file.status == "added"
        is_certain = is_left_over or rule not in (None, "scratch-file")
        is_loose = file.path in untracked and file.status != "renamed"
        # Unless the change starts at its task, an untracked file may be older than the work.
        if is_loose and not change.base.task_title:
            is_certain = rule == "beyond-task" or (is_left_over and file.kind != "docs")
        is_code = language_of(file.path) and not file.language.source_view
        may_be_own_data = is_loose and not (is_code or is_left_over)
        is_named = any(is_within(n, path) for path in paths for n in (file.path, file.old_path))
        if is_local(file):
            choice.spared[place] = "a tool on this machine relies on it; leave it out of the commit"
        elif _would_expose_files(segment):
            choice.spared[place] = "without it, files that are ignored now might not be"
        elif file.path in others and not is_named:
            choice.spared[place] = others[file.path]
        elif is_named or ((is_certain or everything) and not may_be_own_data):
            choice.wanted.add(place)
    return choice


def _is_beyond(footprint: Footprint, place: int) -> bool:
    """A file is left over, or forbidden, whether or not a reviewer names it."""
    return footprint.changes[place].scope == "beyond" or place in footprint.certain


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


class TrimPlan(NamedTuple):
    taken: list[ScopedHunk]
    kept: list[ScopedHunk]  # beyond, but staying; `why` says why
    guessed: list[ScopedHunk]  # beyond, and staying only because nobody chose them
    edits: list[Rewrite]
    patch: bytes


def plan_trim(repo: Repo, change: Change, footprint: Footprint, choice: TrimChoice) -> TrimPlan:
    """`change` is of the working tree, and `footprint` is its judgement against a task."""
    if not any(_is_beyond(footprint, place) for place in range(len(footprint.changes))):
        return TrimPlan([], [], [], [], b"")
    assert change.base.rev is not None
    hunks, segments, (wanted, kept) = _renumbered(footprint, choice)
    files = [File(repo, f, segments[f.path]) for f in change.files if f.path in segments]
    users = Users(repo)

    beyond = {number for number, hunk in enumerate(hunks) if hunk.scope == "beyond"}
    kept |= _must_stay(files, users, beyond - kept.keys())
    taken = wanted - kept.keys()
    if taken != beyond - kept.keys():  # a guess that stays may need some of what is taken
        kept |= _must_stay(files, users, taken)
        taken -= kept.keys()
    guessed = beyond - wanted - kept.keys()
    if idle := {segment.number for file in files for segment in file.idle_imports(taken)}:
        taken |= idle
        taken -= _must_stay(files, users, taken).keys()
        for number in idle:
            hunks[number] = hunks[number]._replace(scope="beyond", why="only taken code uses it")
    taken |= {segment.number for file in files for segment in file.idle_blanks(taken)}

    runnable = executables(repo, change.base.rev) if tracks_modes(repo) else None
    edits = [edit for file in files for edit in file.edits(taken, runnable)]
    edits = [edit for edit in edits if edit.before != edit.after]
    staying = sorted(beyond - taken - guessed)
    return TrimPlan(
        [hunks[n] for n in sorted(taken)],
        [hunks[n]._replace(why=kept.get(n, "it is needed")) for n in staying],
        [hunks[n] for n in sorted(guessed - taken)],
        edits,
        patch_of(repo, edits),
    )


def _renumbered(
    footprint: Footprint, choice: TrimChoice
) -> tuple[list[ScopedHunk], dict[str, list[Segment]], TrimChoice]:
    """The hunks, each file's segments and the choice, once each new import stands alone."""
    hunks: list[ScopedHunk] = []
    segments: dict[str, list[Segment]] = defaultdict(list)
    renumbered = TrimChoice(set(), {})
    for place, (whole, hunk) in enumerate(zip(footprint.segments, footprint.changes, strict=True)):
        if hunk.scope != "beyond" and place in footprint.certain:
            hunk = hunk._replace(scope="beyond", why=footprint.certain[place])
        for part in _by_import(whole):
            number = len(hunks)
            if place in choice.spared:
                renumbered.spared[number] = choice.spared[place]
            elif place in choice.wanted:
                renumbered.wanted.add(number)
            segments[hunk.path].append(part._replace(number=number))
            hunks.append(hunk._replace(start=part.start, end=part.end, added=len(part.new)))
    return hunks, segments, renumbered


def _by_import(segment: Segment) -> list[Segment]:
    """New imports stand side by side, whatever they were added for, so each gets a segment."""
    single = {entry.start for entry in segment.file.new.imports if entry.start == entry.end}
    if segment.old or not segment.new or not single.issuperset(segment.new):
        return [segment]
    return [segment._replace(new=range(line, line + 1)) for line in segment.new]


def _must_stay(files: list[File], users: Users, wanted: set[int]) -> dict[int, str]:
    """Why each wanted segment has to stay. One that stays may need others, so this repeats."""
    kept: dict[int, str] = {}
    while True:
        taken = wanted - kept.keys()
        reasons = {n: why for file in files for n, why in file.obstacles(taken)}
        reasons = reasons or {n: why for file in files for n, why in file.breakages(taken)}
        if not reasons:  # last, since only a file that parses has an outline to go by
            trimmed = [file.trimmed(taken) for file in files]
            reasons = needed(trimmed) or dict(users.needed(trimmed))
        if not reasons:
            return kept
        kept |= reasons
