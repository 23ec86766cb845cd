"""A written summary held against the repository and its recorded runs."""

import os
import re
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.text import clip, quote
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.git.files import files_with, worktree_paths
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo
from forge_analyzers.runners.command_line import CHECK_WORDS, sorts_named

MAX_SUMMARY_CHARACTERS = 200_000
_CHECK_NAMES = {"lint": "lint", "types": "type check", "build": "build"}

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
    rf"|\beverything\b|(?:^\W*|\bthe ){_PLAIN}(?:test )?suite\b"
)
_OF_THE_WHOLE_SUITE = r"(?i)\b(?:full|entire|whole|complete) (?:\w+ ){0,2}(?:suite|tests)\b"
_OF_SOME_TESTS = (
    r"(?i)\b(?:new|added|updated|related|relevant|affected|targeted|these|those|this|both|failing"
    r"|regression|i (?:ran|wrote))\b|\b(?:tests?|specs?|suite) (?:in|for|under|of|that|covering)\b"
    r"|\btest_\w|\.(?:test|spec)\b"
)
_COUNT = r"(?i)\b(\d{1,7}) (?:[a-z]+ )?(?:tests?|specs?|examples?|passed|passing)\b"

_A_CHECK = rf"(?:{'|'.join(CHECK_WORDS.values())})"
_IS_CLEAN = (
    rf"(?i)\b{_A_CHECK}\b(?:(?: [-.][\w./-]*+){{1,9}}`)?"
    rf"(?:\W{{1,4}}(?:{_A_CHECK}|and|it|the|tests|checks?|is|are|all|both|now|still"
    r"|also|runs?|ran|reports?|found|with|completed?s?)){0,16}\W{1,6}"
    r"(?:clean(?:ly)?|green|pass(?:e[sd]|ing)?|succe\w+|(?:no|zero|0|without) (?:errors|issues))"
    r"(?= *(?:$|[^\w -]|- |(?:and|with|without|too|now|again|cleanly|successfully)\b))"
    r"|\b(?:no|zero) (?:type|typescript|lint(?:er|ing)?|build|compil\w+) errors(?: remain)?\W*$"
)
_WAS_VERIFIED = (
    r"(?i)(?:^\W*|\bI(?:'ve| have)? (?:also )?|\band )(?:manually )?(?:verified|tested|confirmed)"
    r"(?: (?:that )?(?:it|this|everything|the (?:fix|changes?|feature)))"
    r"(?: (?:now |all )?(?:works?|is working)\b| manually| locally| in the browser"
    r"| end.to.end|\W*$|,? and\b)"
    r"|\b(?:tested|verified) (?:and )?working\b|^\W*(?:tested|verified) (?:manually|locally)\b"
)
_BY_READING = r"(?i)\b(?:by|read\w*|inspect\w*|review\w*|trac\w+|against|you)\b"
_IS_OLD = (
    r"(?i)\bpre-?existing\b|\balready (?:fail|broken|red\b)"
    r"|\b(?:fail\w*|broken) (?:before (?:my|this|the|I)\b|on (?:main|master)\b)"
)
_NOT_OLD = r"(?i)(?:n't|\bnot|\bno)\b(?: \w+)? (?:pre-?existing|already)|\b(?:if|whether|thought)\b"
# These match what stands before a path. In "added a link to" or "changed it to match", the path
# that follows is not what was edited.
_EDITED = (
    r"(?i)(?:^[\W\d]*|\bI(?:'ve| have)? (?:also )?|\band (?:also )?)"
    r"(?:updated|edited|modified|changed|rewrote|created|wrote|added|documented|implemented)\W* "
    r"(?:the |(?:(?!(?:to|for|from|as|like|of|with|that|which|so|and|by|links?|references?|calls?"
    r"|imports?|\w+ed) )[^\s,;:()]+ ){1,5}(?:in|to) )?(?>\S+\.\w+[`*\]]*(?:,? and|,) )*[`*\[]*$"
)
_POINTED_AT = r"(?i)\b(?:see|(?:is|are|lives?) in) [`*\[]*$"
_EDITED_AFTER = r"[`*]* (?:has been|was also|is now) (?:updated|edited|modified|changed)\b"
_STANDS_ALONE = (
    r"[`*\]]*(?:$|[^\w '`*\]]| \W"
    r"| (?:and|with|so|too|accordingly|for|to (?!\S*[.`]|the |my |your )))"
)
_LIST_OF_EDITS = r"(?i)\W*(?:files (?:changed|modified|updated)|(?:changed|modified) files)\W*"

