"""The options that several commands share: which change, and which files."""

import argparse
import sys
from collections.abc import Callable

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import decode
from forge_analyzers.git.diff import MAX_PATCH_BYTES, Selection
from forge_analyzers.session.work import Work
from forge_hooks.cli.commands import add_session_option
from forge_hooks.output.terminal import show_status

_MAX_TASK_BYTES = 800_000


def add_change_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "which change",
        "by default the working tree, from the open task's start or else the merge base",
    )
    group.add_argument("--base", metavar="REV", help="measure from the merge base with REV")
    which = group.add_mutually_exclusive_group()
    which.add_argument("--staged", action="store_true", help="the index, against HEAD or --base")
    which.add_argument("--range", metavar="A..B", help="the commits in B that are not in A")
    which.add_argument("--patch", metavar="FILE", help="a unified diff; - reads standard input")
    add_session_option(parser)


def chosen_work(args: argparse.Namespace) -> Work:
    if args.base is not None and (args.range is not None or args.patch is not None):
        raise ForgeError("usage", "--range and --patch bring their own base; leave out --base")
    patch = None if args.patch is None else read_input(args.patch, "patch", MAX_PATCH_BYTES)
    return Work(".", args.session, Selection(args.base, args.staged, args.range, patch))


def add_task_options(parser: argparse.ArgumentParser) -> None:
    task = parser.add_mutually_exclusive_group()
    task.add_argument("task", nargs="?", metavar="TASK", help="what was asked, in plain words")
    task.add_argument("--task-file", metavar="FILE", help="read it from FILE; - is standard input")


def add_reviewer_option(parser: argparse.ArgumentParser) -> None:
    summary = (
        "have your own model judge the change: claude, gemini, copilot, none, or a command that"
        " reads the question (default: git config forge.reviewer)"
    )
    parser.add_argument("--reviewer", metavar="R", help=summary)


def use_reviewer(work: Work, args: argparse.Namespace) -> None:
    from forge_analyzers.reviewer.programs import chosen_reviewer

    work.use_reviewer(chosen_reviewer(work.repo_if_any, args.reviewer), show_status)


def given_task(args: argparse.Namespace) -> str | None:
    return args.task if args.task_file is None else read_prose(args.task_file, "task file")


def read_prose(path: str, what: str) -> str:
    return decode(read_input(path, what, _MAX_TASK_BYTES))


def read_input(path: str, what: str, limit: int) -> bytes:
    """A file that the user named; `-` is standard input."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            content = file.read(limit + 1)
    except OSError as error:
        message = f"cannot read the {what} {path} ({error.strerror}); check the path"
        raise ForgeError("bad-input", message) from error
    if len(content) > limit:
        message = f"the {what} {path} is over the limit of {limit:,} bytes; give a smaller one"
        raise ForgeError("too-large", message)
    return content


def at_least(minimum: int) -> Callable[[str], int]:
    """An argparse type."""

    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 10 and int(text) >= minimum):
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of {minimum} or more")
        return int(text)

    return parse
