"""How relevant each segment is to the task, and how likely any two are parts of one change.

Both are logistic models over the features named here. `benchmarks/fit_scope.py` fits the weights.
"""

import json
import math
import os
import posixpath
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import combinations
from typing import NamedTuple

from forge_analyzers.lean.scope.traits import Purpose, Traits, traits_of
from forge_analyzers.lean.scope.words import Ask, Query, Vocabulary, covered
from forge_analyzers.lean.segments import Segment
from forge_analyzers.task.task import Task

Features = dict[str, float]
Scores = dict[int, float]  # by the segment's index; one that is absent has none of the words
Links = dict[tuple[int, int], float]  # by pair of indexes, the lower first

WEIGHTS_FILE = os.path.join(os.path.dirname(__file__), "weights.json")
LINKED = 0.5  # the chance from which two segments count as parts of one change

_MAX_HOLDERS = 500  # a word in more segments than this tells none of them apart
_NEARBY = 0.25  # what a word counts for if it is only near the segment,
_UNEDITED = 0.7  # or on its lines or in its path, but not a part of the edit
_ALSO_AGAINST_THE_BEST = ("edit_density", "symbol", "path", "own", "match", "context_density")
_ALL_PAIRS_UP_TO = 30
_KEYS_PER_SEGMENT = 8
_NEIGHBOURS_PER_KEY = 2
_PROSE = ("docs", "changelog")


class Weights(NamedTuple):
    relevance: Mapping[str, float]  # this segment is what the task is about
    link: Mapping[str, float]  # these two segments are parts of one change
    stray: Mapping[str, float]  # this group is an extra change of its own
    mismatch: Mapping[str, float]  # the whole change is about something else


class Matches(NamedTuple):
    """Sums over shared words, so that a long text gets no less for saying more."""

    task: Scores
    context: Scores
    requests: list[Scores]


class LinkGraph(NamedTuple):
    ask: Ask
    traits: list[Traits]
    matches: Matches
    relevance: list[float]
    links: Links

    def purposes_of(self, members: Iterable[int]) -> set[Purpose]:
        return {self.traits[member].purpose for member in members}


@cache
def fitted() -> Weights:
    with open(WEIGHTS_FILE, "rb") as file:
        return Weights(**json.load(file))


def chance(model: Mapping[str, float], features: Features) -> float:
    odds = model["bias"] + sum([model[name] * value for name, value in features.items() if value])
    return 1 / (1 + math.exp(-max(odds, -50)))


def link_graph(task: Task, segments: list[Segment]) -> LinkGraph:
    weights, vocabulary = fitted(), vocabulary_of(segments)
    ask, traits = Ask(task, vocabulary), traits_of(segments, vocabulary)
    matches = find_matches(ask, traits)
    relevance = [chance(weights.relevance, row) for row in relevance_features(ask, traits, matches)]
    links = {}
    for a, b in candidate_pairs(vocabulary, traits):
        features = link_features(vocabulary, traits[a], traits[b])
        features["relevance_gap"] = abs(relevance[a] - relevance[b])
        links[a, b] = chance(weights.link, features)
    return LinkGraph(ask, traits, matches, relevance, links)


def vocabulary_of(segments: list[Segment]) -> Vocabulary:
    files = dict.fromkeys(segment.file for segment in segments)
    return Vocabulary("\n".join(file.new.lines) for file in files)


def find_matches(ask: Ask, all_traits: list[Traits]) -> Matches:
    said = set(ask.words).union(ask.context.worth, *(request.worth for request in ask.requests))
    holders: dict[str, Scores] = {}
    places: dict[str, set[tuple[str, str]]] = {}
    for index, traits in enumerate(all_traits):
        for word, closeness in _closeness(traits, said).items():
            holders.setdefault(word, {})[index] = closeness
            if closeness > _NEARBY:
                places.setdefault(word, set()).add((traits.path, traits.host))

    def scores_for(query: Query) -> Scores:
        scores: Scores = {}
        for word, worth in query.worth.items():
            if 0 < len(holders.get(word, ())) <= _MAX_HOLDERS:
                telling = worth / (1 + math.log(len(places.get(word, ())) or 1))
                for index, closeness in holders[word].items():
                    scores[index] = scores.get(index, 0.0) + telling * closeness
        # A long segment has many words by chance.
        return {n: s / (1 + all_traits[n].line_words.length / 6) for n, s in scores.items()}

    return Matches(scores_for(ask.whole), scores_for(ask.context), [*map(scores_for, ask.requests)])


def _closeness(traits: Traits, said: set[str]) -> dict[str, float]:
    found: dict[str, float] = {}
    for words, closeness in (
        (traits.around_words, _NEARBY),
        (traits.line_words, _UNEDITED),
        (traits.path_words, _UNEDITED),
        (traits.edit_words, 1.0),
        (traits.symbol_words, 1.0),
    ):
        found |= dict.fromkeys(words.members & said, closeness)
    return found


def relevance_features(ask: Ask, all_traits: list[Traits], matches: Matches) -> list[Features]:
    rows = [_relevance(ask, traits) for traits in all_traits]
    bests = [max(scores.values(), default=0.0) + 0.5 for scores in matches.requests]
    for index, row in enumerate(rows):
        row["match"] = math.log1p(matches.task.get(index, 0.0))
        row["context_match"] = math.log1p(matches.context.get(index, 0.0))
        shares = (s.get(index, 0.0) / best for s, best in zip(matches.requests, bests, strict=True))
        row["request"] = max(shares, default=0.0)
    for name in _ALSO_AGAINST_THE_BEST:
        best = max(row[name] for row in rows) + 0.02
        for row in rows:
            row[f"{name}_of_best"] = row[name] / best
    return rows


