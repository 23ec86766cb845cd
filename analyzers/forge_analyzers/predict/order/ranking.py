"""The selected tests in order, each with its chance of failing and a reason."""

from collections.abc import Collection, Iterator

from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.predict.graph.edges import (
    FAINTEST,
    LOADING,
    MODULE,
    Graph,
    Hop,
    Link,
    Node,
    Trail,
)
from forge_analyzers.predict.order.signs import CASE, FILE, Leads, Weighing, chance, merit
from forge_analyzers.predict.records import Identity, Prediction

MAX_NAMED = 4000  # tests; past that, the remaining files are given whole
MAX_NAMED_OF_ALL = 250  # the same, when all of a larger suite is selected
MIN_FILES_NAMED = 5
_MAX_HOPS = 6  # that a reason spells out
_MIDDLE_GAP = sum(CASE) / 2  # the merit that a middling test lacks beside the best of its file


def order(graph: Graph, leads: Leads) -> list[Prediction]:
    """Test by test in the likeliest files, and the rest as whole files."""
    evidence = Weighing(graph, leads)
    reasons, counts = _Reasons(graph, leads, evidence), graph.index.test_counts
    merits = {path: merit(FILE, signs) for path, signs in evidence.files.items()}
    total = sum(counts.get(path, 0) for path in merits)
    limit = MAX_NAMED_OF_ALL if leads.too_wide and total > MAX_NAMED else MAX_NAMED
    failed = {path for path, _ in leads.failed}
    predictions: list[Prediction] = []
    for turn, path in enumerate(sorted(merits, key=lambda p: (p not in failed, -merits[p], p))):
        if (len(predictions) < limit or turn < MIN_FILES_NAMED) and path in counts:
            predictions += _named_tests(evidence, reasons, path, merits[path], leads.failed)
        else:  # it stands where its middle test would
            score = chance(merits[path], _MIDDLE_GAP, counts.get(path, 0) // 2 + 1, path in failed)
            node = evidence.nearest.get(path, (path, LOADING))
            why = reasons.why(path, node, False, path in failed)
            predictions.append(Prediction(path, None, score, why))
    return sorted(predictions, key=lambda prediction: -prediction.score)


def _named_tests(
    evidence: Weighing,
    reasons: "_Reasons",
    path: str,
    file_merit: float,
    failed: Collection[Identity],
) -> Iterator[Prediction]:
    weighed = [(merit(CASE, each.signs), each) for each in evidence.cases(path)]
    weighed.sort(key=lambda pair: -pair[0])
    for place, (worth, (case, _, tied)) in enumerate(weighed, 1):
        has_failed = any(
            key in failed for key in ((path, case.name), (None, case.name), (path, None))
        )
        score = chance(file_merit, weighed[0][0] - worth, place, has_failed)
        why = reasons.why(path, tied, tied == case.body and tied[1] != LOADING, has_failed)
        yield Prediction(path, case.name, score, why)


class _Reasons:
    """A trail in words that a person can check: "calls parse, which you changed (a.py:3)"."""

    def __init__(self, graph: Graph, leads: Leads, evidence: Weighing) -> None:
        self._graph, self._leads, self._evidence = graph, leads, evidence

    def why(self, path: str, node: Node, is_the_test: bool, failed: bool) -> str:
        leads = self._leads
        trails = [trail for trail in (leads.ties, leads.selected) if node in trail]
        if path in leads.siblings and self._evidence.strength(node) < FAINTEST:
            why = f"its file is named after {leads.siblings[path]}"
        elif trails:
            why = self._tell(max(trails, key=lambda trail: trail[node].strength), node, is_the_test)
        else:
            why = leads.whole.get(path, "it may inherit a test that is affected")
        return f"{why}; it failed lately" if failed else why

    def _tell(self, trail: Trail, node: Node, is_the_test: bool) -> str:
        """The test itself goes unnamed."""
        hop, named = trail[node], self._label(node)
        if hop.link is Link.EDITED:
            return _with_place(f"{_words(hop)} {'it' if is_the_test else named}", hop)
        subject = "" if is_the_test else "its file " if node[1] == LOADING else f"{named} "
        clauses: list[str] = []
        while hop.source:
            label = self._label(hop.source)
            if label != named or not clauses:
                clauses.append(f"{_words(hop)} {label}")
            hop, named = trail[hop.source], label
        if len(clauses) > _MAX_HOPS:
            steps = len(clauses) - _MAX_HOPS + 2
            clauses[_MAX_HOPS - 2 :] = [f"leads in {steps} steps to {named}"]
        return subject + ", which ".join([*clauses, _with_place(_words(hop), hop)])

    def _label(self, node: Node) -> str:
        path, at = node
        if at in (LOADING, MODULE):
            return path
        unit = self._graph.unit(node)
        if unit is None:
            return str(at).lstrip(".")
        noun = (language_of(path) or UNKNOWN).tests.fixture_noun
        return f"the {noun} {unit.name}" if unit.role == "fixture" else unit.qualified


def _words(hop: Hop) -> str:
    return hop.link.value.format(hop.detail)


def _with_place(text: str, hop: Hop) -> str:
    return f"{text} ({hop.place})" if hop.place else text
