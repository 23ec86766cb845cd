"""The segments that a request asks for so plainly that no model may call them beyond."""

from collections.abc import Iterator

from forge_analyzers.code.syntax.outline import CALLABLE
from forge_analyzers.lean.scope.ask import Query
from forge_analyzers.lean.scope.groups import LinkGraph
from forge_analyzers.lean.scope.matches import Scores
from forge_analyzers.lean.scope.traits import Purpose, Traits
from forge_analyzers.task.task import Task
from forge_analyzers.task.wishes import Wish

_CLEAR_MATCH = 0.6  # about one rare word in a short edit
_NEAR_A_FRAME = 3  # lines
_WISH_BY_PURPOSE = {"test": Wish.TESTS, "docs": Wish.DOCS, "changelog": Wish.CHANGELOG}


def is_wanted_kind(task: Task, purpose: Purpose) -> bool:
    """Such as a document, when the task asks for documents."""
    return purpose in _WISH_BY_PURPOSE and task.wants(_WISH_BY_PURPOSE[purpose])


def requested(graph: LinkGraph) -> list[set[int]]:
    """For each request."""
    pairs = zip(graph.ask.requests, graph.matches.requests, strict=True)
    return [
        {
            *_best_match(graph, scores),
            *_in_named_definitions(graph, request),
            *_best_of_named_places(graph, request, scores),
        }
        for request, scores in pairs
    ]


def diagnosed(graph: LinkGraph) -> set[int]:
    """The segments in the functions that the agent named as the place of the work."""
    return set(_in_named_definitions(graph, graph.ask.context))


def _best_match(graph: LinkGraph, scores: Scores) -> list[int]:
    best = max(scores.values(), default=0.0)
    return [index for index, score in scores.items() if score == best >= _CLEAR_MATCH]


def _in_named_definitions(graph: LinkGraph, request: Query) -> Iterator[int]:
    for index, traits in enumerate(graph.all_traits):
        symbol = traits.segment.symbol
        if traits.host in request.code_names and symbol and symbol.kind in CALLABLE:
            yield index


def _best_of_named_places(graph: LinkGraph, request: Query, scores: Scores) -> list[int]:
    """To name a file or a type is to ask for some edit in it, but not for every one."""
    best: dict[str, tuple[float, float, int]] = {}
    for index, traits in enumerate(graph.all_traits):
        segment = traits.segment
        around = segment.side.enclosing(segment.symbol) if traits.purpose == "code" else []
        places = [symbol.name for symbol in around if symbol.name in request.code_names]
        if request.names_file(segment.file.path):
            places.append(segment.file.path)
        standing = (scores.get(index, 0.0), graph.relevance[index], index)
        for place in places:
            best[place] = max(best.get(place, standing), standing)
    return [index for _, _, index in best.values()]


def traced(graph: LinkGraph) -> set[int]:
    """The segments at which a pasted trace points."""
    lines: dict[str, list[int]] = {}
    for name, line in graph.ask.task.frames:
        lines.setdefault(name, []).append(line)
    return {
        index
        for index, traits in enumerate(graph.all_traits)
        for line in lines.get(traits.segment.file.path.rpartition("/")[2], ())
        if _is_at(traits, line)
    }


def _is_at(traits: Traits, line: int) -> bool:
    old = traits.segment.old
    return old.start - _NEAR_A_FRAME <= line < old.stop + _NEAR_A_FRAME
