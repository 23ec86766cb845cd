"""Following an edit outwards: all that it can break, and how strongly it is tied to each."""

from heapq import heappop, heappush
from typing import NamedTuple

from forge_analyzers.predict.graph.edges import Graph
from forge_analyzers.predict.graph.edits import Edit
from forge_analyzers.predict.graph.links import Link, Node
from forge_analyzers.predict.graph.names import TooWide

RANKING_WORK = 10_000  # in units of about a microsecond, in a large repository; see `Graph.allow`
SURE_TIE = 0.3  # a test tied this strongly is selected, whatever the cautious search says
FAINTEST = 0.0005


class Hop(NamedTuple):
    strength: float
    link: Link  # what this node does with `source`
    source: Node | None  # None where a search starts
    detail: str = ""  # fills the gap in the link's words
    place: str = ""  # of an edit


Trail = dict[Node, Hop]


def closure(graph: Graph, starts: Trail) -> Trail:
    """Whatever may break. Raises `TooWide` rather than leave anything out."""
    return _search(graph, starts, every=False, floor=0.0)


def sure_ties(graph: Graph, starts: Trail) -> Trail:
    """Raises `TooWide` likewise."""
    trail = _search(graph, starts, every=True, floor=SURE_TIE)
    return {node: hop for node, hop in trail.items() if hop.strength >= SURE_TIE}


def rank(graph: Graph, starts: Trail, known: Trail | None = None) -> Trail:
    """The strongest ties, as far as the allowance goes. It adds to those that are `known`."""
    graph.allow(RANKING_WORK)
    return _search(graph, starts, every=True, floor=FAINTEST, known=known, may_stop=True)


def unreached(graph: Graph, edits: list[Edit]) -> list[Edit]:
    """Those that lead to no test, as far as the allowance suffices to tell."""
    tested: set[Node] = set()
    return [edit for edit in edits if not _reaches_a_test(graph, edit.node, tested)]


def _reaches_a_test(graph: Graph, start: Node, tested: set[Node]) -> bool:
    """`tested` holds nodes that are known to, and gains those on the way."""
    sources: dict[Node, Node | None] = {start: None}
    pending = [start]
    try:
        while pending:
            node = pending.pop()
            if node in tested or _is_tested(graph, node):
                while source := sources[node]:
                    tested.add(node := source)
                return True
            users = [edge.user for edge in graph.edges(node, False) if edge.user not in sources]
            sources.update(dict.fromkeys(users, node))
            pending += sorted(users, key=lambda user: graph.index.is_test(user[0]))
    except TooWide:
        return True
    return False


def _is_tested(graph: Graph, node: Node) -> bool:
    path, at = node
    if not (isinstance(at, int) and at >= 0 and graph.index.is_test(path)):
        return False
    unit = graph.index.units(path)[at]
    return unit.role == "test" or unit.kind in ("file", "suite", "class") or "test" in unit.name


def _search(
    graph: Graph,
    starts: Trail,
    *,
    every: bool,
    floor: float,
    known: Trail | None = None,
    may_stop: bool = False,
) -> Trail:
    """Strongest first, down to `floor`."""
    trail = dict(known or {})
    starts = {n: h for n, h in starts.items() if n not in trail or h.strength > trail[n].strength}
    trail |= starts
    queue = sorted((-hop.strength, turn, node) for turn, (node, hop) in enumerate(starts.items()))
    turn = len(queue)
    while queue:
        negated, _, node = heappop(queue)
        if -negated < trail[node].strength:
            continue
        if -negated < floor or (may_stop and graph.names.allowance < 0):
            break
        allowance = graph.names.allowance
        try:
            edges = graph.edges(node, every)
        except TooWide:
            if not may_stop:
                raise
            graph.names.allowance = allowance - RANKING_WORK // 10  # one common name is not the end
            continue
        for user, weight, link, detail in edges:
            strength = -negated * weight
            if user not in trail or strength > trail[user].strength:
                trail[user] = Hop(strength, link, node, detail)
                turn += 1
                heappush(queue, (-strength, turn, user))
    return trail
