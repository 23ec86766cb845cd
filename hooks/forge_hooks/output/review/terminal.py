"""A review, for a terminal."""

from forge_analyzers.actions.review.report import Review
from forge_analyzers.actions.review.seal import SealCheck
from forge_analyzers.base.text import clip, count
from forge_analyzers.evidence.runs import Run, test_label
from forge_hooks.output.footprint import render_footprint
from forge_hooks.output.loop import render_loop
from forge_hooks.output.review import phrases
from forge_hooks.output.terminal import Paint

_MAX_ROWS = 8
_COLOURS = {"good": "green", "bad": "red", "doubt": "yellow", "quiet": "dim"}


def render(review: Review, paint: Paint) -> str:
    seal = review.seal
    blocks = [
        paint(clip(review.task or "", 200), "bold"),
        render_footprint(review.footprint, paint),
        "\n".join(_tests(review, paint)),
        "\n".join(_runs(review, paint)),
        _loop(review, paint),
        paint(f"tree {seal.tree[:12]}, evidence {seal.evidence[:12]}", "dim"),
    ]
    return "\n\n".join(block for block in blocks if block)


def render_check(check: SealCheck, paint: Paint) -> str:
    state = "cannot tell" if check.state == "unknown" else check.state
    return f"{_state(state, paint, 'bold')}  {paint(check.reason)}"


def _tests(review: Review, paint: Paint) -> list[str]:
    """A test that passed needs no line of its own."""
    _, state, detail = phrases.statuses(review)[1]
    lines = [f"{_state(state, paint, 'bold')}  {paint(detail)}"]
    lines.append(f"  {paint(phrases.predicted_summary(review))}")
    doubtful = [test for test in review.tests.predicted if phrases.tone(test.outcome) != "good"]
    for test in doubtful[:_MAX_ROWS]:
        chance = paint(f"{phrases.percent(test.score):>4}", "dim")
        label = paint(test_label(test.path, test.name))
        lines.append(f"  {_state(f'{test.outcome:<7}', paint)} {chance}  {label}")
    return lines + [f"  {paint(remark, 'dim')}" for remark in phrases.test_remarks(review)]


def _runs(review: Review, paint: Paint) -> list[str]:
    shown = review.runs[-_MAX_ROWS:]
    if not shown:
        return []
    width = max(len(phrases.run_result(run)) for run in shown)

    def row(run: Run) -> str:
        state = _state(f"{phrases.run_state(run):<7}", paint)
        mark = "*" if run.id in review.evidence.runs else " "
        rest = paint(f"{phrases.run_result(run):<{width}}  {clip(run.command, 60)}")
        return f"{mark} {paint(run.id, 'dim')}  {state} {rest}"

    which = f"the last {len(shown)}" if len(review.runs) > len(shown) else "oldest first"
    legend = paint(f"{which}; * marks a run of these files", "dim")
    return [f"{paint(count(len(review.runs), 'run'), 'bold')}  {legend}", *map(row, shown)]


def _loop(review: Review, paint: Paint) -> str:
    """The present one, or else a line on the last that has ended."""
    if review.loop.advice:
        return render_loop(review.loop, paint)
    said = [(run.id, run.advice.partition("\n")[0]) for run in review.runs if run.advice]
    return paint("no loop now; after {} forge said: {}".format(*said[-1]), "dim") if said else ""


def _state(state: str, paint: Paint, *styles: str) -> str:
    return paint(state, _COLOURS[phrases.tone(state.strip())], *styles)
