"""Count the files and lines of a change, as git does, in total and by kind."""

import argparse

from forge_hooks.cli.commands import Reply
from forge_hooks.cli.commands._options import add_change_options, chosen_work
from forge_hooks.output.footprint import render_stats


def configure(parser: argparse.ArgumentParser) -> None:
    add_change_options(parser)


def run(args: argparse.Namespace) -> Reply:
    stats = chosen_work(args).stats()
    return Reply(stats, render_stats(stats))
