"""One module for each subcommand, imported on demand.

Its docstring is its help; `configure(parser)` adds its options, if it has any; and `run(args)`
gives a `Reply`.
"""

import argparse
from importlib import import_module
from typing import NamedTuple, NoReturn

from forge_analyzers.base.errors import ForgeError

GROUPS = {
    "Every day": {
        "lean": "does this change go beyond its task, and where?",
        "tests": "which tests may it break? --run runs them",
        "gate": "is it done? pass, fail or undecided, from the recorded runs",
        "prove": "would the tests notice if a part of the change were taken out?",
        "review": "one report of the change and its evidence, for a pull request",
    },
    "Now and then": {
        "task": "open a task, so that forge knows what was asked; or close it",
        "trim": "take out left-over and forbidden work, as a patch of its own",
        "stats": "the change's true size, from the merge base",
        "run": "run your own test command, and record the result",
        "loop": "does the same failure keep coming back?",
    },
    "For agents and scripts": {
        "advise": "what to know before editing a file",
        "drive": "run an agent in a loop, with a brake",
        "mcp": "serve forge's read-only tools to an agent, over MCP",
        "substrate": "the code that a task names, the tests at risk, and the state so far",
        "signature": "what failed in a log, and its identity",
        "calibrate": "estimates and test predictions against what happened",
    },
    "Set-up": {
        "demo": "run `forge lean` on a small example change",
        "replay": "how often each rule would have spoken on your last commits",
        "install": "add forge's hooks to this repository, or to an agent",
        "uninstall": "take them out again",
        "doctor": "what is installed, whether it can fire, and the fix",
        "completion": "tab completion for bash, zsh or fish",
        "hook": "what the hooks call",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}


class Reply(NamedTuple):
    data: object  # for --json
    text: str  # for people
    exit_code: int = 0


class HelpWanted(Exception):
    """Makes help a reply like any other, so that --json still prints one object."""


class _Parser(argparse.ArgumentParser):
    def print_help(self, file: object = None) -> NoReturn:
        raise HelpWanted(self.format_help().rstrip())

    def error(self, message: str) -> NoReturn:
        raise ForgeError("usage", f"{message}; see `{self.prog} --help`")


def parser_for(name: str) -> argparse.ArgumentParser:
    module = import_module(f"forge_hooks.cli.commands.{name}")
    parser = _Parser(
        prog=f"forge {name}",
        description=module.__doc__,
        allow_abbrev=False,
        # With a width given, argparse does not import shutil to ask the terminal.
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=88),
    )
    if hasattr(module, "configure"):
        module.configure(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=module.run)
    return parser


def add_session_option(parser: argparse.ArgumentParser) -> None:
    summary = "an agent's conversation, or `terminal` (default: the one most lately active)"
    parser.add_argument("--session", metavar="ID", help=summary)
