"""List the tests that a change may break, the likeliest first, each with its reason.

With targets, list those that an edit there would break, before it is made.
"""

import argparse
import gc
import os
import sys
from collections.abc import Iterable

from forge_analyzers.errors import ForgeError
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.selection import Selection, read_change
from forge_analyzers.impact.predict import predict_change, predict_targets
from forge_hooks.commands import Reply
from forge_hooks.inputs import add_change_options, chosen_change
from forge_hooks.output.predictions import render_impact
from forge_hooks.output.progress import with_progress
from forge_hooks.output.terminal import Paint


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "targets", nargs="*", metavar="TARGET", help="PATH, PATH:LINE, or a SYMBOL such as Cart.add"
    )
    add_change_options(parser)


def run(args: argparse.Namespace) -> Reply:
    gc.set_threshold(200_000)  # an index is millions of small objects, none of them in a cycle
    repo, config, selection = chosen_change(args)
    if repo is None:
        message = "tests are predicted from a repository's code; run this inside the repository"
        raise ForgeError("not-a-repository", message)
    if args.targets and selection != Selection():
        raise ForgeError("usage", "targets and a change each say what is edited; give one of them")
    if args.targets:
        targets = [_from_root(repo, target) for target in args.targets]
        impact = predict_targets(repo, targets, progress=_indexing)
    else:
        change = read_change(repo, selection, config.default_branch, hunks=False)
        impact = predict_change(repo, change, progress=_indexing)
    gc.freeze()  # or they are all walked once more at exit
    return Reply(impact, render_impact(impact, Paint(sys.stdout)))


def _indexing(files: Iterable[object], total: int) -> Iterable[object]:
    return with_progress(files, total, "Indexing")


def _from_root(repo: Repo, target: str) -> str:
    """A path may be written from the current folder, or in full."""
    path, colon, line = target.rpartition(":")
    if not line.isdecimal():
        path, colon, line = target, "", ""
    if not os.path.exists(path):
        return target
    inside = os.path.relpath(os.path.realpath(path), os.path.realpath(repo.root))
    return inside.replace(os.sep, "/") + colon + line
