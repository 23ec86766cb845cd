"""The tests of each selected file, the signs that they will fail, and what each sign is worth.

A sign runs from 0 to 1. A *share* is relative to the best file or test. benchmarks/fit_impact.py
fits the weights, apart from those marked as set by judgement.
"""

from collections.abc import Iterable, Iterator
from math import exp, log, sqrt
from operator import mul
from typing import NamedTuple

from forge_analyzers.code.languages import UNKNOWN, family_of, language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.code.syntax.outline import TITLED
from forge_analyzers.code.syntax.units import UnitReader
from forge_analyzers.predict.graph.edges import FAINTEST, LOADING, Graph, Node, Trail
from forge_analyzers.predict.graph.edits import Edit
from forge_analyzers.predict.graph.names import TooWide
from forge_analyzers.predict.order.words import SharedWords, likenesses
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
_MAX_ANCESTORS = 50


class Leads(NamedTuple):
    """What the searches found."""

    edits: list[Edit]
    selected: Trail
    ties: Trail
    siblings: dict[str, str]  # test file, to the file that it is named after
    whole: dict[str, str]  # test files selected without a trail, and why
    too_wide: set[str]  # the families in which every test is selected
    failed: set[Identity]


class Case(NamedTuple):
    name: str | None
    body: Node  # its code, which for an inherited test is in a base class
    around: tuple[Node, ...]  # the class or suites whose set-up it runs under, and the file


class Weighed(NamedTuple):
    case: Case
    signs: CaseSigns
    tied: Node  # through which it is tied most strongly


