"""One module for each subcommand, imported on demand.

Its docstring is its help; `configure(parser)` adds its options, and `run(args)` gives a `Reply`.
"""

from typing import NamedTuple

GROUPS = {
    "Every day": {
        "lean": "does this change go beyond its task, and where?",
        "stats": "its true size, from the merge base",
        "tests": "which tests may it break, and why?",
        "run": "run your tests, and notice a failure that keeps coming back",
    },
    "Tasks and evidence": {
        "task": "open a task, so that forge knows what was asked; or close it",
        "trim": "take out left-over and forbidden work, as a patch of its own",
        "loop": "does the same failure keep coming back?",
        "gate": "pass, fail or undecided, from the recorded evidence",
        "review": "one report of the change and its evidence, for a reviewer",
        "calibrate": "estimates and test predictions against what happened",
        "signature": "what failed in a log, and its identity",
    },
    "With an agent": {
        "substrate": "the code that a task names, the tests at risk, and the state so far",
        "advise": "what to know before editing a file",
        "drive": "run an agent in a loop, with a brake",
        "mcp": "serve forge's read-only tools to an agent, over MCP",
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
