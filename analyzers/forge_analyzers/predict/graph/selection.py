"""Which tests an edit can break. More edits never select fewer.

Each step only adds to what a smaller set of edits would give. A search either ends, or gives way
to all that it could have found; and its work depends on what it visits, not on the order.
"""

from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.base.names import folder_of
from forge_analyzers.code.languages import LANGUAGES, UNKNOWN, family_of, language_of
from forge_analyzers.code.languages.units import COMPUTED_IMPORT, STARTS_PROCESS
from forge_analyzers.code.paths import is_test_support
from forge_analyzers.predict.graph import reach
from forge_analyzers.predict.graph.edges import Graph
from forge_analyzers.predict.graph.edits import Edit
from forge_analyzers.predict.graph.links import LOADING, Link, Node
from forge_analyzers.predict.graph.names import TooWide
from forge_analyzers.predict.graph.reach import FAINTEST, Hop, Trail
from forge_analyzers.predict.graph.starts import is_test_code
from forge_analyzers.predict.index.refresh import is_indexed

# In units of about a microsecond, in a large repository; see `Graph.allow`.
SELECTION_WORK = 14_000
CHECKING_WORK = 4_000
OPAQUE = 0.002  # the tie to code that may run anything
_START_WORK = 250
_GONE = ("removed", "deleted", "renamed")


class Selected(NamedTuple):
    trail: Trail
    whole: dict[str, str]  # test files that are selected without a trail, and why
    unreached: list[Edit]
    too_wide: set[str]  # the families in which the search gave up


def select(graph: Graph, edits: list[Edit], starts: Trail) -> Selected:
    """Call it before any other search of the graph, whose work it would not be charged for."""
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
            trail, unreached = own, reach.unreached(graph, own_edits)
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
    trail = reach.closure(graph, starts)
    unreached = reach.unreached(graph, edits)  # over edges that are paid for
    importers = {
        (edit.node[0], LOADING): Hop(FAINTEST, Link.HOLDS, edit.node)
        for edit in unreached
        if _may_be_in_use(edit)
    }
    if importers:
        trail = reach.closure(graph, importers | starts)
    return reach.sure_ties(graph, starts) | trail, unreached


def _may_be_in_use(edit: Edit) -> bool:
    return edit.how not in _GONE or (edit.how, edit.node[1]) == ("deleted", LOADING)


def _fallback(graph: Graph, edit: Edit) -> list[str]:
    """Something may call it in a way that no reading shows."""
    path = edit.node[0]
    if not _may_be_in_use(edit):
        return []
    # Only loading its file can run a new definition, unless it is a member that overrides one.
    is_apart = edit.how == "added" and not ((unit := graph.unit(edit.node)) and unit.owner)
    if is_apart and not reach.unreached(graph, [Edit((path, LOADING))]):
        return []
    tests = graph.packages(path).tests_near(path)
    if (language_of(path) or UNKNOWN).folders_are_packages:
        return [test for test in tests if folder_of(test) == folder_of(path)] or tests
    return tests


def _opaque_code(graph: Graph, families: set[str]) -> Iterator[tuple[Node, Hop]]:
    """Code whose reach no reading can bound: it loads modules by name, or starts a process."""
    index = graph.index
    for family, language in {each.family: each for each in LANGUAGES if each.indexed}.items():
        # A test in any language may start a program in any other.
        signs = [
            (f"{language.starts_process} {STARTS_PROCESS}", Link.STARTS_PROGRAM, True),
            (language.starts_itself, Link.STARTS_PROGRAM, False),
        ]
        if family in families:
            signs.append((language.loads_by_name, Link.LOADS_BY_NAME, False))
            signs.append((COMPUTED_IMPORT, Link.COMPUTES_IMPORT, False))
        for terms, link, in_tests in signs:
            for path, units in index.mentions(*terms.split()).items():
                is_wanted = not in_tests or index.is_test(path) or is_test_support(path)
                for at, term in units.items() if is_wanted and family_of(path) == family else ():
                    yield (path, at), Hop(OPAQUE, link, None, term.strip(".(<>"))
