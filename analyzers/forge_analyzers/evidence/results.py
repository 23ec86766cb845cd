"""What a run or a report says of each test: its result, and whether it ran at all."""

import json
import os
import re
import zlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.state import replace_file
from forge_analyzers.base.text import decode
from forge_analyzers.code.languages import family_of
from forge_analyzers.evidence.runs import Run
from forge_analyzers.runners.command_line import checks_in, program_of, readers_of_output
from forge_analyzers.runners.logs.reading import Reading, TestOutcome
from forge_analyzers.runners.selection import (
    asks_for_as_much,
    calls_in,
    names_no_tests,
    selects,
    tool_called,
)
from forge_analyzers.runners.tools import tool_named

Results = dict[tuple[str | None, str], TestOutcome]  # by path and name

_MAX_BYTES = 8 * 1024 * 1024
_MAX_RUNS = 200
_MAX_CASES = 50
_MAX_ROWS = 200

_OUTCOMES = ("passed", "failed", "skipped")
_PLACEHOLDER = r"(?i)(?:\w+::)?(?:test_?)?(?:placeholder|dummy|todo|tbd|mock|stub)(?:_?test)?"

_FAILED_SET_UP = "(unnamed)"  # Bun reports it as a test, and has no such test when it works


class SuiteResult(NamedTuple):
    source: str  # a run's id, or a file's name
    results: Results
    passed: int
    failed: int
    run: Run | None = None
    cases: Mapping[str, int] = {}  # by name, for the tests that failed more than once
    doubt: str | None = None  # why it may not be whole
    nameless: Collection[tuple[str | None, str]] = ()  # failures of no test, such as of an import
    rows: Mapping[str, Sequence[str]] = {}  # by name, the parameters with which a test failed

    @property
    def is_placeholder(self) -> bool:
        names = [name for (_, name), outcome in self.results.items() if outcome != "skipped"]
        all_named = len(names) >= self.passed + self.failed
        return all_named and all(re.fullmatch(_PLACEHOLDER, name) for name in names)


def failing_cases(reading: Reading) -> dict[str, int]:
    """By name, the tests that failed with several parameters, or in several files of no path."""
    cases = Counter(failure.test for failure in reading.failures if failure.test)
    return {name: number for name, number in cases.most_common(_MAX_CASES) if number > 1}


def failing_rows(reading: Reading) -> dict[str, list[str]]:
    rows: dict[str, list[str]] = {}
    for failure in [one for one in reading.failures if one.row][:_MAX_ROWS]:
        rows.setdefault(failure.test or "", []).append(failure.row)
    return rows


def save_results(journal: Journal, run_id: str, results: Results) -> None:
    rows = [(*test, outcome) for test, outcome in results.items()]
    folder = os.path.join(journal.folder, "results")
    replace_file(os.path.join(folder, run_id), zlib.compress(json.dumps(rows).encode()))
    with suppress(FileNotFoundError):  # another forge is making room too
        entries = sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns)
        total = 0
        for position, entry in enumerate(entries):
            total += entry.stat().st_size
            if position >= _MAX_RUNS or (position > 1 and total > _MAX_BYTES):
                os.remove(entry.path)


def load_results(journal: Journal, run_id: str) -> Results:
    """Empty where the runner named no test, or the run is among the older ones."""
    try:
        with open(os.path.join(journal.folder, "results", run_id), "rb") as file:
            rows = json.loads(zlib.decompress(file.read()))
    except (OSError, ValueError, zlib.error):
        return {}
    return {(path, name): outcome for path, name, outcome in rows}


def covers(run: Run, results: Results, path: str | None, name: str | None) -> bool:
    """By the tests that it names, or where it names none, by what its command selects."""
    if name is not None and "passed" in results.values():
        found = {o for (other, known), o in results.items() if known == name and _same(path, other)}
        # A filter and a skip mark both give "skipped"; only the mark leaves the test selected.
        if found - {"skipped"}:
            return True
        if not found and not readers_of_output(run.command):  # which may have cut its name
            return False
    if any(failed.name == name and _same(path, failed.path) for failed in run.failures):
        return True
    # In a repository of several languages, a bare `pytest` still runs no JavaScript.
    families, family = families_of(run), family_of(path or "")
    if families and family and family not in families:
        return False
    return (path is None or _reaches(run, path)) and selects(run.command, path, name, run.folder)


def repeats(run: Run, results: Results, failing: Run) -> bool:
    """Whether `run` is another try at what `failing` failed."""
    if same_command(run, failing) or run.signature == failing.signature:
        return True
    same_tool = run.runner == failing.runner and tool_named(run.runner).kind != "runtime"
    if not (run.runner and same_tool) and _programs(run).isdisjoint(_programs(failing)):
        return False
    return any(covers(run, results, failed.path, failed.name) for failed in failing.failures)


