"""What a recorded run or a report file says of each test: one side of the gate."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import decode
from forge_analyzers.evidence.runs.covers import covers
from forge_analyzers.evidence.runs.history import Run
from forge_analyzers.evidence.runs.result_store import Results, failing_cases, load_results
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.selection import stops_early

_OUTCOMES = ("passed", "failed", "skipped")
_DOUBTS = {
    "unfinished": "did not come to its end; let it finish",
    "killed": "was killed or crashed; let it finish",
    "filtered": "was filtered, which may hide a failure; run it whole, or through `tail`",
    "fail-fast": "stopped at its first failure; run it to the end",
    "undecided": "is of a run that decided nothing; run the tests again",
}
_PLACEHOLDER = r"(?i)(?:\w+::)?(?:test_?)?(?:placeholder|dummy|todo|tbd|mock|stub)(?:_?test)?"


class SuiteResult(NamedTuple):
    source: str  # a run's id, or a file's name
    results: Results
    passed: int
    failed: int
    run: Run | None = None
    cases: Mapping[str, int] = {}  # by name, for the tests that failed more than once
    doubt: str | None = None  # why it may not be whole, as `why_doubted` knows it
    nameless: Collection[tuple[str | None, str]] = ()  # failures of no test, such as of an import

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

    def named(self, path: str | None, name: str) -> TestOutcome | None:
        results = self._testimony.results
        found = results.get((path, name)) or results.get((None, name))
        return found or (self._by_name.get(name) if path is None else None)

    def outcome(self, path: str | None, name: str) -> TestOutcome | None:
        if found := self.named(path, name):
            return found
        run = self._testimony.run
        # A run that failed may have stopped before it came to this test.
        whole = run and not run.doubt and (run.outcome == "passed" or not stops_early(run.command))
        unnamed_passes = (
            whole and self._testimony.passed and not (self._names_passes or self._is_short)
        )
        return "passed" if run and unnamed_passes and covers(run, {}, path, name) else None


def why_doubted(doubt: str) -> str:
    """To follow the name of a run or a report."""
    return _DOUBTS.get(doubt, _DOUBTS["unfinished"])


def of_run(journal: Journal, run: Run) -> SuiteResult:
    results = load_results(journal, run.id)
    for failed in run.failures:
        results[failed.path, failed.name or failed.error] = "failed"
    nameless = {(failed.path, failed.error) for failed in run.failures if not failed.name}
    failing = max([*results.values()].count("failed"), run.failing)
    if run.outcome == "failed" and not failing and run.executed:
        nameless = {(None, f"exit code {run.exit_code}")}
        results, failing = results | dict.fromkeys(nameless, "failed"), 1
    ran_and_failed = sum(1 for failed in run.failures if failed.name) and run.failing
    passed = max(run.executed - ran_and_failed, 0)
    # A run that an earlier release recorded has no doubt of its own.
    doubt = run.doubt or ("fail-fast" if run.failing and stops_early(run.command) else None)
    return SuiteResult(run.id, results, passed, failing, run, run.cases, doubt, nameless)


def of_file(name: str, content: bytes) -> SuiteResult:
    """JUnit XML, or what `forge gate`, `run` or `review` printed with --json."""
    text = decode(content).strip()
    if not text.startswith("<"):
        return _saved(name, text or "{}")
    from forge_analyzers.runners.logs.junit import read_junit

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
    nameless = {(failure.path, failure.kind) for failure in reading.failures if not failure.test}
    suite = _counted(name, results, reading.passed or 0, failing_cases(reading))
    return suite._replace(doubt=None if reading.ended else "unfinished", nameless=nameless)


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
            suite = _counted(name, results, int(report.get("passed") or 0), cases)
            return suite._replace(doubt=_saved_doubt(report))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    remedy = "give JUnit XML, or the output of `forge gate --json`"
    raise ForgeError("bad-input", f"{name} is not a test report; {remedy}")


def _saved_doubt(report: dict[str, Any]) -> str | None:
    if report.get("gate", report).get("verdict") == "undecided":
        return "undecided"
    return str(report.get("doubt") or "") or None