class Weighing:
    def __init__(self, graph: Graph, leads: Leads) -> None:
        graph.allow(_INHERITANCE_WORK)
        self.graph, self.leads = graph, leads
        self._shared = SharedWords(graph, leads.edits, leads.ties)
        self._words, self._names = self._shared.stems(), self._shared.names()
        self.nearest: dict[str, Node] = {}  # each file's most strongly tied node
        self.files = self._weigh_files(_selected_files(graph, leads))

    def cases(self, path: str) -> list[Weighed]:
        """The selected tests of the file."""
        leads, found = self.leads, []
        is_whole = path in leads.whole or path in leads.siblings
        apart = self._shared.within(path)
        for case in cases_of(self.graph, path):
            nodes = (case.body, *case.around)
            if is_whole or any(node in leads.selected for node in nodes):
                strengths = [self.strength(n) * AROUND**depth for depth, n in enumerate(nodes)]
                strength, trust = max(strengths), self._trust(path, max(strengths))
                shares = (self._words.tests, self._names.tests, apart)
                signs = CaseSigns(_tie(strength), *(s.get(case.body, 0) * trust for s in shares))
                found.append(Weighed(case, signs, nodes[strengths.index(strength)]))
        return found

    def strength(self, node: Node) -> float:
        if hop := self.leads.ties.get(node):
            return hop.strength
        hop = self.leads.selected.get(node)
        return min(hop.strength, FAINTEST) if hop else 0.0

    def _weigh_files(self, paths: set[str]) -> dict[str, FileSigns]:
        leads = self.leads
        strongest, sums, words = (dict.fromkeys(paths, 0.0) for _ in range(3))
        # In a source file that holds tests too, the ties of its other code say nothing of them.
        mixed = {
            path
            for path in paths
            if (language_of(path) or UNKNOWN).tests.inline_tests and kind_of(path) != "test"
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
        alike = likenesses(self.graph, leads.edits, paths)
        files = {}
        for path in paths:
            names = 0 if path in mixed else self._names.files.get(path, 0)
            shared = (words[path], self._words.files.get(path, 0), names)
            trust = self._trust(path, strongest[path])
            others = (sign * trust for sign in (*shared, *alike.get(path, (0, 0, 0))))
            files[path] = FileSigns(_tie(strongest[path]), sqrt(sums[path] / most), *others)
        return files

    def _is_a_test(self, node: Node) -> bool:
        unit = self.graph.unit(node)
        return unit is not None and unit.role == "test"

    def _trust(self, path: str, strength: float) -> float:
        return 1.0 if strength or family_of(path) in self.leads.too_wide else UNTIED


def _selected_files(graph: Graph, leads: Leads) -> set[str]:
    """With those that may inherit or import a class whose tests are reached."""
    index = graph.index
    reached = [n for n in leads.selected if index.test_counts.get(n[0]) or index.is_test(n[0])]
    units = (graph.unit(node) for node in reached if family_of(node[0]) not in leads.too_wide)
    classes = {
        unit.name if unit.kind == "class" else unit.owner
        for unit in units
        if unit and (unit.kind == "class" or (unit.role == "test" and unit.owner))
    }
    paths = {path for path, _ in reached} | _heirs(graph, classes)
    return {*filter(index.is_test, paths), *leads.siblings, *leads.whole}


def _tie(strength: float) -> float:
    return 1 - log(strength) / log(FAINTEST) if strength > FAINTEST else 0.0


def cases_of(graph: Graph, path: str) -> list[Case]:
    """The tests of a file, under the names that their runner gives them."""
    units, resolver = graph.index.units(path), graph.names.resolver(path)
    reader, prefix = (language_of(path) or UNKNOWN).indexing.unit_reader, resolver.test_prefix(path)
    cases: dict[str | None, Case] = {}
    around: dict[int, tuple[Node, ...]] = {0: ((path, LOADING),)}
    collected = {0: True}
    for at, unit in enumerate(units[1:], 1):
        outer = around.get(unit.parent, around[0])
        if unit.kind in ("class", "suite", "module"):
            around[at] = ((path, at), *outer)
            collected[at] = reader.is_collected(unit)
        if unit.role == "test" and collected.get(unit.parent, unit.kind in TITLED):
            name = prefix + reader.runner_name(unit)
            cases[name] = Case(name, (path, at), outer)
        if unit.kind == "class" and unit.bases and collected[at]:
            for test, body, _ in _tests_in(graph, (path, at)):
                name = f"{reader.runner_name(unit)}::{test}"
                cases.setdefault(name, Case(name, body, around[at]))
    for case in _imported(graph, path, reader) if resolver.runs_imported_tests else ():
        cases.setdefault(case.name, case)
    if units[0].role == "test" or not cases:
        cases[None] = Case(None, (path, LOADING), ())
    return list(cases.values())


def _heirs(graph: Graph, names: set[str]) -> set[str]:
    """The files with a class that may descend from one of these names, or that import one."""
    pending, files = sorted(names), set()
    for name in pending:
        found = set()
        for path, units in graph.index.mentions(f"extends {name}").items():
            files.add(path)
            found |= {graph.index.units(path)[at].name for at in units}
        for path in graph.index.mentions(f"import {name}"):
            files.add(path)
            found |= {entry.alias for entry in graph.index.imports(path) if entry.name == name}
        pending += found - names
        names |= found
    return files


def _tests_in(graph: Graph, node: Node) -> Iterator[tuple[str, Node, Node]]:
    """The name, body and class of each test that a class has or inherits, the nearest first."""
    ancestors = [node]
    for ancestor in ancestors:
        path, unit = ancestor[0], graph.unit(ancestor)
        if unit is None or len(ancestors) > _MAX_ANCESTORS:
            continue
        members = graph.index.units(path) if graph.index.test_counts.get(path) else []
        for at, member in enumerate(members):
            if member.parent == ancestor[1] and member.role == "test" and member.kind not in TITLED:
                yield member.name, (path, at), ancestor
        for base in unit.bases:
            ancestors += [n for n in _defined_with_tests(graph, path, base) if n not in ancestors]


def _imported(graph: Graph, path: str, reader: UnitReader) -> Iterator[Case]:
    """The tests of the classes that the file imports."""
    own = {unit.name for unit in graph.index.units(path)}
    for entry in graph.index.imports(path):
        if "Test" in entry.name and entry.alias not in own:
            for node in _defined_with_tests(graph, path, entry.alias):
                unit = graph.unit(node)
                if unit and reader.is_collected(unit._replace(name=entry.alias)):
                    for test, body, holder in _tests_in(graph, node):
                        yield Case(f"{entry.alias}::{test}", body, (node, holder, (path, LOADING)))


def _defined_with_tests(graph: Graph, path: str, name: str) -> list[tuple[str, int]]:
    """Classes outside the tests' own files are passed over: `TestCase` has a long line of them."""
    index = graph.index
    try:
        found = graph.names.definitions(path, name)
    except TooWide:
        return []
    return [node for node in found if index.test_counts[node[0]] or kind_of(node[0]) == "test"]
