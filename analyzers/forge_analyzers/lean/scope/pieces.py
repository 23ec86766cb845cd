"""A change cut into pieces that can be reviewed apart, along the scope model's links."""

from collections import Counter

from forge_analyzers.code.paths import REVIEWABLE
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.report import BudgetPiece, Footprint
from forge_analyzers.lean.scope.labels import name_of
from forge_analyzers.lean.scope.links import link_graph
from forge_analyzers.lean.segments import Segment, cut_segments
from forge_analyzers.task.task import read_task


def split_into_pieces(
    files: list[ChangedFile], footprint: Footprint, task_text: str | None, limit: int
) -> list[BudgetPiece]:
    """The strongest links join first, for as long as a piece stays within the limit."""
    segments = cut_segments([file for file in files if file.kind in REVIEWABLE])
    task = read_task(task_text or "any change")
    if not (task and segments):
        return []
    strays = {(hunk.path, hunk.start) for hunk in footprint.changes if hunk.scope == "beyond"}
    beyond = [(segment.file.path, segment.start) in strays for segment in segments]
    links = link_graph(task, segments).links
    groups = {number: [segment] for number, segment in enumerate(segments)}
    sizes = {number: segment.size for number, segment in enumerate(segments)}
    group_of = list(groups)
    for pair in sorted(links, key=links.__getitem__, reverse=True):
        small, large = sorted((group_of[number] for number in pair), key=lambda g: len(groups[g]))
        fits = sizes[small] + sizes[large] <= limit
        if small != large and fits and beyond[small] == beyond[large]:
            for segment in groups[small]:
                group_of[segment.number] = large
            groups[large] += groups.pop(small)
            sizes[large] += sizes.pop(small)
    pieces = [_piece(members, beyond[number]) for number, members in groups.items()]
    return sorted(pieces, key=lambda piece: (piece.beyond, -piece.lines))


def _piece(segments: list[Segment], beyond: bool) -> BudgetPiece:
    sizes: Counter[str] = Counter()
    for segment in segments:
        sizes[name_of(segment)] += segment.size
    paths = sorted({segment.file.path for segment in segments})
    return BudgetPiece(sizes.total(), paths, [name for name, _ in sizes.most_common()], beyond)
