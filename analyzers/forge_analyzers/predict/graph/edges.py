"""Who uses what, worked out from the index for the few definitions that a search visits."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from forge_analyzers.base.names import stem_of
from forge_analyzers.code.languages import UNKNOWN, family_of, language_of
from forge_analyzers.code.paths import is_test_support
from forge_analyzers.code.syntax.units import Unit
from forge_analyzers.predict.graph.names import NameTable, Packages
from forge_analyzers.predict.index.lookup import Index
from forge_analyzers.predict.index.store import (
    AT_IMPORT,
    REQUESTS,
    SERVES,
    member_spellings,
    spellings,
    unit_at,
)

# A path, and in it: a unit's index; a name that no unit has, as it is imported or was removed
# (with a dot in front for a member); LOADING; or MODULE.
Node = tuple[str, int | str]
LOADING = 0  # the code that runs when the file is imported
MODULE = -1  # the module as a value, from which any name may be taken

# The share of an effect that passes along each kind of edge.
CALL = 0.8
MENTION = 0.6
IMPLICIT_MEMBER = 0.3  # to the class, from a member that is called without being named
NAMED_MEMBER = 0.05  # the same, from one whose callers can be followed
WHOLE_MODULE = 0.05
IMPORT = 0.3
SIDE_EFFECT = 0.02
FAINTEST = 0.0005  # a weaker tie says nothing about the order


class Edge(NamedTuple):
    user: Node
    weight: float
    link: str  # what the user does with the node, as a reason words it


class Hop(NamedTuple):
    """How a search came to a node."""

    strength: float
    link: str  # what this node does with `source`
    source: Node | None = None  # None where a search starts
    place: str | None = None  # of an edit; empty for a whole file


Trail = dict[Node, Hop]


AMBIGUITY = 0.5  # the power of the number of members with one name, by which a match is divided
CROWD = 0.15  # the same, for the number of users
STRANGER = 0.35  # what is left of a match by name, in a file that never names the member's type

_NODE_WORK = 80

Use = tuple[str, int, str]  # a path, a unit, and the term that it holds


class Graph:
    """Its edges are found when a search asks for them, within an allowance of work."""

    def __init__(self, index: Index, gone: list[str]) -> None:
        self.index = index
        self.names = NameTable(index, gone)
        self.loaded = Loaded(self)
        self._packages: dict[str, Packages] = {}
        self._edges: dict[tuple[Node, bool], list[Edge]] = {}
        # Listing a large repository takes time, so less is left for searching it.
        self.generosity = max(1.0, 25 - len(index.blobs) / 100)

    def allow(self, work: int) -> None:
        """Past this much work from now, `edges` raises `TooWide`."""
        self.names.allowance = int(work * self.generosity)

    def packages(self, path: str) -> Packages:
        """Those of the file's family."""
        return self._packages.setdefault(family_of(path), Packages(self.names, path))

    def unit(self, node: Node) -> Unit | None:
        path, at = node
        return self.index.units(path)[at] if isinstance(at, int) and at > 0 else None

    def edges(self, node: Node, every: bool) -> list[Edge]:
        """Enough to reach all that the node can break; with `every`, also its likely callers."""
        if not family_of(node[0]):
            return []
        unit = self.unit(node)
        if unit and (unit.kind in ("test", "suite") or (unit.role == "test" and unit.owner)):
            return []
        key = (node, every and bool(unit and unit.owner))
        if key not in self._edges:
            self.names.spend(_NODE_WORK)
            self._edges[key] = list(self._find(node, unit, every))
            self.names.spend(2 * len(self._edges[key]))
        return self._edges[key]

    def _find(self, node: Node, unit: Unit | None, every: bool) -> Iterator[Edge]:
        path, at = node
        if at == LOADING:
            yield from self._loading(path)
        elif at == MODULE:
            yield from self._module(path)
        elif isinstance(at, str):
            yield from self._callers(path, at[1:]) if at[0] == "." else self._users(path, at)
        elif unit and self.names.resolver(path).is_followed(unit):
            yield from (
                self._member(path, unit, every) if unit.owner else self._top_level(path, unit)
            )
            if not unit.owner or self.loaded.serves(path, at):
                yield from self.loaded.edges(path, at, unit)

    def _top_level(self, path: str, unit: Unit) -> Iterator[Edge]:
        resolver = self.names.resolver(path)
        users = self._users(path, unit.name, anywhere=unit.role == "fixture")
        # Settings name the module of a route table, but only a request goes on to its views.
        is_table = (
            unit.kind == "variable"
            and self.index.frameworks.declares_routes(path)
            and self.index.frameworks.loads_name(path, unit.name)
        )
        yield from (edge for edge in users if not (is_table and edge.user == (path, MODULE)))
        if unit.role == "hook" or path in resolver.preloaded:
            yield Edge((path, LOADING), MENTION if self.index.is_test(path) else IMPORT, "sets up")
        if unit.role == "fixture" and self._overrides_a_fixture(path, unit.name):
            yield Edge((path, LOADING), IMPORT, "overrides")
        # A subclass that nothing names is found through its base, by whoever has imported it.
        unnamed = unit.bases and all(edge.user[1] == MODULE for edge in users)
        if unnamed and not self.index.is_test(path):
            yield Edge((path, LOADING), SIDE_EFFECT, "defines")
            for base in unit.bases if not resolver.modules_are_values else ():
                for node in self.names.definitions(path, base):
                    yield Edge(node, SIDE_EFFECT, "is implemented by")

    def _overrides_a_fixture(self, path: str, name: str) -> bool:
        """If it does, the fixtures further up that ask for that name get this one."""
        resolver, users = self.names.resolver(path), self.index.mentions(name, f"{name}.")
        return any(user != path and resolver.shares(path, user) for user in users)

    def _member(self, path: str, unit: Unit, every: bool) -> Iterator[Edge]:
        """To its callers and its type. Whoever uses a member has its object, so none is lost."""
        language = language_of(path) or UNKNOWN
        constructs = unit.name in language.definitions.constructors or unit.name == unit.owner
        unnamed = constructs or unit.name in language.definitions.implicit_members
        by_name = (
            not (unnamed or self.names.resolver(path).has_reflection)
            and (unit.kind, unit.role) == ("method", "")
            and self._namesakes(unit.name) == 1
        )
        is_sought = (every or by_name) and not unnamed
        callers = self._callers(path, unit.name, unit.owner) if is_sought else []
        yield from callers
        if by_name:
            return
        weight = NAMED_MEMBER if callers and not unit.role else IMPLICIT_MEMBER
        if constructs or (self.index.is_test(path) and not callers):
            weight = CALL
        owners = [(path, unit.parent)] if unit.parent else self.names.definitions(path, unit.owner)
        yield from (Edge(owner, weight, "has") for owner in owners)
        if not owners:  # it is attached to something from elsewhere
            yield Edge((path, LOADING), SIDE_EFFECT, "sets up")
            yield Edge((path, unit.owner), weight, "has")

    def _namesakes(self, name: str) -> int:
        return self.index.frequency(f"member {name}")

    def _callers(self, path: str, name: str, owner: str = "") -> list[Edge]:
        family, terms = family_of(path), member_spellings(name, language_of(path) or UNKNOWN)
        self.names.spend(2 * self.index.frequency(*terms))
        uses = [
            (user, unit, term)
            for user, units in self.index.mentions(*terms).items()
            if family_of(user) == family
            for unit, term in units.items()
        ]
        naming = (*spellings(owner), f"import {owner}")
        others = {user for user, _, _ in uses if owner and user != path}
        strangers = {user for user in others if not self.index.holders(user, *naming)}
        return self._weighted(path, name, uses, self._namesakes(name), strangers)

    def _users(self, path: str, name: str, anywhere: bool = False) -> list[Edge]:
        """The units that can see the file's definition of `name`, and hold that name."""
        index, names, family = self.index, self.names, family_of(path)
        is_support = stem_of(path) in (language_of(path) or UNKNOWN).tests.test_support_files
        anywhere &= not (index.is_test(path) or is_support)
        bare, dotted = spellings(name)[:3], spellings(name)[3:]
        names.spend(index.frequency(*bare) + index.frequency(*dotted))
        uses = []
        for user, units in index.mentions(*bare).items():
            if family_of(user) == family and (anywhere or names.sees(user, path, name)):
                uses += [(user, unit, term) for unit, term in units.items()]
        for user, units in index.mentions(*dotted).items():
            if family_of(user) == family:
                qualified = names.qualified(user, list(units), path, name)
                uses += [(user, unit, units[unit]) for unit in qualified]
        own, is_imported = index.units(path), bool(names.bindings(path, name))
        is_gone = not (is_imported or any(unit.name == name for unit in own))
        edges = self._weighted(path, name, uses, 1, set())
        for user in index.mentions(f"import {name}"):
            for entry in names.bindings(user, "") + names.bindings(user, name) * is_gone:
                if entry.name == name and names.takes(user, entry, path):
                    if entry.alias not in ("", name):
                        edges.append(Edge((user, entry.alias), 1.0, "stands for"))
                    if is_gone or not entry.alias:
                        at = unit_at(index.units(user), entry.start)
                        edges.append(Edge((user, at), MENTION, "imports"))
        return [*edges, Edge((path, MODULE), WHOLE_MODULE, "holds")]

    def _weighted(
        self, path: str, name: str, uses: list[Use], namesakes: int, strangers: set[str]
    ) -> list[Edge]:
        crowd = max(len(uses), 1) ** -CROWD
        doubt = max(namesakes, 1) ** -AMBIGUITY
        heirs = self.index.mentions(f"extends {name}")
        edges = []
        for user, unit, term in uses:
            weight, verb = (CALL, "call") if term[-1] == "(" else (MENTION, "use")
            if unit in heirs.get(user, ()):
                weight, verb = CALL, "extend"
            weight *= crowd * (doubt**0.5 if user == path else doubt)
            weight *= STRANGER if user in strangers else 1
            link = f"may {verb}" if namesakes > 1 or user in strangers else f"{verb}s"
            edges.append(Edge((user, unit), weight, link))
        # A decorator, or a call in a constant's value, can stop the whole file from loading.
        eager = self.index.mentions(AT_IMPORT + name).keys() & {user for user, _, _ in uses}
        return edges + [
            Edge((user, LOADING), SIDE_EFFECT, "runs at import") for user in sorted(eager)
        ]

    def _loading(self, path: str) -> Iterator[Edge]:
        resolver = self.names.resolver(path)
        users = [user for user, _, _ in self.names.importers(path, resolver)]
        yield from (Edge((user, LOADING), IMPORT, "imports") for user in dict.fromkeys(users))
        loaders = resolver.loaders(path)
        for folder in resolver.preloaded.get(path, ()):
            loaders = [*loaders, *(t for t in self.packages(path).tests if t.startswith(folder))]
        yield from (Edge((user, LOADING), IMPORT, "is loaded with") for user in loaders)
        yield from self.loaded.edges(path, LOADING, None)
        yield from self._named_in_text(path)

    def _module(self, path: str) -> Iterator[Edge]:
        """Users that take the module whole: `vars(module)`, a default export, `require(...)()`."""
        index, resolver = self.index, self.names.resolver(path)
        if not resolver.modules_are_values:
            return
        for at in sorted(index.holders(path, "globals(", "eval(", ".modules")):
            yield Edge((path, at), MENTION, "looks up names in")
        for user, entry, name in self.names.importers(path, resolver):
            if not name and entry.alias not in ("", *resolver.dotted_ending(path)):
                for taker, alias in self.names.takers(user, entry.alias):
                    bare = sorted(index.holders(taker, alias))
                    yield from (Edge((taker, unit), MENTION, "uses") for unit in bare)
            if entry.exported or name == "*" or resolver.hands_on_imports(user):
                yield Edge((user, MODULE), CALL, "re-exports")
            if name not in ("", "default"):
                continue
            if not entry.alias:
                yield Edge((user, unit_at(index.units(user), entry.start)), CALL, "imports")
            elif name == "default" or entry.exported or resolver.exports_anything(path):
                yield Edge((user, entry.alias), 1.0, "stands for")
            else:
                bare = sorted(index.holders(user, entry.alias, f"{entry.alias}("))
                yield from (Edge((user, unit), MENTION, "uses") for unit in bare)
        yield from self._named_in_text(path)

    def _named_in_text(self, path: str) -> Iterator[Edge]:
        """A dotted path that ends at the module, as in settings or `pytest_plugins`."""
        ending = self.names.resolver(path).dotted_ending(path)
        if len(ending) == 2:
            package, name = ending
            self.names.spend(2 * self.index.frequency(f".{name}"))
            for user, units in self.index.mentions(f".{name}").items():
                if family_of(user) != family_of(path):
                    continue
                both = units.keys() & self.index.holders(user, f"{package}.", f".{package}.")
                yield from (Edge((user, unit), MENTION, "names") for unit in sorted(both))


