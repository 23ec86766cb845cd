"""What a push brings, from git's lines or pre-commit's variables."""

import os
import sys
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import clip, decode, split_lines
from forge_analyzers.git.history import Base, last_published, unpublished
from forge_analyzers.git.repo import Repo

_MAX_TIPS = 5  # `git push --all` is no time to look at every branch


class Pushed(NamedTuple):
    base: Base
    tip: str


class Push(NamedTuple):
    commits: list[str]  # the new ones, newest first, without merges
    ranges: list[Pushed]


def read_push(repo: Repo) -> Push:
    lines = [] if sys.stdin.isatty() else split_lines(decode(sys.stdin.buffer.read()).strip())
    tips, published = _from_git(lines) if lines else _from_pre_commit(repo)
    commits = unpublished(repo, tips, published) if tips else []
    peeled = dict.fromkeys(filter(None, map(repo.resolve, tips[:_MAX_TIPS] if commits else ())))
    bases = {tip: last_published(repo, tip, published) for tip in peeled}
    return Push(commits, [Pushed(base, tip) for tip, base in bases.items() if base])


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
