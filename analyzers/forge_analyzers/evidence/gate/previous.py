"""The run before the candidate, as a baseline that does not take a regression for granted."""

from forge_analyzers.base.journal import Journal
from forge_analyzers.evidence.gate.suite_result import Lookup, SuiteResult, of_run
from forge_analyzers.evidence.loops.detect import recent_runs
from forge_analyzers.evidence.runs.covers import covers
from forge_analyzers.evidence.runs.history import Run, read_runs


def previous_of(journal: Journal, session: str, candidate: Run | None) -> SuiteResult | None:
    runs = (run for run in read_runs(journal, session) if run.executed)
    previous = next((run for run in runs if _precedes(run, candidate)), None)
    if previous is None:
        return None
    baseline = of_run(journal, previous)
    if candidate is None or not baseline.failed:
        return baseline
    now = Lookup(of_run(journal, candidate), baseline.passed + baseline.failed)
    unmended = [
        test
        for test, outcome in baseline.results.items()
        if outcome == "failed" and now.outcome(*test) != "passed"
    ]
    for run in recent_runs(journal, session, candidate.branch):
        if run.seq < previous.seq and run.is_complete:
            baseline = _without_regressions(baseline, unmended, of_run(journal, run))
    return baseline


def _precedes(run: Run, candidate: Run | None) -> bool:
    """Running the same failure again must not make it the baseline."""
    if candidate is None:
        return True
    repeated = run.signature and (run.tree, run.signature) == (candidate.tree, candidate.signature)
    return run.seq < candidate.seq and not repeated


def _without_regressions(
    baseline: SuiteResult, failures: list[tuple[str | None, str]], earlier: SuiteResult
) -> SuiteResult:
    """A failure is no known one if an earlier run of this work would have had it, and did not."""
    results, cases, before = dict(baseline.results), dict(baseline.cases), Lookup(earlier)
    for path, name in failures:
        outcome = before.named(path, name)
        if outcome == "failed" and name in cases:
            cases[name] = min(cases[name], earlier.cases.get(name, 1))
        elif outcome == "passed" or (outcome is None and _would_name(earlier, path, name)):
            results[path, name] = "passed"
    return baseline._replace(results=results, cases=cases)


def _would_name(earlier: SuiteResult, path: str | None, name: str) -> bool:
    hides_it = any(other in (path, None) for other, _ in earlier.nameless)
    return bool(earlier.run and not hides_it and covers(earlier.run, {}, path, name))
