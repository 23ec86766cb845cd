"""What every reader of a tool's output shares: stack frames, one failure, and the tally."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from forge_analyzers.runners.logs.reading import Frame, TestOutcome


class LazyPattern:
    """Compiling a reader's patterns takes far longer than importing it, and most go unused."""

    match: Callable[[str], re.Match[str] | None]
    search: Callable[[str], re.Match[str] | None]
    findall: Callable[[str], list[tuple[str, ...]]]
    finditer: Callable[[str], Iterator[re.Match[str]]]
    sub: Callable[[str, str], str]

    def __init__(self, source: str) -> None:
        self._source = source

    if not TYPE_CHECKING:  # or any misspelled method would pass

        def __getattr__(self, method: str) -> object:
            setattr(self, method, getattr(re.compile(self._source), method))
            return getattr(self, method)


_FILE = r"(?P<path>(?:file://|[A-Za-z]:(?=[\\/])|node:)?[^:()\[\]'\"]++)"
_BARE_FILE = r"(?P<path>(?:[A-Za-z]:(?=[\\/]))?[^\s:()\[\]'\"]++)"
_FRAME_SHAPES = (
    # Python
    r'File "(?P<path>[^"]++)", line (?P<line>\d{1,9})(?:, in (?P<function>.++))?$',
    # Java and Kotlin
    r"(?:at )?(?P<function>[\w$.<>/@-]++)\((?P<path>[\w$]++\.\w++):(?P<line>\d{1,9})\)"
    r"(?: ~?\[.*)?$",
    # JavaScript, with a function and without
    rf"(?:at )?(?:async |new )?(?P<function>[^\s(]++)(?: \[as \w++\])? \({_FILE}"
    r":(?P<line>\d{1,9}):\d++\)(?: \{)?$",
    rf"\u276f (?:(?P<function>\S++) )?{_FILE}:(?P<line>\d{{1,9}}):\d++$",
    rf"at (?:async )?{_FILE}:(?P<line>\d{{1,9}})(?::\d++)?(?: \{{)?$",
    # .NET
    r"at (?P<function>[^\s(]++)\([^)]*+\) in (?P<path>.+):line (?P<line>\d{1,9})$",
    # Ruby
    rf"(?:# |from )?{_FILE}:(?P<line>\d{{1,9}}):in [`'](?P<function>[^']*+)'$",
    # A place alone on its line: PHP, Go, Elixir
    rf"(?:# |file://)?{_BARE_FILE}(?<=[a-z]):(?P<line>\d{{1,9}})(?::\d++)?"
    r"(?:: \(test\)| \+0x\w++)?$",
    # Dart
    r"(?P<path>\S++)(?<=\.dart) (?P<line>\d{1,9}):\d++ ++(?P<function>.++)",
)
_FRAMES = [LazyPattern(shape) for shape in _FRAME_SHAPES]
_LINE_NUMBER = LazyPattern(r"(?::|line )\d")
_NO_SOURCE = LazyPattern(
    r"at .*\((?:<anonymous>|index \d++|native|Native Method|Unknown Source)\)(?: \{)?$"
    r"|\.\.\. \d++ (?:more|lines)|\[\.\.\.\]$"
)
_FOREIGN_PATH = LazyPattern(
    r"^(?:node:|ext:|<|/rustc/)|node_modules|(?:site|dist)-packages|[\\/](?:gems|vendor)[\\/]"
    r"|[\\/]lib[\\/]python\d|/src/(?:testing|runtime)/\w++\.(?:go|s)$|\.cargo[\\/]registry"
)
_FOREIGN_CLASSES = ("java.", "jdk.", "sun.", "org.junit.", "org.gradle.", "org.apache.maven.")


def parse_frame(text: str) -> Frame | None:
    """`text` is a stripped line."""
    if _LINE_NUMBER.search(text):
        for pattern in _FRAMES:
            if (match := pattern.match(text)) and re.search(r"[./<]|node:", match["path"]):
                path = match["path"].removeprefix("file://")
                return Frame(path, int(match["line"]), match.groupdict().get("function"))
    return None


