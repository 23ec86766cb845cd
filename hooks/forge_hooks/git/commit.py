"""The pre-commit and commit-msg hooks, which between them say each thing once."""

import json
import os
import time
from functools import cache

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.state import make_folder, state_folder
from forge_analyzers.base.text import count, listed
from forge_analyzers.git.diff import read_index
from forge_analyzers.git.history import Commit, head_base, parent_base, read_commits
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.report import Finding
from forge_analyzers.session.tasks import swept_in
from forge_hooks.git.judgement import Asked, Judgement, asked_in, judge_commit, open_loop
from forge_hooks.git.message import is_generated, read_message
from forge_hooks.git.owners import runs_forge

# A new commit that shares HEAD's date was begun in the same second, and gets here well within this.
_SAME_BREATH_SECONDS = 5


def pre_commit(repo: Repo, _arguments: list[str]) -> list[Judgement]:
    _take_said(repo)
    return [] if _merging(repo) else _before_message(repo, asked_in(repo)) + open_loop(repo)


def _before_message(repo: Repo, asked: Asked) -> list[Judgement]:
    # Git names the index only in a real commit; no message follows `pre-commit run`.
    message_follows = "GIT_INDEX_FILE" in os.environ and runs_forge(repo, "commit-msg")
    if message_follows and not asked.outranks_message:
        return []
    judgement = _judge_index(repo, None, asked)
    if message_follows:
        # A trailer may yet waive it, so only commit-msg can stop the commit.
        judgement = judgement._replace(
            findings=[f for f in judgement.findings if f.level != "block"]
        )
    if judgement.blocks or _leave_said(repo, judgement) or not message_follows:
        return [judgement]
    return []


def commit_msg(repo: Repo, arguments: list[str]) -> list[Judgement]:
    said = _take_said(repo)
    if not arguments:
        raise ForgeError("usage", 'commit-msg needs the message file: forge hook commit-msg "$1"')
    message = read_message(repo, arguments[0])
    if _merging(repo) or is_generated(message):
        return []
    asked = asked_in(repo)
    amended = None if asked.outranks_message else _amended(repo, message)
    judgement = (
        _judge_amend(repo, amended, message) if amended else _judge_index(repo, message, asked)
    )
    return [
        Judgement(
            [f for f in judgement.findings if f.level == "block" or _identity(f) not in said],
            None if judgement.unknown in said else judgement.unknown,
            None if judgement.error in said else judgement.error,
            notes=[note for note in judgement.notes if note not in said],
            task=judgement.task,
        )
    ]


def _merging(repo: Repo) -> bool:
    return os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD"))


def _judge_index(repo: Repo, message: str | None, asked: Asked) -> Judgement:
    read = cache(lambda: read_index(repo, head_base(repo)))
    judgement = judge_commit(repo, read, message, asked)
    if judgement.error or not asked.opened:
        return judgement
    paths = swept_in(repo, read(), asked.opened)
    notes = [_swept_note(paths, asked.opened.title)] if paths else []
    return judgement._replace(notes=[*notes, *judgement.notes])


def _swept_note(paths: list[str], title: str) -> str:
    return (
        f"this commit holds {count(len(paths), 'file')} changed before the task {title} began, and"
        f" not by it: {listed(paths, 5)}; if that is other work, commit it separately"
    )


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


def _judge_amend(repo: Repo, head: Commit, message: str) -> Judgement:
    """The message describes the whole commit, but only the files touched now are news."""
    touched = {file.path for file in read_index(repo, head_base(repo), hunks=False).files}
    if not touched or len(head.parents) > 1:
        return Judgement([])
    judgement = judge_commit(
        repo, lambda: read_index(repo, parent_base(repo, head)), message, Asked()
    )
    return judgement._replace(findings=[f for f in judgement.findings if f.path in touched])


def said_file(repo: Repo) -> str:
    """Where pre-commit leaves word for commit-msg of what it has said."""
    return os.path.join(state_folder(repo.git_dir), "said.json")


def _identity(finding: Finding) -> str:
    # Without the line, which a formatter may move between the two hooks.
    return "\0".join((finding.rule, finding.path, finding.symbol or "", finding.evidence))


def _leave_said(repo: Repo, judgement: Judgement) -> bool:
    """False if commit-msg will not know, as when the git directory is read-only."""
    said = [
        *map(_identity, judgement.findings),
        *filter(None, (judgement.unknown, judgement.error)),
    ]
    said += judgement.notes
    if not said:
        return True
    try:
        make_folder(os.path.dirname(said_file(repo)))
        with open(said_file(repo), "w", encoding="utf-8") as file:
            json.dump({"head": repo.resolve("HEAD"), "said": said}, file)
    except OSError:
        return False
    return True


def _take_said(repo: Repo) -> set[str]:
    try:
        with open(said_file(repo), "rb") as file:
            content = file.read()
        os.remove(said_file(repo))
        word = json.loads(content)
        return set(word["said"]) if word["head"] == repo.resolve("HEAD") else set()
    except (OSError, ValueError, KeyError, TypeError):
        return set()
