"""The selected tests in order, each with its chance of failing and a reason."""

from collections.abc import Iterator

from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.predict.graph.edges import Graph
from forge_analyzers.predict.graph.links import FAINTEST, LOADING, MODULE, Hop, Link, Node, Trail
from forge_analyzers.predict.order.signs import CASE, FILE, Leads, Weighing, chance, merit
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


_MAX_HOPS = 6


class Reasons:
    def __init__(self, graph: Graph, trail: Trail) -> None:
        self._graph, self.trail = graph, trail
        self._told: dict[tuple[Link, Node | None, str], str] = {}

    def of(self, node: Node, is_the_test: bool) -> str:
        """As in "calls parse, which you changed (a.py:3)". A test itself goes unnamed."""
        hop = self.trail[node]
        if hop.link is Link.EDITED:
            subject = "it" if is_the_test else self._label(node)
            return _with_place(f"{_words(hop)} {subject}", hop)
        key = (hop.link, hop.source, hop.detail)
        if key not in self._told:
            self._told[key] = self._tell(node)
        if is_the_test:
            return self._told[key]
        subject = "its file" if node[1] == LOADING else self._label(node)
        return f"{subject} {self._told[key]}"

    def _label(self, node: Node) -> str:
        path, at = node
        if at in (LOADING, MODULE):
            return path
        unit = self._graph.unit(node)
        if unit is None:
            return str(at).lstrip(".")
        noun = (language_of(path) or UNKNOWN).fixture_noun
        return f"the {noun} {unit.name}" if unit.role == "fixture" else unit.qualified

    def _tell(self, node: Node) -> str:
        clauses: list[str] = []
        hop, named = self.trail[node], self._label(node)
        while hop.source:
            label = self._label(hop.source)
            if label != named or not clauses:
                clauses.append(f"{_words(hop)} {label}")
            hop, named = self.trail[hop.source], label
        if len(clauses) > _MAX_HOPS:
            skipped = len(clauses) - _MAX_HOPS + 1
            clauses[_MAX_HOPS - 2 :] = [f"leads in {skipped + 1} steps to {named}"]
        return ", which ".join([*clauses, _with_place(_words(hop), hop)])


def _words(hop: Hop) -> str:
    return hop.link.value.format(hop.detail)


def _with_place(text: str, hop: Hop) -> str:
    return f"{text} ({hop.place})" if hop.place else text
