"""The pre-push hook: each new commit against its own message."""

import os
import sys

from forge_analyzers.errors import ForgeError
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.history import Commit, parent_base, read_commits, unpublished
from forge_analyzers.git.repo import Repo
from forge_analyzers.text import clip, decode, split_lines
from forge_hooks.git.message import is_generated
from forge_hooks.git.verdict import Verdict, judge_commit

MAX_COMMITS = 30


def pre_push(repo: Repo, _arguments: list[str]) -> list[Verdict]:
    lines = [] if sys.stdin.isatty() else split_lines(decode(sys.stdin.buffer.read()).strip())
    tips, published = _from_git(lines) if lines else _from_pre_commit(repo)
    ids = unpublished(repo, tips, published) if tips else []
    commits = reversed(read_commits(repo, ids[:MAX_COMMITS]))
    verdicts = [_judge(repo, commit) for commit in commits if not is_generated(commit.message)]
    if len(ids) > MAX_COMMITS:
        limit = f"only the newest {MAX_COMMITS} of {len(ids):,} new commits were judged"
        verdicts.append(Verdict([], unknown=limit))
    return verdicts


def _judge(repo: Repo, commit: Commit) -> Verdict:
    verdict = judge_commit(
        repo, lambda: read_tree(repo, parent_base(repo, commit), commit.id), commit.message
    )
    return verdict._replace(commit=commit.id, subject=commit.subject)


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

    def commit(variable: str) -> list[str]:
        revision = os.environ.get(f"PRE_COMMIT_{variable}")
        return [found] if revision and (found := repo.resolve(revision)) else []

    return commit("TO_REF") or commit("LOCAL_BRANCH"), commit("FROM_REF")
