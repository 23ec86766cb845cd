"""Words that an edit shares with a test or its path: the tie that remains where calls are lost."""

from collections import Counter, defaultdict
from collections.abc import Collection
from math import log, sqrt
from typing import NamedTuple

from forge_analyzers.base.text import stems
from forge_analyzers.code.paths import module_name
from forge_analyzers.predict.graph.edges import Graph, Node, Trail
from forge_analyzers.predict.graph.edits import Edit
from forge_analyzers.predict.index.scan import path_words
from forge_analyzers.predict.index.store import spellings

# How much a word counts, by where the edit has it.
IN_NAME = 3.0
IN_OWNER = 1.5
IN_LINES = 1.0
IN_FILE_NAME = 1.0
IN_A_USER = 1.5  # times the strength of the tie to that user
IN_TITLE = 3  # and by where the test has it: one in its name is worth this many in its body
SATURATION = 1.2

_AMBIGUITY = 0.3  # the power of the number of its definitions, by which a name is divided
_MAX_WORDS = 32
_MAX_USERS = 12
_MAX_FOLDERS = 20
_POSTINGS = 3000  # read for words, and again for names, in a large repository


class Shares(NamedTuple):
    """BM25, as a share of the best."""

    tests: dict[Node, float]
    files: dict[str, float]


class SharedWords:
    def __init__(self, graph: Graph, edits: list[Edit], ties: Trail) -> None:
        self._graph, self._index = graph, graph.index
        self._tests = [e for e in edits if (unit := graph.unit(e.node)) and unit.role == "test"]
        self._edits = sorted(set(edits) - set(self._tests), key=lambda edit: edit.weight)
        self._query = _query(graph, self._edits, ties)

    def stems(self) -> Shares:
        """For a file, only the names of its tests count. An edited test shares all that can be."""
        reader = _Reader(self._graph)
        for word, weight in self._query:
            titles = reader.tally(weight, f"title {word}")
            tally = reader.tally(0, f"word {word}")
            tally.update({posting: times * IN_TITLE for posting, times in titles.items()})
            holders = max(len(tally), min(self._index.frequency(f"word {word}"), reader.total) // 2)
            _credit(reader.tests, tally, weight * _rarity(holders, reader.total))
        shares = reader.shares()
        shares.tests.update({edit.node: edit.weight for edit in self._tests})
        return shares

    def within(self, path: str) -> dict[Node, float]:
        """The words that set a file's tests apart: each counts by its rarity in that file."""
        index = self._index
        scores: dict[int, float] = defaultdict(float)
        for word, weight in self._query:
            titles, bodies = (index.holders(path, f"{kind} {word}") for kind in ("title", "word"))
            if titles or bodies:
                tally = Counter(titles * IN_TITLE + bodies)
                _credit(scores, tally, weight * _rarity(len(tally), index.test_counts[path]))
        best = max(scores.values(), default=0) or 1
        return {(path, at): score / best for at, score in scores.items()}

    def names(self) -> Shares:
        """How far each test uses the exact names that an edit adds or removes."""
        reader = _Reader(self._graph)
        weights = {name: edit.weight for edit in self._edits for name in edit.names}
        for name in sorted(weights, key=lambda name: (-len(name), name))[:_MAX_WORDS]:
            namesakes = max(self._index.frequency(f"def {name}", f"member {name}"), 1)
            weight = weights[name] * namesakes**-_AMBIGUITY
            tally = reader.tally(weight, *spellings(name), f"import {name}")
            for posting in tally:
                reader.tests[posting] += weight * log(1 + reader.total / (len(tally) + 1))
        return reader.shares()


class _Reader:
    """Reads postings within an allowance, and keeps the score of each test and test file."""

    def __init__(self, graph: Graph) -> None:
        self._index = graph.index
        self._allowance = _POSTINGS * graph.generosity
        self._files: dict[str, float] = defaultdict(float)
        self.tests: dict[int, float] = defaultdict(float)  # by posting
        self.total = sum(self._index.test_counts.values()) + 1

    def tally(self, weight: float, *terms: str) -> Counter[int]:
        """How often each posting has the terms. Their files are credited with `weight`."""
        index, frequency = self._index, self._index.frequency(*terms)
        if frequency > self._allowance / 4:  # such a word costs much and tells little
            return Counter()
        self._allowance -= frequency
        tally = Counter(posting for _, postings in index.postings(terms) for posting in postings)
        tests = index.by_test_file(tally if weight else ())
        worth = weight * _rarity(len(tests), len(index.test_files))
        for path, times in tests.items():
            length = (index.test_counts[path] + 1) / (self.total / len(index.test_files) + 1)
            self._files[path] += worth * times / (times + SATURATION * (1 + length) / 2)
        return tally

    def shares(self) -> Shares:
        tests, files = self.tests, self._files
        best, best_file = (max(each.values(), default=0) or 1 for each in (tests, files))
        return Shares(
            {node: tests[at] / best for at in tests for node in self._index.nodes(at)},
            {path: score / best_file for path, score in files.items()},
        )


def _credit(scores: dict[int, float], tally: Counter[int], worth: float) -> None:
    for test, times in tally.items():
        scores[test] += worth * times / (times + SATURATION)


def _rarity(holders: int, total: int) -> float:
    return log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def _query(graph: Graph, edits: list[Edit], trail: Trail) -> list[tuple[str, float]]:
    """The stems of the edits and of their nearest users, with their weights, the heaviest first."""
    weights: dict[str, float] = {}

    def add(text: str, weight: float) -> None:
        for word in stems(text):
            weights[word] = max(weights.get(word, 0), weight)

    for edit in edits:
        path, at = edit.node
        unit = graph.unit(edit.node)
        add(unit.name if unit else at if isinstance(at, str) else "", IN_NAME * edit.weight)
        add(unit.owner if unit else "", IN_OWNER * edit.weight)
        add(edit.text[:2000], IN_LINES * edit.weight)
        add(module_name(path), IN_FILE_NAME * edit.weight)
    users = [node for node in trail if trail[node].source and not graph.index.is_test(node[0])]
    for node in sorted(users, key=lambda node: -trail[node].strength)[:_MAX_USERS]:
        if unit := graph.unit(node):
            add(unit.name, IN_A_USER * trail[node].strength)
    return sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:_MAX_WORDS]


