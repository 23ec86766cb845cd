"""The signs for a test file and for a test in it, and how they add up to a chance of failing.

A sign runs from 0 to 1. A *share* is that of the best file or test. benchmarks/fit_impact.py fits
the weights, apart from those marked as set by judgement.
"""

from collections.abc import Iterable
from math import exp, log
from operator import mul
from typing import NamedTuple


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
