"""The models in a row: relevance, links, then the groups that stray from the task."""

from typing import NamedTuple

from forge_analyzers.lean.scope.ask import Ask
from forge_analyzers.lean.scope.bonds import bonds_among, with_bonds
from forge_analyzers.lean.scope.clusters import Cluster, cluster
from forge_analyzers.lean.scope.corrections import SMALLEST_SHARE, corrected
from forge_analyzers.lean.scope.groups import (
    LinkGraph,
    Part,
    mismatch_features,
    side_features,
    sides_of,
    split_features,
)
from forge_analyzers.lean.scope.links import (
    candidate_pairs,
    link_features,
    link_relevance_features,
)
from forge_analyzers.lean.scope.matches import Matches
from forge_analyzers.lean.scope.relevance import relevance_features
from forge_analyzers.lean.scope.requested import diagnosed, requested, traced
from forge_analyzers.lean.scope.traits import traits_of
from forge_analyzers.lean.scope.vocabulary import Vocabulary
from forge_analyzers.lean.scope.weights import Weights, chance, fitted
from forge_analyzers.lean.segments import Segment
from forge_analyzers.task.task import Task

_WORD_MARGIN = 0.2  # about what one ordinary word of the task is worth
_RELEVANCE_MARGIN = 0.1


class Assessment(NamedTuple):
    graph: LinkGraph
    strays: list[list[int]]  # disjoint groups of the graph's all_traits, surest first
    mismatch: bool  # nothing in the change seems to be what the task speaks of


def assess(task: Task, segments: list[Segment]) -> Assessment:
    weights = fitted()
    graph = link_graph(task, segments)
    asked_for = traced(graph).union(diagnosed(graph), *requested(graph))
    groups = [g for g in cluster(len(segments), graph.links) if asked_for.isdisjoint(g.members)]
    chances = [_stray_chance(graph, group, weights) for group in groups]
    is_sure = max(chances, default=0) > _certainty_to_speak(graph.ask, weights)
    chosen = _choose_strays(groups, chances, len(segments), weights) if is_sure else []
    strays = corrected(graph, chosen, asked_for)
    mismatch = chance(weights.mismatch, mismatch_features(graph)) > weights.thresholds["mismatch"]
    return Assessment(graph, strays, mismatch)


def link_graph(task: Task, segments: list[Segment]) -> LinkGraph:
    weights = fitted()
    vocabulary = Vocabulary(
        list({segment.file.path: segment.file for segment in segments}.values())
    )
    ask, all_traits = Ask(task, vocabulary), traits_of(segments, vocabulary)
    matches = Matches(ask, all_traits)
    rows = relevance_features(ask, all_traits, matches)
    relevance = [chance(weights.relevance, row) for row in rows]
    links = {}
    for a, b in candidate_pairs(vocabulary, all_traits):
        features = link_features(ask, all_traits[a], all_traits[b])
        features |= link_relevance_features(relevance[a], relevance[b])
        links[a, b] = chance(weights.link, features)
    bonds = bonds_among(all_traits, vocabulary)
    return LinkGraph(ask, all_traits, matches, relevance, with_bonds(links, bonds), bonds)


def _stray_chance(graph: LinkGraph, group: Cluster, weights: Weights) -> float:
    own, rest = sides_of(graph, group)
    if _is_a_trifle(own, rest) or not _has_clear_margin(own, rest):
        return 0.0
    extra = chance(weights.side, side_features(graph.ask, own, rest))
    return chance(weights.split, split_features(graph, group, own, rest, extra))


def _is_a_trifle(own: Part, rest: Part) -> bool:
    """A large feature has loose ends, such as a line of help, to which no word leads."""
    return sum(own.lines.values()) < SMALLEST_SHARE * sum(rest.lines.values())


def _has_clear_margin(own: Part, rest: Part) -> bool:
    """Where the rest fits the task no better than the group does, neither can be singled out.

    Relevance also knows the shape of what is asked for, as in "remove the unused file".
    """
    inside, outside = own.match + own.context_match, rest.match + rest.context_match
    return outside - inside >= _WORD_MARGIN or rest.mean - own.mean >= _RELEVANCE_MARGIN


def _certainty_to_speak(ask: Ask, weights: Weights) -> float:
    """A casual prompt leaves more unsaid than a commit message does. An agent's context has many
    words, of which some always miss a needed edit, but a real extra stands far out against it."""
    if ask.task.context:
        return weights.thresholds["speak_with_context"]
    return weights.thresholds["speak_when_spoken" if ask.is_spoken else "speak"]


def _choose_strays(
    groups: list[Cluster], chances: list[float], count: int, weights: Weights
) -> list[list[int]]:
    """Once there is a sure group, adding another takes less certainty."""
    chosen: list[frozenset[int]] = []
    for likelihood, group in sorted(zip(chances, groups, strict=True), key=lambda pair: -pair[0]):
        if likelihood <= weights.thresholds["include"]:
            break
        # Groups nest, so a new one is inside a chosen one, around some, or apart from all.
        apart = [members for members in chosen if members.isdisjoint(group.members)]
        inside = any(group.members <= members for members in chosen)
        if not inside and sum(map(len, apart)) + len(group.members) < count:
            chosen = [*apart, group.members]
    return [sorted(members) for members in chosen]
