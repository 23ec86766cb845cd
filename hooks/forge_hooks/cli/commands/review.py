"""Print one report of the change: its task, scope, findings, tests, runs and loops.

As Markdown, HTML or JSON it is sealed with the digests of the tree and of the runs, and
signed if FORGE_REVIEW_KEY or --key-file gives a key. --verify checks a saved one:
exit 0 valid, 1 altered or stale, 2 cannot tell.
"""

import argparse
import os
import sys

from forge_analyzers.actions.excerpts import excerpts
from forge_analyzers.actions.review import gather
from forge_analyzers.actions.seal import EXIT_CODES, Subject, sealed_data, sealed_page, verify
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import decode
from forge_analyzers.evidence.execution import MAX_REPORT_BYTES
from forge_hooks.cli.commands import Reply, add_session_option
from forge_hooks.cli.commands._options import (
    add_reviewer_option,
    add_task_options,
    given_task,
    read_input,
    use_reviewer,
)
from forge_hooks.output.page import render_page
from forge_hooks.output.review import render_markdown, render_review
from forge_hooks.output.terminal import paint, with_progress

_MAX_KEY_BYTES = 16 * 1024


def configure(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser)
    add_reviewer_option(parser)
    add = parser.add_argument
    add("--base", metavar="REV", help="measure from the merge base with REV")
    add("--format", choices=("text", "markdown", "html"), default="text", help="default: text")
    add("--key-file", metavar="FILE", help="sign or verify with the key in FILE")
    add("--verify", metavar="FILE", help="check a saved report; - is standard input")
    add_session_option(parser)


def run(args: argparse.Namespace) -> Reply:
    key = _key(args.key_file)
    if args.verify is not None:
        return _verify(args, key)
    subject = Subject(args.session, args.base, os.fstat(sys.stdout.fileno()))
    use_reviewer(subject, args)
    review = gather(subject, given_task(args), key, with_progress)
    if args.json:
        return Reply(sealed_data(review.data(), review.seal, key), "")
    if args.format == "text":
        return Reply(None, render_review(review))
    if args.format == "markdown":
        text = render_markdown(review)
    else:
        text = render_page(review, excerpts(subject, review.footprint, key))
    # Windows PowerShell reads a program's output in a legacy code page, which only ASCII survives.
    text = text.encode("ascii", "xmlcharrefreplace").decode()
    return Reply(None, sealed_page(text, review.seal, key))


def _verify(args: argparse.Namespace, key: str | None) -> Reply:
    if args.task or args.task_file or args.base or args.format != "text":
        raise ForgeError("usage", "with --verify, leave out the task, --base and --format")
    saved = read_input(args.verify, "report", MAX_REPORT_BYTES)
    paper = os.stat(sys.stdin.fileno() if args.verify == "-" else args.verify)
    check = verify(saved, Subject(args.session, None, paper), key)
    state = "cannot tell" if check.state == "unknown" else check.state
    colour = ("green", "red", "yellow")[EXIT_CODES[check.state]]
    return Reply(
        check, f"{paint(state, colour, 'bold')}  {paint(check.reason)}", EXIT_CODES[check.state]
    )


def _key(file: str | None) -> str | None:
    if file is not None:
        key = decode(read_input(file, "key file", _MAX_KEY_BYTES)).strip()
    elif (variable := os.environ.get("FORGE_REVIEW_KEY")) is not None:
        key = decode(os.fsencode(variable)).strip()
    else:
        return None
    # CI gives a missing secret as an empty one, which must not turn the check off.
    if not key or "\N{REPLACEMENT CHARACTER}" in key:
        source = "FORGE_REVIEW_KEY" if file is None else f"the key file {file}"
        remedy = "make a key with `openssl rand -hex 32`, or give none"
        raise ForgeError("bad-input", f"{source} is empty, or is not text; {remedy}")
    return key
