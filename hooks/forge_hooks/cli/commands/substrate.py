"""One report for the start or the middle of a task.

It gives the code that the task refers to, the tests likely to break (for the change, or
before there is one for that code), the footprint so far and the state of the loop.
"""

import argparse
from textwrap import indent

from forge_analyzers.actions.review import substrate
from forge_hooks.cli.commands import Reply
from forge_hooks.cli.commands._options import (
    add_change_options,
    add_task_options,
    chosen_work,
    given_task,
)
from forge_hooks.output.footprint import render_footprint
from forge_hooks.output.predictions import render_place, render_predictions
from forge_hooks.output.runs import render_loop
from forge_hooks.output.terminal import paint, with_progress

_MAX_REFERENCES = 8


def configure(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser)
    add_change_options(parser)


def run(args: argparse.Namespace) -> Reply:
    report = substrate(chosen_work(args), given_task(args), with_progress)
    places = [render_place(place) for place in report.references[:_MAX_REFERENCES]]
    tests = report.impact.predictedTests
    sections = {
        "The task refers to": "\n".join(places) or "no file or definition by name",
        "Likely to break": render_predictions(tests) if tests else "no test found",
        "So far": render_footprint(report.minimality.footprint),
        "Loop": render_loop(report.loop),
    }
    blocks = [f"{paint(head, 'cyan', 'bold')}\n{indent(x, '  ')}" for head, x in sections.items()]
    return Reply(report, "\n\n".join(blocks))
