"""A change cut into pieces that can be reviewed apart, along the scope model's links."""

from collections import Counter

from forge_analyzers.footprint.files import ChangedFile
from forge_analyzers.footprint.report import Footprint, Piece
from forge_analyzers.footprint.scope.assess import assess
from forge_analyzers.footprint.scope.labels import name_of
from forge_analyzers.footprint.task import read_task
from forge_analyzers.footprint.units import Unit, cut_units
from forge_analyzers.kinds import REVIEWABLE


def split_into_pieces(
    files: list[ChangedFile], footprint: Footprint, task_text: str | None, limit: int
) -> list[Piece]:
    """The strongest links join first, for as long as a piece stays within the limit."""
    units = cut_units([file for file in files if file.kind in REVIEWABLE])
    task = read_task(task_text or "any change")
    if not (task and units):
        return []
    strays = {(hunk.path, hunk.start) for hunk in footprint.changes if hunk.scope == "beyond"}
    beyond = [(unit.file.path, unit.start) in strays for unit in units]
    links = assess(task, units).graph.links
    groups = {number: [unit] for number, unit in enumerate(units)}
    sizes = {number: unit.size for number, unit in enumerate(units)}
    group_of = list(groups)
    for pair in sorted(links, key=links.__getitem__, reverse=True):
        small, large = sorted((group_of[number] for number in pair), key=lambda g: len(groups[g]))
        fits = sizes[small] + sizes[large] <= limit
        if small != large and fits and beyond[small] == beyond[large]:
            for unit in groups[small]:
                group_of[unit.number] = large
            groups[large] += groups.pop(small)
            sizes[large] += sizes.pop(small)
    pieces = [_piece(members, beyond[number]) for number, members in groups.items()]
    return sorted(pieces, key=lambda piece: (piece.beyond, -piece.lines))


def _piece(units: list[Unit], beyond: bool) -> Piece:
    sizes: Counter[str] = Counter()
    for unit in units:
        sizes[name_of(unit)] += unit.size
    paths = sorted({unit.file.path for unit in units})
    return Piece(sizes.total(), paths, [name for name, _ in sizes.most_common()], beyond)
