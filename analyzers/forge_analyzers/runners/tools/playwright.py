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
        self._failed_for_good: set[tuple[str, str]] = set()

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
        elif self._list in ("failed", "flaky"):
            for report in self.problems:  # its title goes on to name the step that failed
                if report.path == path and f"{report.test} > ".startswith(f"{name} > "):
                    report.test = name
            self.record(path, name, "failed")
            # It may have failed for good in another project, and that list comes first.
            if self._list == "flaky" and (path, name) not in self._failed_for_good:
                self.forgive(path, name)
            elif len(self._failed_for_good) < MAX_PROBLEMS:
                self._failed_for_good.add((path, name))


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
