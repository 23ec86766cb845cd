"""The selected tests in order, each with its chance of failing and a reason."""

from collections.abc import Iterator

from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.predict.graph.edges import FAINTEST, LOADING, MODULE, Graph, Node, Trail
from forge_analyzers.predict.order.signs import CASE, FILE, Leads, Weighing, chance, merit
from forge_analyzers.predict.records import Prediction

MAX_NAMED = 4000  # tests; past that, the remaining files are given whole
MAX_NAMED_OF_ALL = 250  # the same, when all of a larger suite is selected
MIN_FILES_NAMED = 5
_MAX_HOPS = 6  # that a reason spells out
_MIDDLE_GAP = sum(CASE) / 2  # the merit that a middling test lacks beside the best of its file


def order(graph: Graph, leads: Leads) -> list[Prediction]:
    """Test by test in the likeliest files, and the rest as whole files."""
    evidence, counts = Weighing(graph, leads), graph.index.test_counts
    merits = {path: merit(FILE, signs) for path, signs in evidence.files.items()}
    total = sum(counts.get(path, 0) for path in merits)
    limit = MAX_NAMED_OF_ALL if leads.too_wide and total > MAX_NAMED else MAX_NAMED
    failed = {path for path, _ in leads.failed}
    predictions: list[Prediction] = []
    for turn, path in enumerate(sorted(merits, key=lambda p: (p not in failed, -merits[p], p))):
        if (len(predictions) < limit or turn < MIN_FILES_NAMED) and path in counts:
            predictions += _named_tests(evidence, path, merits[path])
        else:  # it stands where its middle test would
            score = chance(merits[path], _MIDDLE_GAP, counts.get(path, 0) // 2 + 1, path in failed)
            node = evidence.nearest.get(path, (path, LOADING))
            why = _why(evidence, path, node, False, path in failed)
            predictions.append(Prediction(path, None, score, why))
    return sorted(predictions, key=lambda prediction: -prediction.score)


def _named_tests(evidence: Weighing, path: str, file_merit: float) -> Iterator[Prediction]:
    weighed = [(merit(CASE, each.signs), each) for each in evidence.cases(path)]
    weighed.sort(key=lambda pair: -pair[0])
    for place, (worth, (case, _, tied)) in enumerate(weighed, 1):
        keys = ((path, case.name), (None, case.name), (path, None))
        failed = not evidence.leads.failed.isdisjoint(keys)
        score = chance(file_merit, weighed[0][0] - worth, place, failed)
        why = _why(evidence, path, tied, tied == case.body and tied[1] != LOADING, failed)
        yield Prediction(path, case.name, score, why)


def _why(evidence: Weighing, path: str, node: Node, is_the_test: bool, failed: bool) -> str:
    leads = evidence.leads
    trails = [trail for trail in (leads.ties, leads.selected) if node in trail]
    if path in leads.siblings and evidence.strength(node) < FAINTEST:
        why = f"its file is named after {leads.siblings[path]}"
    elif trails:
        strongest = max(trails, key=lambda trail: trail[node].strength)
        why = _in_words(evidence.graph, strongest, node, is_the_test)
    else:
        why = leads.whole.get(path, "it may inherit a test that is affected")
    return f"{why}; it failed lately" if failed else why


def _in_words(graph: Graph, trail: Trail, node: Node, is_the_test: bool) -> str:
    """What a person can check: "calls parse, which you changed (a.py:3)"."""
    hop, named = trail[node], _label(graph, node)
    subject = "" if is_the_test else "its file " if node[1] == LOADING else f"{named} "
    clauses: list[str] = []
    while hop.source:
        label = _label(graph, hop.source)
        if label != named or not clauses:
            clauses.append(f"{hop.link} {label}")
        hop, named = trail[hop.source], label
    place = f" ({hop.place})" if hop.place else ""
    if not clauses and hop.place is not None:
        return f"{hop.link} {'it' if is_the_test else named}{place}"
    if len(clauses) > _MAX_HOPS:
        clauses[_MAX_HOPS - 2 :] = [f"leads in {len(clauses) - _MAX_HOPS + 2} steps to {named}"]
    return subject + ", which ".join([*clauses, hop.link + place])


def _label(graph: Graph, node: Node) -> str:
    path, at = node
    if (unit := graph.unit(node)) is None:
        return path if at in (LOADING, MODULE) else str(at).lstrip(".")
    noun = (language_of(path) or UNKNOWN).tests.fixture_noun
    return f"the {noun} {unit.name}" if unit.role == "fixture" else unit.qualified
