"""The pre-push hooks: each new commit against its own message, and then the tests of the push."""

import os
import sys
from functools import cache
from typing import NamedTuple

from forge_analyzers.base.config import load_config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.text import clip, count, decode, listed, split_lines
from forge_analyzers.evidence.coverage import trees_like
from forge_analyzers.evidence.gate import Evidence
from forge_analyzers.evidence.runs import lately_failed
from forge_analyzers.evidence.snapshots import beside_commit, is_needed
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.history import (
    Base,
    Commit,
    last_published,
    parent_base,
    read_commits,
    require,
    unpublished,
)
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.snapshots import untracked_files
from forge_analyzers.lean.stats import measure
from forge_analyzers.predict.impact import Impact, predict_change
from forge_hooks.git import lfs
from forge_hooks.git.judgement import (
    Asked,
    CommitJudgement,
    asked_in,
    failure,
    judge_commit,
    open_loop,
    without_told,
)
from forge_hooks.git.message import is_generated
from forge_hooks.output import runs
from forge_hooks.output.terminal import echo_aside, with_progress

_MAX_TIPS = 5  # `git push --all` is no time to look at every branch
MAX_COMMITS = 30


class Pushed(NamedTuple):
    base: Base
    tip: str


def at_push(repo: Repo, name: str) -> list[CommitJudgement]:
    """`name` is pre-push, or one of the parts that a hook manager can add beside it."""
    lines = [] if sys.stdin.isatty() else split_lines(decode(sys.stdin.buffer.read()).strip())
    tips, published = _from_git(lines) if lines else _from_pre_commit(repo)
    if not (tips and (commits := unpublished(repo, tips, published))):
        return []
    peeled = dict.fromkeys(filter(None, map(repo.resolve, tips[:_MAX_TIPS])))
    pushed = [Pushed(base, tip) for tip in peeled if (base := last_published(repo, tip, published))]
    parts = {"push-tests": _list_tests, "push-run": _run_tests, "push-gate": _gate}
    if name in parts:
        return [found for push in pushed if (found := parts[name](repo, push))]
    asked = asked_in(repo)
    judgements = _each_commit(repo, commits, asked) + open_loop(repo)
    if lfs.is_left_out(repo):
        judgements.append(CommitJudgement([], notes=[f"{lfs.NOT_CALLED}; {lfs.REMEDY}"]))
    try:
        judgements += filter(None, (_oversize(repo, push, asked) for push in pushed))
        # Under pre-commit, listing tests and running them are hooks of their own.
        if "PRE_COMMIT" not in os.environ and not any(judgement.blocks for judgement in judgements):
            opted_in = repo.ask("config", "--bool", "forge.runTests") == "true"
            tests = _run_tests if opted_in else _list_tests
            judgements += filter(None, (tests(repo, push) for push in pushed))
    except Exception as error:  # which must not hide the findings so far
        judgements.append(failure(error))
    return judgements


def _from_git(lines: list[str]) -> tuple[list[str], list[str]]:
    """What is pushed, and what the remote had. An id of zeros, however many, is "nothing"."""
    tips, published = [], []
    for line in lines:
        # The local ref is as the user typed it, and may hold spaces: `HEAD@{1 day ago}`.
        fields = line.rsplit(" ", 3)
        if len(fields) != 4 or (fields[1] + fields[3]).strip("0123456789abcdef"):
            message = f"'{clip(line, 60)}' is not a line that git gives to pre-push; pass those on"
            raise ForgeError("bad-input", message)
        _, local_id, remote_ref, remote_id = fields
        if local_id.strip("0") and not remote_ref.startswith("refs/notes/"):
            tips.append(local_id)
        if remote_id.strip("0"):
            published.append(remote_id)
    return tips, published


def _from_pre_commit(repo: Repo) -> tuple[list[str], list[str]]:
    """pre-commit keeps git's lines to itself. With a root commit, it names only the branch."""
    names = (os.environ.get(f"PRE_COMMIT_{key}") for key in ("TO_REF", "LOCAL_BRANCH", "FROM_REF"))
    tip, branch, published = (name and repo.resolve(name) for name in names)
    return [*filter(None, [tip or branch])], [published] if published else []


