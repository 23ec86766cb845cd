"""Which files serve each of the task's requests."""

from forge_analyzers.lean.report import Request
from forge_analyzers.lean.scope.groups import LinkGraph
from forge_analyzers.lean.scope.requested import is_wanted_kind, requested
from forge_analyzers.task.task import Task

_FAINT_MATCH = 0.15  # less than this is a common word, shared by chance
_SHARE_OF_BEST = 0.6
_SUPPORTING_LINK = 0.5


def served_requests(graph: LinkGraph, kept: list[int]) -> list[Request]:
    """`kept` has the segments that are within the task. A lone request is served by them all."""
    texts = graph.ask.task.requests
    serving = [set(kept)] if len(texts) == 1 else _with_supporters(graph, kept)
    return [
        Request(text, sorted({graph.all_traits[n].segment.file.path for n in members}))
        for text, members in zip(texts, serving, strict=True)
    ]


def _with_supporters(graph: LinkGraph, kept: list[int]) -> list[set[int]]:
    """A segment that matches no request goes with the one that it is most strongly linked to."""
    serving = _matching(graph, kept)
    requests_of: dict[int, list[int]] = {}
    for request, members in enumerate(serving):
        for member in members:
            requests_of.setdefault(member, []).append(request)
    waiting = set(kept) - requests_of.keys()
    strong = [pair for pair, link in graph.links.items() if link > _SUPPORTING_LINK]
    for pair in sorted(strong, key=graph.links.__getitem__, reverse=True):
        for one, other in (pair, pair[::-1]):
            if one in waiting and other in requests_of:
                waiting.remove(one)
                requests_of[one] = requests_of[other]
                for request in requests_of[one]:
                    serving[request].add(one)
    return serving


def _matching(graph: LinkGraph, kept: list[int]) -> list[set[int]]:
    """For each request, its best matches among the segments that suit no other request far more."""
    all_scores = graph.matches.requests
    best_for = {n: max((scores.get(n, 0.0) for scores in all_scores), default=0.0) for n in kept}
    serving = []
    for text, scores, plain in zip(
        graph.ask.task.requests, all_scores, requested(graph), strict=True
    ):
        suited = {
            n: scores[n] for n in scores.keys() & kept if scores[n] >= _SHARE_OF_BEST * best_for[n]
        }
        bar = max(_FAINT_MATCH, _SHARE_OF_BEST * max(suited.values(), default=0.0))
        members = plain.intersection(kept) | {n for n, score in suited.items() if score >= bar}
        serving.append(members | _of_wanted_kind(graph, Task(text), kept, members))
    return serving


def _of_wanted_kind(graph: LinkGraph, request: Task, kept: list[int], found: set[int]) -> set[int]:
    """A request such as "add tests" shares no word with what serves it."""
    missing = graph.purposes_of(kept) - graph.purposes_of(found)
    wanted = {purpose for purpose in missing if is_wanted_kind(request, purpose)}
    return {n for n in kept if graph.all_traits[n].purpose in wanted}
