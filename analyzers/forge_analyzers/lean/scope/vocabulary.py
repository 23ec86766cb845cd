"""Words as the scope model compares them, and what a shared word or name is worth."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from forge_analyzers.base.text import identifiers, name_stems
from forge_analyzers.lean.scope.weights import common_words

if TYPE_CHECKING:
    from forge_analyzers.lean.files import ChangedFile

# Code abbreviates, and stemming does not bring "param" and "parameter" together.
_PREFIX = 5
_FREQUENT_NAMES = 300
_HALVING_SHARE = 0.006  # a word that makes up this much of the changed files is worth half
_PRIOR_NAMES = 1500  # in a tiny file, every word would make up a large share


class Words(NamedTuple):
    members: frozenset[str]
    length: float  # of the vector, for cosines


@lru_cache(maxsize=1 << 16)
def name_words(name: str) -> tuple[str, ...]:
    return tuple(stem[:_PREFIX] for stem in name_stems(name))


def words_of(names: Iterable[str]) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(name_words, names)))


class Vocabulary:
    """Rarity, from 0 to 1, both in code at large and in the changed files.

    "command" tells little in a library for command lines, however rare it is elsewhere.
    """

    def __init__(self, files: "list[ChangedFile]") -> None:
        self.uses: Counter[str] = Counter()
        for file in files:
            self.uses.update(identifiers("\n".join(file.new.lines)))
        local: Counter[str] = Counter()
        for name, times in self.uses.most_common(_FREQUENT_NAMES):
            local.update(dict.fromkeys(name_words(name), times))
        halving = _HALVING_SHARE * (self.uses.total() + _PRIOR_NAMES)
        words = defaultdict(lambda: 1.0, {w: rarity**2 for w, rarity in common_words().items()})
        for word, times in local.items():
            words[word] /= 1 + times / halving
        # A large change asks these millions of times, so neither may cost a call in Python.
        self._of_word = words.__getitem__
        self.of_name = cache(self._of_name)

    def of_words(self, words: Iterable[str]) -> float:
        """The sum."""
        return sum(map(self._of_word, words))

    def _of_name(self, name: str) -> float:
        return min(1.0, self.of_words(name_words(name))) / math.log2(2 + self.uses[name] / 6)

    def rarest(self, names: Collection[str]) -> float:
        return max(map(self.of_name, names)) if names else 0.0

    def vector(self, names: Iterable[str]) -> Words:
        members = words_of(names)
        # The floor keeps a match on one common word from looking perfect.
        return Words(members, (self.of_words(members) + 0.5) ** 0.5)

    def cosine(self, first: Words, second: Words) -> float:
        shared = first.members & second.members
        return sum(map(self._of_word, shared)) / (first.length * second.length) if shared else 0.0
