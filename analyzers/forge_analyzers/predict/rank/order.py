"""From the evidence about each test to its chance of failing, and the order of them all."""

from collections.abc import Collection
from math import exp, log
from typing import NamedTuple

from forge_analyzers.predict.graph.edges import LOADING, Graph, Node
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
SURE_TIE = 0.3  # a test tied this strongly is selected, whatever the cautious search says

MAX_NAMED = 4000  # tests; past that, the remaining files are given whole
MAX_NAMED_OF_ALL = 250  # the same, when all of a larger suite is selected
_INHERITANCE_WORK = 2_000_000


class Leads(NamedTuple):
    selected: Trail
    ties: Trail
    words: dict[Node, float]
    siblings: dict[str, str]  # test file, to the file that it is named after
    whole: dict[str, str]  # test files selected without a trail, and why
    everything: bool
    failed: Collection[Identity]


def chance(signs: Signs) -> float:
    odds = BIAS + sum(map(float.__mul__, WEIGHTS, signs))
    return round(1 / (1 + exp(-odds)), 4)


def order(graph: Graph, evidence: Leads) -> list[Prediction]:
    graph.allow(_INHERITANCE_WORK)
    judge = _Judge(graph, evidence)
    files = judge.files()
    predictions: list[Prediction] = []
    total = sum(graph.index.test_counts.get(path, 0) for path in files)
    limit = MAX_NAMED if total <= MAX_NAMED or not evidence.everything else MAX_NAMED_OF_ALL
    for path in sorted(files, key=lambda path: (-files[path][0], path)):
        if len(predictions) < limit and path in graph.index.blobs:
            judged = (judge.case(path, case) for case in cases_of(graph, path))
            predictions += filter(None, judged)
        else:
            score, node = files[path]
            predictions.append(Prediction(path, None, score, judge.why_file(path, node)))
    return sorted(predictions, key=lambda prediction: -prediction.score)


class _Judge:
    def __init__(self, graph: Graph, evidence: Leads) -> None:
        self._graph, self._evidence = graph, evidence
        self._trails = [(t, Reasons(graph, t)) for t in (evidence.ties, evidence.selected)]
        self._failed = set(evidence.failed)
        self._failed_files = {path for path, _ in evidence.failed}

    def files(self) -> dict[str, tuple[float, Node | None]]:
        """The test files worth a look, each with its best unit's chance and that unit."""
        evidence, index = self._evidence, self._graph.index
        sure = [node for node, step in evidence.ties.items() if step.strength >= SURE_TIE]
        reached = [
            node
            for node in (*evidence.selected, *sure)
            if index.test_counts.get(node[0]) or index.is_test(node[0])
        ]
        paths = {path for path, _ in reached}
        if not evidence.everything:
            units = ((node[0], self._graph.unit(node)) for node in reached)
            classes = {(path, u.parent) for path, u in units if u and u.role == "test" and u.owner}
            classes |= {
                (p, at)
                for p, at in reached
                if isinstance(at, int) and at > 0 and index.units(p)[at].kind == "class"
            }
            paths |= heirs(self._graph, sorted(classes))
        paths = {*filter(index.is_test, paths), *evidence.siblings, *evidence.whole}
        best: dict[str, tuple[float, Node | None]] = dict.fromkeys(paths, (0.0, None))
        for node in (*evidence.ties, *evidence.selected, *evidence.words):
            if node[0] in best:
                worth = WEIGHTS.tie * _tie(
                    self._strength(node)
                ) + WEIGHTS.words * evidence.words.get(node, 0)
                if worth > best[node[0]][0] or (
                    worth == best[node[0]][0] and _first(node, best[node[0]][1])
                ):
                    best[node[0]] = worth, node
        return {
            path: (
                chance(
                    self._signs(
                        path,
                        self._strength(node) if node else 0.0,
                        node,
                        path in self._failed_files,
                    )
                ),
                node,
            )
            for path, (_, node) in best.items()
        }

    def case(self, path: str, case: Case) -> Prediction | None:
        evidence = self._evidence
        nodes = (case.body, *case.around)
        strength, _, tied = max(
            (self._strength(node) * AROUND**depth, -depth, node) for depth, node in enumerate(nodes)
        )
        chosen = path in evidence.whole or path in evidence.siblings
        if not (chosen or strength >= SURE_TIE or any(n in evidence.selected for n in nodes)):
            return None
        failed = not self._failed.isdisjoint(((path, case.name), (None, case.name), (path, None)))
        score = chance(self._signs(path, strength, case.body, failed))
        why = self._why(path, tied, tied == case.body)
        return Prediction(path, case.name, score, why + ("; it failed lately" if failed else ""))

    def why_file(self, path: str, node: Node | None) -> str:
        why = self._why(path, node or (path, LOADING), False)
        return why + ("; it failed lately" if path in self._failed_files else "")

    def _why(self, path: str, node: Node, is_own: bool) -> str:
        sibling = self._evidence.siblings.get(path)
        if self._strength(node) < FAINTEST and sibling:
            return f"its file is named after {sibling}"
        trail, reasons = max(
            self._trails, key=lambda t: t[0][node].strength if node in t[0] else -1
        )
        if node not in trail:
            return self._evidence.whole.get(path, "it may inherit a test that is affected")
        if trail[node].source is None and trail[node].verb.startswith("you "):
            subject = "it" if is_own and node[1] else reasons.label(node)
            you, did, *place = trail[node].verb.split(" ", 2)
            return " ".join([you, did, subject, *place])
        subject = (
            ""
            if is_own and node[1]
            else "its file "
            if node[1] == LOADING
            else f"{reasons.label(node)} "
        )
        return subject + reasons.of(node)

    def _strength(self, node: Node) -> float:
        step = self._evidence.ties.get(node)
        if step:
            return step.strength
        step = self._evidence.selected.get(node)
        return min(step.strength, FAINTEST) if step else 0.0

    def _signs(self, path: str, strength: float, body: Node | None, failed: bool) -> Signs:
        words = self._evidence.words.get(body, 0.0) if body else 0.0
        if not (strength or self._evidence.everything):
            words = 0.0  # the search was complete, so they are a coincidence
        sibling = path in self._evidence.siblings
        return Signs(_tie(strength), words, float(sibling), float(failed))


def _tie(strength: float) -> float:
    return 1 - log(strength) / log(FAINTEST) if strength > FAINTEST else 0.0


def _first(node: Node, other: Node | None) -> bool:
    return other is None or str(node[1]) < str(other[1])
