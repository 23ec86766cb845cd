"""The task, read once: its requests, what it names and rules out, and the code that it names."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import identifiers, stems
from forge_analyzers.task.kinds import NOUNS
from forge_analyzers.task.prose import (
    MAX_SENTENCE,
    Sentence,
    is_asking,
    runs_a_slash_command,
    sentences_of,
    what_was_said,
)
from forge_analyzers.task.requests import Says, acts_on_a_review, requests_in, what_it_says

MAX_TASK_CHARACTERS = 200_000

_FEW_SENTENCES = 4  # in so few, even a description says what is wanted
_PATH_LIKE = r"[\w./\\@+-]+"
# "fix(parser): ..." keeps its scope; the type says nothing about which code is meant.
_COMMIT_TYPE = r"(?i)^(?:fix|feat|chore|refactor|perf|bug|enh|maint)(?=[(:!])"
_NOT = r"(?:do not|don't|dont|never|without|no|avoid)"
# "Don't forget the docs" asks for them, and "no longer" describes.
_NEGATED_CLAUSE = rf"\b{_NOT}\b(?! (?:forget|longer))[^,]*"
_MODIFIERS = (
    r"(?:(?:add|adding|introduce|introducing|write|create|use|want|need|needed|any|a|an|the"
)
_MODIFIERS += r"|new|extra|more|additional|other|further|for|to|debug|unnecessary) ){0,5}"
_LISTED = r"(?:[\w-]+(?: [\w-]+)?(?:,|,? or|,? nor|,? and) ){0,6}"
# "There are no logs when it fails" describes, so a limit has to open a clause and then end.
_OPENS_CLAUSE = r"(?:^|\n|[,:(\u2014] ?| - |\b(?:and|but|please|with|just|so) )"
_OPENS_LIMIT = rf"(?:{_OPENS_CLAUSE}(?:{_NOT}|skip)|\bwithout)"
_ENDS_LIMIT = (
    r"(?: ?$| ?[\n,)]| (?:or|nor|and|please|needed|at all|either|for|here|in|changes?|vars?"
    r"|variables?|calls?|statements?|files?|lines?|updates?|layers?|sections?)\b(?! is\b| are\b))"
)


# `a/b.py", line 12`, `a/b.ts:12:5`, `B.java:12`, `B.cs:line 12` and `b.ts(12,5)`.
_FRAME = r"""(?<![\w-])([\w-]++(?:\.[A-Za-z]\w*+){1,9}+)(?:", line |:line |[:(])(\d{1,7})"""
_MAX_FRAMES = 200
_DOCUMENT = r"(?<![\w./-])[\w./-]++(?:(?<=\.md)|(?<=\.txt)|(?<=\.rst))"
# What stands before a document that is to be carried out, and not to be edited.
_CARRIES_OUT = (
    r"\b(?:implement|follow|execute|carry out|per|according to|(?:plan|spec|steps?|tasks?)"
    r" (?:in|from|of|at)|(?:described|specified|outlined|listed) in)\w*(?: \w+){0,4}:? \W*$"
)
_MAX_PLAN_FILES = 3

# Gives the text of a file in the repository, by its path or the end of that. None if it is absent.
FileReader = Callable[[str], str | None]


class Task:
    """`text` is what the person said, with any plan that they accepted or named.

    `context` is what the agent said around it. That tells which code is meant, and is no plan.
    `is_unseen` says that it calls on instructions which could not be read.
    """

    def __init__(
        self, said: str, context: str = "", plan: str = "", is_unseen: bool = False
    ) -> None:
        self.said, self.plan, self.context = said, plan, context
        self._sentences = sentences_of(said)
        says = [what_it_says(sentence.plain) for sentence in self._sentences]
        self._telling = [
            s for s, kind in zip(self._sentences, says, strict=True) if kind is Says.SOMETHING
        ]
        only_points = bool(says) and not self._telling and not _has_pasted_output(said)
        alone = self._said_in_paragraphs_of_their_own(says)
        names_a_list = only_points or Says.ELSEWHERE in says or Says.THOSE in alone
        agrees = Says.YES in alone and bool(context)
        is_unseen = is_unseen or any(acts_on_a_review(s.plain) for s in self._sentences)
        self.accepts_plan = bool(plan)
        # Some of what it asks for, or all, is written somewhere that forge cannot see.
        self.points_elsewhere = is_unseen or ((names_a_list or agrees) and not plan)
        # It says yes to the agent, whose words may hold what was proposed. So they can show that a
        # change fits the task, though never that it does not.
        is_tracked = Says.ELSEWHERE in says or (only_points and Says.TICKET in says)
        is_an_answer = self.points_elsewhere and not (is_unseen or is_tracked)
        self.answers_context = is_an_answer and bool(context)
        steps = context if self.answers_context else plan
        self.only_points = only_points and not steps
        self.text = steps if only_points and steps else f"{said}\n\n{steps}".rstrip()
        self._telling += [s for s in sentences_of(steps) if what_it_says(s.plain) is Says.SOMETHING]
        self._sentences += sentences_of(plan)
        self.subject = self.text.partition("\n")[0]
        self.names = frozenset(identifiers(self.text))  # as written

    @cached_property
    def requests(self) -> list[str]:
        """The separate things that it asks for. Pasted output alone is one."""
        if self.only_points:
            return []
        return requests_in([s for s in self._telling if _wanted_part(s.plain).strip(" ,")]) or [
            self.subject
        ]

    @cached_property
    def words(self) -> Counter[str]:
        """Stems; those of the subject count twice."""
        texts = (re.sub(_COMMIT_TYPE, "", text) for text in (self.text, self.subject))
        return Counter(stem for text in texts for stem in stems(text))

    @cached_property
    def paths(self) -> frozenset[str]:
        """Anything that looks like a file or a folder, in lower case."""
        return paths_in(self.text)

    @cached_property
    def frames(self) -> list[tuple[str, int]]:
        """The file names and lines that a pasted stack trace or checker's message points at."""
        found = re.findall(_FRAME, self.text) if any(map(str.isdigit, self.text)) else []
        return [(name, int(line)) for name, line in found[:_MAX_FRAMES]]

    @cached_property
    def is_plan(self) -> bool:
        """Whether it lays the work out in sections or steps, with the files that each touches."""
        steps = sum(sentence.opens_item for sentence in self._sentences)
        return (
            steps > 2 and len(self.paths) > 1 and bool(re.search(r"(?i)\bplan\b", self.text[:300]))
        )

    @property
    def sentences(self) -> list[str]:
        """Of its prose, in lower case."""
        return [sentence.plain for sentence in self._sentences]

    def mentions(self, kind: str) -> bool:
        """Whether it asks for something by the noun of a kind in `kinds.NOUNS`."""
        return not self.forbids(kind) and self.asks_for(rf"\b(?:{NOUNS[kind]})\b")

    def forbids(self, kind: str) -> bool:
        """Whether it rules out a whole kind in `kinds.NOUNS`, as "no new dependencies" does."""
        if not self._limits:
            return False
        noun = rf"{_MODIFIERS}{_LISTED}{_MODIFIERS}(?:{NOUNS[kind]})\b"
        return bool(re.search(rf"{_OPENS_LIMIT} {noun}{_ENDS_LIMIT}", self._limits))

    def asks_for(self, pattern: str) -> bool:
        """Whether the pattern is in what the task asks for, and not in what it rules out."""
        return bool(re.search(pattern, self._wanted))

    def spells(self, name: str) -> bool:
        """Whether it has the name as written, or all of its words."""
        words = stems(name)
        return name in self.names or (bool(words) and all(word in self.words for word in words))

    def names_file(self, path: str) -> bool:
        return is_named(path, self.paths)

    @cached_property
    def _wanted(self) -> str:
        """One sentence a line. A report's story of what happened asks for nothing."""
        few = len(self._telling) <= _FEW_SENTENCES and not _has_pasted_output(self.text)
        return "\n".join(
            _wanted_part(sentence.plain)
            for number, sentence in enumerate(self._telling)
            if number == 0
            or sentence.opens_item
            or is_asking(sentence.plain)
            or (few and not _tells_a_story(sentence))
        )

    @cached_property
    def _limits(self) -> str:
        sentences = (sentence.plain for sentence in self._sentences)
        return "\n".join(
            plain for plain in sentences if "skip" in plain or _wanted_part(plain) != plain
        )

    def _said_in_paragraphs_of_their_own(self, says: list[Says]) -> set[Says]:
        """Each prompt of a conversation is a paragraph, and these say nothing about the code."""
        telling = {sentence.paragraph for sentence in self._telling}
        pairs = zip(self._sentences, says, strict=True)
        return {kind for sentence, kind in pairs if sentence.paragraph not in telling}


def read_task(
    text: str, context: str = "", plan: str = "", read_file: FileReader | None = None
) -> Task | None:
    """None for a text with nothing in it."""
    for what, given in (("task", text), ("context", context)):
        if len(given) > MAX_TASK_CHARACTERS:
            limit = f"the {what} is over the limit of {MAX_TASK_CHARACTERS:,} characters"
            raise ForgeError("too-large", f"{limit}; shorten it")
    said = what_was_said(text)
    if not said:
        return None
    named = [read_file(path) if read_file else None for path in _plan_files(said)]
    plan = "\n\n".join(filter(None, [plan, *named]))[:MAX_TASK_CHARACTERS]
    is_unseen = runs_a_slash_command(text) or None in named
    return Task(said, what_was_said(context), plan, is_unseen)


def _plan_files(said: str) -> list[str]:
    """The documents that the text asks to have carried out, as in "implement docs/export.md"."""
    if not any(ending in said for ending in (".md", ".txt", ".rst")):
        return []
    paths = []
    for number, sentence in enumerate(sentences_of(said)):
        text = sentence.text[:MAX_SENTENCE]
        for found in re.finditer(_DOCUMENT, text):
            is_all = found[0] == text.strip("@`") and (number == 0 or text.startswith("@"))
            if is_all or re.search(_CARRIES_OUT, text[: found.start()].lower()):
                paths.append(found[0].removeprefix("./"))
    return [*dict.fromkeys(paths)][:_MAX_PLAN_FILES]


def paths_in(text: str) -> frozenset[str]:
    found = re.findall(_PATH_LIKE, text.lower())
    tokens = (token.replace("\\", "/").rstrip(".").lstrip("@") for token in found)
    paths = {token.removeprefix("./") for token in tokens if "/" in token or "." in token}
    # A traceback gives a path from another machine, of which only the end is ours.
    return frozenset(paths | {posixpath.basename(path) for path in paths if path.startswith("/")})


def is_named(path: str, paths: frozenset[str]) -> bool:
    parts = path.lower().split("/")
    return any("/".join(parts[start:]) in paths for start in range(len(parts)))


def _wanted_part(plain: str) -> str:
    return re.sub(_NEGATED_CLAUSE, "", plain)


def _tells_a_story(sentence: Sentence) -> bool:
    return bool(re.match(r"(?:i|we) (?:\w+ed|have|had|was|ran|did|got|saw)\b", sentence.plain))


def _has_pasted_output(text: str) -> bool:
    return "```" in text or "Traceback" in text or "\n    at " in text
