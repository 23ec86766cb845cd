"""Opening a task, with its snapshot, and adding to it."""

import time

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal, new_id
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.text import clip, shortened
from forge_analyzers.evidence.snapshots import present_tree, prune_ended
from forge_analyzers.git.location import current_branch
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.snapshots import reflog_position
from forge_analyzers.session.stored import OpenTask, Origin, newest_task, store_task

MAX_CHARACTERS = 20_000  # of a task's text, and of its plan


def open_task(
    repo: Repo,
    session: str,
    text: str,
    origin: Origin,
    estimate: int | None = None,
    owner: str | None = None,
) -> OpenTask:
    """It takes the place of the session's earlier task."""
    from forge_analyzers.task.task import read_task

    if read_task(text) is None:
        raise ForgeError("usage", 'the task is empty; say what was asked: forge task "Fix ..."')
    owner = owner and clip(redact(owner), 100)
    task = blank_task(repo, session, origin)._replace(estimate=estimate, owner=owner)
    return add_to_task(repo, task, redact(text))


def blank_task(repo: Repo, session: str, origin: Origin) -> OpenTask:
    """A snapshot of the files as they are now. It is not stored yet."""
    Journal(repo.git_dir).session()  # nothing is written beside a newer forge's journal
    opened = time.time()
    task = OpenTask(new_id(), "", origin, opened, present_tree(repo), session=session)
    return _at_head(repo, task)


def add_to_task(repo: Repo, task: OpenTask, more: str, plan: str = "") -> OpenTask:
    """Stores the task with these words, which must have been redacted."""
    task = task._replace(text=_joined(task.text, more), plan=_joined(task.plan, plan))
    journal = Journal(repo.git_dir)
    ends_another = not task.seq and newest_task(journal, task.session)
    stored = store_task(journal, task)
    if ends_another or (not task.seq and task.origin == "person"):
        prune_ended(repo)
    return stored


def moved_to_worktree(repo: Repo, task: OpenTask) -> OpenTask:
    """The task starts from what this worktree's HEAD was when it was opened, or first was."""
    # The reflog counts whole seconds, and a commit of the same second may be the task's own.
    start = repo.resolve(f"HEAD@{{{int(task.opened) - 1} +0000}}") or repo.resolve("HEAD")
    tree = start and repo.resolve(start, "tree")
    return _at_head(repo, task._replace(tree=tree or present_tree(repo), own_tree=""))


def _at_head(repo: Repo, task: OpenTask) -> OpenTask:
    branch = current_branch(repo.root, repo.git_dir)
    return task._replace(head=repo.resolve("HEAD"), branch=branch, position=reflog_position(repo))


def _joined(earlier: str, more: str) -> str:
    is_repeat = f"\n\n{more.strip()}\n\n" in f"\n\n{earlier}\n\n"
    joined = f"{earlier}\n\n{more.strip()}".strip()
    return earlier if is_repeat else shortened(joined, MAX_CHARACTERS)
