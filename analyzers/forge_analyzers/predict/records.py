"""What a prediction is."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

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