def is_frame_without_source(text: str) -> bool:
    return bool(_NO_SOURCE.match(text))


def is_foreign(frame: Frame) -> bool:
    """Runtimes and installed packages would crowd the project's frames out of a bounded list."""
    function = frame.function or ""
    return bool(_FOREIGN_PATH.search(frame.path)) or function.startswith(_FOREIGN_CLASSES)


MAX_FRAMES = 20
_MAX_MESSAGE = 4_000  # characters

EXCEPTION = LazyPattern(
    r"(?:Uncaught )?(?P<kind>(?:[\w$]++(?:\.|::|\\))*+(?=[A-Z_]|error\b)[\w$]++"
    r"(?:(?<=Error)|(?<=Exception)|(?<=Failure)|(?<=Warning)|(?<=Exit)|(?<=Interrupt)))"
    r"(?: \[\w++\])?(?: ?: ?(?P<message>.*)|$)"
)
QUOTED_SOURCE = LazyPattern(r"(?:> *+)?\d++ *+[|│]|[|│](?: |$)")
UNDERLINE = LazyPattern(r"~*+\^[~^]*+$|~{3,}+$")
_RULE = LazyPattern(r"[-=_⎯─]{4,}")


class Problem:
    def __init__(
        self, path: str | None = None, test: str | None = None, case: str = "", kind: str = ""
    ) -> None:
        self.path = path
        self.test = test
        self.case = case  # the parameters, which tell failures apart but not tests
        self.kind = kind
        self.lines: list[str] = []
        self.frames: list[Frame] = []
        self.position = 0  # in the log
        self._size = 0
        self._in_stack = False

    def add(self, line: str) -> None:
        """A line of a report in the usual order: the error, quoted source, then the stack."""
        text = line.strip()
        if not text or QUOTED_SOURCE.match(text) or _RULE.match(text):
            return
        if frame := parse_frame(text):
            self.add_frame(frame)
            self._in_stack = bool(self.kind or self.lines)  # some tools give the place first
        elif is_frame_without_source(text):
            self._in_stack = True
        elif text.startswith("Caused by: "):
            self.say(text)
        elif self._in_stack:
            return
        elif UNDERLINE.match(text):
            del self.lines[max(len(self.lines) - 1, 1) :]  # the line above it was source
        elif not (self.kind or self.lines) and (error := EXCEPTION.match(text)):
            self.kind = error["kind"]
            self.say(error["message"] or "")
        else:
            self.say(text)

    def end_message(self) -> None:
        """From here on only frames are taken."""
        self._in_stack = True

    def say(self, text: str) -> None:
        """A line of the message, taken as it is."""
        if (text := text.strip()) and self._size < _MAX_MESSAGE:
            self.lines.append(text)
            self._size += len(text) + 10

    def add_frame(self, frame: Frame) -> None:
        """The next one outwards."""
        if len(self.frames) < MAX_FRAMES and not is_foreign(frame):
            self.frames.append(frame)


MAX_PROBLEMS = 5_000
MAX_TESTS = 100_000
MAX_NAME = 300

_PASSED = {*"pass passed ok xpass leak success completed warning true .".split(), *"✓✔√"}
_FAILED = {*"fail failed failure error timeout false f e".split(), *"✕✖✘\u00d7"}
_WORST_LAST = ("skipped", "passed", "failed")
_COUNT = LazyPattern(r"(?<![\w.])(\d{1,9}) ([a-z]++)")
_DURATION = LazyPattern(r" (?:\(\d[\d.]*+ ?m?s\)|\d[\d.]*+m?s)$")