def _each_commit(repo: Repo, ids: list[str], asked: Asked) -> list[CommitJudgement]:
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
        judgements.append(CommitJudgement([], unknown=limit))
    return judgements


def _judge(repo: Repo, commit: Commit, asked: Asked) -> CommitJudgement:
    """A commit that is not the standing task's work has only its message to answer to."""
    read = cache(lambda: read_tree(repo, parent_base(repo, commit), commit.id))
    judgement = judge_commit(repo, read, commit.message, asked)
    breaks_a_limit = any(f.rule == "outside-stated-scope" for f in judgement.findings)
    if asked.outranks_message and not (judgement.matches_task or breaks_a_limit):
        judgement = judge_commit(repo, read, commit.message, Asked())
    return without_told(repo, judgement)._replace(commit=commit.id, subject=redact(commit.subject))


def _oversize(repo: Repo, push: Pushed, asked: Asked) -> CommitJudgement | None:
    config = load_config(repo.root)
    if not (limit := (asked.opened and asked.opened.estimate) or config.budget):
        return None
    size = measure(repo, read_tree(repo, *push, hunks=False), config.policy).reviewable or 0
    note = f"oversize: {count(size, 'line')} to review, over a budget of {limit:,}"
    return (
        CommitJudgement([], notes=[f"{note}; `forge lean` proposes a split"])
        if size > limit
        else None
    )


def _list_tests(repo: Repo, push: Pushed) -> CommitJudgement | None:
    evidence = _evidence(repo, push)
    if evidence.of_tests.verdict == "pass":
        return None
    if evidence.runs and evidence.of_tests.verdict == "fail":
        return CommitJudgement([], commit=push.tip, notes=[evidence.in_words(evidence.of_tests)])
    tests = _predicted(repo, push).tests
    return CommitJudgement([], commit=push.tip, tests=tests, base=push.base.rev) if tests else None


def _run_tests(repo: Repo, push: Pushed) -> CommitJudgement | None:
    from forge_analyzers.evidence.predicted_runs import run_predicted

    impact, evidence = _predicted(repo, push), _evidence(repo, push)
    tests = impact.tests
    if evidence.of_runs.verdict == "pass":
        tests = [test for test in tests if not evidence.coverage.has_run(test.path, test.name)]
    if not tests:
        return None
    if edited := [path for path, how in beside_commit(repo, push.tip).items() if how != "A"]:
        note = f"the tests were not run, as {listed(edited)} on disk is not what is pushed"
        return CommitJudgement([], commit=push.tip, tests=tests, base=push.base.rev, notes=[note])
    paths = [place.path for place in impact.edited]
    done = run_predicted(repo, tests, None, load_config(repo.root), echo_aside, paths)
    runs.report_predicted(done)
    if done.ran is None or done.ran.run.outcome == "passed":
        return None
    what = "did not pass" if done.ran.run.failing else "could not be run"
    return CommitJudgement([], refusal=f"the predicted tests {what}")


def _gate(repo: Repo, push: Pushed) -> CommitJudgement | None:
    evidence = _evidence(repo, push)
    if (answer := evidence.answer).verdict == "pass":
        return None
    refusal = f"{push.tip[:8]} has no passing run ({answer.verdict}): {evidence.in_words(answer)}"
    if not evidence.runs and (apart := [*beside_commit(repo, push.tip)]):
        refusal += f"; first commit or stash {listed(apart)}"
    return CommitJudgement([], refusal=refusal)


def _predicted(repo: Repo, push: Pushed) -> Impact:
    change = read_tree(repo, push.base, push.tip, hunks=False)
    return predict_change(repo, change, lately_failed(Journal(repo.git_dir)), with_progress)


def _evidence(repo: Repo, push: Pushed) -> Evidence:
    untracked = cache(lambda: set(untracked_files(repo)))
    tree = require(repo, push.tip, "tree")
    trees = trees_like(repo, tree, lambda path: path in untracked() and not is_needed(repo, path))
    return Evidence(repo, trees, base=push.base)
