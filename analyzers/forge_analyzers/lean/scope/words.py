"""The task and the code as words, and what a shared word or name is worth."""

import json
import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from forge_analyzers.base.text import identifiers, name_stems
from forge_analyzers.task.task import Task, is_named, paths_in

COMMON_WORDS_FILE = os.path.join(os.path.dirname(__file__), "common_words.json")
TELLING = 0.2  # the rarity from which a shared name is worth citing

# Code abbreviates, and stemming does not bring "param" and "parameter" together.
_PREFIX = 5
_FREQUENT_NAMES = 300
_HALVING_SHARE = 0.006  # a word that makes up this much of the changed files is worth half
_PRIOR_NAMES = 1500  # in a tiny file, every word would make up a large share
_MAX_WORDS = 400

# These say what to do, or hold a sentence together. To share one is to share nothing.
_FILLER = """
    a about add after all allow also an and any are as at avoid be because been before better bug
    but by can change chore correct could do does don ensure feat fix for from handle has have how
    if implement improve in instead into is issue it its just make may more need new no not now of
    on only or our please properly refactor remove should so some such support than that the their
    them then there these they this to update use using via was we were what when where which while
    will with without work would you
"""
# Rare in code, so they would count for much, but people and agents say them about anything.
_SMALL_TALK = """
    actually again ahead already although always am another anything around bit both currently did
    didn doesn each either else even everything exactly fine following go going good got great had
    here idea isn know let like little ll look lot maybe me might much my nice nothing ok okay
    opinion other otherwise perfect plan pls probably quite rather re really same say see seem since
    something still suggest sure tell thank thing think those though too try ve very want way well
    whether who why worth yeah yes yet your
"""
# The kind of edit that a title asks for, which says what shape the hunks should have.
_INTENTS = {
    "add": "add feat implement introduc support allow",
    "remove": "remov drop delet unused obsolete redundant",
    "prose": "doc typo spell comment readme wording",
    # These go through a code base by kind of edit, and so name none of the places.
    "sweep": "clean consisten format lint migrat moderni move refactor renam reorgani replac rewrit"
    " simplif style syntax typing annotat warnings use prefer convert switch",
}
_SPOKEN = frozenset(("i", "you", "we", "please", "pls", "ok", "yes", "let"))
_CODE_LIKE = r"_|[a-z][A-Z]"
_QUOTED = r"[`'\".](\w+)|\b(\w+)[(.]"
_UNSPACED_SCRIPT = r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+"


class Words(NamedTuple):
    members: frozenset[str]
    length: float  # of the vector, for cosines


@lru_cache(maxsize=1 << 16)
def name_words(name: str) -> tuple[str, ...]:
    return tuple(stem[:_PREFIX] for stem in name_stems(name))


def words_of(names: Iterable[str]) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(name_words, names)))


def covered(shares: dict[str, float], words: Collection[str]) -> float:
    """The sum of the shares that these words have."""
    return sum(map(shares.__getitem__, shares.keys() & words))


