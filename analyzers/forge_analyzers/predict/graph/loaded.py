"""Edges that no import shows: from what a framework loads by name, to the tests that it serves."""

from collections.abc import Callable, Iterator
from functools import cached_property

from forge_analyzers.base.names import stem_of
from forge_analyzers.code import frameworks
from forge_analyzers.code.languages import family_of
from forge_analyzers.code.languages.units import Unit
from forge_analyzers.code.paths import is_test_support
from forge_analyzers.predict.graph.links import CALL, LOADING, MENTION, Edge, Link, Node
from forge_analyzers.predict.graph.names import NameTable
from forge_analyzers.predict.graph.packages import Packages
from forge_analyzers.predict.records import REQUESTS, SERVES

ANY_REQUEST = 0.04  # to a test that sends some request; `routes.py` finds which
ANY_TEST = 0.015  # to a test that only runs in the same application

_AT_START = ("settings", "migration", "model", "start")
_ON_REQUEST = ("route", "middleware", "template")


class Loaded:
    def __init__(self, names: NameTable, packages: Callable[[str], Packages]) -> None:
        self._names, self._index, self._packages = names, names.index, packages

    def edges(self, path: str, at: int, unit: Unit | None) -> Iterator[Edge]:
        """For a top-level unit, or with none for the code that runs when the file is loaded."""
        loads = frameworks.loads_of(path)
        taken = [load for load in loads if unit is None or unit.name in load.convention.names]
        purposes = {load.convention.purpose for load in taken}
        starts = any(
            load.convention.purpose in _AT_START and self._index.frequency(*load.framework.signs)
            for load in taken
        )
        if starts and not self._index.is_test(path):
            tests = self._packages(path).tests_near(path)
            yield from (Edge((test, LOADING), ANY_TEST, Link.STARTS_WITH) for test in tests)
        if starts or purposes.intersection(_ON_REQUEST) or self.serves(path, at):
            yield from self.requests(path)
        if "command" in purposes and any(load.convention.under for load in taken):
            for user in self._index.spelling(stem_of(path)):
                if user[0] != path and family_of(user[0]) == family_of(path):
                    yield Edge(user, CALL, Link.RUNS_COMMAND, stem_of(path))
        if unit and any(load.convention.purpose == "template" for load in loads):
            self._names.spend(2 * len(self._index.inventory))
            yield from self.renderers(unit.name)

    def serves(self, path: str, at: int) -> bool:
        """Whether the unit declares a route. A test's own routes serve only that test."""
        return at in self._index.mentions(SERVES).get(path, ()) and not self._index.is_test(path)

    def requests(self, path: str) -> list[Edge]:
        """To the tests that may send a request to the application that has the file."""
        family = family_of(path)
        senders = [node for node in self._senders if not family or family_of(node[0]) == family]
        return [Edge(node, ANY_REQUEST, Link.MAY_REQUEST) for node in senders]

    def renderers(self, word: str) -> Iterator[Edge]:
        """To the code that names a template which has the word, or includes one that does."""
        words = [word]
        for needle in words:
            for path, text in self._templates.items():
                name = path.rpartition("/")[2]
                if needle in text and name not in words:
                    words.append(name)
                    users = self._index.spelling(name)
                    yield from (Edge(user, MENTION, Link.RENDERS, name) for user in users)

    @cached_property
    def _senders(self) -> list[Node]:
        index = self._index
        return [
            (path, at)
            for path, units in index.mentions(REQUESTS).items()
            if index.is_test(path) or is_test_support(path)
            for at in sorted(units)
            if not self.serves(path, at)
        ]

    @cached_property
    def _templates(self) -> dict[str, str]:
        paths = sorted(frameworks.templates_among(self._index.inventory))
        return self._index.texts([path for path in paths if path not in self._index.blobs])