Kind = Literal[
    "tests-pass",
    "check-passes",
    "verified",
    "pre-existing",
    "unchanged-file",
    "missing-file",
    "missing-test",
    "placeholder",
    "wrong-year",
]
Sentence = tuple[int, str, bool]  # its line, its text, and whether it is prose rather than fenced


class Claim(NamedTuple):
    kind: Kind
    line: int
    text: str
    message: str


class Shown(NamedTuple):
    """What the evidence bears out."""

    against: str | None  # why it cannot be said that the tests pass
    some_pass: bool = False  # a run of some tests did
    counts: Sequence[int] | None = None  # the passes of each such run, where all were counted
    left_out: Callable[[], str | None] = lambda: None  # why they were not the whole suite
    commands: Sequence[str] = ()  # of the passing runs, unless a test fails on these files


class Facts(NamedTuple):
    """Each is looked up only for a claim that needs it. By default nothing speaks against one."""

    tests: Callable[[], Shown]
    against_check: Callable[[str], str | None] = lambda sort: None  # for a key of `CHECK_WORDS`
    against_verified: Callable[[], str | None] = lambda: None
    # The name of each failing test, and whether it passed earlier in the task.
    regressed: Callable[[], Mapping[str, bool]] = dict
    touched: Callable[[], Collection[str] | None] = lambda: None  # all that the work may have


def says_tests_pass(summary: str) -> bool:
    return any(_clauses_of_passing(text) for _, text, _ in _sentences(summary))


def unsupported_claims(repo: Repo, summary: str, facts: Facts, own_path: str = "") -> list[Claim]:
    """`own_path` is the summary's file, which is no witness for what it cites."""
    if len(summary) > MAX_SUMMARY_CHARACTERS:
        limit = f"the summary is over the limit of {MAX_SUMMARY_CHARACTERS:,} characters"
        raise ForgeError("too-large", f"{limit}; shorten it")
    sentences = [*_sentences(summary)]
    found: dict[tuple[str, str], Claim] = {}
    cited = _of_citations(repo, sentences, facts, own_path)
    for claim in (*_of_wording(sentences, facts), *_of_checks(sentences, facts), *cited):
        excerpt = clip(redact(claim.text), 160)
        found.setdefault((claim.kind, claim.message), claim._replace(text=excerpt))
    return sorted(found.values(), key=lambda claim: claim.line)


def _sentences(summary: str) -> Iterator[Sentence]:
    prose = True
    for number, line in enumerate(summary.split("\n"), 1):
        prose ^= line.lstrip().startswith(("```", "~~~"))
        for sentence in re.split(r"(?<=[.!?;])(?<!e\.g\.) ", line):
            yield number, sentence.strip()[:_MAX_SENTENCE], prose


def _of_wording(sentences: list[Sentence], facts: Facts) -> Iterator[Claim]:
    # In the first days of January, a summary may well be from December.
    years = {time.localtime(time.time() - days * 86400).tm_year for days in (0, 7)}
    for line, text, prose in sentences:
        objections = (_objection(c.strip(), text, facts.tests()) for c in _clauses_of_passing(text))
        if objection := next(filter(None, objections), None):
            yield Claim("tests-pass", line, text, objection)
        token = re.search(_PLACEHOLDER, re.sub(r"`[^`]*`", "", text)) if prose else None
        if token and not re.search(r"(?i)\b(?:remov|resolv|replac|address)\w*|\bthe TODO", text):
            message = f"{quote(token[0], 40)} stands where a result should"
            yield Claim("placeholder", line, text, message)
        if prose and (date := re.match(_DATE_HEADER, text)) and int(date[1]) not in years:
            message = f"it is dated {date[1]}, and this is {max(years)}"
            yield Claim("wrong-year", line, text, message)