class LogReader:
    """A subclass gets each line in `feed`, and must keep nothing that grows with the log."""

    name = ""  # its tool's, unless the log shows that another tool printed it
    # Other programs print such lines too, so they count only where no runner gives a verdict.
    circumstantial = False
    names_the_run = True  # False for what only adds to a runner's verdict
    may_be_cut = False  # see `Reading`

    def __init__(self) -> None:
        self.recognised = False  # by a line that only this tool prints
        self.failed = False  # according to its totals
        self.passed: int | None = None
        self.passed_without_summary = 0  # see `Reading`
        self.checked = False  # a check without tests came to an end
        self.complete = True
        self.ended = False  # set by a closing summary, and cleared when more is under way
        self.stopped = False  # it says that it left tests unrun
        self.problems: list[Problem] = []
        # A build tool's own account of its failure, for when no compiler or test gives one.
        self.complaints: list[Problem] = []
        self.tests: dict[tuple[str | None, str], TestOutcome] = {}
        self.in_packages: dict[tuple[str, str], TestOutcome] = {}  # see `Reading`
        self.current: Problem | None = None
        self.position = 0
        self.totals_at = 0

    def feed(self, line: str) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Called after the last line."""

    def begin(self, problem: Problem) -> Problem:
        self.current, problem.position = problem, self.position
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(problem)
        else:
            self.complete = False
        return problem

    def record(self, path: str | None, name: str, outcome: TestOutcome) -> None:
        key = (path and path[-MAX_NAME:], name[:MAX_NAME])
        if key in self.tests:
            self.tests[key] = max(self.tests[key], outcome, key=_WORST_LAST.index)
        elif len(self.tests) < MAX_TESTS + (MAX_PROBLEMS if outcome == "failed" else 0):
            self.tests[key] = outcome
        else:
            self.complete = False

    def place(self, package: str, name: str, outcome: TestOutcome) -> None:
        """Tells a recorded test from its namesakes in other packages."""
        key = (package[-MAX_NAME:], name[:MAX_NAME])
        if len(self.in_packages) < MAX_TESTS + MAX_PROBLEMS:
            earlier = self.in_packages.get(key, outcome)
            self.in_packages[key] = max(earlier, outcome, key=_WORST_LAST.index)

    def forgive(self, path: str | None, name: str) -> None:
        """The test passed when the runner tried it again."""
        self.problems = [p for p in self.problems if (p.path, p.test) != (path, name)]
        self.tests.pop((path and path[-MAX_NAME:], name[:MAX_NAME]), None)
        self.record(path, name, "passed")
        self.in_packages = {key: o for key, o in self.in_packages.items() if key[1] != name}

    def totals(self, passed: int | None, failed: int, closing: bool = True) -> None:
        """A summary line. A log may hold several, one for each package or command."""
        self.recognised = True
        self.current = None
        self.totals_at = self.position
        self.ended = closing
        self.failed = self.failed or failed > 0
        if passed is not None:
            self.passed = (self.passed or 0) + max(passed, 0)


class SuiteStack:
    """The headings above a line, in a report that nests by indentation."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def above(self, indent: int) -> list[str]:
        while self._open and self._open[-1][0] >= indent:
            self._open.pop()
        return [title for _, title in self._open]

    def enter(self, indent: int, title: str) -> None:
        if len(self.above(indent)) < 20:
            self._open.append((indent, title[:MAX_NAME]))


def outcome_of(word: str) -> TestOutcome:
    """What a runner's word or mark for a test means. Any other says that the test did not count."""
    if word.lower() in _PASSED:
        return "passed"
    return "failed" if word.lower() in _FAILED else "skipped"


def counts(text: str) -> dict[str, int]:
    """`1 failed, 2 errors` gives `{"failed": 1, "error": 2}`."""
    return {word.removesuffix("s"): int(number) for number, word in _COUNT.findall(text)}


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def untimed(title: str) -> str:
    return _DURATION.sub("", title)


def method_name(title: str) -> tuple[str, str]:
    """`shop.CartTest.adds(3)` gives `CartTest::adds`, and its parameters `(3)`."""
    bare = re.split(r"(?<=.)[(\[{]", title, maxsplit=1)[0]
    case = title.removeprefix(bare).removeprefix("()")
    if method := re.fullmatch(r"(?:[\w$]++\.)*([A-Z_][\w$+`]*+)\.([\w$][^.]*+)", bare):
        return f"{method[1]}::{method[2].strip()}", case
    return bare.strip(), case