def likenesses(
    graph: Graph, edits: list[Edit], tests: Collection[str]
) -> dict[str, tuple[float, float, float]]:
    """The last three `FileSigns`, for files that share a word. A word counts by its rarity."""
    wanted, folders = _of_edits(graph, edits)
    words = {test: graph.index.test_words.get(test) or path_words(test) for test in tests}
    counts = Counter(word for every, _ in words.values() for word in every)
    rarity = {word: log((len(tests) + 1) / (counts[word] + 0.5)) for word in {*counts, *wanted}}

    def weight(some: frozenset[str]) -> float:
        return sum(map(rarity.__getitem__, sorted(some))) or 1.0

    def worth(some: frozenset[str]) -> float:
        return sum(rarity[word] * wanted[word] for word in sorted(some) if word in wanted)

    weights = {folder: weight(folder) for folder in folders}
    found = {
        test: (
            worth(every) / sqrt(weight(every)),
            max(worth(every & folder) / total for folder, total in weights.items()),
            worth(own) / weight(own),
        )
        for test, (every, own) in words.items()
        if not every.isdisjoint(wanted)
    }
    best = max((each[0] for each in found.values()), default=0) or 1
    return {test: (each[0] / best, *each[1:]) for test, each in found.items()}


def _of_edits(graph: Graph, edits: list[Edit]) -> tuple[dict[str, float], list[frozenset[str]]]:
    """The words with their weights, and those of each edited folder."""
    wanted: dict[str, float] = {}
    folders = []
    for edit in sorted(edits, key=lambda edit: edit.weight):
        every, own = path_words(edit.node[0])
        unit = graph.unit(edit.node)
        named = stems(f"{unit.name} {unit.owner}") if unit and unit.role != "test" else []
        wanted |= dict.fromkeys((*every, *named), edit.weight)
        folders.append(every - own)
    return wanted, list(dict.fromkeys(reversed(folders)))[:_MAX_FOLDERS]
