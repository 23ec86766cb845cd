"""The task as the scope model sees it: words and names, each with its worth as a pointer."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property

from forge_analyzers.base.text import identifiers
from forge_analyzers.lean.scope.vocabulary import Vocabulary, name_words, words_of
from forge_analyzers.task.task import Task, is_named, paths_in

# These say what to do, or hold a sentence together. They do not say to which code.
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
# The kind of edit that is asked for, which says what shape the hunks should have.
_INTENTS = {
    "add": r"add|feat|implement|introduc|support|allow|new\b",
    "fix": r"fix|bug|correct|prevent|handle|avoid",
    "remove": r"remov|drop|delet|unused|obsolete|dead\b|redundant",
    "prose": r"doc|typo|spell|comment|readme|wording",
    "types": r"typing|annotat|mypy|type hint|types\b|generic",
    # These go through a code base by kind of edit, and so name none of the places.
    "sweep": r"clean|consisten|format|lint|migrat|moderni|move\b|refactor|renam|reorgani|replac"
    r"|rewrit|simplif|style|syntax|typing|annotat|warnings|use\b|prefer|convert|switch",
}
_CODE_LIKE = re.compile(r"_|[a-z][A-Z]")
_QUOTED = re.compile(r"[`'\".](\w+)|\b(\w+)[(.]")
_SPOKEN = r"(?i)\?|\b(?:i|you|we|please|pls|ok|yes|let's)\b"
_UNSPACED_SCRIPT = r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+"
_MAX_WORDS = 400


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
        quoted = {first or second for first, second in _QUOTED.findall(self.text)}
        return frozenset(name for name in self.names if name in quoted or _CODE_LIKE.search(name))

    @cached_property
    def _paths(self) -> frozenset[str]:
        # The pattern takes milliseconds to compile.
        text = self.text if self.text.isascii() else re.sub(_UNSPACED_SCRIPT, " ", self.text)
        return paths_in(text)

    def names_file(self, path: str) -> bool:
        return bool(self._paths) and is_named(path, self._paths)


class Ask:
    def __init__(self, task: Task, vocabulary: Vocabulary) -> None:
        self.task, self.vocabulary = task, vocabulary
        title = _title_of(task.text)
        # A commit or an issue puts its point first. In a conversation it may come anywhere.
        self.is_spoken = bool(re.search(_SPOKEN, title)) or task.accepts_plan
        self.whole = Query(task.text, vocabulary, title)
        self.words, self.code_names = self.whole.shares, self.whole.code_names
        self.subject_names = frozenset(
            _names_in(" ".join(task.requests) if self.is_spoken else title)
        )
        subject = words_of(self.subject_names) & self.words.keys()
        self.subject = _shares({word: self.words[word] for word in subject})
        self.intent = {
            name: bool(re.search(rf"\b(?:{pattern})", title.lower()))
            for name, pattern in _INTENTS.items()
        }
        self.spelling = {
            word: name for name in reversed(self.whole.spelled) for word in name_words(name)
        }

    @cached_property
    def requests(self) -> list[Query]:
        return [Query(text, self.vocabulary) for text in self.task.requests]

    @cached_property
    def context(self) -> Query:
        return Query(self.task.context, self.vocabulary)


def covered(shares: dict[str, float], words: Iterable[str]) -> float:
    return sum(map(shares.__getitem__, shares.keys() & words))


def _title_of(text: str) -> str:
    """The first line that says something, which "Implement the following plan:" does not."""
    lines = text.split("\n", 10)[:10]
    return next((line for line in lines if words_of(_names_in(line)) - _empty_words()), lines[0])


def _names_in(text: str) -> list[str]:
    """Chinese, Japanese and Korean put no space around a name that they quote."""
    return identifiers(text if text.isascii() else re.sub(_UNSPACED_SCRIPT, r" \g<0> ", text))


@cache
def _empty_words() -> frozenset[str]:
    return words_of((_FILLER + _SMALL_TALK).split())


def _shares(worth: dict[str, float]) -> dict[str, float]:
    total = sum(worth.values()) + 0.5
    return {word: value / total for word, value in worth.items()}
