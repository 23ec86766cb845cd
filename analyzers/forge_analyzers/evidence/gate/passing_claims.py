"""A summary's statement that tests pass, held against how many ran, and which."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from forge_analyzers.runners.tools import all_tools

_RUNNERS = "|".join(name for tool in all_tools() for name in tool.prose_names)
_PASSING = (
    rf"(?i)\b(?:tests?|specs?|suite|checks|ci|everything|{_RUNNERS})\b"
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


class Shown(NamedTuple):
    """What the evidence bears out."""

    against: str | None  # why it cannot be said that the tests pass
    some_pass: bool = False  # a run of some tests did
    counts: Sequence[int] | None = None  # the passes of each such run, where all were counted
    left_out: Callable[[], str | None] = lambda: None  # why they were not the whole suite


def objection_to(sentence: str, shown: Shown) -> str | None:
    """None for a sentence that makes no such statement, or a true one."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", sentence)
    clauses = [c for c in re.split(r",| but | and | so ", text) if re.search(_PASSING, c)]
    hedges = text if re.search(r"(?i)\b(?:if|once|fail\w*|except)\b", text) else ""
    if not clauses or re.search(_HEDGED, hedges + " ".join(clauses)):
        return None
    return next(filter(None, (_objection(clause.strip(), text, shown) for clause in clauses)), None)


def _objection(clause: str, sentence: str, shown: Shown) -> str | None:
    of_whole_suite = bool(re.search(_OF_THE_WHOLE_SUITE, sentence))
    of_some = not of_whole_suite and bool(re.search(_OF_SOME_TESTS, clause))
    if shown.against and not (of_some and shown.some_pass):
        return f"it says that tests pass, but {shown.against}"
    number = max(map(int, re.findall(_COUNT, clause)), default=0)
    if shown.counts is not None and number > (passed := sum(shown.counts)):
        return f"it says that {number:,} tests pass, but {passed:,} did on these files"
    # "I ran test_fees.py, and all 12 tests pass" says which tests it means.
    says_which = number in (shown.counts or ()) or re.search(_OF_SOME_TESTS, sentence)
    of_all = of_whole_suite or (re.search(_OF_EVERY_TEST, clause) and not says_which)
    if of_all and (why := shown.left_out()):
        return f"it says that all tests pass, but {why}"
    return None
