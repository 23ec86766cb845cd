"""Print a script that completes forge's commands, options and choices.

  bash   in ~/.bashrc                  eval "$(forge completion bash)"
  zsh    in ~/.zshrc, after compinit   eval "$(forge completion zsh)"
  fish   in config.fish                forge completion fish | source

It serves `forge`, `git-forge` and `git forge`. Printed by `git-forge`, it leaves the
name `forge` to the other program that has it.
"""

import argparse
import os
import sys

from forge_analyzers.base.errors import ForgeError
from forge_hooks.cli.commands import Reply
from forge_hooks.cli.completion import SCRIPTS, candidates


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=SCRIPTS, help="which shell")
    # The scripts call back with `--` and the words so far.
    parser.add_argument("words", nargs="*", default=[], help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> Reply:
    if "--" in sys.argv:
        found = candidates(sys.argv[sys.argv.index("--") + 1 :])
        return Reply({"candidates": found}, "\n".join(map("\t".join, found.items())))
    if args.words:
        raise ForgeError("usage", "name one shell; see `forge completion --help`")
    by_long_name = os.path.basename(sys.argv[0]).startswith("git-forge")
    script = SCRIPTS[args.shell].replace(
        "NAMES", "git-forge" if by_long_name else "forge git-forge"
    )
    return Reply({"shell": args.shell, "script": script}, script)