def _of_checks(sentences: list[Sentence], facts: Facts) -> Iterator[Claim]:
    whole = " ".join(text for _, text, _ in sentences)
    for line, text, _ in (sentence for sentence in sentences if sentence[2]):
        lower = text.lower()  # the long patterns are compiled only for a sentence that may match
        is_hedged = bool(re.search(r"\b(?:if|once|when|until|unless)\b|\?$|^\W*run\b", lower))
        may_claim = not is_hedged and re.search("clean|green|pass|succe|errors|issues", lower)
        for clause in re.split(r",| but ", text) if may_claim and sorts_named(text) else ():
            found = None if re.search(_HEDGED, clause) else re.search(_IS_CLEAN, clause)
            for sort in sorted(sorts_named(found[0])) if found else ():
                if why := facts.against_check(sort):
                    message = f"it says that the {_CHECK_NAMES[sort]} passes, but {why}"
                    yield Claim("check-passes", line, text, message)
        if not is_hedged and re.search("verified|tested|confirmed", lower):
            is_claimed = re.search(_WAS_VERIFIED, text) and not re.search(_HEDGED, text)
            is_open = re.search(_BY_READING, text) or "fail" in whole
            if is_claimed and not is_open and (why := facts.against_verified()):
                yield Claim("verified", line, text, f"it says that this was verified, but {why}")
        if re.search("existing|already|fail|broken", lower) and (
            name := _not_old(text, whole, facts)
        ):
            message = f"it calls a failure pre-existing, but {quote(name, 120)} passed"
            yield Claim("pre-existing", line, text, f"{message} earlier in this task")


def _not_old(sentence: str, summary: str, facts: Facts) -> str | None:
    """A test that the sentence says was failing before, and that was not."""
    if not re.search(_IS_OLD, sentence) or re.search(_NOT_OLD, sentence):
        return None
    tests = facts.regressed()
    meant = [name for name in tests if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sentence)]
    is_of_another_check = sorts_named(sentence) or re.search(r"(?i)\bwarning|\bbug", sentence)
    if not (meant or is_of_another_check) and re.search(r"(?i)fail", summary):
        meant = (
            [*tests]
            if re.search(r"(?i)fail|^\W*(?:it|that|th[ei]se?|they|both)\b", sentence)
            else []
        )
    return meant[0] if meant and all(tests[name] for name in meant) else None


def _of_citations(repo: Repo, sentences: list[Sentence], facts: Facts, own: str) -> Iterator[Claim]:
    """A path counts where it is said to be edited or is pointed at. Any other may be an example."""
    files: dict[str, tuple[int, str, bool]] = {}
    tests: dict[str, tuple[int, str]] = {}
    is_listing = False
    for line, text, prose in sentences:
        is_item = is_listing and text.startswith(("- ", "* "))
        is_listing = (
            is_item or (is_listing and not text) or bool(re.fullmatch(_LIST_OF_EDITS, text))
        )
        if not prose or re.search(_ABSENT_ON_PURPOSE, re.sub(_CODE_WORD, "", text)):
            continue
        bare = re.sub(r"(?<=\])\([^)]*\)|\b\w++://\S+", "", text)
        for found in re.finditer(r"[\w./\\:@~*{}<>$-]*[\w>}]", bare.replace("**", "  ")):
            word, before, after = found[0], bare[: found.start()], bare[found.end() :]
            path, _, name = word.strip(".:").replace("\\", "/").partition("::")
            path = ("." if word.startswith(".") else "") + re.sub(
                r"(?::\d++(?:-\d++)?){1,3}$", "", path
            )
            if re.fullmatch(r"[\w./@-]*\w\.[a-z]{1,5}", path):
                is_edited = bool(
                    (re.search(_EDITED, before) and re.match(_STANDS_ALONE, after))
                    or re.match(_EDITED_AFTER, after)
                    or (is_item and re.fullmatch(r"\W*", before))
                )
                if is_edited or re.search(_POINTED_AT, before):
                    files.setdefault(path.removeprefix("./"), (line, text, is_edited))
            name = (name or path).rpartition("::")[2]
            if re.fullmatch(r"test_\w+|Test[A-Z]\w+", name) and len(tests) < _MAX_CITED_TESTS:
                tests.setdefault(name, (line, text))
    paths = worktree_paths(repo) if files or tests else []
    endings = {"/".join(parts[n:]) for parts in (p.split("/") for p in paths) for n in range(-3, 0)}
    for path, (line, text, is_edited) in files.items():
        full = os.path.join(repo.root, path)
        ours = path_within(repo.root, full) is not None
        is_there = "/".join(path.split("/")[-3:]) in endings or os.path.lexists(full)
        if ours and not is_there and _is_file_name(path):
            yield Claim("missing-file", line, text, f"there is no file {quote(path, 120)}")
        elif is_edited and any(_ends_in(p, path) for p in paths):
            touched = facts.touched()
            if touched is not None and not any(_ends_in(p, path) for p in touched):
                message = f"it says that {quote(path, 120)} was changed, but it was not"
                yield Claim("unchanged-file", line, text, message)
    stems = {ending.partition(".")[0] for ending in endings}
    for name, (line, text) in tests.items():
        witnesses = [p for p in files_with(repo, [name], "-w") if p != own and kind_of(p) != "docs"]
        if name not in stems and not witnesses:
            yield Claim("missing-test", line, text, f"there is no test {quote(name, 120)}")


