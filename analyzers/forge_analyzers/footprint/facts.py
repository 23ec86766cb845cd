"""Everything that rules know about a change, gathered once."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from forge_analyzers.footprint.definitions import Definition, compare_definitions
from forge_analyzers.footprint.files import ChangedFile
from forge_analyzers.footprint.stats import Stats
from forge_analyzers.footprint.task import Task
from forge_analyzers.footprint.units import Stray, Unit, cut_units
from forge_analyzers.syntax.source import Source


class Facts(NamedTuple):
    task: Task | None
    stats: Stats
    files: list[ChangedFile]
    units: list[Unit]
    units_by_path: dict[str, list[Unit]]
    definitions: list[Definition]
    neighbours: frozenset[str]  # the base's paths at the root and beside each new file
    strays: Sequence[Stray] = ()  # from the scope model, which runs after the other rules
    lookalikes: Mapping[str, Source] = {}  # the base's files that may hold a new function's twin


def gather(
    task: Task | None,
    stats: Stats,
    files: list[ChangedFile],
    neighbours: frozenset[str] = frozenset(),
) -> Facts:
    units = cut_units(files)
    by_path: dict[str, list[Unit]] = {}
    for unit in units:
        by_path.setdefault(unit.file.path, []).append(unit)
    return Facts(task, stats, files, units, by_path, compare_definitions(files), neighbours)