class Vocabulary:
    """Rarity, from 0 to 1, both in code at large and in the texts of the changed files.

    "command" tells little in a library for command lines, however rare it is elsewhere.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self.uses: Counter[str] = Counter()
        for text in texts:
            self.uses.update(identifiers(text))
        local: Counter[str] = Counter()
        for name, times in self.uses.most_common(_FREQUENT_NAMES):
            local.update(dict.fromkeys(name_words(name), times))
        halving = _HALVING_SHARE * (self.uses.total() + _PRIOR_NAMES)
        rarity = defaultdict(lambda: 1.0, _common_words())
        for word, times in local.items():
            rarity[word] /= 1 + times / halving
        # A large change asks these millions of times, so neither may cost a call in Python.
        self._of_word = rarity.__getitem__
        self.of_name = cache(self._of_name)

    def of_words(self, words: Iterable[str]) -> float:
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

    def share_of(self, words: Words, said: Collection[str]) -> float:
        """How much of `words`, by rarity, is among those that were said."""
        return self.of_words(filter(said.__contains__, words.members)) / words.length**2


class Query:
    """What one text points at. The words of `title` count twice."""

    def __init__(self, text: str, vocabulary: Vocabulary, title: str = "") -> None:
        self.text = text
        self.spelled = _names_in(text)
        self.names = frozenset(self.spelled)
        said = Counter(word for name in self.spelled for word in name_words(name))
        doubled = words_of(_names_in(title))
        worth = {
            word: vocabulary.of_words([word]) ** 0.6
            * (1 + math.log(times))
            * (2 if word in doubled else 1)
            for word, times in said.items()
            if word not in _empty_words()
        }
        self.worth = dict(sorted(worth.items(), key=lambda item: -item[1])[:_MAX_WORDS])
        self.shares = _shares(self.worth)

    @cached_property
    def code_names(self) -> frozenset[str]:
        """The names that are written as code."""
        quoted = {first or second for first, second in re.findall(_QUOTED, self.text)}
        return frozenset(n for n in self.names if n in quoted or re.search(_CODE_LIKE, n))

    @cached_property
    def _paths(self) -> frozenset[str]:
        return paths_in(_spaced(self.text))

    def names_file(self, path: str) -> bool:
        return bool(self._paths) and is_named(path, self._paths)


class Ask:
    """A task as the model sees it: as a whole, by its subject, and request by request."""

    def __init__(self, task: Task, vocabulary: Vocabulary) -> None:
        self.task, self.vocabulary = task, vocabulary
        title = _title_of(task.text)
        title_words = identifiers(title.lower())
        # A commit or an issue puts its point first. In a conversation it may come anywhere.
        self.is_spoken = "?" in title or not _SPOKEN.isdisjoint(title_words) or task.accepts_plan
        self.whole = Query(task.text, vocabulary, title)
        self.context = Query(task.context, vocabulary)
        self.words, self.code_names = self.whole.shares, self.whole.code_names
        self.subject_names = set(_names_in(" ".join(task.requests) if self.is_spoken else title))
        subject = words_of(self.subject_names) & self.words.keys()
        self.subject = _shares({word: self.words[word] for word in subject})
        self.intent = {
            name: any(word.startswith(tuple(starts.split())) for word in title_words)
            for name, starts in _INTENTS.items()
        }
        self.spelling = {
            word: name for name in reversed(self.whole.spelled) for word in name_words(name)
        }

    @cached_property
    def requests(self) -> list[Query]:
        return [Query(text, self.vocabulary) for text in self.task.requests]


def _title_of(text: str) -> str:
    """The first line that says something, which "Implement the following plan:" does not."""
    lines = text.split("\n", 10)[:10]
    return next((line for line in lines if words_of(_names_in(line)) - _empty_words()), lines[0])


def _names_in(text: str) -> list[str]:
    return identifiers(_spaced(text))


def _spaced(text: str) -> str:
    """Chinese, Japanese and Korean put no space around a name that they quote."""
    return text if text.isascii() else re.sub(_UNSPACED_SCRIPT, r" \g<0> ", text)


def _shares(worth: dict[str, float]) -> dict[str, float]:
    total = sum(worth.values()) + 0.5
    return {word: value / total for word, value in worth.items()}


@cache
def _empty_words() -> frozenset[str]:
    return words_of((_FILLER + _SMALL_TALK).split())


@cache
def _common_words() -> dict[str, float]:
    """A word that is not listed has a rarity of 1."""
    with open(COMMON_WORDS_FILE, "rb") as file:
        bands: dict[str, str] = json.load(file)
    listed = {word: float(rarity) ** 2 for rarity, words in bands.items() for word in words.split()}
    return listed | dict.fromkeys(words_of(_FILLER.split()), 0.0)
