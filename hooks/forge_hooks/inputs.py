"""The options that several commands share: which change, and which files."""

import argparse
import sys
from collections.abc import Callable

from forge_analyzers.config import Config, load_config
from forge_analyzers.errors import ForgeError
from forge_analyzers.git.diff import MAX_PATCH_BYTES
from forge_analyzers.git.repo import Repo, open_repo
from forge_analyzers.git.selection import Selection


def add_change_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "which change", "by default the working tree, from the merge base with the default branch"
    )
    group.add_argument("--base", metavar="REV", help="measure from the merge base with REV")
    which = group.add_mutually_exclusive_group()
    which.add_argument("--staged", action="store_true", help="the index, against HEAD or --base")
    which.add_argument("--range", metavar="A..B", help="the commits in B that are not in A")
    which.add_argument("--patch", metavar="FILE", help="a unified diff; - reads standard input")


def chosen_change(args: argparse.Namespace) -> tuple[Repo | None, Config, Selection]:
    if args.base is not None and (args.range is not None or args.patch is not None):
        raise ForgeError("usage", "--range and --patch bring their own base; leave out --base")
    patch = None if args.patch is None else read_input(args.patch, "patch", MAX_PATCH_BYTES)
    selection = Selection(args.base, args.staged, args.range, patch)
    try:
        repo = open_repo()
    except ForgeError as error:
        if patch is None or error.code not in ("not-a-repository", "no-git"):
            raise
        return None, Config(), selection
    return repo, load_config(repo.root), selection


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
