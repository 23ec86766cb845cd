"""The fitted numbers: logistic models by feature name, and how common each word is in code."""

import json
import math
import os
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

Features = dict[str, float]
FOLDER = os.path.dirname(__file__)
FILE = os.path.join(FOLDER, "weights.json")


class Weights(NamedTuple):
    relevance: Mapping[str, float]  # this segment is what the task is about
    link: Mapping[str, float]  # these two segments are parts of one change
    side: Mapping[str, float]  # of two separate changes, this one is the extra
    split: Mapping[str, float]  # this group is an extra change of its own
    mismatch: Mapping[str, float]  # the whole change is about something else
    thresholds: Mapping[str, float]


@cache
def fitted() -> Weights:
    with open(FILE, "rb") as file:
        return Weights(**json.load(file))


@cache
def common_words() -> dict[str, float]:
    """Rarity, from 0 to 1. A word that is not listed has 1."""
    with open(os.path.join(FOLDER, "common_words.json"), "rb") as file:
        bands: dict[str, str] = json.load(file)
    return {word: float(rarity) for rarity, words in bands.items() for word in words.split()}


def chance(model: Mapping[str, float], features: Features) -> float:
    odds = model["bias"] + sum([model[name] * value for name, value in features.items() if value])
    return 1 / (1 + math.exp(-max(odds, -50)))


def odds_of(probability: float) -> float:
    """Log odds, which keep apart the probabilities that crowd near 0 and 1."""
    return math.log((probability + 0.002) / (1.002 - probability))
