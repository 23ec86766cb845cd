"""A run's own output, and what forge says after it."""

import os
import sys

from forge_analyzers.base.text import listed
from forge_analyzers.evidence.execution import Ran
from forge_analyzers.evidence.predicted_runs import PredictedRun
from forge_analyzers.predict.command import TestSteps
from forge_hooks.output.loop import render_loop
from forge_hooks.output.terminal import Paint


def echo(stream: int, chunk: bytes) -> None:
    try:
        while chunk:
            chunk = chunk[os.write(stream, chunk) :]
    except OSError:  # `forge run ... | head`: the run is still read to its end
        pass


def echo_aside(_stream: int, chunk: bytes) -> None:
    """For when standard output belongs to JSON, or to git."""
    echo(2, chunk)


def report(ran: Ran) -> None:
    """Usually nothing."""
    paint = Paint(sys.stderr)
    lines = [paint(f"forge: {trouble}") for trouble in ran.troubles]
    if ran.run.stopped:
        lines.insert(0, paint(f"forge: not a pass; stopped by {ran.run.stopped}", "red"))
    if ran.run.advice:
        lines.append(f"\nforge: {render_loop(ran.loop, paint)}")
    if lines:
        print("\n".join(lines), file=sys.stderr)


def report_plan(plan: TestSteps) -> None:
    if plan.left_out:
        _say(f"not run, as the project's own command leaves them out: {listed(plan.left_out)}")
    if plan.unrunnable:
        _say(f"left out, as no runner is known: {listed(plan.unrunnable)}")


def report_predicted(done: PredictedRun) -> None:
    report_plan(done.plan)
    if done.ran is None:
        return
    if done.skipped:
        names = listed([test.name or test.path for test in done.skipped])
        _say(f"not run, as the project skips or deselects them: {names}")
    run = done.ran.run
    if run.outcome == "passed" and not run.executed:
        _say("no test was seen to run, so this is not a pass")
    report(done.ran)


def _say(message: str) -> None:
    print(Paint(sys.stderr)(f"forge: {message}"), file=sys.stderr)


def run_data(ran: Ran) -> dict[str, object]:
    more = {"results": ran.results, "loop": ran.loop, "troubles": ran.troubles}
    return ran.run.summary() | {"doubt": ran.run.doubt} | more
