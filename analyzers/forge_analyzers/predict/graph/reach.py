"""Following an edit outwards: all that it can break, and how strongly it is tied to each."""

from collections.abc import Callable
from functools import partial
from heapq import heappop, heappush
from typing import NamedTuple

from forge_analyzers.languages import LANGUAGES, family_of
from forge_analyzers.languages.units import COMPUTED_IMPORT
from forge_analyzers.paths import kind_of
from forge_analyzers.predict.graph.edges import LOADING, Graph, Link, Node
from forge_analyzers.predict.graph.names import TooWide

# In units of about a microsecond, in a large repository; see `Graph.allow`.
SELECTION_WORK = 10_000
IMPORT_WORK = 6_000
RANKING_WORK = 10_000
CHECKING_WORK = 6_000
_START_WORK = 100
OPAQUE = 0.002  # the tie to code that may run anything
FAINTEST = 0.0005


class Hop(NamedTuple):
    strength: float
    link: Link  # what this node does with `source`
    source: Node | None  # None where a search starts
    detail: str = ""  # fills the gap in the link's words
    place: str = ""  # of an edit


Trail = dict[Node, Hop]


def select(graph: Graph, starts: Trail) -> Trail | None:
    """Whatever may break: by definitions, or if they are too many by imports. None for "all"."""
    for work, nodes in ((SELECTION_WORK, starts), (IMPORT_WORK, _as_files(starts))):
        graph.allow(work)
        try:
            # Nearly all of it would be spent anyway, so a hopeless search is not begun.
            graph.names.spend(_START_WORK * sum(not graph.index.is_test(path) for path, _ in nodes))
            return _search(graph, nodes, every=False)
        except TooWide:
            continue
    return None


def rank(graph: Graph, starts: Trail) -> Trail:
    """The strongest ties, as far as the allowance goes."""
    graph.allow(RANKING_WORK)
    return _search(graph, starts, every=True)


def reaches_a_test(graph: Graph, start: Node) -> bool:
    """True, too, when the allowance does not suffice to tell."""
    pending, seen = [start], {start}
    try:
        while pending:
            node = pending.pop()
            if _is_tested(graph, node):
                return True
            users = [edge.user for edge in graph.edges(node, False) if edge.user not in seen]
            seen.update(users)
            pending += sorted(users, key=lambda user: graph.index.is_test(user[0]))
    except TooWide:
        return True
    return False


def opaque_code(graph: Graph, families: set[str]) -> Trail:
    """Code whose reach no reading can bound: it loads modules by name, or starts a process."""
    index = graph.index
    found: Trail = {}

    def note(terms: str, link: Link, wanted: Callable[[str], bool]) -> None:
        for path, units in index.mentions(*terms.split()).items() if terms else ():
            for at, term in units.items() if wanted(path) else ():
                found[path, at] = Hop(OPAQUE, link, None, term.strip(".("))

    for family, language in {each.family: each for each in LANGUAGES if each.indexed}.items():
        is_own = partial(_is_of_family, family)
        if family in families:
            note(language.loads_by_name, Link.LOADS_BY_NAME, is_own)
            note(COMPUTED_IMPORT, Link.COMPUTES_IMPORT, is_own)
        # A test in any language may start a program in any other.
        note(language.starts_process, Link.STARTS_PROGRAM, partial(_is_test_code_of, graph, family))
        note(language.starts_itself, Link.STARTS_PROGRAM, is_own)
    return found


def _is_of_family(family: str, path: str) -> bool:
    return family_of(path) == family


def _is_test_code_of(graph: Graph, family: str, path: str) -> bool:
    return family_of(path) == family and (graph.index.is_test(path) or kind_of(path) == "test")


def _is_tested(graph: Graph, node: Node) -> bool:
    path, at = node
    if not (isinstance(at, int) and at >= 0 and graph.index.is_test(path)):
        return False
    unit = graph.index.units(path)[at]
    return unit.role == "test" or unit.kind in ("file", "suite", "class") or "test" in unit.name


def _as_files(starts: Trail) -> Trail:
    files: Trail = {}
    for node, hop in starts.items():
        files[node] = hop
        if (node[0], LOADING) not in starts:
            files[node[0], LOADING] = Hop(hop.strength * FAINTEST, Link.HOLDS, node)
    return files


def _search(graph: Graph, starts: Trail, every: bool) -> Trail:
    """Strongest first. Without `every`, raises `TooWide` rather than leave anything out."""
    trail = dict(starts)
    by_file = {node for node, hop in starts.items() if hop.link is Link.HOLDS}
    order = [node for node in starts if node[1] == LOADING or not by_file]
    queue = sorted((-trail[node].strength, turn, node) for turn, node in enumerate(order))
    turn = len(queue)
    while queue:
        negated, _, node = heappop(queue)
        if -negated < trail[node].strength:
            continue
        if every and (-negated < FAINTEST or graph.names.allowance < 0):
            break
        allowance = graph.names.allowance
        try:
            edges = graph.edges(node, every)
        except TooWide:
            if not every:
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
