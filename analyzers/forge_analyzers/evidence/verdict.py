"""The gate's verdict on one set of results, against a baseline and limits."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from forge_analyzers.base.text import count, quote
from forge_analyzers.evidence.claims import Claim
from forge_analyzers.evidence.results import Lookup, SuiteResult, same_command
from forge_analyzers.evidence.runs import TestId
from forge_analyzers.runners.logs.reading import TestResult

GateVerdict = Literal["pass", "fail", "undecided"]
EXIT_CODES: dict[GateVerdict, int] = {"pass": 0, "fail": 1, "undecided": 2}

_RUN_THEM = "run the tests with `forge run -- COMMAND`"
_DOUBTS = {
    "killed": "was killed or crashed; let it finish",
    "filtered": "was filtered, which may hide a failure; run it with no filter",
    "fail-fast": "stopped at its first failure; run it to the end",
    "elsewhere": "loaded another checkout, to which an editable install points; run"
    " `pip install -e .` here, or set PYTHONPATH",
    "undecided": "is of a run that decided nothing; run the tests again",
}


class Limits(NamedTuple):
    max_regressions: int = 0
    max_failures: int | None = None  # by default none with a baseline, and 0 without
    min_pass_rate: float | None = None
    fail_on_unknown: bool = False
    allow_unverified: bool = False


class Verdict(NamedTuple):
    """The gate's answer, as the other commands' results hold it."""

    verdict: GateVerdict
    reasons: list[str]


class Gate(NamedTuple):
    verdict: GateVerdict
    reasons: list[str]
    regressions: Sequence[TestId] = ()  # they fail now, and did not in the baseline
    fixed: Sequence[TestId] = ()
    unknown: Sequence[TestId] = ()  # skipped, or missing from the candidate
    failures: Sequence[TestId] = ()
    claims: Sequence[Claim] = ()
    candidate: str | None = None
    baseline: str | None = None
    passed: int | None = None
    failed: int | None = None
    results: Sequence[TestResult] = ()  # the candidate's, so that this report can be a baseline
    cases: Mapping[str, int] = {}  # by name, for the tests that failed more than once
    rows: Mapping[str, Sequence[str]] = {}  # by name, the parameters with which a test failed
    unrun: Sequence[TestId] = ()  # the change selects them, and no run of these files had them
    version: int = 1

    @property
    def brief(self) -> "Verdict":
        return Verdict(self.verdict, self.reasons)


def decide(
    candidate: SuiteResult | None, baseline: SuiteResult | None, limits: Limits, stale: bool = False
) -> Gate:
    """`stale` says that the candidate is a run of another tree than the one in question."""
    gate = _compared(candidate, baseline) if candidate else Gate("undecided", [])
    if baseline and baseline.is_placeholder:
        reason = f"the baseline {baseline.source} holds no real test result; record one"
        return gate._replace(verdict="undecided", reasons=[reason], baseline=baseline.source)
    if candidate and candidate.run and candidate.run.stopped:
        reason = f"the run was stopped by {candidate.run.stopped}; let it finish"
        return gate._replace(verdict="undecided", reasons=[reason])
    doubt = _doubt(candidate, stale)
    if doubt and not limits.allow_unverified:
        return gate._replace(verdict="undecided", reasons=[f"{doubt}; {_RUN_THEM}"])
    waived = [f"unverified, which was allowed: {doubt}"] if doubt else []
    if faults := _faults(gate, limits):
        return gate._replace(verdict="fail", reasons=faults + waived)
    if candidate and candidate.run and candidate.run.outcome == "failed" and not candidate.failed:
        return gate._replace(verdict="fail", reasons=["the command failed before any test ran"])
    if candidate and (unproven := _unproven(candidate, baseline)):
        if not (limits.allow_unverified and unproven in ("filtered", "undecided")):
            source = quote(candidate.run.command, 80) if candidate.run else candidate.source
            return gate._replace(verdict="undecided", reasons=[f"{source} {why_doubted(unproven)}"])
        waived = waived or [f"unverified, which was allowed: {candidate.source} may not be whole"]
    return gate._replace(verdict="pass", reasons=waived)


def why_doubted(doubt: str) -> str:
    """To follow the name of a run or a report."""
    return _DOUBTS.get(str(doubt), "did not come to its end; let it finish")


def _doubt(candidate: SuiteResult | None, stale: bool) -> str | None:
    if candidate is None:
        return "no run has been recorded"
    if stale:
        return f"run {candidate.source} was of other files than these"
    return None if candidate.passed + candidate.failed else f"no test ran in {candidate.source}"


def _unproven(candidate: SuiteResult, baseline: SuiteResult | None) -> str | None:
    """Why the tests that did not fail may not all have run."""
    if candidate.doubt or not candidate.failed:
        return candidate.doubt
    if not candidate.passed and len(candidate.nameless) >= candidate.failed:
        return "unfinished"  # nothing could be loaded
    # A report does not say that its runner was told to stop at a failure, but it ends at one.
    outcomes = [outcome for outcome in candidate.results.values() if outcome != "skipped"]
    ends_at_failure = outcomes.count("failed") == 1 and outcomes[-1] == "failed"
    if not (baseline and ends_at_failure and candidate.passed < baseline.passed):
        return None
    if candidate.run and baseline.run and not same_command(candidate.run, baseline.run):
        return None
    now, before = (max(len(s.results), s.passed + s.failed) for s in (candidate, baseline))
    return "fail-fast" if now < before else None


def _compared(candidate: SuiteResult, baseline: SuiteResult | None) -> Gate:
    def having(suite: SuiteResult, outcome: str) -> list[TestId]:
        return [TestId(*test) for test, found in suite.results.items() if found == outcome]

    gate = Gate(
        "undecided",
        [],
        unknown=having(candidate, "skipped"),
        failures=having(candidate, "failed"),
        candidate=candidate.source,
        passed=candidate.passed,
        failed=candidate.failed,
        cases=candidate.cases,
        rows=candidate.rows,
        results=[TestResult(*test, outcome) for test, outcome in candidate.results.items()],
    )
    if baseline is None:
        return gate
    now, before = Lookup(candidate, baseline.passed + baseline.failed), Lookup(baseline)

    def regressed(path: str | None, name: str) -> bool:
        more_cases = candidate.cases.get(name, 1) > baseline.cases.get(name, 1)
        rows = set(candidate.rows.get(name, ()))
        other_rows = not rows.issubset(baseline.rows.get(name, rows))
        return more_cases or other_rows or before.outcome(path, name) != "failed"

    outcomes = {TestId(*test): now.outcome(*test) for test in baseline.results}
    return gate._replace(
        baseline=baseline.source,
        regressions=[test for test in gate.failures if regressed(test.path, test.name or "")],
        fixed=[test for test in having(baseline, "failed") if outcomes[test] == "passed"],
        unknown=[*gate.unknown, *(test for test, found in outcomes.items() if found is None)],
    )


def _faults(gate: Gate, limits: Limits) -> list[str]:
    def over(number: int, noun: str, allowed: int) -> list[str]:
        most = f", and at most {allowed} may be" if allowed else ""
        return [count(number, noun) + most] if number > allowed else []

    passed, failed = gate.passed or 0, gate.failed or 0
    faults = over(len(gate.regressions), "regression", limits.max_regressions)
    if gate.baseline is None or limits.max_failures is not None:
        faults += over(failed, "failure", limits.max_failures or 0)
    if limits.min_pass_rate and passed < limits.min_pass_rate * (passed + failed) - 1e-9:
        faults.append(f"{passed / (passed + failed):.1%} passed, under {limits.min_pass_rate:.1%}")
    if limits.fail_on_unknown and gate.unknown:
        faults.append(f"{count(len(gate.unknown), 'test')} skipped or missing")
    return faults
