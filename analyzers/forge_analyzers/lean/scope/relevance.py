"""Segment to task: how much of what the task says is found in a segment."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from forge_analyzers.lean.scope.traits import Traits
from forge_analyzers.lean.scope.vocabulary import Vocabulary, name_words, words_of
from forge_analyzers.lean.scope.weights import Features
from forge_analyzers.task.reading.task import Task
from forge_analyzers.words import identifiers

# These say what to do, or hold a sentence together. They do not say to which code.
_FILLER = """
    a about add after all allow also an and any are as at avoid be because been before better bug
    but by can change chore correct could do does don ensure feat fix for from handle has have how
    if implement improve in instead into is issue it its just make may more need new no not now of
    on only or our please properly refactor remove should so some such support than that the their
    them then there these they this to update use using via was we were what when where which while
    will with without work would you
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
_MAX_WORDS = 400


class Ask:
    """The task's words and names, each with its worth as a pointer to code."""

    def __init__(self, task: Task, vocabulary: Vocabulary) -> None:
        filler = words_of(_FILLER.split())
        said = Counter(word for name in identifiers(task.text) for word in name_words(name))
        subject = words_of(identifiers(task.subject))
        worth = {
            word: vocabulary.of_words([word]) ** 0.6
            * (1 + math.log(times))
            * (2 if word in subject else 1)
            for word, times in said.items()
            if word not in filler
        }
        self.words = _shares(dict(Counter(worth).most_common(_MAX_WORDS)))
        self.subject = _shares({word: self.words[word] for word in subject & self.words.keys()})
        quoted = {first or second for first, second in _QUOTED.findall(task.text)}
        self.code_names = {name for name in task.names if name in quoted or _CODE_LIKE.search(name)}
        self.subject_names = frozenset(identifiers(task.subject))
        self.intent = {
            name: bool(re.search(rf"\b(?:{pattern})", task.subject.lower()))
            for name, pattern in _INTENTS.items()
        }
        self.spelling = {
            word: name for name in reversed(identifiers(task.text)) for word in name_words(name)
        }
        self.task, self.vocabulary = task, vocabulary


def covered(shares: dict[str, float], words: Iterable[str]) -> float:
    return sum(map(shares.__getitem__, shares.keys() & words))


def relevance_features(ask: Ask, all_traits: list[Traits]) -> list[Features]:
    """Each measure as it is, and relative to the segment that does best by it."""
    places = Counter(
        word for words in _by_definition(all_traits).values() for word in ask.words.keys() & words
    )
    telling = {word: ask.words[word] / times**0.5 for word, times in places.items()}
    rows = [_measures(ask, traits, telling) for traits in all_traits]
    best = {name: max(row[name] for row in rows) for name in rows[0]}
    for row, traits in zip(rows, all_traits, strict=True):
        row |= {f"{name}_of_best": row[name] / (best[name] + 0.02) for name in best}
        row["size"] = math.log1p(traits.size)
        row["prose"] = traits.purpose in ("docs", "changelog", "comment")
        row["test"] = traits.purpose == "test"
        row["import"] = traits.purpose == "import"
        growth = (len(traits.segment.new) - len(traits.segment.old)) / (traits.segment.size or 1)
        row["growth"] = growth
        row["growth_when_adding"] = ask.intent["add"] and growth
        row["growth_when_removing"] = ask.intent["remove"] and growth
        row["rewrite_when_sweeping"] = ask.intent["sweep"] and 1 - abs(growth)
        row["prose_when_asked"] = ask.intent["prose"] and row["prose"]
        row["signature_when_typing"] = ask.intent["types"] and bool(traits.declared)
        row["new_definition_when_fixing"] = ask.intent["fix"] and traits.host in traits.fresh
    return rows


def _measures(ask: Ask, traits: Traits, telling: dict[str, float]) -> Features:
    edit, line = traits.edit_words, traits.line_words.members
    symbol, path = traits.symbol_words.members, traits.path_words.members
    rare = ask.vocabulary
    own = line | symbol | path
    named = ask.task.names & traits.edited
    host = rare.of_name(traits.host) ** 0.5 if traits.host in ask.task.names else 0.0
    return {
        "edit": covered(ask.words, edit.members),
        "edit_density": rare.of_words(ask.words.keys() & edit.members) / edit.length**2,
        "lines": covered(ask.subject, line),
        "symbol": covered(ask.subject, symbol),
        "symbol_density": rare.of_words(ask.words.keys() & symbol) / traits.symbol_words.length**2,
        "path": covered(ask.subject, path),
        "own": covered(ask.subject, own) ** 0.5,
        "around": covered(ask.subject, own | traits.around_words.members),
        "telling": covered(telling, own),
        "rare_name": rare.rarest(named),
        "code_name": rare.rarest(ask.code_names & traits.names) ** 0.5,
        "host_named": host,
        "host_in_subject": host if traits.host in ask.subject_names else 0.0,
        "file_named": ask.task.names_file(traits.segment.file.path),
    }


def _by_definition(all_traits: list[Traits]) -> dict[tuple[str, str], set[str]]:
    found: dict[tuple[str, str], set[str]] = {}
    for traits in all_traits:
        words = found.setdefault((traits.segment.file.path, traits.host), set())
        words |= traits.line_words.members | traits.symbol_words.members
        words |= traits.path_words.members
    return found


def _shares(worth: dict[str, float]) -> dict[str, float]:
    total = sum(worth.values()) + 0.5
    return {word: value / total for word, value in worth.items()}
