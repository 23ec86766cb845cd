"""Show by experiment whether the tests hold the change.

In a private copy of the project, it takes out one part of the change at a time and
runs the tests. It also runs the new and edited tests on the base, and finds the cause
of each failure. Your files stay as they are; servers and your home folder are shared.
"""

import argparse

from forge_analyzers.actions.prove.experiments import DEFAULT_SECONDS, prove
from forge_analyzers.evidence.process import EXIT_INTERRUPTED
from forge_analyzers.git.diff import Selection
from forge_analyzers.session.work import Work
from forge_hooks.cli.commands import Reply, add_session_option
from forge_hooks.cli.commands._options import at_least
from forge_hooks.output.proof import render_proof
from forge_hooks.output.terminal import show_status


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REV", help="measure from the merge base with REV")
    summary = f"stop after N seconds, with what is known by then (default: {DEFAULT_SECONDS})"
    parser.add_argument(
        "--seconds", type=at_least(1), default=DEFAULT_SECONDS, metavar="N", help=summary
    )
    add_session_option(parser)


def run(args: argparse.Namespace) -> Reply:
    try:
        proof = prove(Work(".", args.session, Selection(args.base)), args.seconds, show_status)
    finally:
        show_status("")
    return Reply(proof, render_proof(proof), EXIT_INTERRUPTED * (proof.stopped == "interrupt"))
