"""A review for a terminal or a pull request, and the phrases that its HTML page shares."""

import time

from forge_analyzers.actions.review import Review
from forge_analyzers.actions.seal import MARKDOWN_START
from forge_analyzers.base.text import clip, count, listed
from forge_analyzers.evidence.runs import Run, test_label
from forge_hooks.output import markdown
from forge_hooks.output.footprint import render_footprint, summary
from forge_hooks.output.markdown import bullets, table, text
from forge_hooks.output.proof import review_lines
from forge_hooks.output.runs import render_loop
from forge_hooks.output.terminal import paint, percent

_TONES = {
    "good": ("lean", "pass", "passed", "covered", "clear", "within"),
    "bad": ("over", "fail", "failed", "stuck", "oscillating", "weakened", "oversize-stuck"),
    "quiet": ("empty", "none", "ran"),
}

_COLOURS = {"good": "green", "bad": "red", "doubt": "yellow", "quiet": "dim"}
_UNNAMED = {
    "covered": "Covered: selected by a passing run that did not name its tests",
    "unknown": "Unknown: selected by a failing run that did not name its passes",
}
_MAX_ROWS = 8


def tone(state: str) -> str:
    return next((name for name, states in _TONES.items() if state in states), "doubt")


def statuses(review: Review) -> list[tuple[str, str, str]]:
    """Each topic, with its state and a detail."""
    footprint, evidence, budget = review.footprint, review.evidence, review.footprint.budget
    scope = "not measured" if footprint.stats.files is None else summary(footprint)
    tally = {"failed": review.failed, "passed": review.passed}
    tests = ", ".join(f"{n:,} {outcome}" for outcome, n in tally.items() if n) + " on these files"
    if review.gate.verdict == "undecided" or (review.gate.verdict == "fail") != bool(review.failed):
        tests = evidence.reason
    else:
        counted = count(review.failed, "failure")  # the tally has said that
        tests = "; ".join([tests, *(reason for reason in review.gate.reasons if reason != counted)])
    found = [
        ("Scope", footprint.verdict, scope),
        ("Tests", review.gate.verdict, tests),
        _loop(review),
    ]
    if budget:
        size = f"{count(budget.size, 'line')} to review, {budget.limit:,} allowed"
        found.append(("Budget", budget.state, size))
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
    remarks += review_lines(review.proof) if review.proof else []
    return remarks + [meaning for fate, meaning in _UNNAMED.items() if fate in tests.counts]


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


def _loop(review: Review) -> tuple[str, str, str]:
    state = "weakened" if review.loop.weakened else review.loop.state if review.runs else "none"
    warned = ", after an earlier warning" * any(run.advice for run in review.runs)
    details = {
        "none": "no run to look at",
        "clear": f"no failure keeps coming back, in {count(len(review.runs), 'run')}{warned}",
        "weakened": "a stuck test passed once it was weakened",
        "flaky": "the same files gave different results",
        "oscillating": "fixes undo each other",
    }
    return "Loop", state, details.get(state, f"one failure after {review.loop.count} edits")


def render_review(review: Review) -> str:
    seal = review.seal
    said = [(run.id, run.advice.partition("\n")[0]) for run in review.runs if run.advice]
    ended = [f"no loop now; after {id} forge said: {advice}" for id, advice in said]
    blocks = [
        paint(clip(review.task or "", 200), "bold"),
        render_footprint(review.footprint),
        "\n".join(_terminal_tests(review)),
        "\n".join(_terminal_runs(review)),
        render_loop(review.loop) if review.loop.advice else paint("".join(ended[-1:]), "dim"),
        paint(f"tree {seal.tree[:12]}, evidence {seal.evidence[:12]}", "dim"),
    ]
    return "\n\n".join(block for block in blocks if block)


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
    rows = _run_rows(review)
    width = max((len(result) for _, _, _, result, _ in rows), default=0)
    legend = paint(f"the last {len(rows)}, oldest first; * marks a run of these files", "dim")
    lines = [f"{paint(count(len(review.runs), 'run'), 'bold')}  {legend}"] if rows else []
    for id, command, state, result, files in rows:
        mark, rest = "*" if files == "these" else " ", paint(f"{result:<{width}}  {command}")
        lines.append(f"{mark} {paint(id, 'dim')}  {_state(f'{state:<7}')} {rest}")
    return lines


def _run_rows(review: Review) -> list[tuple[str, str, str, str, str]]:
    files = dict.fromkeys(review.evidence.runs, "these")
    return [
        (
            run.id,
            clip(run.command, 80),
            run_state(run),
            run_result(run),
            files.get(run.id, "others"),
        )
        for run in review.runs[-_MAX_ROWS:]
    ]


def _state(state: str, *styles: str) -> str:
    return paint(state, _COLOURS[tone(state.strip())], *styles)


def render_markdown(review: Review) -> str:
    seal = review.seal
    rows = [(topic, f"**{state}**", text(detail)) for topic, state, detail in statuses(review)]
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
        for test in review.tests.predicted[:_MAX_ROWS]
    ]
    return [
        f"### Tests: {review.gate.verdict}",
        text(predicted_summary(review)),
        table(("Most at risk", "Chance", "On these files"), rows) if rows else "",
        bullets([text(remark) for remark in test_remarks(review)]),
    ]


def _markdown_runs(review: Review) -> list[str]:
    rows = [[*map(text, row)] for row in _run_rows(review)]
    said = [(f"After {run.id}", run.advice) for run in review.runs if run.advice][-3:]
    if review.loop.advice and all(advice != review.loop.advice for _, advice in said):
        said.append(("Now", review.loop.advice))
    notes = ["\\\n  ".join(map(text, f"{lead}: {advice}".split("\n"))) for lead, advice in said]
    which = f" (the last {len(rows)} of {len(review.runs)})" if review.runs[_MAX_ROWS:] else ""
    heading = ("Run", "Command", "Outcome", "Tests", "Files")
    return [f"### Runs{which}", table(heading, rows), bullets(notes)] if rows else []
