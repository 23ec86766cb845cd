"""The tests of a file, under the names that their runner gives them."""

from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.kinds import kind_of
from forge_analyzers.predict.graph.edges import LOADING, Graph, Node
from forge_analyzers.predict.graph.names import TooWide
from forge_analyzers.predict.paths import family_of
from forge_analyzers.predict.records import Unit, runner_name

_MAX_ANCESTORS = 50
_NOT_TEST_BASES = frozenset(("object", "Generic", "ABC", "Protocol"))


class Case(NamedTuple):
    name: str | None
    body: Node  # its code, which for an inherited test is in a base class
    around: tuple[Node, ...]  # the class or suites whose set-up it runs under, and the file


def cases_of(graph: Graph, path: str) -> list[Case]:
    units, family = graph.index.units(path), family_of(path)
    prefix = ""
    if family == "rust":
        from forge_analyzers.predict.resolve.rust import module_path

        prefix = "".join(f"{name}::" for name in module_path(path, graph.index.inventory)[1])
    cases: dict[str | None, Case] = {}
    around: dict[int, tuple[Node, ...]] = {0: ((path, LOADING),)}
    collected = {0: True}
    for at, unit in enumerate(units[1:], 1):
        outer = around.get(unit.parent, around[0])
        if unit.kind in ("class", "suite", "module"):
            around[at] = ((path, at), *outer)
            collected[at] = family != "python" or _is_collected(unit)
        if unit.role == "test" and collected.get(unit.parent, family == "javascript"):
            name = prefix + runner_name(unit, family)
            cases[name] = Case(name, (path, at), outer)
        if unit.kind == "class" and unit.bases and collected[at]:
            for test, body, _ in _tests_in(graph, (path, at)):
                name = f"{runner_name(unit, family)}::{test}"
                cases.setdefault(name, Case(name, body, around[at]))
    for case in _imported(graph, path) if family == "python" else ():
        cases.setdefault(case.name, case)
    if units[0].role == "test" or not cases:
        cases[None] = Case(None, (path, LOADING), ())
    return list(cases.values())


def heirs(graph: Graph, classes: list[Node]) -> set[str]:
    """The files with a class that may descend from one of these, or that import one."""
    names = {unit.name for node in classes if (unit := graph.unit(node))}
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


def _is_collected(unit: Unit) -> bool:
    """pytest takes a class for its name, unittest for its base; a mixin has neither."""
    bases = [base for base in unit.bases if base not in _NOT_TEST_BASES]
    by_base = any(not base.endswith("Mixin") for base in bases)
    return unit.name.startswith("Test") or by_base


def _tests_in(graph: Graph, node: Node) -> Iterator[tuple[str, Node, Node]]:
    """The name, body and class of each test that a class has or inherits, the nearest first."""
    ancestors = [node]
    for ancestor in ancestors:
        path, unit = ancestor[0], graph.unit(ancestor)
        if unit is None or len(ancestors) > _MAX_ANCESTORS:
            continue
        for at, member in enumerate(
            graph.index.units(path) if graph.index.test_counts.get(path) else ()
        ):
            if member.parent == ancestor[1] and member.role == "test":
                yield member.name, (path, at), ancestor
        for base in unit.bases:
            ancestors += [n for n in _defined_with_tests(graph, path, base) if n not in ancestors]


def _imported(graph: Graph, path: str) -> Iterator[Case]:
    """pytest also runs a class of tests in each file that imports it."""
    own = {unit.name for unit in graph.index.units(path)}
    for entry in graph.index.imports(path):
        if "Test" in entry.name and entry.alias not in own:
            for node in _defined_with_tests(graph, path, entry.alias):
                if (unit := graph.unit(node)) and _is_collected(unit._replace(name=entry.alias)):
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
