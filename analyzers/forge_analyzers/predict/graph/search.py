"""Following edits outwards: every test that they can break, and how strongly it is tied.

More edits never select fewer tests. Each step only adds to what fewer edits would give, and a
search either ends or gives way to all that it could have found.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from typing import NamedTuple

from forge_analyzers.base.names import folder_of
from forge_analyzers.code.languages import UNKNOWN, family_of, language_of
from forge_analyzers.code.paths import is_test_support
from forge_analyzers.code.syntax.units import COMPUTED_IMPORT, STARTS_PROCESS
from forge_analyzers.predict.graph.edges import FAINTEST, LOADING, Graph, Hop, Node, Trail
from forge_analyzers.predict.graph.edits import Edit
from forge_analyzers.predict.graph.names import TooWide
from forge_analyzers.predict.graph.starts import is_test_code
from forge_analyzers.predict.index.refresh import is_indexed

# In units of about a microsecond, in a large repository; see `Graph.allow`.
SELECTION_WORK = 14_000
CHECKING_WORK = 4_000
RANKING_WORK = 10_000
OPAQUE = 0.002  # the tie to code that may run anything
SURE_TIE = 0.3  # a test tied this strongly is selected, whatever the cautious search says
_START_WORK = 250
_GONE = ("removed", "deleted", "renamed")


class Selected(NamedTuple):
    trail: Trail
    whole: dict[str, str]  # test files that are selected without a trail, and why
    unreached: list[Edit]
    too_wide: set[str]  # the families in which the search gave up


def select(graph: Graph, edits: list[Edit], starts: Trail) -> Selected:
    """Every test that the edits can break. Call it first: edges that are known cost no work."""
    index = graph.index
    code = [e for e in edits if is_indexed(e.node[0]) and not is_test_code(index, e.node[0])]
    origins = {path for path, _ in starts if family_of(path)}
    opaque = dict(_opaque_code(graph, {family_of(edit.node[0]) for edit in code})) if code else {}
    selected = Selected({}, {}, [], set())
    members = {family_of(path): path for path, _ in (*opaque, *starts) if family_of(path)}
    for family, member in members.items():
        packages = graph.packages(member)
        own = {node: hop for node, hop in (opaque | starts).items() if family_of(node[0]) == family}
        within = set(packages.affected(origins, {*packages.tests, *(path for path, _ in own)}))
        own = {node: hop for node, hop in own.items() if node[0] in within}
        own_edits = [edit for edit in code if family_of(edit.node[0]) == family]
        try:
            trail, unreached = _follow(graph, own, own_edits)
        except TooWide:
            selected.too_wide.add(family)
            reason = "the edit reaches too much code to rule it out"
            selected.whole.update({test: reason for test in packages.tests if test in within})
            graph.allow(CHECKING_WORK)
            trail, unreached = own, _unreached(graph, own_edits)
        for edit in unreached:
            reason = f"no test is seen to reach the edit to {edit.node[0]}, in its package"
            for test in _fallback(graph, edit):
                if test in within:
                    selected.whole.setdefault(test, reason)
        apart = set(packages.tests) - within
        selected.trail.update({node: hop for node, hop in trail.items() if node[0] not in apart})
        selected.unreached.extend(e for e in unreached if e.how not in _GONE)
    selected.trail.update({node: hop for node, hop in starts.items() if not family_of(node[0])})
    return selected


def _follow(graph: Graph, starts: Trail, edits: list[Edit]) -> tuple[Trail, list[Edit]]:
    """All that the starts lead to, and the edits that lead to no test. Raises `TooWide`."""
    graph.allow(SELECTION_WORK)
    # Nearly all of it would be spent anyway, so a hopeless search is not begun.
    if _START_WORK * sum(not graph.index.is_test(p) for p, _ in starts) > graph.names.allowance:
        raise TooWide
    trail = _search(graph, starts, floor=0)
    unreached = _unreached(graph, edits)  # over edges that are paid for
    importers = {
        (edit.node[0], LOADING): Hop(FAINTEST, "holds", edit.node)
        for edit in unreached
        if _may_be_in_use(edit)
    }
    if importers:
        trail = _search(graph, importers | starts, floor=0)
    ties = _search(graph, starts, floor=SURE_TIE)
    return {node: hop for node, hop in ties.items() if hop.strength >= SURE_TIE} | trail, unreached


def _may_be_in_use(edit: Edit) -> bool:
    """Nothing can use what was removed, but a deleted file may have been loaded by name."""
    return edit.how not in _GONE or (edit.how, edit.node[1]) == ("deleted", LOADING)


def _fallback(graph: Graph, edit: Edit) -> list[str]:
    """The tests for an edit that reaches none: something may call it in a way that is not seen."""
    path = edit.node[0]
    if not _may_be_in_use(edit):
        return []
    # Only loading its file can run a new definition, unless it is a member that overrides one.
    is_apart = edit.how == "added" and not ((unit := graph.unit(edit.node)) and unit.owner)
    if is_apart and not _unreached(graph, [Edit((path, LOADING))]):
        return []
    tests = graph.packages(path).tests_near(path)
    if (language_of(path) or UNKNOWN).modules.folders_are_packages:
        return [test for test in tests if folder_of(test) == folder_of(path)] or tests
    return tests


def _opaque_code(graph: Graph, families: set[str]) -> Iterator[tuple[Node, Hop]]:
    """Code whose reach no reading can bound: it loads modules by name, or starts a process."""
    index = graph.index
    for family, paths in sorted(index.families.items()):
        indexing = (language_of(paths[-1]) or UNKNOWN).indexing
        # A test in any language may start a program in any other.
        signs = [
            (f"{indexing.starts_process} {STARTS_PROCESS}", "may start the program ({})", True),
            (indexing.starts_itself, "may start the program ({})", False),
        ]
        if family in families:
            signs.append((indexing.loads_by_name, "loads code by name with {}", False))
            signs.append((COMPUTED_IMPORT, "imports a computed path", False))
        for terms, link, in_tests in signs:
            for path, units in index.mentions(*terms.split()).items():
                is_wanted = not in_tests or index.is_test(path) or is_test_support(path)
                for at, term in units.items() if is_wanted and family_of(path) == family else ():
                    yield (path, at), Hop(OPAQUE, link.format(term.strip(".(<>")))


def rank(graph: Graph, starts: Trail, known: Trail) -> Trail:
    """The strongest ties, as far as the allowance goes. It adds to those that are `known`."""
    graph.allow(RANKING_WORK)
    return _search(graph, starts, FAINTEST, known)


def _unreached(graph: Graph, edits: list[Edit]) -> list[Edit]:
    """The edits that lead to no test, as far as the allowance suffices to tell."""
    tested: set[Node] = set()
    return [edit for edit in edits if not _reaches_a_test(graph, edit.node, tested)]


def _reaches_a_test(graph: Graph, start: Node, tested: set[Node]) -> bool:
    """`tested` holds the nodes that are known to reach one, and gains those on the way."""
    sources: dict[Node, Node | None] = {start: None}
    pending = [start]
    try:
        while pending:
            node = pending.pop()
            if node in tested or _is_tested(graph, node):
                while source := sources[node]:
                    tested.add(node := source)
                return True
            edges = [edge for edge in graph.edges(node, False) if edge.user not in sources]
            # Tests are tried first, and then the strongest ties, which are cheap to follow.
            edges.sort(key=lambda edge: (graph.index.is_test(edge.user[0]), edge.weight))
            sources.update((edge.user, node) for edge in edges)
            pending += [edge.user for edge in edges]
    except TooWide:
        return True
    return False


def _is_tested(graph: Graph, node: Node) -> bool:
    path, at = node
    if not (isinstance(at, int) and at >= 0 and graph.index.is_test(path)):
        return False
    unit = graph.index.units(path)[at]
    return unit.role == "test" or unit.kind in ("file", "suite", "class") or "test" in unit.name


def _search(graph: Graph, starts: Trail, floor: float, known: Trail | None = None) -> Trail:
    """Strongest ties first. With a `floor` it goes no lower, and follows likely callers too.

    Raises `TooWide`, unless it only adds to ties that are `known`: then it may stop short.
    """
    trail, may_stop = dict(known or {}), known is not None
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
            edges = graph.edges(node, every=floor > 0)
        except TooWide:
            if not may_stop:
                raise
            graph.names.allowance = allowance - RANKING_WORK // 10  # one common name is not the end
            continue
        for user, weight, link in edges:
            strength = -negated * weight
            if user not in trail or strength > trail[user].strength:
                trail[user] = Hop(strength, link, node)
                turn += 1
                heappush(queue, (-strength, turn, user))
    return trail
