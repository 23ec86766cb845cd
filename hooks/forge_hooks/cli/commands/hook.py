"""What git's and agents' hooks call. Silent when there is nothing to say.

  pre-commit        the index, against the task or with the rules that need none
  commit-msg FILE   the index, against the task or the message in FILE
  pre-push          each new commit against its message; then the likeliest tests
  push-tests        at pre-push, only list the likeliest tests
  push-run          at pre-push, run them; a failure stops the push
  push-gate         at pre-push, stop what has no passing run

  claude, codex, gemini, cursor, copilot, opencode
                    an agent's event, on standard input

A git hook exits 1 only for a rule set to "block", or as said above. An error is one
line and lets git go on, unless FORGE_STRICT=1. An agent's hook always exits 0.
"""

import argparse
import os
import sys

from forge_analyzers.git.repo import open_repo
from forge_analyzers.session.record import note_run
from forge_hooks.agents import HOSTS
from forge_hooks.cli.commands import Reply
from forge_hooks.git.commit import commit_msg, pre_commit
from forge_hooks.git.judgement import failure, render_judgements
from forge_hooks.output.terminal import show

_AT_COMMIT = {"pre-commit": pre_commit, "commit-msg": commit_msg}
_AT_PUSH = ("pre-push", "push-tests", "push-run", "push-gate")


def configure(parser: argparse.ArgumentParser) -> None:
    names = (*_AT_COMMIT, *_AT_PUSH, *HOSTS)
    parser.add_argument("name", choices=names, metavar="NAME", help="which hook")
    parser.add_argument("arguments", nargs="*", default=[], metavar="ARG", help="as git gives them")


def run(args: argparse.Namespace) -> Reply:
    if args.name in HOSTS:  # behind an option; otherwise the entry point has taken it
        from forge_hooks.agents.hook import main

        return Reply(None, "", main(args.name, args.arguments))
    try:
        repo = open_repo()
        note_run(repo.common_dir, args.name)
        if args.name in _AT_PUSH:
            from forge_hooks.git.push import at_push

            judgements = at_push(repo, args.name)
        else:
            judgements = _AT_COMMIT[args.name](repo, args.arguments)
    except Exception as error:
        judgements = [failure(error)]
    strict = os.environ.get("FORGE_STRICT") == "1"
    action = "push" if args.name in _AT_PUSH else "commit"
    text = render_judgements(judgements, action, strict)
    if not args.json:
        show(text, sys.stderr)  # standard output belongs to `git push --porcelain`
    has_failed = strict and any(judgement.error for judgement in judgements)
    is_blocked = any(judgement.blocks for judgement in judgements)
    return Reply({"commits": judgements}, "", 1 if is_blocked else 2 if has_failed else 0)
