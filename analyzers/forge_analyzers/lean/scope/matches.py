"""How well each segment matches the task, its context, and each of its requests by itself."""

import math
from collections import Counter

from forge_analyzers.lean.scope.ask import Ask, Query
from forge_analyzers.lean.scope.traits import Traits

Scores = dict[int, float]  # by the segment's index; one that is absent has none of the words

_MAX_HOLDERS = 500  # a word in more segments than this tells none of them apart
_NEARBY = 0.25  # what a word counts for if it is only near the segment,
_UNEDITED = 0.7  # or on its lines or in its path, but not a part of the edit


class Matches:
    """A score is a sum over shared words, so a long text gets no less for saying more."""

    def __init__(self, ask: Ask, all_traits: list[Traits]) -> None:
        self._ask, self._all_traits = ask, all_traits
        said = set(ask.words).union(ask.context.worth, *(each.worth for each in ask.requests))
        self._holders: dict[str, Scores] = {}
        places: dict[str, set[tuple[str, str]]] = {}
        for index, traits in enumerate(all_traits):
            for word, closeness in _closeness(traits, said).items():
                self._holders.setdefault(word, {})[index] = closeness
                if closeness > _NEARBY:
                    places.setdefault(word, set()).add((traits.segment.file.path, traits.host))
        self._spread = Counter({word: len(found) for word, found in places.items()})
        self.task, self.context = self._scores(ask.whole), self._scores(ask.context)
        self.requests = [self._scores(request) for request in ask.requests]

    def _scores(self, query: Query) -> Scores:
        scores: Scores = {}
        for word, worth in query.worth.items():
            holders = self._holders.get(word, {})
            if len(holders) <= _MAX_HOLDERS:
                telling = worth / (1 + math.log(self._spread[word] or 1))
                for index, closeness in holders.items():
                    scores[index] = scores.get(index, 0.0) + telling * closeness
        # A long segment has many words by chance.
        return {
            index: score / (1 + self._all_traits[index].line_words.length / 6)
            for index, score in scores.items()
        }


def _closeness(traits: Traits, said: set[str]) -> dict[str, float]:
    found = dict.fromkeys(traits.around_words.members & said, _NEARBY)
    for words, closeness in (
        (traits.line_words, _UNEDITED),
        (traits.path_words, _UNEDITED),
        (traits.edit_words, 1.0),
        (traits.symbol_words, 1.0),
    ):
        found |= dict.fromkeys(words.members & said, closeness)
    return found
