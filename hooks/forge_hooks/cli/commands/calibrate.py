"""Show estimates against actual sizes, and predicted tests against what happened.

The first come from closed tasks that had --estimate, the second from `forge tests --run`.
"""

import argparse

from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import count
from forge_analyzers.evidence.calibration import Estimates, Predictions, calibrate
from forge_analyzers.git.repo import open_repo
from forge_hooks.cli.commands import Reply
from forge_hooks.output.terminal import paint

_MAX_ROWS = 5


def run(args: argparse.Namespace) -> Reply:
    found = calibrate(Journal(open_repo().git_dir))
    blocks = []
    for title, (first, *rest), skipped in (
        ("estimates", _estimates(found.estimates), found.estimates.skipped),
        ("predictions", _predictions(found.predictions), found.predictions.skipped),
    ):
        lines = [f"{paint(title, 'bold')}  {first}", *(f"  {line}" for line in rest)]
        if skipped:
            tally = ", ".join(f"{number} {why}" for why, number in skipped.items())
            lines.append(paint(f"  skipped: {tally}", "dim"))
        blocks.append("\n".join(lines))
    return Reply(found, "\n\n".join(blocks))


def _estimates(found: Estimates) -> list[str]:
    if not found.tasks:
        return ["no data; close a task that was opened with --estimate"]
    return [
        f"{count(found.tasks, 'task')}, {found.within:.0%} within their estimate;"
        f" the median took {found.median_ratio} times its estimate",
        *(f"estimated {row.estimate:>5,}, took {row.actual:>5,}" for row in found.rows[:_MAX_ROWS]),
    ]


def _predictions(found: Predictions) -> list[str]:
    if not found.runs:
        return ["no data; run `forge tests --run`"]
    hits = "no data, as no run failed"
    if found.failing_runs:
        hits = f"{found.hit_rate:.0%}; the likeliest test failed in {found.first_hit_rate:.0%}"
    return [
        f"{count(found.runs, 'run')}, {found.failing_runs:,} failing",
        f"hit rate     {hits}",
        f"Brier score  {'no data' if found.brier is None else found.brier} (0 is perfect)",
    ]
