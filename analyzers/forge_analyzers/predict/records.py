"""What the index holds about a file, and what a prediction is."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

Role = Literal[
    "",
    "test",  # on a suite or a file: it holds tests whose names are computed
    "fixture",  # found by its name with no import: a pytest fixture, a Rust macro
    "hook",  # takes effect without being named: `init()`, an autouse fixture, a registered handler
    "override",  # a member that code elsewhere may call without naming it
]

# Terms that no text has.
COMPUTED_IMPORT = "<import>"
AT_IMPORT = "^"  # before a name that is called when the file is loaded

# Given the files as they are read, and their number; it hands each on.
Progress = Callable[[Iterable[Any], int], Iterable[Any]]
Identity = tuple[str | None, str | None]  # a test's path and name


class Unit(NamedTuple):
    """A definition outside any function. A file's first unit is the code that is in no other."""

    name: str
    qualified: str
    kind: str  # a `SymbolKind`, or "file"
    start: int
    end: int
    parent: int  # index of the unit around it
    owner: str  # the type that it is a member of; "" if it is not a member
    bases: tuple[str, ...]
    role: Role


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


def runner_name(unit: Unit, family: str) -> str:
    """A test or a class of tests as its runner spells it, apart from Rust's module path."""
    if unit.kind in ("suite", "test"):
        return unit.qualified
    if family == "java":
        *classes, last = unit.qualified.split(".")
        is_class = unit.kind == "class" or not classes
        return "$".join([*classes, last]) if is_class else f"{'$'.join(classes)}::{last}"
    return unit.qualified.replace(".", "::")
