"""A group of segments held against the rest of the change, and the whole against the task."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, TypeVar

from forge_analyzers.lean.scope.ask import Ask, covered
from forge_analyzers.lean.scope.bonds import Bonds
from forge_analyzers.lean.scope.clusters import Cluster, Leaves, Links
from forge_analyzers.lean.scope.matches import Matches
from forge_analyzers.lean.scope.traits import Purpose, Traits
from forge_analyzers.lean.scope.weights import Features, odds_of

_CODE = ("code", "import", "config")
_Item = TypeVar("_Item")


class _Pool(NamedTuple):
    """The sets of many segments of one purpose, merged."""

    purpose: Purpose
    places: frozenset[tuple[str, str]]
    edited: frozenset[str]
    defined: frozenset[str]
    declared: frozenset[str]
    around: frozenset[str]
    words: frozenset[str]  # those of the task that are on its lines, in its symbols or its paths
    context_words: frozenset[str]  # the same for the task's context


class LinkGraph:
    """Every group is made of the same few leaves, so what each leaf holds is worked out once."""

    def __init__(
        self,
        ask: Ask,
        all_traits: list[Traits],
        matches: Matches,
        relevance: list[float],
        links: Links,
        bonds: Bonds,
    ) -> None:
        self.matches, self.bonds = matches, bonds
        self._best: dict[frozenset[int], list[float]] = {}
        self.ask, self.all_traits, self.relevance, self.links = ask, all_traits, relevance, links
        self._pools: dict[frozenset[int], list[_Pool]] = {}
        self._between: dict[Leaves, Links] = {}

    def purposes_of(self, members: Iterable[int]) -> set[Purpose]:
        return {self.all_traits[member].purpose for member in members}

    def pools_of(self, leaf: frozenset[int]) -> list[_Pool]:
        if leaf not in self._pools:
            by_purpose: dict[Purpose, list[Traits]] = {}
            for member in leaf:
                by_purpose.setdefault(self.all_traits[member].purpose, []).append(
                    self.all_traits[member]
                )
            self._pools[leaf] = [_pool(self.ask, all_traits) for all_traits in by_purpose.values()]
        return self._pools[leaf]

    def best_matches(self, leaf: frozenset[int]) -> list[float]:
        """The leaf's best score for the task, for its context, and then for each request."""
        if leaf not in self._best:
            matches = self.matches
            self._best[leaf] = [
                max(map(scores.__getitem__, scores.keys() & leaf), default=0.0)
                for scores in (matches.task, matches.context, *matches.requests)
            ]
        return self._best[leaf]

    def links_between(self, leaves: Leaves) -> Links:
        if leaves not in self._between:
            place = {member: index for index, leaf in enumerate(leaves) for member in leaf}
            self._between[leaves] = {
                (a, b): link for (a, b), link in self.links.items() if place[a] != place[b]
            }
        return self._between[leaves]


class Part:
    """What a set of segments amounts to."""

    def __init__(self, graph: LinkGraph, leaves: list[frozenset[int]]) -> None:
        members = sorted(chain.from_iterable(leaves))
        self.segments = len(members)
        self.lines: dict[str, int] = {}  # by purpose
        self.best: dict[str, float] = {}  # the highest relevance, by purpose
        weighted = weight = grown = size = 0.0
        for member in members:
            traits, relevance = graph.all_traits[member], graph.relevance[member]
            self.lines[traits.purpose] = self.lines.get(traits.purpose, 0) + traits.size
            self.best[traits.purpose] = max(self.best.get(traits.purpose, 0.0), relevance)
            weighted += relevance * math.log(2 + traits.size)
            weight += math.log(2 + traits.size)
            if traits.purpose in _CODE:
                grown += len(traits.segment.new) - len(traits.segment.old)
                size += traits.segment.size
        self.mean = weighted / weight
        self.growth = grown / (size + 1)

        pools = [pool for leaf in leaves for pool in graph.pools_of(leaf)]
        code = [pool for pool in pools if pool.purpose in _CODE]
        self.places = _union([pool.places for pool in pools])
        self.files = {path for path, _ in self.places}
        self.edited = _union([pool.edited for pool in pools])
        self.code_edited = _union([pool.edited for pool in code])
        self.edit = graph.ask.vocabulary.vector(self.edited)
        self.code_edit = graph.ask.vocabulary.vector(self.code_edited)
        self.defined = _union([pool.defined for pool in code])
        self.declared = _union([pool.declared for pool in code if pool.purpose == "code"])
        self.hosts = frozenset(host for pool in code for _, host in pool.places)
        self.around = _union([pool.around for pool in code])
        self.words = _union([pool.words for pool in pools])
        self.code_words = _union([pool.words for pool in code])
        self.context_words = _union([pool.context_words for pool in pools])
        columns = zip(*map(graph.best_matches, leaves), strict=True)
        best: list[float] = [max(column) for column in columns]
        self.match, self.context_match, self.request_matches = best[0], best[1], best[2:]


