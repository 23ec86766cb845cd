"""Words that an edit shares with a test: the tie that remains where calls cannot be followed."""

from collections import Counter
from math import log

from forge_analyzers.paths import module_name
from forge_analyzers.predict.graph.edges import Graph
from forge_analyzers.predict.graph.edits import Edit
from forge_analyzers.predict.graph.links import Node
from forge_analyzers.predict.graph.reach import Trail
from forge_analyzers.words import stems

# How much a word counts, by where the edit has it.
IN_NAME = 3.0
IN_OWNER = 1.5
IN_LINES = 1.0
IN_FILE_NAME = 1.0
IN_A_USER = 1.5  # times the strength of the tie to that user
IN_TITLE = 3  # and by where the test has it: one in its name is worth this many in its body
SATURATION = 1.2

_MAX_WORDS = 24
_MAX_USERS = 12
_POSTINGS = 2500  # read in all, in a large repository


def shared_words(graph: Graph, edits: list[Edit], trail: Trail) -> dict[Node, float]:
    """For each test, BM25 as a share of the best test's."""
    index = graph.index
    total = sum(index.test_counts.values()) + 1
    scores: dict[int, float] = {}
    allowance = _POSTINGS * graph.generosity
    for word, weight in _query(graph, edits, trail):
        tally: Counter[int] = Counter()
        for term, times in ((f"title {word}", IN_TITLE), (f"word {word}", 1)):
            # A word that very many tests have costs much and tells little.
            if (frequency := index.frequency(term)) <= allowance / 4:
                allowance -= frequency
                tally.update({posting: n * times for posting, n in index.tally(term).items()})
        holders = max(len(tally), min(index.frequency(f"word {word}"), total) // 2)
        worth = weight * log(1 + (total - holders + 0.5) / (holders + 0.5))
        for posting, times in tally.items():
            scores[posting] = scores.get(posting, 0) + worth * times / (times + SATURATION)
    best = max(scores.values(), default=1) or 1
    return {
        node: score / best for posting, score in scores.items() for node in index.nodes(posting)
    }


def _query(graph: Graph, edits: list[Edit], trail: Trail) -> list[tuple[str, float]]:
    weights: dict[str, float] = {}

    def add(text: str, weight: float) -> None:
        for word in stems(text):
            weights[word] = max(weights.get(word, 0), weight)

    for edit in edits:
        path, at = edit.node
        unit = graph.unit(edit.node)
        if unit and unit.role == "test":
            continue
        add(unit.name if unit else at if isinstance(at, str) else "", IN_NAME * edit.weight)
        add(unit.owner if unit else "", IN_OWNER * edit.weight)
        add(edit.text[:2000], IN_LINES * edit.weight)
        add(module_name(path), IN_FILE_NAME * edit.weight)
    users = [
        node for node, step in trail.items() if step.source and not graph.index.is_test(node[0])
    ]
    for node in sorted(users, key=lambda node: -trail[node].strength)[:_MAX_USERS]:
        if unit := graph.unit(node):
            add(unit.name, IN_A_USER * trail[node].strength)
    return sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:_MAX_WORDS]
