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

from forge_analyzers.git.repo import Repo, open_repo
from forge_analyzers.session.record import note_run
from forge_hooks.agents import HOSTS
from forge_hooks.cli.commands import Reply
from forge_hooks.git.commit import commit_msg, pre_commit
from forge_hooks.git.judgement import Judgement, failure, render_judgements
from forge_hooks.output.terminal import Paint, complain

_AT_COMMIT = {"pre-commit": pre_commit, "commit-msg": commit_msg}
_AT_PUSH = ("pre-push", "push-tests", "push-run", "push-gate")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", choices=(*_AT_COMMIT, *_AT_PUSH, *HOSTS), metavar="NAME", help="which hook"
    )
    parser.add_argument("arguments", nargs="*", default=[], metavar="ARG", help="as git gives them")


def run(args: argparse.Namespace) -> Reply:
    if args.name in HOSTS:  # behind an option; otherwise the entry point has taken it
        from forge_hooks.agents.hook import main

        return Reply(None, "", main(args.name, args.arguments))
    try:
        repo = open_repo()
        note_run(repo.common_dir, args.name)
        at_commit = _AT_COMMIT.get(args.name)
        judgements = at_commit(repo, args.arguments) if at_commit else _at_push(repo, args.name)
    except Exception as error:
        judgements = [failure(error)]
    strict = os.environ.get("FORGE_STRICT") == "1"
    action = "push" if args.name in _AT_PUSH else "commit"
    text = render_judgements(judgements, action, strict, Paint(sys.stderr))
    if text and not args.json:
        # Standard output belongs to `git push --porcelain`.
        complain(text)
    return Reply({"commits": judgements}, "", _exit_code(judgements, strict))


def _exit_code(judgements: list[Judgement], strict: bool) -> int:
    if any(judgement.blocks for judgement in judgements):
        return 1
    return 2 if strict and any(judgement.error for judgement in judgements) else 0


def _at_push(repo: Repo, name: str) -> list[Judgement]:
    from forge_hooks.git.push import gate, list_tests, pre_push, read_push, run_tests

    push = read_push(repo)
    parts = {"push-tests": list_tests, "push-run": run_tests, "push-gate": gate}
    return parts[name](repo, push.ranges) if name in parts else pre_push(repo, push)
