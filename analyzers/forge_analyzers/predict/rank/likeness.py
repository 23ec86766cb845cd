"""How alike the path of a test file is to the paths and the definitions that were edited."""

from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from math import log, sqrt
from typing import NamedTuple

from forge_analyzers.base.names import folder_of, stem_of
from forge_analyzers.base.text import stems
from forge_analyzers.predict.graph.edges import Graph
from forge_analyzers.predict.graph.edits import Edit

_SAY_NOTHING = frozenset("test spec unittest src lib main index init mod".split())
_MAX_FOLDERS = 20


class Likeness(NamedTuple):
    """As in `FileSigns`."""

    path: float = 0.0
    folders: float = 0.0
    subject: float = 0.0


def likenesses(graph: Graph, edits: list[Edit], tests: Collection[str]) -> dict[str, Likeness]:
    """Only for the files that share a word. A word counts by its rarity among them all."""
    wanted, folders = _of_edits(graph, edits)
    words = {test: _words(test) for test in tests}
    counts = Counter(word for every, _ in words.values() for word in every)
    rarity = {word: log((len(tests) + 1) / (counts[word] + 0.5)) for word in {*counts, *wanted}}

    def weight(some: frozenset[str]) -> float:
        return sum(map(rarity.__getitem__, sorted(some))) or 1.0

    def worth(some: frozenset[str]) -> float:
        return sum(rarity[word] * wanted[word] for word in sorted(some) if word in wanted)

    weights = {folder: weight(folder) for folder in folders}
    found = {
        test: Likeness(
            worth(every) / sqrt(weight(every)),
            max(worth(every & folder) / total for folder, total in weights.items()),
            worth(own) / weight(own),
        )
        for test, (every, own) in words.items()
        if not every.isdisjoint(wanted)
    }
    best = max((each.path for each in found.values()), default=0) or 1
    return {test: Likeness(each.path / best, *each[1:]) for test, each in found.items()}


def _of_edits(graph: Graph, edits: list[Edit]) -> tuple[dict[str, float], list[frozenset[str]]]:
    """The words with their weights, and those of each edited folder."""
    wanted: dict[str, float] = {}
    folders = []
    for edit in sorted(edits, key=lambda edit: edit.weight):
        every, own = _words(edit.node[0])
        unit = graph.unit(edit.node)
        named = stems(f"{unit.name} {unit.owner}") if unit and unit.role != "test" else []
        wanted |= dict.fromkeys((*every, *named), edit.weight)
        folders.append(every - own)
    return wanted, list(dict.fromkeys(reversed(folders)))[:_MAX_FOLDERS]


def _words(path: str) -> tuple[frozenset[str], frozenset[str]]:
    """All those of the path, and those of its name; `basket/tests.py` is named for its folder."""
    above, nearest = _folder_words(folder_of(path))
    own = _telling(stem_of(path)) or nearest
    return above | own, own


@lru_cache(maxsize=4096)
def _folder_words(folder: str) -> tuple[frozenset[str], frozenset[str]]:
    parts = [words for part in folder.split("/") if (words := _telling(part))]
    return frozenset().union(*parts), parts[-1] if parts else frozenset()


@lru_cache(maxsize=4096)
def _telling(name: str) -> frozenset[str]:
    return frozenset(stems(name)) - _SAY_NOTHING