def _ends_in(path: str, ending: str) -> bool:
    return f"/{path}".endswith(f"/{ending}")


def _is_file_name(word: str) -> bool:
    """Not `Node.js`, `self.c` or a module."""
    if re.match(r"[\w-]+\.(?:com|org|io|dev|net)/", word):
        return False
    if language := language_of(word):
        return "/" in word or not language.reads_as_prose(word)
    return "/" in word and kind_of(word) != "source"


def _clauses_of_passing(sentence: str) -> list[str]:
    """Those which state that tests pass."""
    if not re.search(_WORD_OF_PASSING, sentence):
        return []
    # Imported late, as most messages do not speak of passing.
    from forge_analyzers.runners.tools import all_tools

    runners = "|".join(name for tool in all_tools() for name in tool.prose_names)
    passing = _PASSING.replace("RUNNER", runners)
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", sentence)
    clauses = [c for c in re.split(r",| but | and | so ", text) if re.search(passing, c)]
    # A condition or a failure in one clause bears on the others; "no failures" is neither.
    bare = re.sub(r"(?i)\b(?:no|zero|0|without(?: any)?) (?:\w+ )?fail\w*", "", text)
    hedges = text if re.search(r"(?i)\b(?:if|once|fail\w*|except)\b", bare) else ""
    return [] if re.search(_HEDGED, hedges + " ".join(clauses)) else clauses


def _objection(clause: str, sentence: str, shown: Shown) -> str | None:
    of_whole_suite = bool(re.search(_OF_THE_WHOLE_SUITE, sentence))
    number = max(map(int, re.findall(_COUNT, clause)), default=0)
    is_counted = number and shown.counts and number in (*shown.counts, sum(shown.counts))
    # "All 13 tests pass" and "the smoke tests pass" say nothing of an earlier failure elsewhere.
    groups = {*re.findall(r"\b(\w++) tests?\b", clause.lower())} - {"all", "the"}
    is_of_a_run = any(is_counted or groups & {*re.split(r"[\W_]", c)[1:]} for c in shown.commands)
    of_some = not of_whole_suite and (is_of_a_run or re.search(_OF_SOME_TESTS, clause))
    if shown.against and not (of_some and shown.some_pass):
        return f"it says that tests pass, but {shown.against}"
    if shown.counts is not None and number > (passed := sum(shown.counts)):
        return f"it says that {number:,} tests pass, but {passed:,} did on these files"
    # "I ran test_fees.py, and all 12 tests pass" says which tests it means.
    says_which = is_counted or re.search(_OF_SOME_TESTS, sentence)
    of_all = of_whole_suite or (re.search(_OF_EVERY_TEST, clause) and not says_which)
    if of_all and (why := shown.left_out()):
        return f"it says that all tests pass, but {why}"
    return None
