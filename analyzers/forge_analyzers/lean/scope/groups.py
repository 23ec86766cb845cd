"""Segments gathered into groups by their links, and each group held against the rest."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import combinations
from typing import NamedTuple

from forge_analyzers.lean.scope.links import Features, LinkGraph, Links, Scores
from forge_analyzers.lean.scope.words import covered

_MAX_LEAVES = 20
_CODE = ("code", "import", "config")


class Group(NamedTuple):
    members: frozenset[int]
    cohesion: float  # the strength of the tie that completed it


def group_by_links(count: int, links: Links) -> list[Group]:
    """Joins the two most closely tied groups again and again, and gives all but the whole."""
    groups = _leaves(count, links)
    place = {member: index for index, leaf in enumerate(groups) for member in leaf.members}
    ties: dict[frozenset[int], list[float]] = {
        frozenset(pair): [] for pair in combinations(range(len(groups)), 2)
    }
    for (first, second), link in links.items():
        if place[first] != place[second]:
            ties[frozenset((place[first], place[second]))].append(link)
    unjoined = set(range(len(groups)))
    while len(unjoined) > 2:
        pair = max(ties, key=lambda pair: _strength(ties[pair]))
        cohesion = _strength(ties.pop(pair))
        unjoined -= pair
        for other in sorted(unjoined):
            joined = [link for one in pair for link in ties.pop(frozenset((one, other)))]
            ties[frozenset((other, len(groups)))] = joined
        unjoined.add(len(groups))
        groups.append(Group(frozenset(n for one in pair for n in groups[one].members), cohesion))
    return groups if len(groups) > 1 else []


def _strength(links: list[float]) -> float:
    """One strong link alone chains two changes together; the mean alone splits a long one."""
    return (max(links) + sum(links) / len(links)) / 2 if links else 0.0


def _leaves(count: int, links: Links) -> list[Group]:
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
    return [Group(frozenset(members), cohesion[number]) for number, members in groups.items()]


class GroupPart:
    """What a set of segments amounts to."""

    def __init__(self, graph: LinkGraph, members: Collection[int]) -> None:
        self.lines: Counter[str] = Counter()  # by purpose
        self.best: dict[str, float] = {}  # the highest relevance, by purpose
        weighted = weight = 0.0
        for member in members:
            traits, relevance = graph.traits[member], graph.relevance[member]
            self.lines[traits.purpose] += traits.size
            self.best[traits.purpose] = max(self.best.get(traits.purpose, 0.0), relevance)
            weighted += relevance * math.log(2 + traits.size)
            weight += math.log(2 + traits.size)
        self.mean, self.top = weighted / weight, max(self.best.values())

        own = [graph.traits[member] for member in members]
        code = [traits for traits in own if traits.purpose in _CODE]
        grown = sum(len(traits.segment.new) - len(traits.segment.old) for traits in code)
        self.growth = grown / (sum(traits.segment.size for traits in code) + 1)
        self.places = {(traits.path, traits.host) for traits in own}
        self.files = {path for path, _ in self.places}
        self.edited = _union(traits.edited for traits in own)
        self.edit = graph.ask.vocabulary.vector(self.edited)
        self.code_edited = _union(traits.edited for traits in code)
        self.declared = _union(traits.declared for traits in code)
        self.around = _union(traits.around for traits in code)
        self.words = _union(traits.own_words for traits in own)
        self.match = _best_of(graph.matches.task, members)
        self.context_match = _best_of(graph.matches.context, members)
        self.request_matches = [_best_of(scores, members) for scores in graph.matches.requests]


def sides_of(graph: LinkGraph, group: Group) -> tuple[GroupPart, GroupPart]:
    """The group, and the rest of the change."""
    return GroupPart(graph, group.members), GroupPart(
        graph, set(range(len(graph.traits))) - group.members
    )


def stray_features(graph: LinkGraph, group: Group, own: GroupPart, rest: GroupPart) -> Features:
    """Signs that the group is a change of its own, and that the task is about the rest."""
    return _ties(graph, group, own, rest) | _margins(graph, own, rest) | _shapes(graph, own, rest)


def _ties(graph: LinkGraph, group: Group, own: GroupPart, rest: GroupPart) -> Features:
    members, rare = group.members, graph.ask.vocabulary
    outward = dict.fromkeys(members, 0.0)
    crossing, between_code, to_relevant = [], 0.0, 0.0
    for (first, second), link in graph.links.items():
        if (first in members) != (second in members):
            inside, outside = (first, second) if first in members else (second, first)
            crossing.append(link)
            outward[inside] = max(outward[inside], link)
            to_relevant = max(to_relevant, link * graph.relevance[outside])
            if graph.traits[inside].purpose == graph.traits[outside].purpose == "code":
                between_code = max(between_code, link)
    return {
        "cohesion": group.cohesion,
        "strongest_link": max(crossing, default=0.0),
        "mean_link": sum(crossing) / (len(crossing) or 1),
        "mean_best_link": sum(outward.values()) / len(outward),
        "strongest_code_link": between_code,
        "link_to_relevant": to_relevant,
        "rarest_edited": rare.rarest(own.edited & rest.edited),
        "rarest_edited_in_code": rare.rarest(own.code_edited & rest.code_edited),
        "follows_signature": rare.rarest(rest.declared & own.around) ** 0.5,
    }


def _margins(graph: LinkGraph, own: GroupPart, rest: GroupPart) -> Features:
    """How much better the rest matches the task, its context and each request."""
    ask, context = graph.ask, graph.ask.context
    pairs = list(zip(own.request_matches, rest.request_matches, strict=True)) or [(0.0, 0.0)]
    leads = [math.log((inside + 0.3) / (outside + 0.3)) for inside, outside in pairs]
    margin = _odds(rest.top) - _odds(own.top)
    code_margin = _odds(rest.best.get("code", rest.mean)) - _odds(own.best.get("code", own.mean))
    named = (ask.code_names | context.code_names) & (own.edited - rest.edited)
    return {
        "margin": margin,
        "behind": min(margin, 0.0),
        "code_margin": code_margin,
        "code_behind": min(code_margin, 0.0),
        "mean_relevance": own.mean,
        "other_relevance": rest.top,
        "other_mean_relevance": rest.mean,
        "match_margin": (rest.match - own.match) / (rest.match + own.match + 1),
        "context_margin": math.log1p(rest.context_match) - math.log1p(own.context_match),
        "leads_a_request": max(*leads, 0.0),
        "least_served_request": math.log1p(min(outside for _, outside in pairs)),
        "alone_covers": covered(ask.words, own.words - rest.words) ** 0.5,
        "edit_covers": covered(ask.words, own.edit.members),
        "others_alone_cover": covered(ask.subject, rest.words - own.words),
        "said_share": ask.vocabulary.share_of(own.edit, ask.words | context.worth),
        "alone_named": ask.vocabulary.rarest(named) ** 0.5,
        "file_named": _names_any(graph, own.files - rest.files),
        "other_file_named": _names_any(graph, rest.files),
    }


def _shapes(graph: LinkGraph, own: GroupPart, rest: GroupPart) -> Features:
    """Code that brings its own test or changelog entry looks like a change of its own."""
    ask = graph.ask
    has_code = own.lines["code"] > 0
    lines, other_lines = math.log1p(own.lines.total()), math.log1p(rest.lines.total())
    spread = math.log(len(own.places) / len(rest.places))
    return {
        "has_code": has_code,
        "others_have_code": rest.lines["code"] > 0,
        "code_with_test": has_code and "test" in own.lines,
        "others_have_test": "test" in rest.lines,
        "code_with_changelog": has_code and "changelog" in own.lines,
        "changelog_relevance": own.best.get("changelog", 0.0),
        "has_config": "config" in own.lines,
        "lines": lines,
        "other_lines": other_lines,
        "lines_without_code": not has_code and lines,
        "larger_when_spoken": ask.is_spoken and lines - other_lines,
        "places": math.log(len(own.places)),
        "other_files": math.log(len(rest.files)),
        "wider_when_sweeping": ask.intent["sweep"] and spread,
        "growth_when_adding": ask.intent["add"] and own.growth - rest.growth,
        "growth_when_removing": ask.intent["remove"] and own.growth - rest.growth,
        "spoken": ask.is_spoken,
        "several_spoken": ask.is_spoken and len(ask.requests) > 1,
        "has_context": bool(ask.context.text),
    }


def mismatch_features(graph: LinkGraph) -> Features:
    """Signs that the whole change is about something else than the task."""
    ask, whole = graph.ask, GroupPart(graph, range(len(graph.traits)))
    names = _union(traits.names | {traits.host} for traits in graph.traits)
    named = ask.code_names & ask.subject_names
    return {
        "relevance": _odds(whole.top),
        "mean_relevance": whole.mean,
        "match": math.log1p(whole.match),
        "covers": covered(ask.subject, whole.words),
        "said_share": ask.vocabulary.share_of(whole.edit, ask.words | ask.context.worth),
        "named_code_missed": bool(named) and not named & names,
        "context_length": math.log1p(len(ask.context.worth)),
        "task_length": math.log1p(len(ask.words)),
        "lines": math.log1p(whole.lines.total()),
    }


def _names_any(graph: LinkGraph, paths: set[str]) -> bool:
    ask = graph.ask
    return any(ask.whole.names_file(path) or ask.context.names_file(path) for path in paths)


def _best_of(scores: Scores, members: Collection[int]) -> float:
    return max((score for index, score in scores.items() if index in members), default=0.0)


def _odds(probability: float) -> float:
    """Log odds, which keep apart the probabilities that crowd near 0 and 1."""
    return math.log((probability + 0.002) / (1.002 - probability))


def _union(sets: Iterable[frozenset[str]]) -> frozenset[str]:
    return frozenset().union(*sets)
