"""Segments joined step by step, strongest link first, into a tree of groups."""

from itertools import combinations
from typing import NamedTuple

Links = dict[tuple[int, int], float]  # probability by pair of segments, lower number first
Leaves = tuple[frozenset[int], ...]

_MAX_LEAVES = 20


class Tie(NamedTuple):
    """All the links between two groups."""

    strongest: float = 0.0
    total: float = 0.0
    pairs: int = 0

    def joined(self, other: "Tie") -> "Tie":
        strongest = max(self.strongest, other.strongest)
        return Tie(strongest, self.total + other.total, self.pairs + other.pairs)

    @property
    def mean(self) -> float:
        return self.total / self.pairs if self.pairs else 0.0

    @property
    def strength(self) -> float:
        """One strong link alone chains two changes together; the mean alone splits a long one."""
        return (self.strongest + self.mean) / 2


class Cluster(NamedTuple):
    members: frozenset[int]
    cohesion: float  # the strength of the tie that completed it
    leaves: Leaves  # of the whole tree; each lies all inside this group, or all outside


def cluster(count: int, links: Links) -> list[Cluster]:
    """The groups near the top of the tree, each after its parts. The whole is left out."""
    leaves = _leaves(count, links)
    place = {member: index for index, leaf in enumerate(leaves) for member in leaf.members}
    ties = dict.fromkeys(combinations(range(len(leaves)), 2), Tie())
    for (first, second), link in links.items():
        low, high = sorted((place[first], place[second]))
        if low != high:
            ties[low, high] = ties[low, high].joined(Tie(link, link, 1))

    clusters, open_ones = list(leaves), set(range(len(leaves)))
    while len(open_ones) > 2:
        low, high = max(ties, key=lambda pair: ties[pair].strength)
        strength = ties.pop((low, high)).strength
        open_ones -= {low, high}
        for other in sorted(open_ones):
            first_tie = ties.pop((min(low, other), max(low, other)))
            second_tie = ties.pop((min(high, other), max(high, other)))
            ties[other, len(clusters)] = first_tie.joined(second_tie)
        open_ones.add(len(clusters))
        members = clusters[low].members | clusters[high].members
        clusters.append(Cluster(members, strength, leaves[0].leaves))
    return clusters if len(leaves) > 1 else []


def _leaves(count: int, links: Links) -> list[Cluster]:
    """Strongest links first, until so few groups are left that all can be compared."""
    groups = {index: [index] for index in range(count)}
    group_of = list(range(count))
    cohesion = dict.fromkeys(groups, 1.0)
    for pair in sorted(links, key=links.__getitem__, reverse=True):
        if len(groups) <= _MAX_LEAVES:
            break
        small, large = sorted((group_of[segment] for segment in pair), key=lambda g: len(groups[g]))
        if small != large:
            for member in groups[small]:
                group_of[member] = large
            groups[large] += groups.pop(small)
            cohesion[large] = links[pair]
    leaves = tuple(map(frozenset, groups.values()))
    return [Cluster(leaf, cohesion[g], leaves) for g, leaf in zip(groups, leaves, strict=True)]
