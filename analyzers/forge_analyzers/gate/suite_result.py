"""What a recorded run or a report file says of each test: one side of the gate."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from forge_analyzers.errors import ForgeError
from forge_analyzers.journal import Journal
from forge_analyzers.logs.reading import TestOutcome
from forge_analyzers.runs.covers import covers
from forge_analyzers.runs.history import Run
from forge_analyzers.runs.result_store import Results, failing_cases, load_results
from forge_analyzers.runs.selection import stops_early
from forge_analyzers.text import decode

_OUTCOMES = ("passed", "failed", "skipped")
_PLACEHOLDER = r"(?i)(?:\w+::)?(?:test_?)?(?:placeholder|dummy|todo|tbd|mock|stub)(?:_?test)?"


class SuiteResult(NamedTuple):
    source: str  # a run's id, or a file's name
    results: Results
    passed: int
    failed: int
    run: Run | None = None
    cases: Mapping[str, int] = {}  # by name, for the tests that failed more than once

    @property
    def is_placeholder(self) -> bool:
        names = [name for (_, name), outcome in self.results.items() if outcome != "skipped"]
        all_named = len(names) >= self.passed + self.failed
        return all_named and all(re.fullmatch(_PLACEHOLDER, name) for name in names)


class Lookup:
    """A test's outcome by its identity, where one runner's report has paths and another's not."""

    def __init__(self, suite: SuiteResult, expected: int = 0) -> None:
        """A run of fewer tests than `expected` is not believed to have passed those it omits."""
        self._testimony = suite
        self._is_short = suite.passed + suite.failed < expected
        self._by_name = {name: outcome for (_, name), outcome in suite.results.items()}
        self._names_passes = "passed" in self._by_name.values()

    def outcome(self, path: str | None, name: str) -> TestOutcome | None:
        results, run = self._testimony.results, self._testimony.run
        found = results.get((path, name)) or results.get((None, name))
        if found or (found := self._by_name.get(name) if path is None else None):
            return found
        # A run that failed may have stopped before it came to this test.
        whole = run and (run.outcome == "passed" or not stops_early(run.command))
        unnamed_passes = (
            whole and self._testimony.passed and not (self._names_passes or self._is_short)
        )
        return "passed" if run and unnamed_passes and covers(run, {}, path, name) else None


def of_run(journal: Journal, run: Run) -> SuiteResult:
    results = load_results(journal, run.id)
    for failed in run.failures:
        results[failed.path, failed.name or failed.error] = "failed"
    failing = max([*results.values()].count("failed"), run.failing)
    if run.outcome == "failed" and not failing and run.executed:
        results[None, f"exit code {run.exit_code}"], failing = "failed", 1
    ran_and_failed = sum(1 for failed in run.failures if failed.name) and run.failing
    return SuiteResult(
        run.id, results, max(run.executed - ran_and_failed, 0), failing, run, run.cases
    )


def of_file(name: str, content: bytes) -> SuiteResult:
    """JUnit XML, or what `forge gate`, `run` or `review` printed with --json."""
    text = decode(content).strip()
    if not text.startswith("<"):
        return _saved(name, text or "{}")
    from forge_analyzers.logs.junit import read_junit

    try:
        reading = read_junit(content)
    except ForgeError as error:
        raise ForgeError(error.code, f"{name}: {error}") from error
    if not reading.complete:
        raise ForgeError("too-large", f"{name} has more tests than forge reads; split it")
    results: Results = {(test.path, test.name): test.outcome for test in reading.tests}
    results |= {
        (failure.path, failure.test or failure.kind): "failed" for failure in reading.failures
    }
    return _counted(name, results, reading.passed or 0, failing_cases(reading))


def _counted(name: str, results: Results, passed: int, cases: Mapping[str, int]) -> SuiteResult:
    outcomes = [*results.values()]
    failed = outcomes.count("failed") + sum(cases.values()) - len(cases)
    return SuiteResult(name, results, max(passed, outcomes.count("passed")), failed, None, cases)


def _saved(name: str, text: str) -> SuiteResult:
    try:
        report = json.loads(text) or {}
        report = report.get("data", report)
        tests = report.get("results", [])
        results = {(test["path"], test["name"]): test["outcome"] for test in tests}
        if all(isinstance(n, str) and outcome in _OUTCOMES for (_, n), outcome in results.items()):
            cases = {test: int(number) for test, number in report.get("cases", {}).items()}
            return _counted(name, results, int(report.get("passed") or 0), cases)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    remedy = "give JUnit XML, or the output of `forge gate --json`"
    raise ForgeError("bad-input", f"{name} is not a test report; {remedy}")
