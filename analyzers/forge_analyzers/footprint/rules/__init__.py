"""One module for each rule. Its docstring is its manual, and `check(facts)` yields its hits."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from forge_analyzers.footprint.facts import Facts
from forge_analyzers.footprint.units import Unit


class Hit(NamedTuple):
    path: str
    line: int
    symbol: str | None
    message: str  # what was found, in one line
    evidence: str  # what a person can check
    next_step: str
    beyond: Sequence[Unit] = ()  # the units that this puts beyond the task


class Rule(Protocol):
    NEEDS_TASK: bool

    def check(self, facts: Facts) -> Iterable[Hit]: ...


def load_rule(name: str) -> Rule:
    return cast(Rule, import_module(f"{__name__}.{name.replace('-', '_')}"))
