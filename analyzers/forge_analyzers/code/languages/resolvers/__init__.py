"""Which files an import means, and how else one file's code can reach another's."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from importlib import import_module
from typing import NamedTuple, Protocol

from forge_analyzers.code.languages import family_of
from forge_analyzers.code.syntax.outline import Import
from forge_analyzers.code.syntax.units import Unit

# The families whose imports are followed. Each has a module of its name here, with its class.
_FOLLOWED = ("go", "javascript", "jvm", "python", "rust")


class Catalog(Protocol):
    """What a resolver may ask of the index."""

    @property
    def inventory(self) -> Mapping[str, str | None]: ...
    @property
    def families(self) -> Mapping[str, list[str]]: ...
    def units(self, path: str) -> list[Unit]: ...
    def is_test(self, path: str) -> bool: ...
    def mentions(self, *terms: str) -> Mapping[str, Iterable[int]]: ...
    def packages(self) -> dict[str, str]: ...
    def texts(self, paths: list[str]) -> dict[str, str]: ...


class Target(NamedTuple):
    path: str
    name: str  # what is taken from the file: "" for the module itself, "*" for all its names


class Resolver:
    """As it stands, for a language whose imports are not followed: any file may use any name."""

    qualifies_freely = False  # `a.b.name` needs no import
    qualifies_neighbours = True  # `a.name` may mean a definition that the file shares
    has_reflection = True  # a member can be called without its name being written
    can_reexport = True
    modules_are_values = False  # code can take one whole, and look names up in it
    module_is_its_export = True  # a name bound to a whole module stands for its namesake there
    imports_any_file = False  # data and styles too
    runs_imported_tests = False  # a class of tests also runs in each file that imports it

    def __init__(self, index: Catalog, family: str, gone: list[str]) -> None:
        """Files that are `gone` still resolve, so that what imported them is found."""
        self.index = index
        self.paths = index.families.get(family, []) + [p for p in gone if family_of(p) == family]
        self.gone = gone

    def targets(self, path: str, entry: Import) -> list[Target]:
        return []

    def shares(self, user: str, path: str) -> bool:
        """Whether `user` has the names of `path` without an import."""
        return True

    def loaders(self, path: str) -> list[str]:
        """The files that depend on `path` without an import."""
        return self.paths

    @cached_property
    def preloaded(self) -> dict[str, list[str]]:
        """The files that a runner's settings have it load, each with the folders of its tests."""
        return {}

    def may_import(self, path: str) -> list[str]:
        """The files whose imports are worth resolving, to find those that import `path`."""
        return self.paths

    def is_followed(self, unit: Unit) -> bool:
        """False for a unit that nothing uses as a whole."""
        return True

    def hands_on_imports(self, path: str) -> bool:
        """Whether all that the file imports can be taken from it in turn."""
        return False

    def exports_anything(self, path: str) -> bool:
        """Whether the module itself may be any of its definitions, under any name."""
        return False

    def dotted_ending(self, path: str) -> list[str]:
        """The last two words of the file's dotted name, where code and strings may spell that."""
        return []

    def test_prefix(self, path: str) -> str:
        """What a runner puts before the name of each test in the file."""
        return ""


def resolver_for(index: Catalog, family: str, gone: list[str]) -> Resolver:
    chosen = Resolver
    if family in _FOLLOWED:
        chosen = getattr(import_module(f"{__name__}.{family}"), f"{family.title()}Resolver")
    return chosen(index, family, gone)
