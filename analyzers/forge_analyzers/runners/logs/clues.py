"""What a line tends to mean, whichever tool printed it."""

import re
from typing import NamedTuple

from forge_analyzers.runners.logs.reader import EXCEPTION, LazyPattern
from forge_analyzers.runners.logs.reading import TestOutcome

_TIMING = LazyPattern(
    r" (?:[(\[](?:< )?\d[\d.]*+ ?(?:[µmn]?s|sec(?:ond)?s?)[)\]]\.?|\d[\d.]*+ ?(?:m?s|sec)"
    r"|\[ *+\d++%\])$"
)
_METHOD = LazyPattern(r"(?:-\[)?(?:\w++\.)*([A-Z]\w*+)[. ](\w++)(?:\]|\(.*\))?$")
_ARROWS = r"[\u203a\u00bb]"
_FAILED_MARK = r"[✗✘✕✖\u00d7❌\u2a2f]"
_RESULTS: dict[TestOutcome, tuple[str, ...]] = {
    "failed": (
        r"\d++/\d++ ++Test ++#\d++: (?P<name>\S++) \.*+ ?\*\*\*(?!Skipped|Not Run \()\w",  # CTest
        r"Test [Cc]ase '(?P<name>.+)' failed",  # XCTest
        r"[\d:]++ \+\d++(?: ~\d++)? -\d++: (?P<name>.+) \[E\]$",  # Dart
        r"(?:--- |# ++)?(?:FAIL(?:ED|URE)?:?|\[ *+FAIL(?:ED)? *+\]|\(fail\)|not ok(?: \d++)?(?: -)?"
        rf"|Failed test|FAIL in|{_FAILED_MARK}(?: \[fail\]:)?|●(?!  ))\s++"
        r"(?P<name>.+?)(?: - (?P<rest>.*))?$",
        r"Failed (?P<name>[\w.+]++(?:\(.*\))?)$",  # dotnet
        r"ERROR:? (?P<name>\S+::\S++|\w++ \([\w.]++\)$)(?: - (?P<rest>.*))?",
        r"(?:test )?(?P<name>.+?)(?: \.\.\.|:)? (?:FAILED|\[FAIL(?:ED)?\]|\*\*\* FAILED \*\*\*"
        r"|\(FAILED - \d++\))$",
        r"(?P<name>.+?) ?\.\.\. ?(?:FAIL|ERROR|Failed)$",
        rf"(?P<name>.+?) (?:{_FAILED_MARK}|\[X\])(?: (?P<rest>.*))?$",
    ),
    "passed": (
        r"\d++/\d++ ++Test ++#\d++: (?P<name>\S++) \.*+ ++Passed",
        r"Test [Cc]ase '(?P<name>.+)' passed",
        r"(?:--- )?(?:PASS(?:ED)?:?|\[ *+OK *+\]|\(pass\)|ok(?: \d++)?(?: -)?|[✓✔√✅])"
        r"\s++(?P<name>.++)",
        r"Passed (?P<name>[\w.+]++(?:\(.*\))?)$",
        r"(?:test )?(?P<name>.+?)(?: PASSED| ✔| \[OK\])$",
        r"(?:test )?(?P<name>.+?) \.\.\. ok$",
    ),
    "skipped": (
        r"\d++/\d++ ++Test ++#\d++: (?P<name>\S++) \.*+ ?\*\*\*",
        r"(?:--- )?(?:SKIP(?:PED)?:?|XFAIL|\[ *+SKIPPED *+\]|\(skip\)|[○↓])\s++(?P<name>.++)",
        r"(?P<name>\S++) (?:SKIPPED|XFAIL|\.\.\. (?:skipped|ignored))",
    ),
}
_RESULT_PATTERNS = [(o, LazyPattern(shape)) for o, shapes in _RESULTS.items() for shape in shapes]
_RESULT_WORD = LazyPattern(
    rf"FAIL|PASS|SKIP|ERROR|OK|Failed|Passed|' failed|' passed|\((?:fail|pass|skip)\)|ok\b"
    rf"|\.\.\. [si]|\*\*\*|\[[EX]\]|[✓✔√✅○↓●]|{_FAILED_MARK}"
)
# Build tasks and targets, a linter's places, and counts.
_NO_TEST = LazyPattern(
    r"^(?:> Task |:[\w:-]++$|Build failed|BUILD$|\[code=|\d++:\d++ |\d++ (?:tests?|problems?)\b)"
    r"|^[\W\d_]*+$|^\S++(?:(?<=\.o)|(?<=\.obj))(?: |$)"
    r"|\.{4}$|^\w++(?:\\\w++)++$"  # a hook of pre-commit, a class of Pest
)
# Builds, installers and linters mark their failures so too.
COMMON_MARK = LazyPattern(rf"{_FAILED_MARK} |^● |^FAIL(?:ED|URE)?:? | FAILED$")
TEST_NAME = LazyPattern(r"(?i:test|spec|should)|::| > ")
_CUES = (
    *("fail", "err", "pass", "ok", "test", "exception", "fatal", "panic", "assert", "skip"),
    *("succe", "fault", "not ", "no such", "unable", "denied", "exit", "timed", "dumped"),
    *("undefined", "unbound", "pending", "run ", "line ", ") "),
)
_PLACE_OR_CODE = LazyPattern(r"[^\s:]*+:\d++[: ]|[A-Z]++\d{3}|[_*^-]")
ORNAMENT = LazyPattern(
    r"\[\S++ \d\d:[\d:.]++\] ++|"
    r"E {2,}+|# ++|=> |→ |\[(?:error|info)\] ++|[│| ]*+(?:[├└]─|[+']--) |\^-*+\^? (?=SC\d)"
)
SOURCE = LazyPattern(
    r"(?:> *+)?\d++: |(?:def|class|return|raise|throw|import|const|let|var|if|except) "
    r"|assert (?!\S++ (?:[=!<>]=?|is|in) ).*\w\(|(?:self\.|t\.|\$this->)?(?:assert|expect)[\w.]*+\("
    r"(?!received)|> {2}|Failure/Error:|code: |// |\S++ ++= |duration\w*+:|https?://|Traceback \("
    r"|Start ++\d++: |at [<\w]|\w++Source \[|[-=_⎯─]++(?:\[.*)?$"
)
LABEL = LazyPattern(
    r"(?i)(?:(?:error )?message|stack(?: ?(?:back)?trace)?|(?:standard|captured) [\w ]++"
    r"|std(?:out|err)):$"
)
SECTION = LazyPattern(r"(?i)(?:(?P<pending>pending|skipped)|failures|errors|\W*+failing tests):")
ASIDE = LazyPattern(r"(?i)(?:^|: |\d\s++)(?:warn(?:ing)?|note|help|hint|info|debug)\b|Warning: ")
LOG_RECORD = LazyPattern(r"[\[(]?\d[\d/:.,TZ -]{7,}|(?:ERROR|WARN\w*+|INFO|DEBUG)[: ] *+\w++:")
PLACE = LazyPattern(
    r"(?<![^\s(\[])(?:\w:)?[^\s:(\[]{0,300}\.[A-Za-z]\w*+"
    r"(?::\d++(?::\d++)?|\(\d++,\d++\)|:\(\.\w++\+0x\w++\))[:\])]*+|^\d++:\d++ "
)
# Above a failure's report, or above a test's output: only what follows tells which.
HEADING = LazyPattern(
    r"(?:\d{1,4}\) (?:test )?|_{3,}+ |\[ RUN ++\] |=== RUN ++|-{4} )(?P<name>.*?\w.*?)"
    r"(?: _++| stdout -++)?$|(?P<located>.+?) => \S+:\d++:\d++$"
)
ERROR = LazyPattern(
    r"(?i:(?:^|: |\[|\s-\s|\d\s++)(?:fatal|error|panic|fatal error|parse error)"
    r"(?:\[\w++\]|\s\(?[A-Z]++\d++\)?)?(?::|\]|\s\s))"
    r"|\bpanicked at|[Aa]ssertion\b.{0,200} failed|Segmentation fault|core dumped"
    r"|undefined reference|command not found|: (?:not found|No such file or directory)$"
    r"|: Permission denied$|^\*\* \([\w.]++\)|^Exception in thread|^[Uu]nhandled |^CMake Error"
    r"|^SC\d{4}\b|syntax error|Sanitizer: |: Failure$|: unbound variable$| at \S++ line \d++\.$"
    r"|^[A-Z]{1,4}\d{3,4}:? \S|^\d++:\d++ ++[A-Z]++\d|^[^\s:]++:\d++:\d++:? (?!note|warning|info)\S"
    rf"|\([\w:]*Error\)$|^{_FAILED_MARK} ++\d++:\d++ "
    r"|^//[^\s:]*+:\S++ ++(?:FAILED|TIMEOUT)\b"  # a target of Bazel
)
VALUE = LazyPattern(
    r"(?i)\b(?:expected|actual|received|got|want(?:ed)?|assert(?:ing|ion)?|but was|which is"
    r"|should (?:be|equal|have))\b|^(?:left|right|symbol|found|required|reason|with expansion) ?:"
    r"| !==? |^(?:[-+] |[-+]{1,2}(?=[^-+\s]))(?! (?:where|and) ).*\w"
)
FAILING_WORD = LazyPattern(
    r"(?i)\b(?:fail(?:ed|ure)?|error|cannot|could not|unable to|timed out)\b"
)
# A wrapper's word that its command failed, which says nothing of why.
EXIT = LazyPattern(
    r"g?make(?:\[\d++\])?: \*\*\* |npm (?:ERR!|error) |ninja: build stopped|error Command failed"
    r"|(?!\S++ exited with code 1(?:37|43)$)"  # compose stops the other containers
    r".{0,80}(?:exit(?:ed with)? (?:code|status):? [1-9]|returned [1-9]\d* exit status)"
    r"|.{0,12}(?:BUILD FAIL|ELIFECYCLE)|FAIL(?:ED|URES|URE)?!?$|Result: FAIL|Test Run Failed"
    r"|error: (?:could not compile|[tT]est failed|recipe .* failed)|ERROR .{0,400}` failed\."
    r"|FAIL(?:\t| {4}\S++ ++[\d\[]| ++\S+\.\w{1,4}(?: \(.*)?$)"
    r"|Test Suite '.*' failed|✘[ ✘•]*+\("
    r"|Errors while running|(?:> Task )?:[\w:-]++ FAILED$|FAILURE: Build |ERROR: InvocationError"
    r"|The command \".*\" (?:failed and )?exited with [1-9]|Done\. Your build exited with [1-9]"
)
SUCCESS = LazyPattern(
    r"(?:OK(?: \(.*\))?|\[ ++PASSED ++\] \d++ tests?\.|PASS|Test Run Successful\."
    r"|Executed \d++ out of \d++ tests?: \d++ tests? pass(?:es)?\."
    r"|Result: PASS|Success(?::.*)?|.{0,12}BUILD SUCCESS.*"
    r"|(?:.{0,20} )?All (?:\w++ )?(?:tests|checks) (?:passed|successful).*)$"
)
NOTHING_RAN = LazyPattern(
    r"(?i)\b(?:no tests? (?:ran|found|files|executed|were found|to run)|ran 0 tests|0 tests found)"
)
_COUNTED = (
    r"(?:tests? |examples? |specs? |checks? )?(?P<word>pass(?:ed|ing|es)?|succe(?:ssful|eded)"
    r"|fail(?:ed|ing|ures?|s)?|errors?|problems?)\b|(?P<all>tests?|examples?|specs?|runs?)\b"
)
_NUMBER_FIRST = LazyPattern(rf"(?i)(?<![\w.:/#-])(?P<number>\d{{1,9}}) (?:{_COUNTED})")
_WORD_FIRST = LazyPattern(
    r"(?i)\b(?:(?P<word>pass(?:ed)?|succeeded|fail(?:ed|ures)?|errors)|(?P<all>tests(?: run)?))"
    r"(?:[:=] *+| ++)(?P<number>\d{1,9})(?=[,;)]|\.(?!\d)| *+$| ++[A-Z|])"
)
_BESIDE_A_NUMBER = LazyPattern(
    r"\d (?:test|exa|spec|check|pass|succ|fail|err|prob|run)|[sdnl][:= ] *+\d"
)
_SUMMARY_WORDS = LazyPattern(
    r"(?i)\b(?:tests?|suites?|files?|cases?|specs?|examples?|runs?|ran|total|pass\w*+|fail\w*+"
    r"|errors?|warnings?|problems?|skip\w*+|pending|todo|ignored|measured|filtered|out|of|in|and"
    r"|found|with|assertions?|finished|result|ok|m?s|seconds?|time|duration|executed|unexpected"
    r"|success\w*+|succeeded|checked|source|there|was|were|containers|listed|below|x\w++)\b"
)


