"""Run a command, show its output live, exit as it did, and record the run.

  forge run -- pytest -q    a command, which no shell reads
  forge run unit            the profile [profiles.unit] of the configuration

When the same failure keeps coming back across different edits, forge says so once.
"""

import argparse
import os
import sys

from forge_analyzers.base.config import Profile, load_config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.evidence.execution import run_profile
from forge_analyzers.git.repo import open_repo
from forge_hooks.cli.commands import Reply, add_session_option
from forge_hooks.output import runs
from forge_hooks.output.terminal import echo, echo_aside


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "forge run [--session ID] [--json] (PROFILE | -- COMMAND...)"
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    add_session_option(parser)


def run(args: argparse.Namespace) -> Reply:
    is_command = "--" in sys.argv
    if not args.words or (len(args.words) > 1 and not is_command):
        raise ForgeError("usage", "give a profile's name, or -- and a command: forge run -- pytest")
    repo = open_repo()
    config = load_config(repo.root)
    if is_command:
        # argparse would also drop the command's own "--", as in `npm test -- --bail`.
        profile, folder = Profile(sys.argv[sys.argv.index("--") + 1 :]), os.getcwd()
    else:
        profile, folder = config.profile(args.words[0]), repo.root
    shown = echo_aside if args.json else echo
    ran = run_profile(repo, profile, folder, args.session, config.loop_threshold, shown)
    runs.report(ran)
    return Reply(runs.run_data(ran), "", ran.run.exit_code or 0)
