"""Which of a change's segments a trim takes, and what that makes of each file."""

from collections import defaultdict
from typing import NamedTuple

from forge_analyzers.actions.trim.choice import Choice
from forge_analyzers.actions.trim.disk import Rewrite
from forge_analyzers.actions.trim.files import File
from forge_analyzers.actions.trim.needs import needed
from forge_analyzers.actions.trim.plumbing import executables, patch_of, tracks_modes
from forge_analyzers.actions.trim.users import Users
from forge_analyzers.git.change import Change
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.report import Footprint, ScopedHunk
from forge_analyzers.lean.segments import Segment


class TrimPlan(NamedTuple):
    taken: list[ScopedHunk]
    kept: list[ScopedHunk]  # beyond, but staying; `why` says why
    guessed: list[ScopedHunk]  # beyond, and staying only because nobody chose them
    edits: list[Rewrite]
    patch: bytes


def plan_trim(repo: Repo, change: Change, footprint: Footprint, choice: Choice) -> TrimPlan:
    """`change` is of the working tree, and `footprint` is its judgement against a task."""
    if all(hunk.scope != "beyond" for hunk in footprint.changes):
        return TrimPlan([], [], [], [], b"")
    assert change.base.rev is not None
    hunks: list[ScopedHunk] = []
    segments: dict[str, list[Segment]] = defaultdict(list)
    kept: dict[int, str] = {}
    wanted: set[int] = set()
    for place, (whole, hunk) in enumerate(zip(footprint.segments, footprint.changes, strict=True)):
        for segment in _by_import(whole):
            if place in choice.spared:
                kept[len(hunks)] = choice.spared[place]
            elif place in choice.wanted:
                wanted.add(len(hunks))
            segments[hunk.path].append(segment._replace(number=len(hunks)))
            hunks.append(
                hunk._replace(start=segment.start, end=segment.end, added=len(segment.new))
            )
    files = [
        File(repo, file, segments[file.path]) for file in change.files if file.path in segments
    ]

    beyond = {number for number, hunk in enumerate(hunks) if hunk.scope == "beyond"}
    users = Users(repo)
    kept |= _must_stay(files, users, beyond - kept.keys())
    taken = wanted - kept.keys()
    if taken != beyond - kept.keys():  # a guess that stays may need some of it
        kept |= _must_stay(files, users, taken)
        taken -= kept.keys()
    guessed = beyond - wanted - kept.keys()
    if idle := {segment.number for file in files for segment in file.idle_imports(taken)}:
        taken |= idle
        taken -= _must_stay(files, users, taken).keys()
        for number in idle:
            hunks[number] = hunks[number]._replace(scope="beyond", why="only taken code uses it")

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


def _by_import(segment: Segment) -> list[Segment]:
    """New imports stand side by side, whatever they were added for, so each gets a segment."""
    single = {entry.start for entry in segment.file.new.imports if entry.start == entry.end}
    if segment.old or not segment.new or not single.issuperset(segment.new):
        return [segment]
    return [segment._replace(new=range(line, line + 1)) for line in segment.new]


def _must_stay(files: list[File], users: Users, wanted: set[int]) -> dict[int, str]:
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
