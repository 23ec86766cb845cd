"""Decide from evidence whether the work passes. Exit 0 pass, 1 fail, 2 could not decide.

A pass needs tests that ran to their end on the present files, and that cover the change.
A failure stands until that test passes. With a baseline only regressions block.

RUN is a run's id. FILE is a report such as JUnit XML, or the saved output of `forge gate --json`.
"""

import argparse
import os
from contextlib import suppress

from forge_analyzers.evidence.claims import MAX_SUMMARY_CHARACTERS
from forge_analyzers.evidence.execution import MAX_REPORT_BYTES
from forge_analyzers.evidence.request import LATEST, PREVIOUS, GateRequest, GivenFile, evaluate
from forge_analyzers.evidence.verdict import EXIT_CODES, Limits
from forge_hooks.cli.commands import Reply, add_session_option
from forge_hooks.cli.commands._options import at_least, read_input
from forge_hooks.output.runs import render_gate


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--candidate", default=LATEST, metavar="latest|RUN|FILE", help="default: latest")
    add("--baseline", metavar="previous|RUN|FILE", help="what to compare it with")
    add("--claims", metavar="FILE", help="hold a written summary against the evidence")
    add("--max-regressions", type=at_least(0), default=0, metavar="N", help="default: 0")
    add("--max-failures", type=at_least(0), metavar="N", help="default: 0 without a baseline")
    add("--min-pass-rate", type=_share, metavar="SHARE", help="from 0 to 1")
    add("--fail-on-unknown", action="store_true", help="skipped and missing tests block too")
    add("--allow-unverified", action="store_true", help="pass on too little evidence; say so")
    add_session_option(parser)


def run(args: argparse.Namespace) -> Reply:
    request = GateRequest(
        _side(args.candidate),
        None if args.baseline is None else _side(args.baseline),
        _summary(args.claims) if args.claims else None,
        Limits(*(getattr(args, name) for name in Limits._fields)),
        args.session,
    )
    gate = evaluate(".", request)
    return Reply(gate, render_gate(gate), EXIT_CODES[gate.verdict])


def _side(name: str) -> GivenFile | str:
    if name not in (LATEST, PREVIOUS) and (name == "-" or os.path.lexists(name)):
        return GivenFile(name, read_input(name, "report", MAX_REPORT_BYTES))
    return name


def _summary(name: str) -> GivenFile:
    return GivenFile(name, read_input(name, "summary", 4 * MAX_SUMMARY_CHARACTERS))


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"'{text}' is not a share from 0 to 1, such as 0.95")
