"""Which of a change's units a trim takes, and what that makes of each file."""

from collections import defaultdict
from typing import NamedTuple

from forge_analyzers.footprint.files import load_files
from forge_analyzers.footprint.report import Footprint, ScopedHunk
from forge_analyzers.footprint.units import Unit, cut_units
from forge_analyzers.git.change import Change
from forge_analyzers.git.repo import Repo
from forge_analyzers.trim.disk import Edit
from forge_analyzers.trim.files import File
from forge_analyzers.trim.needs import needed
from forge_analyzers.trim.plumbing import executables, patch_of, tracks_modes


class Plan(NamedTuple):
    taken: list[ScopedHunk]
    kept: list[ScopedHunk]  # beyond, but staying; `why` says why
    edits: list[Edit]
    patch: bytes


def plan_trim(repo: Repo, change: Change, footprint: Footprint) -> Plan:
    """`change` is of the working tree, and `footprint` is its judgement against a task."""
    if all(hunk.scope != "beyond" for hunk in footprint.changes):
        return Plan([], [], [], b"")
    assert change.base.rev is not None
    judged = zip(
        cut_units(load_files(repo, change, footprint.stats)[0]), footprint.changes, strict=True
    )
    hunks: list[ScopedHunk] = []
    units: dict[str, list[Unit]] = defaultdict(list)
    for whole, hunk in judged:
        for unit in _by_import(whole):
            units[hunk.path].append(unit._replace(number=len(hunks)))
            hunks.append(hunk._replace(start=unit.start, end=unit.end, added=len(unit.new)))
    files = [File(repo, file, units[file.path]) for file in change.files if file.path in units]

    beyond = {number for number, hunk in enumerate(hunks) if hunk.scope == "beyond"}
    kept = _must_stay(files, beyond)
    taken = beyond - kept.keys()
    if idle := {unit.number for file in files for unit in file.idle_imports(taken)}:
        taken |= idle
        taken -= _must_stay(files, taken).keys()
        for number in idle:
            hunks[number] = hunks[number]._replace(scope="beyond", why="only taken code uses it")

    runnable = executables(repo, change.base.rev) if tracks_modes(repo) else None
    edits = [edit for file in files for edit in file.edits(taken, runnable)]
    edits = [edit for edit in edits if edit.before != edit.after]
    staying = [hunks[n]._replace(why=kept.get(n, "it is needed")) for n in sorted(beyond - taken)]
    return Plan([hunks[n] for n in sorted(taken)], staying, edits, patch_of(repo, edits))


def _by_import(unit: Unit) -> list[Unit]:
    """New imports stand side by side, whatever they were added for, so each gets a unit."""
    single = {entry.start for entry in unit.file.new.imports if entry.start == entry.end}
    if unit.old or not unit.new or not single.issuperset(unit.new):
        return [unit]
    return [unit._replace(new=range(line, line + 1)) for line in unit.new]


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
