"""Playwright's list, line and dot reporters."""

import re

from forge_analyzers.runners.logs.reader import (
    MAX_PROBLEMS,
    LazyPattern,
    LogReader,
    Problem,
    outcome_of,
    untimed,
)
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools.tool import Arguments, Tool

_ARROW = " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} "
_TEST = LazyPattern(  # in the progress, above a report, or in a closing list
    r" {2}(?:(?P<mark>[✓✘x-]|ok) ++(?:\d++ )?|(?P<number>\d++)\) | {2})"
    rf"(?:\[(?P<project>[^\]]*+)\]{_ARROW})?(?P<path>[^:]++):\d++:\d++{_ARROW}(?P<title>[^─]++)"
)
_TOTAL = LazyPattern(
    r" {2}(\d{1,9}) (passed(?= \()|failed$|flaky$|skipped$|interrupted$|did not run$"
    r"|errors? (?:was|were) not a part)"
)
_RUNNING = LazyPattern(r"Running \d++ tests? using \d++ worker")
_RETRY = LazyPattern(r" \(retry #\d++\)$")


class Playwright(LogReader):
    """Only the closing lists say which tests failed for good."""

    def __init__(self) -> None:
        super().__init__()
        self._list = ""
        self._listed: dict[tuple[str | None, str], TestOutcome] = {}

    def feed(self, line: str) -> None:
        if _RUNNING.match(line):
            self.recognised, self.ended, self.current = True, False, None
        elif total := _TOTAL.match(line):
            self._count(int(total[1]), total[2])
        elif line.startswith(("Testing stopped early", "Timed out waiting")):
            self.stopped, self.current = True, None
        elif test := _TEST.match(line):
            self._read_test(test)
        elif line.startswith(("    Retry #", "    attachment", "    Error Cont")):
            self.current = None
        elif self.current and line.strip() == "Call log:":  # it varies with timing
            self.current.end_message()
        elif self.current and line.startswith("    "):
            self.current.add(line)

    def _count(self, number: int, word: str) -> None:
        self._list, self.current = word, None
        if self.recognised or word == "passed":  # many tools print `1 failed`
            failed = word == "failed" or word.startswith("error")
            self.totals(number if word in ("passed", "flaky") else None, failed)
            self.stopped |= word in ("interrupted", "did not run")

    def _read_test(self, test: re.Match[str]) -> None:
        path, project = test["path"].replace("\\", "/"), test["project"] or ""
        name = _RETRY.sub("", untimed(test["title"].strip())).replace(_ARROW, " > ")
        self.recognised = True
        if test["number"]:
            self.begin(Problem(path, name, project))
        elif test["mark"]:
            self.ended = False
            self.record(path, name, "failed" if test["mark"] == "x" else outcome_of(test["mark"]))
        elif self._list in ("failed", "flaky") and len(self._listed) < MAX_PROBLEMS:
            for report in self.problems:  # its title goes on to name the step that failed
                if report.path == path and f"{report.test} > ".startswith(f"{name} > "):
                    report.test = name
            # A test may fail for good in one project and be flaky in another. That list is first.
            self._listed.setdefault((path, name), "failed" if self._list == "failed" else "passed")

    def finish(self) -> None:
        """A failure that is in no list was expected, or was interrupted."""
        if self._list:
            self.tests = {key: result for key, result in self.tests.items() if result != "failed"}
            self.tests |= self._listed
            failed = {key for key, result in self._listed.items() if result == "failed"}
            self.problems = [p for p in self.problems if (p.path, p.test) in failed]


PLAYWRIGHT = Tool(
    kind="runner",
    families=("javascript",),
    programs=("playwright",),
    prose_names=("playwright",),
    cues=(" tests using ", " test using ", _ARROW, " passed ("),
    reader=Playwright,
    bad_summaries=("  1 failed",),
    arguments=Arguments(
        filters=("-g", "--grep"),
        excluders=("--grep-invert",),
        settings=("-c", "--config", "--reporter"),
        fail_fast=("-x", "--max-failures"),
    ),
)
