"""Playwright's list, line and dot reporters."""

import re

from forge_analyzers.runners.logs.reader import (
    MAX_PROBLEMS,
    LazyPattern,
    LogReader,
    Problem,
    untimed,
)
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools.tool import Arguments, Tool

_ARROW = " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} "
_TEST = rf"(?:\[(?P<project>[^\]]*+)\]{_ARROW})?(?P<path>[^:]++):\d++:\d++{_ARROW}(?P<title>[^─]++)"
_RESULT = LazyPattern(rf" {{2}}(?P<mark>[✓✘x-]|ok) ++(?:\d++ )?{_TEST}")
_REPORT = LazyPattern(rf" {{2}}\d++\) {_TEST}")
_LISTED = LazyPattern(rf" {{4}}{_TEST}")
_TOTAL = LazyPattern(
    r" {2}(\d{1,9}) (passed(?= \()|failed$|flaky$|skipped$|interrupted$|did not run$"
    r"|errors? (?:was|were) not a part)"
)
_RUNNING = LazyPattern(r"Running \d++ tests? using \d++ worker")
_RETRY = LazyPattern(r" \(retry #\d++\)$")
_MARKS: dict[str, TestOutcome] = {"✓": "passed", "ok": "passed", "-": "skipped"}

_Test = tuple[str, str, str]  # its path, its name, and the project that ran it


def _identity(found: re.Match[str]) -> _Test:
    name = _RETRY.sub("", untimed(found["title"].strip())).replace(_ARROW, " > ")
    return found["path"].replace("\\", "/"), name, found["project"] or ""


class Playwright(LogReader):
    """Only the closing lists say which tests failed for good."""

    def __init__(self) -> None:
        super().__init__()
        self._reports: dict[_Test, Problem] = {}
        self._marked: dict[_Test, None] = {}  # as failed, so far
        self._list = ""

    def feed(self, line: str) -> None:
        if _RUNNING.match(line):
            self.recognised, self.ended, self.current = True, False, None
        elif total := _TOTAL.match(line):
            self._count(int(total[1]), total[2])
        elif line.startswith(("Testing stopped early", "Timed out waiting")):
            self.stopped, self.current = True, None
        elif _ARROW in line and self._read_test(line):
            self.recognised = True
        elif self.current and line.startswith(("    Retry #", "    attachment", "    Error Cont")):
            self.current = None
        elif self.current and line.strip() == "Call log:":  # it varies with timing
            self.current.end_message()
        elif self.current and line.startswith("    "):
            self.current.add(line)

    def _count(self, number: int, word: str) -> None:
        self._list, self.current = word, None
        if not (self.recognised or word == "passed"):
            return  # many tools print `1 failed`
        failed = word == "failed" or word.startswith("error")
        self.totals(number if word in ("passed", "flaky") else None, failed)
        self.stopped |= word in ("interrupted", "did not run")

    def _read_test(self, line: str) -> bool:
        if result := _RESULT.match(line):
            test, self.ended = _identity(result), False
            if result["mark"] in _MARKS:
                self._marked.pop(test, None)
                self.record(*test[:2], _MARKS[result["mark"]])
            elif len(self._marked) < MAX_PROBLEMS:
                self._marked[test] = None
        elif report := _REPORT.match(line):
            self.current = Problem()
            if len(self._reports) < MAX_PROBLEMS:
                self._reports[_identity(report)] = self.current
        elif self._list and (listed := _LISTED.match(line)):
            if self._list == "failed":
                self._fail(_identity(listed))
            elif self._list == "flaky":
                self.record(*_identity(listed)[:2], "passed")
        else:
            return False
        return True

    def _fail(self, test: _Test) -> None:
        """A report's title goes on to name the step that failed."""
        path, name, project = test
        in_a_step = (
            report
            for key, report in self._reports.items()
            if (key[0], key[2]) == (path, project) and key[1].startswith(f"{name} > ")
        )
        problem = self._reports.get(test) or next(in_a_step, Problem())
        problem.path, problem.test, problem.case = test
        self.begin(problem)
        self.current = None

    def finish(self) -> None:
        if not self._list:  # the log ends before the lists
            for test in self._marked or self._reports:
                self._fail(test)


PLAYWRIGHT = Tool(
    kind="runner",
    families=("javascript",),
    programs=("playwright",),
    prose_names=("playwright",),
    cues=(" tests using ", " test using ", _ARROW, " passed ("),
    reader=Playwright,
    arguments=Arguments(
        filters=("-g", "--grep"),
        excluders=("--grep-invert",),
        settings=("-c", "--config", "--reporter"),
        fail_fast=("-x", "--max-failures"),
    ),
)
