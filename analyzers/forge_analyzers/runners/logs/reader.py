"""What every reader shares: a bounded tally of the tests, failures and totals that it has seen."""

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reading import TestOutcome

MAX_PROBLEMS = 5_000
MAX_TESTS = 100_000
MAX_NAME = 300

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

    def forgive(self, path: str | None, name: str) -> None:
        """The test passed when the runner tried it again."""
        self.problems = [p for p in self.problems if (p.path, p.test) != (path, name)]
        self.tests.pop((path and path[-MAX_NAME:], name[:MAX_NAME]), None)
        self.record(path, name, "passed")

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


def counts(text: str) -> dict[str, int]:
    """`1 failed, 2 errors` gives `{"failed": 1, "error": 2}`."""
    return {word.removesuffix("s"): int(number) for number, word in _COUNT.findall(text)}


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def untimed(title: str) -> str:
    return _DURATION.sub("", title)
