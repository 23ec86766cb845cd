"""A review for a terminal or a pull request, and the phrases that its HTML page shares."""

import time
from typing import Literal, NamedTuple

from forge_analyzers.actions.review import Review
from forge_analyzers.actions.seal import MARKDOWN_START, SealCheck
from forge_analyzers.base.text import clip, count, listed
from forge_analyzers.evidence.runs import Run, test_label
from forge_hooks.output import markdown
from forge_hooks.output.footprint import render_footprint, summary
from forge_hooks.output.markdown import bullets, table, text
from forge_hooks.output.runs import render_loop
from forge_hooks.output.terminal import paint, percent

Tone = Literal["good", "bad", "doubt", "quiet"]

_TONES: dict[Tone, tuple[str, ...]] = {
    "good": ("lean", "passing", "passed", "covered", "clear", "within", "valid"),
    "bad": (
        *("over", "failing", "failed", "stuck", "oscillating", "weakened", "oversize-stuck"),
        *("altered", "stale"),
    ),
    "quiet": ("empty", "none", "ran"),
}

_MAX_ROWS = 8
_COLOURS = {"good": "green", "bad": "red", "doubt": "yellow", "quiet": "dim"}

_MAX_TABLE_TESTS = 10
_MAX_TABLE_RUNS = 15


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
        out_of = f" of {run.executed:,}" if run.executed > run.failing else ""
        return f"{run.failing:,} failing{out_of}"
    return count(run.executed, "test") if run.executed else "no test ran"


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
    detail = details.get(loop.state, f"one failure after {loop.count} edits")
    return Headline("Loop", loop.state, detail)


def render_review(review: Review) -> str:
    seal = review.seal
    blocks = [
        paint(clip(review.task or "", 200), "bold"),
        render_footprint(review.footprint),
        "\n".join(_terminal_tests(review)),
        "\n".join(_terminal_runs(review)),
        _terminal_loop(review),
        paint(f"tree {seal.tree[:12]}, evidence {seal.evidence[:12]}", "dim"),
    ]
    return "\n\n".join(block for block in blocks if block)


def render_check(check: SealCheck) -> str:
    state = "cannot tell" if check.state == "unknown" else check.state
    return f"{_state(state, 'bold')}  {paint(check.reason)}"


def _terminal_tests(review: Review) -> list[str]:
    """A test that passed needs no line of its own."""
    _, state, detail = statuses(review)[1]
    lines = [f"{_state(state, 'bold')}  {paint(detail)}"]
    lines.append(f"  {paint(predicted_summary(review))}")
    doubtful = [test for test in review.tests.predicted if tone(test.outcome) != "good"]
    for test in doubtful[:_MAX_ROWS]:
        chance = paint(f"{percent(test.score):>4}", "dim")
        label = paint(test_label(test.path, test.name))
        lines.append(f"  {_state(f'{test.outcome:<7}')} {chance}  {label}")
    return lines + [f"  {paint(remark, 'dim')}" for remark in test_remarks(review)]


def _terminal_runs(review: Review) -> list[str]:
    shown = review.runs[-_MAX_ROWS:]
    if not shown:
        return []
    width = max(len(run_result(run)) for run in shown)

    def row(run: Run) -> str:
        state = _state(f"{run_state(run):<7}")
        mark = "*" if run.id in review.evidence.runs else " "
        rest = paint(f"{run_result(run):<{width}}  {clip(run.command, 60)}")
        return f"{mark} {paint(run.id, 'dim')}  {state} {rest}"

    which = f"the last {len(shown)}" if len(review.runs) > len(shown) else "oldest first"
    legend = paint(f"{which}; * marks a run of these files", "dim")
    return [f"{paint(count(len(review.runs), 'run'), 'bold')}  {legend}", *map(row, shown)]


def _terminal_loop(review: Review) -> str:
    """The open loop, or else a line on the last one that has ended."""
    if review.loop.advice:
        return render_loop(review.loop)
    said = [(run.id, run.advice.partition("\n")[0]) for run in review.runs if run.advice]
    return paint("no loop now; after {} forge said: {}".format(*said[-1]), "dim") if said else ""


def _state(state: str, *styles: str) -> str:
    return paint(state, _COLOURS[tone(state.strip())], *styles)


def render_markdown(review: Review) -> str:
    seal = review.seal
    rows = [(s.topic, f"**{s.state}**", text(s.detail)) for s in statuses(review)]
    blocks = [
        MARKDOWN_START,
        f"> **Task:** {text(clip(review.task, 600))}" if review.task else "",
        table(("Check", "State", "Detail"), rows),
        markdown.render(review.footprint),
        *_markdown_tests(review),
        *_markdown_runs(review),
        f"<sub>{when(review.created)}, tree `{seal.tree[:12]}`, evidence"
        f" `{seal.evidence[:12]}`, {'signed' if seal.signed else 'unsigned'}."
        " Check it with `forge review --verify FILE`.</sub>\n",
    ]
    return "\n\n".join(block for block in blocks if block)


def _markdown_tests(review: Review) -> list[str]:
    rows = [
        (text(clip(test_label(test.path, test.name), 200)), percent(test.score), test.outcome)
        for test in review.tests.predicted[:_MAX_TABLE_TESTS]
    ]
    return [
        f"### Tests: {review.evidence.state}",
        text(predicted_summary(review)),
        table(("Most at risk", "Chance", "On these files"), rows) if rows else "",
        bullets([text(remark) for remark in test_remarks(review)]),
    ]


def _markdown_runs(review: Review) -> list[str]:
    shown = review.runs[-_MAX_TABLE_RUNS:]
    rows = [
        (
            text(run.id),
            text(clip(run.command, 100)),
            run_state(run),
            text(run_result(run)),
            "**these**" if run.id in review.evidence.runs else "others",
        )
        for run in shown
    ]
    said = [(f"After {run.id}", run.advice) for run in review.runs if run.advice][-3:]
    if review.loop.advice and all(advice != review.loop.advice for _, advice in said):
        said.append(("Now", review.loop.advice))
    notes = ["\\\n  ".join(map(text, f"{lead}: {advice}".split("\n"))) for lead, advice in said]
    which = f" (the last {len(shown)} of {len(review.runs)})" if shown != review.runs else ""
    heading = ("Run", "Command", "Outcome", "Tests", "Files")
    return [f"### Runs{which}", table(heading, rows), bullets(notes)] if rows else []