ANY_REQUEST = 0.04  # to a test that sends some request; `routes.py` finds which
ANY_TEST = 0.015  # to a test that only runs in the same application

_AT_START = ("settings", "migration", "model", "start")
_ON_REQUEST = ("route", "middleware", "template")


class Loaded:
    """Edges that no import shows: from what a framework loads by name, to the tests it serves."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._index = graph, graph.index

    def edges(self, path: str, at: int, unit: Unit | None) -> Iterator[Edge]:
        """For a top-level unit, or with none for the code that runs when the file is loaded."""
        index = self._index
        loads = index.frameworks.loads_of(path)
        taken = [load for load in loads if unit is None or load.convention.takes(unit.name)]
        purposes = {load.convention.purpose for load in taken}
        starts = any(
            load.convention.purpose in _AT_START and index.frequency(*load.framework.signs)
            for load in taken
        )
        # Any code may render a template that uses one of the file's names.
        if unit and any(load.convention.purpose == "template" for load in loads):
            starts = True
        if starts and not index.is_test(path):
            for test in self._graph.packages(path).tests_near(path):
                yield Edge((test, LOADING), ANY_TEST, "runs in an application that loads")
        if starts or purposes.intersection(_ON_REQUEST) or self.serves(path, at):
            yield from self.requests(path)
        if "command" in purposes and any(load.convention.under for load in taken):
            for user in self._index.spelling(stem_of(path)):
                if user[0] != path and family_of(user[0]) == family_of(path):
                    yield Edge(user, CALL, f'names the command "{stem_of(path)}", which is')

    def serves(self, path: str, at: int | str) -> bool:
        """Whether the unit declares a route. A test's own routes serve only that test."""
        return at in self._index.mentions(SERVES).get(path, ()) and not self._index.is_test(path)

    def requests(self, path: str) -> list[Edge]:
        """To the tests that may send a request to the application that has the file."""
        family = family_of(path)
        senders = [node for node in self.senders if not family or family_of(node[0]) == family]
        return [Edge(node, ANY_REQUEST, "sends a request that may reach") for node in senders]

    @cached_property
    def senders(self) -> list[Node]:
        """The test code that sends requests."""
        index = self._index
        return [
            (path, at)
            for path, units in index.mentions(REQUESTS).items()
            if index.is_test(path) or is_test_support(path)
            for at in sorted(units)
            if not self.serves(path, at)
        ]
