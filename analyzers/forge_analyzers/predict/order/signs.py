"""The signs that a test file, or a test in it, will fail, and what each sign is worth."""

from collections.abc import Collection, Iterable
from math import exp, log, sqrt
from operator import mul
from typing import NamedTuple

from forge_analyzers.code.languages import UNKNOWN, family_of, language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.predict.graph.edges import Graph
from forge_analyzers.predict.graph.edits import Edit
from forge_analyzers.predict.graph.links import FAINTEST, Node, Trail
from forge_analyzers.predict.order.cases import Case, cases_of, heirs
from forge_analyzers.predict.order.words import (
    Likeness,
    likenesses,
    query_of,
    shared_names,
    shared_words,
    words_within,
)
from forge_analyzers.predict.records import Identity


class FileSigns(NamedTuple):
    tie: float  # its strongest tie to the edit, on a log scale
    ties: float  # the root of its share of the sum of ties
    words: float  # its best test's
    titles: float  # its share of BM25 over the names of its tests
    names: float  # its share of BM25 for the very names that the edit adds or removes
    path: float  # its share of the likeness of its path to the edit's paths and definitions
    folders: float  # how much of an edited file's folders its path repeats
    subject: float  # how much of its own name the edit's paths and definitions have


class CaseSigns(NamedTuple):
    tie: float
    words: float  # its share of BM25 for the words of the edit
    names: float
    apart: float  # the same within its file, by the words that set it apart from its neighbours


class Odds(NamedTuple):
    """Log odds. The best test of a file has the file's, so files stay in their order."""

    bias: float
    file: float  # for the merit of its file
    gap: float  # for the merit that it lacks beside the best test of its file
    place: float  # for the logarithm of its place in that file


FILE = FileSigns(
    tie=2.45, ties=1.79, words=2.98, titles=1.74, names=1.66, path=1.65, folders=0.97, subject=0.82
)
CASE = CaseSigns(tie=2.95, words=2.63, names=1.42, apart=2.17)
ODDS = Odds(bias=-3.08, file=0.37, gap=-0.29, place=-0.19)
FAILED_LATELY = 2.5  # log odds, by judgement


def merit(weights: Iterable[float], signs: Iterable[float]) -> float:
    return float(sum(map(mul, weights, signs)))


def chance(file: float, gap: float, place: int, failed: bool) -> float:
    odds = merit(ODDS, (1, file, gap, log(place))) + FAILED_LATELY * failed
    return max(round(1 / (1 + exp(-odds)), 4), 0.0001)


AROUND = 0.5  # what is left of a tie, for each step from a class or a suite to the tests in it
UNTIED = 0.4  # what is left of the other signs, where a complete search found no tie
_INHERITANCE_WORK = 2_000_000


class Leads(NamedTuple):
    edits: list[Edit]
    selected: Trail
    ties: Trail
    siblings: dict[str, str]  # test file, to the file that it is named after
    whole: dict[str, str]  # test files selected without a trail, and why
    too_wide: set[str]  # the families in which every test is selected
    failed: Collection[Identity]


class Weighed(NamedTuple):
    case: Case
    signs: CaseSigns
    tied: Node  # through which it is tied most strongly


class Weighing:
    def __init__(self, graph: Graph, leads: Leads) -> None:
        graph.allow(_INHERITANCE_WORK)
        self._graph, self._leads = graph, leads
        self._query = query_of(graph, leads.edits, leads.ties)
        self._words = shared_words(graph, leads.edits, self._query)
        self._names = shared_names(graph, leads.edits)
        self.nearest: dict[str, Node] = {}  # each file's most strongly tied node
        self.files = self._weigh_files(_selected_files(graph, leads))

    def cases(self, path: str) -> list[Weighed]:
        """The selected tests of the file."""
        leads, found = self._leads, []
        is_whole = path in leads.whole or path in leads.siblings
        apart = words_within(self._graph, self._query, path)
        for case in cases_of(self._graph, path):
            nodes = (case.body, *case.around)
            if is_whole or any(node in leads.selected for node in nodes):
                strengths = [self.strength(n) * AROUND**depth for depth, n in enumerate(nodes)]
                strength, trust = max(strengths), self._trust(path, max(strengths))
                shares = (self._words.tests, self._names.tests, apart)
                signs = CaseSigns(_tie(strength), *(s.get(case.body, 0) * trust for s in shares))
                found.append(Weighed(case, signs, nodes[strengths.index(strength)]))
        return found

    def strength(self, node: Node) -> float:
        if hop := self._leads.ties.get(node):
            return hop.strength
        hop = self._leads.selected.get(node)
        return min(hop.strength, FAINTEST) if hop else 0.0

    def _weigh_files(self, paths: set[str]) -> dict[str, FileSigns]:
        leads = self._leads
        strongest, sums, words = (dict.fromkeys(paths, 0.0) for _ in range(3))
        # In a source file that holds tests too, the ties of its other code say nothing of them.
        mixed = {
            path
            for path in paths
            if (language_of(path) or UNKNOWN).inline_tests and kind_of(path) != "test"
        }
        for node in leads.ties | leads.selected:
            if (path := node[0]) in paths and (path not in mixed or self._is_a_test(node)):
                strength = self.strength(node)
                sums[path] += strength if node in leads.ties else 0.0
                if strength > strongest[path]:
                    strongest[path], self.nearest[path] = strength, node
        for (path, _), share in self._words.tests.items():
            if path in paths:
                words[path] = max(words[path], share)
        most = max(sums.values(), default=0) or 1
        alike, unlike = likenesses(self._graph, leads.edits, paths), Likeness()
        files = {}
        for path in paths:
            names = 0 if path in mixed else self._names.files.get(path, 0)
            shared = (words[path], self._words.files.get(path, 0), names)
            trust = self._trust(path, strongest[path])
            others = (sign * trust for sign in (*shared, *alike.get(path, unlike)))
            files[path] = FileSigns(_tie(strongest[path]), sqrt(sums[path] / most), *others)
        return files

    def _is_a_test(self, node: Node) -> bool:
        unit = self._graph.unit(node)
        return unit is not None and unit.role == "test"

    def _trust(self, path: str, strength: float) -> float:
        return 1.0 if strength or family_of(path) in self._leads.too_wide else UNTIED


def _selected_files(graph: Graph, leads: Leads) -> set[str]:
    index = graph.index
    reached = [n for n in leads.selected if index.test_counts.get(n[0]) or index.is_test(n[0])]
    searched = [node for node in reached if family_of(node[0]) not in leads.too_wide]
    paths = {path for path, _ in reached} | heirs(graph, _classes_of(graph, searched))
    return {*filter(index.is_test, paths), *leads.siblings, *leads.whole}


def _classes_of(graph: Graph, nodes: list[Node]) -> list[Node]:
    """The classes among the nodes, and those whose tests are."""
    classes: set[Node] = set()
    for node in nodes:
        unit = graph.unit(node)
        if unit and unit.kind == "class":
            classes.add(node)
        elif unit and unit.role == "test" and unit.owner:
            classes.add((node[0], unit.parent))
    return sorted(classes)


def _tie(strength: float) -> float:
    return 1 - log(strength) / log(FAINTEST) if strength > FAINTEST else 0.0
