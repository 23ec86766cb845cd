"""Which of a change's segments a trim takes, and what that makes of each file."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from forge_analyzers.git.change import Change
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.report import Footprint, ScopedHunk
from forge_analyzers.lean.segments import Segment
from forge_analyzers.trim.disk import Rewrite
from forge_analyzers.trim.files import File
from forge_analyzers.trim.needs import needed
from forge_analyzers.trim.plumbing import executables, patch_of, tracks_modes


class TrimPlan(NamedTuple):
    taken: list[ScopedHunk]
    kept: list[ScopedHunk]  # beyond, but staying; `why` says why
    edits: list[Rewrite]
    patch: bytes


def plan_trim(
    repo: Repo, change: Change, footprint: Footprint, spared: Mapping[int, str]
) -> TrimPlan:
    """`change` is of the working tree, and `footprint` is its judgement against a task.

    `spared` says why some of `footprint.changes` stay whatever else goes.
    """
    if all(hunk.scope != "beyond" for hunk in footprint.changes):
        return TrimPlan([], [], [], b"")
    assert change.base.rev is not None
    hunks: list[ScopedHunk] = []
    segments: dict[str, list[Segment]] = defaultdict(list)
    kept: dict[int, str] = {}
    for place, (whole, hunk) in enumerate(zip(footprint.segments, footprint.changes, strict=True)):
        for segment in _by_import(whole):
            if place in spared:
                kept[len(hunks)] = spared[place]
            segments[hunk.path].append(segment._replace(number=len(hunks)))
            hunks.append(
                hunk._replace(start=segment.start, end=segment.end, added=len(segment.new))
            )
    files = [
        File(repo, file, segments[file.path]) for file in change.files if file.path in segments
    ]

    beyond = {number for number, hunk in enumerate(hunks) if hunk.scope == "beyond"}
    kept |= _must_stay(files, beyond - kept.keys())
    taken = beyond - kept.keys()
    if idle := {segment.number for file in files for segment in file.idle_imports(taken)}:
        taken |= idle
        taken -= _must_stay(files, taken).keys()
        for number in idle:
            hunks[number] = hunks[number]._replace(scope="beyond", why="only taken code uses it")

    runnable = executables(repo, change.base.rev) if tracks_modes(repo) else None
    edits = [edit for file in files for edit in file.edits(taken, runnable)]
    edits = [edit for edit in edits if edit.before != edit.after]
    staying = [hunks[n]._replace(why=kept.get(n, "it is needed")) for n in sorted(beyond - taken)]
    return TrimPlan([hunks[n] for n in sorted(taken)], staying, edits, patch_of(repo, edits))


def _by_import(segment: Segment) -> list[Segment]:
    """New imports stand side by side, whatever they were added for, so each gets a segment."""
    single = {entry.start for entry in segment.file.new.imports if entry.start == entry.end}
    if segment.old or not segment.new or not single.issuperset(segment.new):
        return [segment]
    return [segment._replace(new=range(line, line + 1)) for line in segment.new]


def _must_stay(files: list[File], wanted: set[int]) -> dict[int, str]:
    kept: dict[int, str] = {}
    while True:
        taken = wanted - kept.keys()
        reasons = {n: why for file in files for n, why in file.obstacles(taken)}
        reasons = reasons or {n: why for file in files for n, why in file.breakages(taken)}
        # Last, since only a file that parses has an outline to go by.
        reasons = reasons or needed([file.trimmed(taken) for file in files])
        if not reasons:
            return kept
        kept |= reasons