def sides_of(graph: LinkGraph, group: Cluster) -> tuple[Part, Part]:
    own = [leaf for leaf in group.leaves if leaf <= group.members]
    return Part(graph, own), Part(graph, [leaf for leaf in group.leaves if leaf not in own])


def side_features(ask: Ask, own: Part, rest: Part) -> Features:
    """If the two are separate changes, which is the extra one? Swapping them flips every sign."""
    first, second = _standing(ask, own, rest), _standing(ask, rest, own)
    return {name: first[name] - second[name] for name in first}


def _standing(ask: Ask, side: Part, other: Part) -> Features:
    alone = side.words - other.words
    return {
        "relevance": odds_of(max(side.best.values())),
        "code_relevance": odds_of(side.best.get("code", side.mean)),
        "mean_relevance": odds_of(side.mean),
        "changelog_relevance": odds_of(side.best.get("changelog", 0.5)),
        "test_relevance": odds_of(side.best.get("test", 0.5)),
        "alone_covers": covered(ask.subject, alone) ** 0.5,
        "alone_covers_body": covered(ask.words, alone) ** 0.5,
        "code_covers": covered(ask.subject, side.code_words),
        "edit_covers": covered(ask.words, side.edit.members),
        "match": math.log1p(side.match),
        "context_match": math.log1p(side.context_match),
        "alone_covers_context": covered(
            ask.context.shares, side.context_words - other.context_words
        )
        ** 0.5,
        "lines_when_spoken": ask.is_spoken and math.log1p(sum(side.lines.values())),
        "lines": math.log1p(sum(side.lines.values())),
        "places": math.log(len(side.places)),
        "places_when_sweeping": ask.intent["sweep"] and math.log(len(side.places)),
        "has_test": "test" in side.lines,
        "has_changelog": "changelog" in side.lines,
        "has_code": "code" in side.lines,
        "test_when_sweeping": ask.intent["sweep"] and "test" in side.lines,
        "growth_when_adding": ask.intent["add"] and side.growth,
        "growth_when_removing": ask.intent["remove"] and side.growth,
    }


