"""A written summary held against the repository and its recorded runs."""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.text import clip, quote
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.git.files import files_with, worktree_paths
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo

MAX_SUMMARY_CHARACTERS = 200_000

_MAX_SENTENCE = 500  # bounds the work of every pattern
_MAX_CITED_TESTS = 30
_WORD_OF_PASSING = r"(?i)\b(?:pass(?:e[sd]|ing)?|green|succeed(?:s|ed)?)\b"
_ABSENT_ON_PURPOSE = (
    r"(?i)n't\b|\b(?:remov|delet|renam|mov|dropp|replac|clean|suggest|consider|recommend)\w*"
    r"|\b(?:no|not|could|would|should|might|can|will|e\.g|such as|for example|missing|instead)\b"
    r"|^\W*+(?:add|create|write)\b"  # a step of a plan
)
_CODE_WORD = r"(?<!\S)[^\s_/`]*+[_/`]\S*"
_PLACEHOLDER = (
    r"\b(?:TODO|TBD|FIXME|XXX+|PLACEHOLDER|MOCK(?:_\w+)?|CHANGEME)\b"
    r"(?![-/.]\w| (?:comment|item|list|marker))|\{\{ ?\w+ ?\}\}"
    r"|(?i:lorem ipsum|[<\[](?:insert|your|placeholder|fill in|paste|mock)\b[^<>\[\]]*[>\]](?!\()"
    r"|(?<!\ba )\b(?:mock(?:ed)?|simulated|dummy|placeholder) (?:results?|outputs?|report|figures))"
)
_DATE_HEADER = (
    r"(?i)^(?:[\s>*_#-]*+(?:report |last )?(?:date|generated|updated|completed)(?: on| at)?[*_]*:"
    r"|[\s>*_-]*+#.*(?=\d{4}-\d\d-\d\d))\D{0,20}(?:\d\d?\D{1,12}){0,2}((?:19|20)\d\d)\b"
)


_PASSING = (
    r"(?i)\b(?:tests?|specs?|suite|checks|ci|everything|RUNNER)\b"
    r"(?:\W{1,4}\w+){0,4}?"
    r"\W{1,4}(?:pass(?:e[sd]|ing)?|green|succeed(?:s|ed)?)\b"
    r"(?! (?:an?|the|its?|in a|through|by|as|to|one|two|three|\d+ arg\w*)\b)"
    r"|\b\d+ (?:passed|passing)\b|\ball green\b"
    r"|\bpass(?:es|ed)? (?:all|the|every)(?: \w+){0,2} (?:tests?|suite)\b"
)
_HEDGED = (
    r"(?i)n't\b|\b(?:not|never|should|would|could|might|may|will|if|once|until|unless|whether"
    r"|before|previously(?! fail)|make sure|ensure|unable|cannot"
    r"|to (?:see|check|confirm|verify|make|get)|(?:check|verify|confirm) that)\b"
    r"|\?$|\b[1-9]\d* (?:tests? )?fail|\bstill fail|\bexcept\b|^\W*\[ \]"
)
_PLAIN = r"(?:(?:of|the|our|your|project's|existing|other|remaining|current|\d+) )*"
_OF_EVERY_TEST = (
    rf"(?i)\b(?:all|every) {_PLAIN}(?:tests?|specs?)\b|\b(?:tests|specs) (?:are )?all\b"
    rf"|\beverything\b|\ball green\b|(?:^\W*|\bthe ){_PLAIN}(?:test )?suite\b"
)
_OF_THE_WHOLE_SUITE = r"(?i)\b(?:full|entire|whole|complete) (?:\w+ ){0,2}(?:suite|tests)\b"
_OF_SOME_TESTS = (
    r"(?i)\b(?:new|added|updated|related|relevant|affected|targeted|these|those|this|both|failing"
    r"|regression|i (?:ran|wrote))\b|\b(?:tests?|specs?|suite) (?:in|for|under|of|that|covering)\b"
    r"|\btest_\w|\.(?:test|spec)\b"
)
_COUNT = r"(?i)\b(\d{1,7}) (?:[a-z]+ )?(?:tests?|specs?|examples?|passed|passing)\b"


class Claim(NamedTuple):
    kind: Literal["tests-pass", "missing-file", "missing-test", "placeholder", "wrong-year"]
    line: int
    text: str
    message: str


class Shown(NamedTuple):
    """What the evidence bears out."""

    against: str | None  # why it cannot be said that the tests pass
    some_pass: bool = False  # a run of some tests did
    counts: Sequence[int] | None = None  # the passes of each such run, where all were counted
    left_out: Callable[[], str | None] = lambda: None  # why they were not the whole suite


def unsupported_claims(
    repo: Repo, summary: str, shown: Callable[[], Shown], own_path: str = ""
) -> list[Claim]:
    """`own_path` is the summary's file, which is no witness for what it cites."""
    if len(summary) > MAX_SUMMARY_CHARACTERS:
        limit = f"the summary is over the limit of {MAX_SUMMARY_CHARACTERS:,} characters"
        raise ForgeError("too-large", f"{limit}; shorten it")
    sentences = [*_sentences(summary)]
    found: dict[tuple[str, str], Claim] = {}
    for claim in (*_of_wording(sentences, shown), *_of_citations(repo, sentences, own_path)):
        excerpt = clip(redact(claim.text), 160)
        found.setdefault((claim.kind, claim.message), claim._replace(text=excerpt))
    return sorted(found.values(), key=lambda claim: claim.line)


