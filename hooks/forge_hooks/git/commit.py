"""The pre-commit and commit-msg hooks. Only one of them judges a commit: the later, if it runs."""

import os
import time
from functools import cache

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import count, listed
from forge_analyzers.git.diff import read_index
from forge_analyzers.git.history import Commit, head_base, parent_base, read_commits
from forge_analyzers.git.repo import Repo
from forge_analyzers.session.tasks import swept_in
from forge_hooks.git.judgement import (
    Asked,
    CommitJudgement,
    asked_in,
    judge_commit,
    note_told,
    open_loop,
)
from forge_hooks.git.managers import runs_forge
from forge_hooks.git.message import is_generated, read_message

# A new commit that shares HEAD's date was begun in the same second, and gets here well within this.
_SAME_BREATH_SECONDS = 5


def pre_commit(repo: Repo, _arguments: list[str]) -> list[CommitJudgement]:
    if _merging(repo):
        return []
    # Git names the index only in a real commit; no message follows `pre-commit run`.
    if "GIT_INDEX_FILE" in os.environ and runs_forge(repo, "commit-msg"):
        return open_loop(repo)
    return [_judge_index(repo, None, asked_in(repo)), *open_loop(repo)]


def commit_msg(repo: Repo, arguments: list[str]) -> list[CommitJudgement]:
    if not arguments:
        raise ForgeError("usage", 'commit-msg needs the message file: forge hook commit-msg "$1"')
    message = read_message(repo, arguments[0])
    if _merging(repo) or is_generated(message):
        return []
    asked = asked_in(repo)
    if not asked.outranks_message and (amended := _amended(repo, message)):
        return [note_told(repo, _judge_amend(repo, amended, message))]
    return [_judge_index(repo, message, asked)]


def _merging(repo: Repo) -> bool:
    return os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD"))


def _judge_index(repo: Repo, message: str | None, asked: Asked) -> CommitJudgement:
    read = cache(lambda: read_index(repo, head_base(repo)))
    judgement = note_told(repo, judge_commit(repo, read, message, asked))
    if judgement.error or not asked.opened or not (paths := swept_in(repo, read(), asked.opened)):
        return judgement
    note = (
        f"this commit holds {count(len(paths), 'file')} changed before the task"
        f" {asked.opened.title} began, and not by it: {listed(paths, 5)};"
        " if that is other work, commit it separately"
    )
    return judgement._replace(notes=[note, *judgement.notes])


def _amended(repo: Repo, message: str) -> Commit | None:
    """HEAD, if this commit replaces it. Git does not say, but an amend keeps the author date."""
    authored = os.environ.get("GIT_AUTHOR_DATE", "").removeprefix("@").partition(" ")[0]
    if not authored.isdecimal() or not (head_id := repo.resolve("HEAD")):
        return None
    (head,) = read_commits(repo, [head_id])
    if head.authored != authored:
        return None
    clock_is_set = "GIT_COMMITTER_DATE" in os.environ
    inherited = not clock_is_set and time.time() - int(authored) > _SAME_BREATH_SECONDS
    return head if inherited or message.partition("\n")[0] == head.subject else None


def _judge_amend(repo: Repo, head: Commit, message: str) -> CommitJudgement:
    """The message describes the whole commit, but only the files touched now are news."""
    touched = {file.path for file in read_index(repo, head_base(repo), hunks=False).files}
    if not touched or len(head.parents) > 1:
        return CommitJudgement([])
    judgement = judge_commit(
        repo, lambda: read_index(repo, parent_base(repo, head)), message, Asked()
    )
    # A finding with several places stands at the first, and names the others.
    places = ((f, f"{f.message} {f.evidence}") for f in judgement.findings)
    news = [f for f, named in places if f.path in touched or any(p in named for p in touched)]
    return judgement._replace(findings=news)