def split_features(
    graph: LinkGraph, group: Cluster, own: Part, rest: Part, extra: float
) -> Features:
    """Is the group a change of its own? `extra` is the chance that, if so, it is the extra one."""
    ask, rare = graph.ask, graph.ask.vocabulary
    code, other_code = own.lines.get("code", 0), rest.lines.get("code", 0)
    lines = math.log1p(sum(own.lines.values()))
    only_own, only_rest = own.words - rest.words, rest.words - own.words
    logged = "changelog" in own.lines and "changelog" in rest.lines
    return (
        _ties(graph, group)
        | _margins(ask, own, rest)
        | {
            "extra": math.log(extra + 0.001),
            "surely_extra": -math.log(1.001 - extra),
            "cohesion": group.cohesion,
            "single_segment": own.segments == 1,
            "segments": math.log(own.segments),
            "other_segments": math.log(rest.segments),
            "edit_words": rare.cosine(own.edit, rest.edit),
            "code_edit_words": rare.cosine(own.code_edit, rest.code_edit),
            "rarest_edited": rare.rarest(own.edited & rest.edited),
            "rarest_edited_in_code": rare.rarest(own.code_edited & rest.code_edited),
            "defines_for_others": rare.rarest(own.defined & rest.edited) ** 0.25,
            "uses_their_definition": rare.rarest(rest.defined & own.edited) ** 0.25,
            "follows_signature": rare.rarest(rest.declared & own.around) ** 0.5,
            "called_by_others": rare.rarest(own.hosts & rest.around) ** 0.5,
            "calls_others": rare.rarest(rest.hosts & own.around) ** 0.5,
            "relevance": odds_of(max(own.best.values())),
            "mean_relevance": own.mean,
            "other_relevance": max(rest.best.values()),
            "other_code_relevance": rest.best.get("code", 0.0),
            "other_mean_relevance": rest.mean,
            "covers": covered(ask.subject, own.words),
            "alone_covers": covered(ask.subject, only_own) ** 0.5,
            "alone_covers_body": covered(ask.words, only_own) ** 0.5,
            "edit_covers": covered(ask.words, own.edit.members),
            "others_cover": covered(ask.subject, rest.words),
            "others_code_covers": covered(ask.subject, rest.code_words),
            "others_alone_cover": covered(ask.subject, only_rest),
            "others_alone_cover_body": covered(ask.words, only_rest),
            "has_code": code > 0,
            "code_lines": math.log1p(code),
            "lines_without_code": not code and lines,
            "tests_without_code": not code and "test" in own.lines,
            "others_have_code": other_code > 0,
            "other_code_lines": math.log1p(other_code),
            "lines": lines,
            "places": math.log(len(own.places)),
            "other_places": math.log(len(rest.places)),
            "code_with_test": code > 0 and "test" in own.lines,
            "others_have_test": "test" in rest.lines,
            "both_have_tests": code > 0 and "test" in own.lines and "test" in rest.lines,
            "code_with_changelog": code > 0 and "changelog" in own.lines,
            "others_have_changelog": "changelog" in rest.lines,
            "both_have_changelogs": logged,
            "changelog_relevance": own.best.get("changelog", 0.0),
            "has_docs": "docs" in own.lines,
            "has_config": "config" in own.lines,
            "has_import": "import" in own.lines,
            "has_comment": "comment" in own.lines,
            "shares_file": not own.files.isdisjoint(rest.files),
            "shares_definition": any(host for _, host in own.places & rest.places),
            "task_length": math.log1p(len(ask.words)),
            "sweeping_task": ask.intent["sweep"],
        }
    )


def _margins(ask: Ask, own: Part, rest: Part) -> Features:
    """How much better the rest matches the task, its context and each request."""
    rare, context = ask.vocabulary, ask.context
    pairs = list(zip(own.request_matches, rest.request_matches, strict=True)) or [(0.0, 0.0)]
    leads = [math.log((inside + 0.3) / (outside + 0.3)) for inside, outside in pairs]
    said = ask.words.keys() | context.worth.keys()
    names = ask.code_names | context.code_names
    lines, other_lines = sum(own.lines.values()), sum(rest.lines.values())
    return {
        "match": math.log1p(own.match),
        "other_match": math.log1p(rest.match),
        "margin": (rest.match - own.match) / (rest.match + own.match + 1),
        "context_match": math.log1p(own.context_match),
        "other_context_match": math.log1p(rest.context_match),
        "alone_covers_context": covered(context.shares, own.context_words - rest.context_words)
        ** 0.5,
        "has_context": bool(ask.task.context),
        "lead_in_a_request": max(leads),
        "leads_a_request": max(*leads, 0.0),
        "requests_led": sum(lead > 0 for lead in leads) / len(leads),
        "least_served_request": math.log1p(min(outside for _, outside in pairs)),
        "unserved_request": any(outside < 0.3 for _, outside in pairs),
        "requests": math.log(len(pairs)),
        "several_spoken": ask.is_spoken and len(pairs) > 1,
        "spoken": ask.is_spoken,
        "said_share": rare.of_words(said & own.edit.members) / own.edit.length**2,
        "other_said_share": rare.of_words(said & rest.edit.members) / rest.edit.length**2,
        "alone_named": rare.rarest(names & ((own.edited | own.hosts) - rest.edited - rest.hosts))
        ** 0.5,
        "others_named": rare.rarest(names & (rest.edited | rest.hosts)) ** 0.5,
        "file_named": any(
            ask.whole.names_file(p) or context.names_file(p) for p in own.files - rest.files
        ),
        "other_file_named": any(
            ask.whole.names_file(p) or context.names_file(p) for p in rest.files
        ),
        "share_of_lines": lines / (lines + other_lines + 1),
        "files": math.log(len(own.files)),
        "other_files": math.log(len(rest.files)),
    }


