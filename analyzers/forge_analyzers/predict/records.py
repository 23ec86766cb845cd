"""What a prediction is, and how the index spells a name."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from forge_analyzers.code.languages.units import Unit

AT_IMPORT = "^"  # in the index, before a name that is called when the file is loaded
URL = "url "  # before the path of a URL that the code spells
ROUTE_NAME = "route "  # before the name by which it asks for one
REQUESTS = "sends requests"  # held by a unit with either, or that uses a framework's test client
SERVES = "serves requests"  # by one that declares a route

# Given the files as they are read, and their number; it hands each on.
Progress = Callable[[Iterable[Any], int], Iterable[Any]]
Identity = tuple[str | None, str | None]  # a test's path and name


class Prediction(NamedTuple):
    path: str
    name: str | None  # None for the whole file
    score: float  # a rough chance that it fails, given that the edit breaks something
    why: str


class Place(NamedTuple):
    path: str
    line: int | None  # None, as is `symbol`, for a whole file
    symbol: str | None


def unit_at(units: list[Unit], line: int) -> int:
    """The index of the innermost unit that holds the line."""
    return max((i for i, unit in enumerate(units) if unit.start <= line <= unit.end), default=0)


def spellings(name: str) -> tuple[str, ...]:
    """The index's terms for a name: first on its own, then after a dot.

    A term keeps a dot or an opening bracket that follows it, so `a.b(c)` is `a.`, `.b(` and `c`.
    """
    name = name.strip("#~?!=")
    return (name, f"{name}.", f"{name}(", f".{name}", f".{name}.", f".{name}(")
