"""One report for the start or the middle of a task.

It gives the code that the task refers to, the tests likely to break (for the change, or
before there is one for that code), the footprint so far and the state of the loop.
"""

import argparse
import sys

from forge_analyzers.actions.review import Substrate, substrate
from forge_hooks.cli.commands import Reply
from forge_hooks.cli.commands._options import (
    add_change_options,
    add_task_options,
    chosen_work,
    given_task,
)
from forge_hooks.output.footprint import render_footprint
from forge_hooks.output.predictions import render_predictions
from forge_hooks.output.runs import render_loop
from forge_hooks.output.terminal import Paint, indexing

_MAX_REFERENCES = 8


def configure(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser)
    add_change_options(parser)


def run(args: argparse.Namespace) -> Reply:
    report = substrate(chosen_work(args), given_task(args), indexing)
    return Reply(report, _render(report, Paint(sys.stdout)))


def _render(report: Substrate, paint: Paint) -> str:
    places = [
        f"{paint(f'{path}:{line}' if line else path)}  {paint(symbol or '', 'dim')}".rstrip()
        for path, line, symbol in report.references[:_MAX_REFERENCES]
    ]
    tests = report.impact.predictedTests
    sections = {
        "The task refers to": "\n".join(places) or "no file or definition by name",
        "Likely to break": render_predictions(tests, paint) if tests else "no test found",
        "So far": render_footprint(report.minimality.footprint, paint),
        "Loop": render_loop(report.loop, paint),
    }
    return "\n\n".join(
        "\n".join(
            [paint(title, "cyan", "bold"), *(line and f"  {line}" for line in text.split("\n"))]
        )
        for title, text in sections.items()
    )
