"""Following an edit outwards: all that it can break, and how strongly it is tied to each."""

from heapq import heappop, heappush
from typing import NamedTuple

from forge_analyzers.kinds import kind_of
from forge_analyzers.predict.graph.edges import LOADING, Graph, Node
from forge_analyzers.predict.graph.names import TooWide
from forge_analyzers.predict.paths import family_of
from forge_analyzers.predict.records import COMPUTED_IMPORT

# In units of about a microsecond, in a large repository; see `Graph.allow`.
SELECTION_WORK = 10_000
IMPORT_WORK = 6_000
RANKING_WORK = 10_000
CHECKING_WORK = 6_000
_START_WORK = 100
OPAQUE = 0.002  # the tie to code that may run anything
FAINTEST = 0.0005

_LOADS_BY_NAME = {
    "python": "import_module( .import_module( __import__( entry_points( .entry_points("
    " .iter_entry_points( iter_modules( .iter_modules( walk_packages( .walk_packages("
    " spec_from_file_location( .spec_from_file_location( runpy. .__subclasses__(",
    "javascript": "proxyquire( rewire( .importActual( .requireActual(",
    "java": "ServiceLoader. .forName( SpringBootTest SpringBootTest( QuarkusTest MicronautTest",
}
_STARTS_A_PROCESS = (
    "subprocess. Popen( check_output( check_call( pexpect. pytester. testdir. script_runner."
    " .system( spawn( .spawn( spawnSync( .spawnSync( execSync( .execSync( execFile( .execFile("
    " execFileSync( .execFileSync( execa( execaSync( execaNode( execaCommand( fork( exec( exec."
    " Worker( Command. .cargo_bin( ProcessBuilder( Open3. shell_exec("
)
_STARTS_ITSELF = ".executable .execPath"


class Hop(NamedTuple):
    strength: float
    verb: str  # what this node does with `source`; at a start, the end of the reason
    source: Node | None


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
    index, found = graph.index, {}
    for family in sorted(families.intersection(_LOADS_BY_NAME)):
        for path, units in index.mentions(*_LOADS_BY_NAME[family].split()).items():
            for at, term in units.items() if family_of(path) == family else ():
                found[path, at] = f"loads code by name with {term.strip('.(')}"
    if "javascript" in families:
        for path, units in index.mentions(COMPUTED_IMPORT).items():
            found |= {(path, at): "imports a computed path" for at in units}
    for terms in (_STARTS_A_PROCESS, _STARTS_ITSELF):
        for path, units in index.mentions(*terms.split()).items():
            if terms is _STARTS_ITSELF or index.is_test(path) or kind_of(path) == "test":
                for at, term in units.items():
                    if term != "exec(" or family_of(path) == "javascript":
                        found[path, at] = f"may start the program ({term.strip('.(')})"
    return {node: Hop(OPAQUE, reason, None) for node, reason in found.items()}


def _is_tested(graph: Graph, node: Node) -> bool:
    path, at = node
    if not (isinstance(at, int) and at >= 0 and graph.index.is_test(path)):
        return False
    unit = graph.index.units(path)[at]
    return unit.role == "test" or unit.kind in ("file", "suite", "class") or "test" in unit.name


def _as_files(starts: Trail) -> Trail:
    files: Trail = {}
    for node, step in starts.items():
        files[node] = step
        if (node[0], LOADING) not in starts:
            files[node[0], LOADING] = Hop(step.strength * FAINTEST, "holds", node)
    return files


def _search(graph: Graph, starts: Trail, every: bool) -> Trail:
    """Strongest first. Without `every`, raises `TooWide` rather than leave anything out."""
    trail = dict(starts)
    by_file = {node for node, step in starts.items() if step.verb == "holds"}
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
        for user, weight, verb in edges:
            strength = -negated * weight
            if user not in trail or strength > trail[user].strength:
                trail[user] = Hop(strength, verb, node)
                turn += 1
                heappush(queue, (-strength, turn, user))
    return trail
