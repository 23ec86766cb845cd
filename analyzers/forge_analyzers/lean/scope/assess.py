"""The models in a row: relevance, links, then the groups that stray from the task."""

from typing import NamedTuple

from forge_analyzers.lean.scope.clusters import Cluster, cluster
from forge_analyzers.lean.scope.corrections import corrected
from forge_analyzers.lean.scope.groups import (
    LinkGraph,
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
from forge_analyzers.lean.scope.relevance import Ask, relevance_features
from forge_analyzers.lean.scope.traits import traits_of
from forge_analyzers.lean.scope.vocabulary import Vocabulary
from forge_analyzers.lean.scope.weights import Weights, chance, fitted
from forge_analyzers.lean.segments import Segment
from forge_analyzers.task.reading.task import Task


class Assessment(NamedTuple):
    graph: LinkGraph
    strays: list[list[int]]  # disjoint groups of the graph's all_traits, surest first
    mismatch: bool  # nothing in the change seems to be what the task speaks of


def assess(task: Task, segments: list[Segment]) -> Assessment:
    weights = fitted()
    vocabulary = Vocabulary(
        list({segment.file.path: segment.file for segment in segments}.values())
    )
    ask, all_traits = Ask(task, vocabulary), traits_of(segments, vocabulary)
    relevance = [chance(weights.relevance, row) for row in relevance_features(ask, all_traits)]
    links = {}
    for a, b in candidate_pairs(ask, all_traits):
        features = link_features(ask, all_traits[a], all_traits[b])
        features |= link_relevance_features(relevance[a], relevance[b])
        links[a, b] = chance(weights.link, features)
    graph = LinkGraph(ask, all_traits, relevance, links)
    groups = cluster(len(all_traits), links)
    chances = [_stray_chance(graph, group, weights) for group in groups]
    mismatch = chance(weights.mismatch, mismatch_features(graph)) > weights.thresholds["mismatch"]
    strays = corrected(graph, choose_strays(groups, chances, len(all_traits), weights))
    return Assessment(graph, strays, mismatch)


def _stray_chance(graph: LinkGraph, group: Cluster, weights: Weights) -> float:
    own, rest = sides_of(graph, group)
    extra = chance(weights.side, side_features(graph.ask, own, rest))
    return chance(weights.split, split_features(graph, group, own, rest, extra))


def choose_strays(
    groups: list[Cluster], chances: list[float], count: int, weights: Weights
) -> list[list[int]]:
    """Speaking at all takes more certainty than adding a group once there is a sure one."""
    if max(chances, default=0) <= weights.thresholds["speak"]:
        return []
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
