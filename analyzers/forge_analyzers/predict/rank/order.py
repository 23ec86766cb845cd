"""From the evidence about each test to its chance of failing, and the order of them all."""

from collections.abc import Iterator

from forge_analyzers.predict.graph.edges import Graph
from forge_analyzers.predict.graph.links import LOADING, Node
from forge_analyzers.predict.graph.reach import FAINTEST
from forge_analyzers.predict.rank.evidence import Leads, Weighing
from forge_analyzers.predict.rank.reasons import Reasons
from forge_analyzers.predict.rank.weights import CASE, FILE, chance, merit
from forge_analyzers.predict.records import Prediction

MAX_NAMED = 4000  # tests; past that, the remaining files are given whole
MAX_NAMED_OF_ALL = 250  # the same, when all of a larger suite is selected
MIN_FILES_NAMED = 5
_MIDDLE_GAP = sum(CASE) / 2  # the merit that a middling test lacks beside the best of its file


def order(graph: Graph, leads: Leads) -> list[Prediction]:
    """Test by test in the likeliest files, and the rest as whole files."""
    evidence = Weighing(graph, leads)
    scorer, counts = _Scorer(graph, leads, evidence), graph.index.test_counts
    merits = {path: merit(FILE, signs) for path, signs in evidence.files.items()}
    total = sum(counts.get(path, 0) for path in merits)
    limit = MAX_NAMED_OF_ALL if leads.too_wide and total > MAX_NAMED else MAX_NAMED
    failed = {path for path, _ in leads.failed}
    predictions: list[Prediction] = []
    for turn, path in enumerate(sorted(merits, key=lambda p: (p not in failed, -merits[p], p))):
        if (len(predictions) < limit or turn < MIN_FILES_NAMED) and path in counts:
            predictions += scorer.tests(path, merits[path])
        else:  # it stands where its middle test would
            score = chance(merits[path], _MIDDLE_GAP, counts.get(path, 0) // 2 + 1, path in failed)
            node = evidence.nearest.get(path, (path, LOADING))
            why = scorer.why(path, node, False, path in failed)
            predictions.append(Prediction(path, None, score, why))
    return sorted(predictions, key=lambda prediction: -prediction.score)


class _Scorer:
    def __init__(self, graph: Graph, leads: Leads, evidence: Weighing) -> None:
        self._leads, self._evidence = leads, evidence
        self._reasons = [Reasons(graph, leads.ties), Reasons(graph, leads.selected)]
        self._failed = set(leads.failed)

    def tests(self, path: str, file_merit: float) -> Iterator[Prediction]:
        weighed = [(merit(CASE, each.signs), each) for each in self._evidence.cases(path)]
        weighed.sort(key=lambda pair: -pair[0])
        for place, (worth, (case, _, tied)) in enumerate(weighed, 1):
            known_as = ((path, case.name), (None, case.name), (path, None))
            failed = not self._failed.isdisjoint(known_as)
            score = chance(file_merit, weighed[0][0] - worth, place, failed)
            why = self.why(path, tied, tied == case.body and tied[1] != LOADING, failed)
            yield Prediction(path, case.name, score, why)

    def why(self, path: str, node: Node, is_the_test: bool, failed: bool) -> str:
        sibling = self._leads.siblings.get(path)
        knowing = [reasons for reasons in self._reasons if node in reasons.trail]
        if sibling and self._evidence.strength(node) < FAINTEST:
            why = f"its file is named after {sibling}"
        elif knowing:
            why = max(knowing, key=lambda r: r.trail[node].strength).of(node, is_the_test)
        else:
            why = self._leads.whole.get(path, "it may inherit a test that is affected")
        return f"{why}; it failed lately" if failed else why
