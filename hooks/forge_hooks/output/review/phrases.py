"""What every form of a review says in the same words."""

import time
from typing import Literal, NamedTuple

from forge_analyzers.actions.review.report import Review
from forge_analyzers.base.text import count, listed
from forge_analyzers.evidence.runs import Run, test_label
from forge_hooks.output.footprint import summary

Tone = Literal["good", "bad", "doubt", "quiet"]

_TONES: dict[Tone, tuple[str, ...]] = {
    "good": ("lean", "passing", "passed", "covered", "clear", "within", "valid"),
    "bad": (
        *("over", "failing", "failed", "stuck", "oscillating", "weakened", "oversize-stuck"),
        *("altered", "stale"),
    ),
    "quiet": ("empty", "none", "ran"),
}


class Headline(NamedTuple):
    topic: str
    state: str
    detail: str


def tone(state: str) -> Tone:
    return next((name for name, states in _TONES.items() if state in states), "doubt")


def statuses(review: Review) -> list[Headline]:
    footprint, evidence, budget = review.footprint, review.evidence, review.footprint.budget
    scope = "not measured" if footprint.stats.files is None else summary(footprint)
    tests = f"{_tally(review.passed, review.failed)} on these files"
    if review.gate.verdict == "undecided" or (evidence.state == "failing") != bool(review.failed):
        tests = evidence.reason
    else:
        counted = count(review.failed, "failure")  # the tally has said that
        tests = "; ".join([tests, *(reason for reason in review.gate.reasons if reason != counted)])
    found = [Headline("Scope", footprint.verdict, scope), Headline("Tests", evidence.state, tests)]
    found.append(_loop(review))
    if budget:
        size = f"{count(budget.size, 'line')} to review, {budget.limit:,} allowed"
        found.append(Headline("Budget", budget.state, size))
    return found


def predicted_summary(review: Review) -> str:
    counts = review.tests.counts
    if not counts:
        return review.tests.reason or "No test is predicted to break."
    tally = ", ".join(f"{number:,} {fate}" for fate, number in counts.items())
    return f"{sum(counts.values()):,} predicted to be at risk: {tally}."


def test_remarks(review: Review) -> list[str]:
    """What the list of predictions leaves out."""
    tests, remarks = review.tests, []
    named = {(test.path, test.name) for test in tests.predicted}
    surprises = [
        test_label(test.path, test.name)
        for test in review.results
        if test.outcome == "failed" and (test.path, test.name) not in named
    ]
    predicted_failures = tests.counts.get("failed", 0)
    if surprises and review.failed > predicted_failures:
        remarks.append(f"{'Also failed' if predicted_failures else 'Failed'}: {listed(surprises)}")
    if tests.unreached:
        places = [place.symbol or place.path for place in tests.unreached]
        remarks.append(f"No test reaches {listed([*dict.fromkeys(places)], 5)}")
    if "covered" in tests.counts:
        remarks.append("Covered: selected by a passing run that did not name its tests")
    if "unknown" in tests.counts:
        remarks.append("Unknown: selected by a failing run that did not name its passes")
    return remarks


def run_state(run: Run) -> str:
    """A command that exits 0 without running a test has not passed anything."""
    return "ran" if run.outcome == "passed" and not run.executed else run.outcome


def run_result(run: Run) -> str:
    if run.stopped:
        return f"stopped by {run.stopped}"
    if run.failing:
        return f"{run.failing:,} failing" + (
            f" of {run.executed:,}" if run.executed > run.failing else ""
        )
    return count(run.executed, "test") if run.executed else "no test ran"


def percent(score: float) -> str:
    return f"{max(score, 0.01):.0%}"


def when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(seconds))


def _tally(passed: int, failed: int) -> str:
    parts = ((failed, "failed"), (passed, "passed"))
    return ", ".join(f"{number:,} {outcome}" for number, outcome in parts if number)


def _loop(review: Review) -> Headline:
    loop, runs = review.loop, count(len(review.runs), "run")
    if loop.weakened:
        return Headline("Loop", "weakened", "a stuck test passed once it was weakened")
    if not review.runs:
        return Headline("Loop", "none", "no run to look at")
    details = {
        "clear": f"no failure keeps coming back, in {runs}",
        "flaky": "the same files gave different results",
        "oscillating": "fixes undo each other",
    }
    if loop.state == "clear" and any(run.advice for run in review.runs):
        return Headline("Loop", "clear", f"after an earlier warning, in {runs}")
    return Headline(
        "Loop", loop.state, details.get(loop.state, f"one failure after {loop.count} edits")
    )