class ResultLine(NamedTuple):
    outcome: TestOutcome
    name: str
    rest: str  # the error, where it shares the line


class TotalsLine(NamedTuple):
    passed: int | None
    failed: int
    of_tests: bool  # rather than of a compiler's errors


def worth_a_look(text: str) -> bool:
    """Spares most lines of a long log the patterns above."""
    lowered = text.lower()
    for cue in _CUES:
        if cue in lowered:
            return True
    return not text.isascii() or bool(_PLACE_OR_CODE.match(text))


def result_in(text: str) -> ResultLine | None:
    if _RESULT_WORD.search(text):
        untimed = _TIMING.sub("", text[:400])
        for outcome, pattern in _RESULT_PATTERNS:
            if match := pattern.match(untimed):
                if _NO_TEST.search(match["name"]):
                    return None
                if untimed == text and re.match(r"(?!.*[Tt]est).* \.\.\. ok$", text):
                    return None  # installers and migrations end their lines so too
                rest = match.groupdict().get("rest") or ""
                return ResultLine(outcome, title_of(match["name"]), rest)
    return None


def title_of(name: str) -> str:
    name = _TIMING.sub("", name.strip()).strip("'\": ").removesuffix("()")
    name = re.sub(r"^- |, where (?:Get|Type)Param.*", "", name)  # ScalaTest, GoogleTest
    if "." in name and (method := _METHOD.match(name)):
        return f"{method[1]}::{method[2]}"  # as JUnit XML gives it
    return re.sub(rf" {_ARROWS} ", " > ", name)


def totals_in(text: str) -> TotalsLine | None:
    """A line that is mostly counts. `retried after 2 errors from the server` is not one."""
    if not _BESIDE_A_NUMBER.search(text.lower()):
        return None
    found = list(_WORD_FIRST.finditer(text)) if ":" in text or "=" in text else []
    found = found or list(_NUMBER_FIRST.finditer(text)) or list(_WORD_FIRST.finditer(text))
    if not found or EXCEPTION.match(text):
        return None
    other_words = re.findall(r"[A-Za-z]{2,}", _SUMMARY_WORDS.sub("", _TIMING.sub("", text)))
    if len(other_words) > 4 * (len(found) - 1):
        return None
    passed = total = None
    failed, judged, of_tests = 0, False, False
    for match in found:
        word, number = (match["word"] or "").lower(), int(match["number"])
        of_tests |= not word.startswith(("error", "problem"))
        if word.startswith(("pass", "succe")):
            passed = number
        elif word.startswith(("fail", "error")):
            failed, judged = failed + number, True
        elif not word:
            total = number
    if passed is None and judged and total is not None:
        passed = max(total - failed, 0)
    return TotalsLine(passed, failed, of_tests)
