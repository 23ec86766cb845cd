"""Count the files and lines of a change, as git does, in total and by kind."""

import argparse
import sys

from forge_analyzers.errors import Unmeasurable
from forge_analyzers.footprint.stats import measure, unmeasured
from forge_analyzers.git.selection import read_change
from forge_hooks.commands import Reply
from forge_hooks.inputs import add_change_options, chosen_change
from forge_hooks.output.stats import render_stats
from forge_hooks.output.terminal import Paint


def configure(parser: argparse.ArgumentParser) -> None:
    add_change_options(parser)


def run(args: argparse.Namespace) -> Reply:
    repo, config, selection = chosen_change(args)
    try:
        change = read_change(repo, selection, config.default_branch, hunks=False)
        stats = measure(repo, change, config.policy)
    except Unmeasurable as error:
        stats = unmeasured(error)
    return Reply(stats, render_stats(stats, Paint(sys.stdout)))
