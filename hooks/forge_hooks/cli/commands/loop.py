"""Say whether the same failure keeps coming back across different edits.

It reads the runs that `forge run` and the agents' hooks recorded.
"""

import argparse

from forge_analyzers.base.journal import Journal
from forge_analyzers.evidence.loops import current_loop
from forge_analyzers.git.repo import open_repo
from forge_hooks.cli.commands import Reply, add_session_option
from forge_hooks.output.runs import render_loop


def configure(parser: argparse.ArgumentParser) -> None:
    add_session_option(parser)


def run(args: argparse.Namespace) -> Reply:
    repo = open_repo()
    loop = current_loop(repo.root, Journal(repo.git_dir), args.session)
    return Reply(loop, render_loop(loop))
