"""Reports in which a suite's result follows those of its tests: TAP, and Node's `spec`."""

from typing import NamedTuple

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import EXCEPTION, Problem
from forge_analyzers.runners.logs.reader import (
    MAX_NAME,
    MAX_PROBLEMS,
    MAX_TESTS,
    LogReader,
    SuiteStack,
)
from forge_analyzers.runners.logs.reading import TestOutcome

_TOTAL = LazyPattern(r"[#\N{INFORMATION SOURCE}] (pass|fail|cancelled) ++(\d{1,9})$")
_FILE = LazyPattern(r"(?:/|\w:\\|\S+$).*\.[cm]?[jt]sx?$")


class _Unsettled(NamedTuple):
    names: list[str]  # innermost first
    outcome: TestOutcome
    problem: Problem | None


class NestedReader(LogReader):
    """Names a test by its suites' closing lines, or by their headings if the log ends early."""

    def __init__(self) -> None:
        super().__init__()
        self.outline = SuiteStack()
        self._groups: list[tuple[int, list[_Unsettled]]] = []  # by indent, shallowest first
        self._waiting = self._waiting_problems = 0
        self._printed_error = ""

    def take_total(self, line: str) -> bool:
        if total := _TOTAL.match(line):
            number = int(total[2])
            # Only the count of failures closes it, and `tail` may have cut that off.
            closing = total[1] == "fail" or (total[1] == "cancelled" and self.ended)
            self.totals(*((number, 0) if total[1] == "pass" else (None, number)))
            self.ended = closing
            self.stopped |= total[1] == "cancelled" and number > 0
        return bool(total)

    def take_output(self, text: str) -> None:
        """A file that fails to load has only what it printed to explain it."""
        if EXCEPTION.match(text):
            self._printed_error = text

    def result(self, indent: int, name: str, outcome: TestOutcome) -> None:
        self.outline.above(indent)
        self.current = None
        results = self._take_deeper(indent)
        is_file = bool(_FILE.match(name))
        for inner in results:
            if not is_file and len(inner.names) < 20:
                inner.names.append(name[:MAX_NAME])
        if outcome == "failed" and not any(inner.outcome == "failed" for inner in results):
            self.current = Problem(name if is_file else None)
            if is_file and self._printed_error:
                self.current.add(self._printed_error)
                self.current.end_message()
        if self.current or not (results or is_file):
            if self._waiting < MAX_TESTS and self._waiting_problems < MAX_PROBLEMS:
                results.append(_Unsettled([name[:MAX_NAME]], outcome, self.current))
                self._waiting += 1
                self._waiting_problems += self.current is not None
            else:
                self.complete = False
                self.failed |= outcome == "failed"
        if not indent:
            self._settle(results, [])
        elif self._groups and self._groups[-1][0] == indent:
            self._groups[-1][1].extend(results)
        else:
            self._groups.append((indent, results))

    def finish(self) -> None:
        while self._groups:
            indent, results = self._groups.pop()
            self._settle(results, self.outline.above(indent))

    def _take_deeper(self, indent: int) -> list[_Unsettled]:
        results: list[_Unsettled] = []
        while self._groups and self._groups[-1][0] > indent:
            results = self._groups.pop()[1] + results
        return results

    def _settle(self, results: list[_Unsettled], suites: list[str]) -> None:
        current = self.current
        for names, outcome, problem in results:
            name = " > ".join([*suites, *reversed(names)])
            if problem:
                self.begin(problem).test = None if problem.path else name
            if not (problem and problem.path):
                self.record(None, name, outcome)
        self.current = current
        self._waiting = self._waiting_problems = 0