def _sentences(summary: str) -> Iterator[tuple[int, str, bool]]:
    """Each with its line, and whether it is prose rather than fenced code or output."""
    prose = True
    for number, line in enumerate(summary.split("\n"), 1):
        prose ^= line.lstrip().startswith(("```", "~~~"))
        for sentence in re.split(r"(?<=[.!?;])(?<!e\.g\.) ", line):
            yield number, sentence.strip()[:_MAX_SENTENCE], prose


def _of_wording(
    sentences: list[tuple[int, str, bool]], shown: Callable[[], Shown]
) -> Iterator[Claim]:
    # In the first days of January, a summary may well be from December.
    years = {time.localtime(time.time() - days * 86400).tm_year for days in (0, 7)}
    for line, text, prose in sentences:
        if re.search(_WORD_OF_PASSING, text) and (objection := _objection_to(text, shown)):
            yield Claim("tests-pass", line, text, objection)
        token = re.search(_PLACEHOLDER, re.sub(r"`[^`]*`", "", text)) if prose else None
        if token and not re.search(r"(?i)\b(?:remov|resolv|replac|address)\w*|\bthe TODO", text):
            message = f"{quote(token[0], 40)} stands where a result should"
            yield Claim("placeholder", line, text, message)
        if prose and (date := re.match(_DATE_HEADER, text)) and int(date[1]) not in years:
            message = f"it is dated {date[1]}, and this is {max(years)}"
            yield Claim("wrong-year", line, text, message)


def _of_citations(repo: Repo, sentences: list[tuple[int, str, bool]], own: str) -> Iterator[Claim]:
    files: dict[str, tuple[int, str]] = {}
    tests: dict[str, tuple[int, str]] = {}
    for line, text, prose in sentences:
        if not prose or re.search(_ABSENT_ON_PURPOSE, re.sub(_CODE_WORD, "", text)):
            continue
        for word in re.findall(r"[\w./\\:@~*{}<>$-]+", re.sub(r"\b\w++://\S+", "", text)):
            path, _, name = word.strip(".:").replace("\\", "/").partition("::")
            path = ("." if word.startswith(".") else "") + re.sub(
                r"(?::\d++(?:-\d++)?)++$", "", path
            )
            if _is_file_name(path):
                files.setdefault(path.removeprefix("./"), (line, text))
            name = (name or path).rpartition("::")[2]
            if re.fullmatch(r"test_\w+|Test[A-Z]\w+", name) and len(tests) < _MAX_CITED_TESTS:
                tests.setdefault(name, (line, text))
    paths = worktree_paths(repo) if files or tests else []
    endings = {"/".join(parts[n:]) for parts in (p.split("/") for p in paths) for n in range(-3, 0)}
    for path, (line, text) in files.items():
        full = os.path.join(repo.root, path)
        ours = path_within(repo.root, full) is not None
        if ours and "/".join(path.split("/")[-3:]) not in endings and not os.path.lexists(full):
            yield Claim("missing-file", line, text, f"there is no file {quote(path, 120)}")
    stems = {ending.partition(".")[0] for ending in endings}
    for name, (line, text) in tests.items():
        witnesses = [p for p in files_with(repo, [name], "-w") if p != own and kind_of(p) != "docs"]
        if name not in stems and not witnesses:
            yield Claim("missing-test", line, text, f"there is no test {quote(name, 120)}")


def _is_file_name(word: str) -> bool:
    """Not `Node.js`, `self.c`, a pattern or a module."""
    if not re.fullmatch(r"[\w./@-]*\w\.[a-z]{1,5}", word):
        return False
    if re.match(r"[\w-]+\.(?:com|org|io|dev|net)/", word):
        return False
    if language := language_of(word):
        return "/" in word or not language.reads_as_prose(word)
    return "/" in word and kind_of(word) != "source"


def _objection_to(sentence: str, shown: Callable[[], Shown]) -> str | None:
    """Why a statement that tests pass is untrue. The runs are read only if there is one."""
    # Imported late, as most messages do not speak of passing.
    from forge_analyzers.runners.tools import all_tools

    runners = "|".join(name for tool in all_tools() for name in tool.prose_names)
    passing = _PASSING.replace("RUNNER", runners)
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", sentence)
    clauses = [c for c in re.split(r",| but | and | so ", text) if re.search(passing, c)]
    # A condition or a failure in one clause bears on the others; "no failures" is neither.
    bare = re.sub(r"(?i)\b(?:no|zero|0|without(?: any)?) (?:\w+ )?fail\w*", "", text)
    hedges = text if re.search(r"(?i)\b(?:if|once|fail\w*|except)\b", bare) else ""
    if not clauses or re.search(_HEDGED, hedges + " ".join(clauses)):
        return None
    objections = (_objection(clause.strip(), text, shown()) for clause in clauses)
    return next(filter(None, objections), None)


def _objection(clause: str, sentence: str, shown: Shown) -> str | None:
    of_whole_suite = bool(re.search(_OF_THE_WHOLE_SUITE, sentence))
    of_some = not of_whole_suite and bool(re.search(_OF_SOME_TESTS, clause))
    if shown.against and not (of_some and shown.some_pass):
        return f"it says that tests pass, but {shown.against}"
    number = max(map(int, re.findall(_COUNT, clause)), default=0)
    if shown.counts is not None and number > (passed := sum(shown.counts)):
        return f"it says that {number:,} tests pass, but {passed:,} did on these files"
    # "I ran test_fees.py, and all 12 tests pass" says which tests it means.
    is_counted = number and shown.counts and number in (*shown.counts, sum(shown.counts))
    says_which = is_counted or re.search(_OF_SOME_TESTS, sentence)
    of_all = of_whole_suite or (re.search(_OF_EVERY_TEST, clause) and not says_which)
    if of_all and (why := shown.left_out()):
        return f"it says that all tests pass, but {why}"
    return None
