"""The pre-push hook: each new commit against its own message, and then the push as a whole."""

import os
from functools import cache

from forge_analyzers.base.config import load_config
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.text import count, quote
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.history import Commit, parent_base, read_commits, unpublished
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.stats import measure
from forge_analyzers.task.task import read_task
from forge_hooks.git import lfs, push_tests
from forge_hooks.git.judgement import Asked, Judgement, asked_in, failure, judge_commit, open_loop
from forge_hooks.git.message import is_generated
from forge_hooks.git.pushed import Push

MAX_COMMITS = 30


def pre_push(repo: Repo, push: Push) -> list[Judgement]:
    if not push.commits:
        return []
    asked = asked_in(repo)
    judgements = _each_commit(repo, push.commits, asked) + open_loop(repo)
    try:
        if lfs.is_left_out(repo):
            judgements.append(Judgement([], notes=[f"{lfs.NOT_CALLED}; {lfs.REMEDY}"]))
        judgements += _oversize(repo, push, asked)
        # Under pre-commit, listing tests and running them are hooks of their own.
        if "PRE_COMMIT" not in os.environ and not any(judgement.blocks for judgement in judgements):
            opted_in = repo.ask("config", "--bool", "forge.runTests") == "true"
            judgements += (push_tests.run_tests if opted_in else push_tests.list_tests)(
                repo, push.ranges
            )
    except Exception as error:
        judgements.append(failure(error))
    return judgements


def _each_commit(repo: Repo, ids: list[str], asked: Asked) -> list[Judgement]:
    under_task = []
    if opened := asked.opened:
        under_task = unpublished(repo, ["HEAD"], [opened.head] if opened.head else [])
    judgements = [
        _judge(repo, commit, asked if commit.id in under_task else asked._replace(opened=None))
        for commit in reversed(read_commits(repo, ids[:MAX_COMMITS]))
        if not is_generated(commit.message)
    ]
    if len(ids) > MAX_COMMITS:
        limit = f"only the newest {MAX_COMMITS} of {len(ids):,} new commits were judged"
        judgements.append(Judgement([], unknown=limit))
    return judgements


def _judge(repo: Repo, commit: Commit, asked: Asked) -> Judgement:
    """A commit that is not the standing task's work has only its message to answer to."""
    read = cache(lambda: read_tree(repo, parent_base(repo, commit), commit.id))
    judgement = judge_commit(repo, read, commit.message, asked)
    breaks_a_limit = any(f.rule == "outside-stated-scope" for f in judgement.findings)
    if asked.outranks_message and not (judgement.matches_task or breaks_a_limit):
        judgement = judge_commit(repo, read, commit.message, Asked())
        judgement = judgement._replace(notes=[*_unrelated(commit, asked), *judgement.notes])
    return judgement._replace(commit=commit.id, subject=redact(commit.subject))


def _unrelated(commit: Commit, asked: Asked) -> list[str]:
    """A note, unless the message shows that it follows the task up."""
    from forge_analyzers.base.text import telling_stems

    task = read_task(asked.variable or (asked.opened.text if asked.opened else ""))
    if task is None or task.points_elsewhere:
        return []
    if telling_stems(task.subject) & telling_stems(commit.subject):
        return []
    title = quote(task.subject, 60)
    return [f"this seems to be no part of the task {title}, so it was held against its own message"]


def _oversize(repo: Repo, push: Push, asked: Asked) -> list[Judgement]:
    config = load_config(repo.root)
    limit = (asked.opened and asked.opened.estimate) or config.budget
    notes = []
    for base, tip in push.ranges if limit else ():
        size = measure(repo, read_tree(repo, base, tip, hunks=False), config.policy).reviewable
        if size and limit and size > limit:
            over = f"{count(size, 'line')} to review, over a budget of {limit:,}"
            notes.append(f"oversize: {over}; `forge lean` proposes a split")
    return [Judgement([], notes=notes)] if notes else []
