"""The tests of a file, under the names that their runner gives them."""

from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.code.languages.units import UnitReader, unit_reader
from forge_analyzers.code.paths import kind_of
from forge_analyzers.code.syntax.outline import TITLED
from forge_analyzers.predict.graph.edges import Graph
from forge_analyzers.predict.graph.links import LOADING, Node
from forge_analyzers.predict.graph.names import TooWide

_MAX_ANCESTORS = 50


class Case(NamedTuple):
    name: str | None
    body: Node  # its code, which for an inherited test is in a base class
    around: tuple[Node, ...]  # the class or suites whose set-up it runs under, and the file


def cases_of(graph: Graph, path: str) -> list[Case]:
    units, resolver = graph.index.units(path), graph.names.resolver(path)
    reader, prefix = unit_reader(language_of(path) or UNKNOWN), resolver.test_prefix(path)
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
                if (unit := graph.unit(node)) and reader.is_collected(
                    unit._replace(name=entry.alias)
                ):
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