def includes(run: Run, other: Run) -> bool:
    """Whether it ran every test that the other was asked to."""
    if same_command(run, other):
        return True
    own, others = families_of(run), families_of(other)
    if own and others and own.isdisjoint(others):
        return False
    if run.folder == other.folder:
        return asks_for_as_much(run.command, other.command)
    return _reaches(run, other.folder) and names_no_tests(run.command)


def same_command(one: Run, other: Run) -> bool:
    """Apart from what their output is piped through."""
    first, second = (calls_in(run.command) or run.command for run in (one, other))
    return one.folder == other.folder and first == second


def _reaches(run: Run, path: str) -> bool:
    return not run.folder or f"{path}/".startswith(f"{run.folder}/")


def families_of(run: Run) -> set[str]:
    """The languages whose tests it ran; empty for any. Its programs tell if its output does not."""
    tools = [tool_named(name) for name in (run.runner, *run.runners)]
    shown = {family for tool in tools for family in tool.families}
    if shown and all(tool.families for tool in tools if tool.kind == "runner"):
        return shown
    called = {f for tool in map(tool_called, _programs(run)) if tool for f in tool.families}
    return called and called | shown


def _programs(run: Run) -> set[str]:
    return {program_of(words)[0] for words in checks_in(run.command)}


def _same(path: str | None, other: str | None) -> bool:
    return path is None or other is None or path == other


class Lookup:
    """A test's outcome by its identity, where one runner's report has paths and another's not."""

    def __init__(self, suite: SuiteResult, expected: int = 0) -> None:
        """A run of fewer tests than `expected` is not believed to have passed those it omits."""
        self._results, self._run = suite.results, suite.run
        self._by_name = {name: outcome for (_, name), outcome in suite.results.items()}
        self._by_name |= {name: o for (_, name), o in suite.results.items() if o == "failed"}
        is_whole = not suite.doubt and suite.passed + suite.failed >= expected
        self._passes_unnamed = is_whole and suite.passed and "passed" not in self._by_name.values()

    def named(self, path: str | None, name: str) -> TestOutcome | None:
        found = self._results.get((path, name)) or self._results.get((None, name))
        return found or (self._by_name.get(name) if path is None else None)

    def outcome(self, path: str | None, name: str) -> TestOutcome | None:
        if (found := self.named(path, name)) or not (self._run and self._passes_unnamed):
            return found
        return "passed" if covers(self._run, {}, path, name) else None


def of_run(journal: Journal, run: Run) -> SuiteResult:
    results = load_results(journal, run.id)
    for failed in run.failures:
        results[failed.path, failed.name or failed.error] = "failed"
    nameless = {(failed.path, failed.error) for failed in run.failures if not failed.name}
    nameless |= {key for key in results if key[1].endswith(_FAILED_SET_UP)}
    failing = max([*results.values()].count("failed"), run.failing)
    if run.outcome == "failed" and not failing and run.executed:
        nameless = {(None, f"exit code {run.exit_code}")}
        results, failing = results | dict.fromkeys(nameless, "failed"), 1
    ran_and_failed = sum(1 for failed in run.failures if failed.name) and run.failing
    passed = max(run.executed - ran_and_failed, 0)
    suite = SuiteResult(run.id, results, passed, failing, run, run.cases, run.doubt, nameless)
    return suite._replace(rows=run.rows)


def of_file(name: str, content: bytes) -> SuiteResult:
    """JUnit XML, or what `forge gate`, `run` or `review` printed with --json."""
    text = decode(content).strip()
    if not text.startswith("<"):
        return _saved(name, text or "{}")
    from forge_analyzers.runners.xml_reports import read_junit

    try:
        reading = read_junit(content)
    except ForgeError as error:
        raise ForgeError(error.code, f"{name}: {error}") from error
    if not reading.complete:
        raise ForgeError("too-large", f"{name} has more tests than forge reads; split it")
    results: Results = {(test.path, test.name): test.outcome for test in reading.tests}
    results |= {(one.path, one.test or one.kind): "failed" for one in reading.failures}
    nameless = {(failure.path, failure.kind) for failure in reading.failures if not failure.test}
    suite = _counted(name, results, reading.passed or 0, failing_cases(reading))
    doubt = None if reading.ended else "unfinished"
    return suite._replace(doubt=doubt, nameless=nameless, rows=failing_rows(reading))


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
            suite = suite._replace(
                rows={t: [*map(str, r)] for t, r in report.get("rows", {}).items()}
            )
            is_undecided = report.get("gate", report).get("verdict") == "undecided"
            return suite._replace(doubt="undecided" if is_undecided else report.get("doubt"))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    remedy = "give JUnit XML, or the output of `forge gate --json`"
    raise ForgeError("bad-input", f"{name} is not a test report; {remedy}")