def mismatch_features(graph: LinkGraph) -> Features:
    ask, all_traits = graph.ask, graph.all_traits
    whole = Part(graph, [frozenset(range(len(all_traits)))])
    near = whole.words | _union([traits.around_words.members for traits in all_traits])
    names = _union([traits.names | {traits.host} for traits in all_traits])
    named = ask.code_names & ask.subject_names
    return {
        "relevance": odds_of(max(whole.best.values())),
        "mean_relevance": whole.mean,
        "covers": covered(ask.subject, whole.words),
        "covers_body": covered(ask.words, whole.words),
        "edit_covers": covered(ask.subject, whole.edit.members),
        "around_covers": covered(ask.subject, near),
        "rarity_missed": math.log1p(ask.vocabulary.of_words(ask.subject.keys() - near)),
        "match": math.log1p(whole.match),
        "context_match": math.log1p(whole.context_match),
        "covers_context": covered(ask.context.shares, whole.context_words),
        "has_context": bool(ask.task.context),
        "context_length": math.log1p(len(ask.context.worth)),
        "spoken": ask.is_spoken,
        "said_share": ask.vocabulary.of_words(
            (ask.words.keys() | ask.context.worth.keys()) & whole.edit.members
        )
        / whole.edit.length**2,
        "file_named": any(
            ask.whole.names_file(p) or ask.context.names_file(p) for p in whole.files
        ),
        "named_code_found": bool(named & names),
        "named_code_missed": bool(named) and not named & names,
        "lines": math.log1p(sum(whole.lines.values())),
        "task_length": math.log1p(len(ask.words)),
        "sweeping_task": ask.intent["sweep"],
    }


def _ties(graph: LinkGraph, group: Cluster) -> Features:
    """The links that leave the group."""
    members = group.members
    outward = dict.fromkeys(members, 0.0)
    crossing, between_code, to_relevant = [], [], 0.0
    for (first, second), link in graph.links_between(group.leaves).items():
        if (first in members) != (second in members):
            inside, outside = (first, second) if first in members else (second, first)
            crossing.append(link)
            outward[inside] = max(outward[inside], link)
            to_relevant = max(to_relevant, link * graph.relevance[outside])
            if graph.all_traits[inside].purpose == graph.all_traits[outside].purpose == "code":
                between_code.append(link)
    strongest = max(crossing, default=0.0)
    return {
        "strongest_link": strongest,
        "strongest_link_odds": odds_of(strongest),
        "mean_link": sum(crossing) / (len(crossing) or 1),
        "mean_best_link": sum(outward.values()) / len(outward),
        "strongest_code_link": max(between_code, default=0.0),
        "link_to_relevant": to_relevant,
    }


def _pool(ask: Ask, all_traits: list[Traits]) -> _Pool:
    fields = [f for p in all_traits for f in (p.line_words, p.symbol_words, p.path_words)]
    said = _union([field.members for field in fields])
    return _Pool(
        all_traits[0].purpose,
        frozenset((traits.segment.file.path, traits.host) for traits in all_traits),
        _union([traits.edited for traits in all_traits]),
        _union([traits.declared & traits.fresh for traits in all_traits]),
        _union([traits.declared for traits in all_traits]),
        _union([traits.around for traits in all_traits]),
        said.intersection(ask.words),
        said.intersection(ask.context.worth),
    )


def _union(sets: list[frozenset[_Item]]) -> frozenset[_Item]:
    return frozenset().union(*sets)