def _relevance(ask: Ask, traits: Traits) -> Features:
    rare, context, segment = ask.vocabulary, ask.context, traits.segment
    own = traits.own_words
    growth = (len(segment.new) - len(segment.old)) / (segment.size or 1)
    is_prose = traits.purpose in (*_PROSE, "comment")
    return {
        "edit": covered(ask.words, traits.edit_words.members),
        "edit_density": rare.share_of(traits.edit_words, ask.words),
        "symbol": covered(ask.subject, traits.symbol_words.members),
        "symbol_density": rare.share_of(traits.symbol_words, ask.words),
        "path": covered(ask.subject, traits.path_words.members),
        "own": covered(ask.subject, own) ** 0.5,
        "around": covered(ask.subject, own | traits.around_words.members),
        "rare_name": rare.rarest(ask.whole.names & traits.edited),
        "code_name": rare.rarest(ask.code_names & traits.names) ** 0.5,
        "host_named": rare.rarest(ask.whole.names & {traits.host}) ** 0.5,
        "file_named": ask.whole.names_file(traits.path),
        "context_density": rare.share_of(traits.edit_words, context.worth),
        "context_name": rare.rarest(context.code_names & (traits.edited | {traits.host})) ** 0.5,
        "context_path": rare.share_of(traits.path_words, context.worth),
        "has_context": bool(context.text),
        "spoken": ask.is_spoken,
        "task_length": math.log1p(len(ask.words)),
        "size": math.log1p(traits.size),
        "prose": is_prose,
        "prose_when_asked": ask.intent["prose"] and is_prose,
        "growth_when_removing": ask.intent["remove"] and growth,
        "rewrite_when_sweeping": ask.intent["sweep"] and 1 - abs(growth),
    }


def candidate_pairs(vocabulary: Vocabulary, all_traits: list[Traits]) -> list[tuple[int, int]]:
    """Every pair of a small change. Of a large one a bounded number for each segment, so that time
    stays linear: its neighbours in the diff, and among the segments that share its rarest names."""
    if len(all_traits) <= _ALL_PAIRS_UP_TO:
        return list(combinations(range(len(all_traits)), 2))
    earlier: dict[object, list[int]] = {}
    pairs: set[tuple[int, int]] = set()
    for index, traits in enumerate(all_traits):
        names = sorted(traits.edited | {traits.host}, key=lambda n: (-vocabulary.of_name(n), n))
        shared = [name for name in names if name in earlier][:_KEYS_PER_SEGMENT]
        for key in (None, traits.subject, traits.gained, *shared):
            seen = earlier.get(key, [])
            pairs.update((other, index) for other in (*seen[:1], *seen[-_NEIGHBOURS_PER_KEY:]))
        for key in (None, *{traits.subject, traits.gained}, *names):
            earlier.setdefault(key, []).append(index)
    return sorted(pairs)


def link_features(vocabulary: Vocabulary, a: Traits, b: Traits) -> Features:
    """Merely being a document is no feature: a page has to share something with its subject."""
    rarest, cosine = vocabulary.rarest, vocabulary.cosine
    first, second = a.segment, b.segment
    same_file = first.file is second.file
    same_symbol = same_file and first.symbol is not None and first.symbol == second.symbol
    gap = max(first.start - second.end, second.start - first.end, 0)
    purposes = (a.purpose, b.purpose)
    prose, tests = (a.purpose in _PROSE) + (b.purpose in _PROSE), purposes.count("test")
    edited = a.edited & b.edited
    line_words = cosine(a.line_words, b.line_words)
    # Nearly proof: one brings in or takes out a definition, and the other a use of it.
    defined = a.declared & a.fresh & b.edited | b.declared & b.fresh & a.edited
    return {
        "same_file": same_file,
        "near": same_file and 1 / (1 + gap / 15),
        "in_one_new_file": same_file and first.file.status in ("added", "deleted"),
        "tests_in_one_file": same_file and tests == 2,
        "prose_in_one_file": same_file and prose == 2,
        "same_folder": not same_file and posixpath.dirname(a.path) == posixpath.dirname(b.path),
        "test_of_file": tests == 1 and _overlap(a.subject, b.subject),
        "path_words": not same_file and cosine(a.path_words, b.path_words),
        "rarest_edited": rarest(edited),
        "edited_in_both": math.log1p(sum(map(vocabulary.of_name, edited))),
        "fresh_name": rarest(a.fresh & b.fresh),
        "edit_words": cosine(a.edit_words, b.edit_words),
        "line_words": line_words,
        "prose_words": prose and line_words,
        "around_words": not same_symbol and cosine(a.around_words, b.around_words),
        "edit_near_other": max(
            cosine(a.edit_words, b.around_words), cosine(b.edit_words, a.around_words)
        ),
        "symbol_words": max(
            cosine(a.symbol_words, b.line_words), cosine(b.symbol_words, a.line_words)
        ),
        "path_in_lines": max(
            cosine(a.path_words, b.line_words), cosine(b.path_words, a.line_words)
        ),
        "same_gain": _overlap(a.gained, b.gained),
        "same_loss": _overlap(a.lost, b.lost),
        "moved": max(_overlap(a.gained, b.lost), _overlap(a.lost, b.gained)),
        "uses_declared": rarest(a.declared & b.names | b.declared & a.names) ** 0.5,
        "uses_new_definition": rarest(defined) ** 0.25,
        "caller": not same_symbol and rarest({a.host} & b.around | {b.host} & a.around) ** 0.5,
        "both_removals": not a.gained and not b.gained,
        "one_test": tests == 1,
        "one_changelog": purposes.count("changelog") == 1,
        "both_changelog": purposes.count("changelog") == 2,
        "a_config": "config" in purposes,
        "smaller_size": math.log1p(min(a.size, b.size)),
    }


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0
