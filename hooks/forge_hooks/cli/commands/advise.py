"""What is worth knowing before an edit: an open loop, else scope, and the tests to run.

Prints nothing when there is nothing to say.
"""

import argparse
import os

from forge_analyzers.git.location import require_location, resolve_target
from forge_analyzers.session.advice import advise
from forge_hooks.cli.commands import Reply, add_session_option
from forge_hooks.output.terminal import paint


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="PATH[:LINE]", help="what is about to be edited")
    add_session_option(parser)


def run(args: argparse.Namespace) -> Reply:
    name, _, digits = args.target.rpartition(":")
    numbered = digits.isdecimal() and len(digits) < 10 and not os.path.exists(args.target)
    where = require_location(".")
    path = resolve_target(where.root, ".", name if numbered else args.target)
    advice = advise(where, path, int(digits) if numbered else None, args.session)
    lines = [
        f"{paint(f'{note.kind if not row else str():<5}', 'cyan', 'bold')}  {paint(text)}"
        for note in advice.notes
        for row, text in enumerate(note.message.split("\n"))
    ]
    return Reply(advice, "\n".join(lines))
