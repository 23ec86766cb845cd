"""From the evidence about each test to its chance of failing, and the order of them all."""

from collections.abc import Collection
from math import exp, log
from typing import NamedTuple

from forge_analyzers.languages import family_of
from forge_analyzers.predict.graph.edges import Graph
from forge_analyzers.predict.graph.links import LOADING, Node
from forge_analyzers.predict.graph.reach import FAINTEST, Trail
from forge_analyzers.predict.rank.cases import Case, cases_of, heirs
from forge_analyzers.predict.rank.reasons import Reasons
from forge_analyzers.predict.records import Identity, Prediction


class Signs(NamedTuple):
    tie: float  # the strength of its tie to the edit, from 0 (faintest) to 1 on a log scale
    words: float  # its share of the best test's BM25
    sibling: float  # 1 if its file is named after an edited one
    failed: float  # 1 if it failed lately


# Log odds. `failed` is set by judgement; benchmarks/fit_impact.py fits the rest.
WEIGHTS = Signs(tie=2.5, words=2.7, sibling=0.8, failed=2.5)
BIAS = -3.8
AROUND = 0.5  # what is left of a tie, for each step from a class or a suite to the tests in it

MAX_NAMED = 4000  # tests; past that, the remaining files are given whole
MAX_NAMED_OF_ALL = 250  # the same, when all of a larger suite is selected
_INHERITANCE_WORK = 2_000_000


class Leads(NamedTuple):
    selected: Trail
    ties: Trail
    words: dict[Node, float]
    siblings: dict[str, str]  # test file, to the file that it is named after
    whole: dict[str, str]  # test files selected without a trail, and why
    too_wide: set[str]  # the families in which every test is selected
    failed: Collection[Identity]


def chance(signs: Signs) -> float:
    odds = BIAS + sum(map(float.__mul__, WEIGHTS, signs))
    return round(1 / (1 + exp(-odds)), 4)


def order(graph: Graph, leads: Leads) -> list[Prediction]:
    """Test by test in the likeliest files, and the rest as whole files."""
    graph.allow(_INHERITANCE_WORK)
    scorer = _Scorer(graph, leads)
    best_nodes = scorer.best_nodes(_files_to_score(graph, leads))
    whole_files = [scorer.whole_file(path, node) for path, node in best_nodes.items()]
    total = sum(graph.index.test_counts.get(path, 0) for path in best_nodes)
    limit = MAX_NAMED_OF_ALL if leads.too_wide and total > MAX_NAMED else MAX_NAMED
    predictions: list[Prediction] = []
    for file in sorted(whole_files, key=lambda file: (-file.score, file.path)):
        if len(predictions) < limit and file.path in graph.index.blobs:
            scored = (scorer.case(file.path, case) for case in cases_of(graph, file.path))
            predictions += filter(None, scored)
        else:
            predictions.append(file._replace(why=scorer.why_file(file.path, best_nodes[file.path])))
    return sorted(predictions, key=lambda prediction: -prediction.score)


def _files_to_score(graph: Graph, leads: Leads) -> set[str]:
    index = graph.index
    reached = [
        (path, at)
        for path, at in leads.selected
        if index.test_counts.get(path) or index.is_test(path)
    ]
    paths = {path for path, _ in reached}
    searched = [node for node in reached if family_of(node[0]) not in leads.too_wide]
    paths |= heirs(graph, _classes_of(graph, searched))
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


class _Scorer:
    def __init__(self, graph: Graph, leads: Leads) -> None:
        self._leads = leads
        self._reasons = [Reasons(graph, leads.ties), Reasons(graph, leads.selected)]
        self._failed = set(leads.failed)
        self._failed_files = {path for path, _ in leads.failed}

    def best_nodes(self, paths: set[str]) -> dict[str, Node]:
        """For each file, the node with most to be said for it; the file's own if none has."""
        leads = self._leads
        best: dict[str, Node] = {path: (path, LOADING) for path in paths}
        worths = dict.fromkeys(paths, -1.0)
        for node in {*leads.ties, *leads.selected, *leads.words}:
            path = node[0]
            if path not in paths:
                continue
            worth = WEIGHTS.tie * _tie(self._strength(node))
            worth += WEIGHTS.words * leads.words.get(node, 0)
            breaks_tie = worth == worths[path] and str(node[1]) < str(best[path][1])
            if worth > worths[path] or breaks_tie:
                best[path], worths[path] = node, worth
        return best

    def whole_file(self, path: str, best: Node) -> Prediction:
        """Without its reason, which costs more than its score and is seldom shown."""
        signs = self._signs(path, self._strength(best), best, path in self._failed_files)
        return Prediction(path, None, chance(signs), "")

    def case(self, path: str, case: Case) -> Prediction | None:
        """None for a test that is not selected."""
        leads, nodes = self._leads, (case.body, *case.around)
        strengths = [self._strength(node) * AROUND**depth for depth, node in enumerate(nodes)]
        strength = max(strengths)
        file_is_chosen = path in leads.whole or path in leads.siblings
        if not (file_is_chosen or any(n in leads.selected for n in nodes)):
            return None
        failed = not self._failed.isdisjoint(((path, case.name), (None, case.name), (path, None)))
        tied = nodes[strengths.index(strength)]
        why = self._why(path, tied, tied == case.body and tied[1] != LOADING, failed)
        return Prediction(
            path, case.name, chance(self._signs(path, strength, case.body, failed)), why
        )

    def why_file(self, path: str, best: Node) -> str:
        return self._why(path, best, False, path in self._failed_files)

    def _why(self, path: str, node: Node, is_the_test: bool, failed: bool) -> str:
        sibling = self._leads.siblings.get(path)
        knowing = [reasons for reasons in self._reasons if node in reasons.trail]
        if sibling and self._strength(node) < FAINTEST:
            why = f"its file is named after {sibling}"
        elif knowing:
            why = max(knowing, key=lambda r: r.trail[node].strength).of(node, is_the_test)
        else:
            why = self._leads.whole.get(path, "it may inherit a test that is affected")
        return f"{why}; it failed lately" if failed else why

    def _strength(self, node: Node) -> float:
        if hop := self._leads.ties.get(node):
            return hop.strength
        hop = self._leads.selected.get(node)
        return min(hop.strength, FAINTEST) if hop else 0.0

    def _signs(self, path: str, strength: float, body: Node, failed: bool) -> Signs:
        # Where the search was complete and found no tie, shared words are a coincidence.
        words = self._leads.words.get(body, 0.0) if strength or self._leads.too_wide else 0.0
        return Signs(_tie(strength), words, float(path in self._leads.siblings), float(failed))


def _tie(strength: float) -> float:
    return 1 - log(strength) / log(FAINTEST) if strength > FAINTEST else 0.0
