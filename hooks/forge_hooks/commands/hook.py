"""What git's hooks call. Silent when there is nothing to say.

  pre-commit        the index, against FORGE_TASK or with the rules that need no task
  commit-msg FILE   the index, against FORGE_TASK or the message in FILE
  pre-push          each new commit, against FORGE_TASK or its own message

Exits 1 only for a rule set to "block". An error is one line and lets git go on,
unless FORGE_STRICT=1.
"""

import argparse
import os
import sys

from forge_analyzers.git.repo import open_repo
from forge_hooks.commands import Reply
from forge_hooks.git.commit import commit_msg, pre_commit
from forge_hooks.git.push import pre_push
from forge_hooks.git.report import render_verdicts
from forge_hooks.git.verdict import failure
from forge_hooks.output.terminal import Paint

_GIT_HOOKS = {"pre-commit": pre_commit, "commit-msg": commit_msg, "pre-push": pre_push}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=_GIT_HOOKS, metavar="NAME", help="which hook")
    parser.add_argument("arguments", nargs="*", default=[], metavar="ARG", help="as git gives them")


def run(args: argparse.Namespace) -> Reply:
    try:
        verdicts = _GIT_HOOKS[args.name](open_repo(), args.arguments)
    except Exception as error:
        verdicts = [failure(error)]
    strict = os.environ.get("FORGE_STRICT") == "1"
    action = "push" if args.name == "pre-push" else "commit"
    text = render_verdicts(verdicts, action, strict, Paint(sys.stderr))
    if text and not args.json:
        # Standard output belongs to `git push --porcelain`.
        print(text, file=sys.stderr)
    blocked = any(verdict.blocks for verdict in verdicts)
    undecided = strict and any(verdict.error for verdict in verdicts)
    return Reply({"commits": verdicts}, "", 1 if blocked else 2 if undecided else 0)
