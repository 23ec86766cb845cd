"""Opening a task, and adding to it."""

import time

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal, new_id
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.text import clip
from forge_analyzers.evidence.snapshots import present_tree, prune_ended
from forge_analyzers.git.location import current_branch
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.snapshots import reflog_position
from forge_analyzers.session.focus import find_focus
from forge_analyzers.session.stored import OpenTask, Origin, store_task
from forge_analyzers.task.bounds import read_bounds
from forge_analyzers.task.task import read_task

MAX_STORED_CHARACTERS = 20_000
MAX_PLAN_CHARACTERS = 20_000


def open_task(
    repo: Repo,
    session: str,
    text: str,
    origin: Origin,
    estimate: int | None = None,
    owner: str | None = None,
) -> OpenTask:
    """It takes the place of the session's earlier task."""
    if read_task(text) is None:
        raise ForgeError("usage", 'the task is empty; say what was asked: forge task "Fix ..."')
    owner = owner and clip(redact(owner), 100)
    task = blank_task(repo, session, origin)._replace(estimate=estimate, owner=owner)
    return add_to_task(repo, task, text)


def blank_task(repo: Repo, session: str, origin: Origin) -> OpenTask:
    """A snapshot of the files as they are now. It is not stored yet."""
    Journal(repo.git_dir).session()  # nothing is written beside a newer forge's journal
    opened = time.time()
    place = (repo.resolve("HEAD"), current_branch(repo.root, repo.git_dir), reflog_position(repo))
    return OpenTask(new_id(), "", origin, opened, present_tree(repo), *place, session=session)


def add_to_task(repo: Repo, task: OpenTask, more: str, plan: str = "") -> OpenTask:
    task = task._replace(
        text=_joined(task.text, more, MAX_STORED_CHARACTERS),
        plan=_joined(task.plan, plan, MAX_PLAN_CHARACTERS),
    )
    if read := read_task(task.text, plan=task.plan):
        marks, files = find_focus(repo, read)
        task = task._replace(marks=marks, files=files, sets_limits=bool(read_bounds(read, [])))
    stored = store_task(Journal(repo.git_dir), task)
    if not task.seq:  # it is new, and ends the one before it
        prune_ended(repo)
    return stored


def moved_to_worktree(repo: Repo, task: OpenTask) -> OpenTask:
    """The task starts from what this worktree's HEAD was when it was opened, or first was."""
    # The reflog counts whole seconds, and a commit of the same second may be the task's own.
    start = repo.resolve(f"HEAD@{{{int(task.opened) - 1} +0000}}") or repo.resolve("HEAD")
    tree = start and repo.resolve(start, "tree")
    place = (repo.resolve("HEAD"), current_branch(repo.root, repo.git_dir), reflog_position(repo))
    return task._replace(
        tree=tree or present_tree(repo), head=place[0], branch=place[1], position=place[2]
    )


def _joined(earlier: str, more: str, limit: int) -> str:
    more = redact(more).strip()
    is_repeat = f"\n\n{more}\n\n" in f"\n\n{earlier}\n\n"
    text = earlier if is_repeat else f"{earlier}\n\n{more}".strip()
    return text if len(text) <= limit else f"{text[: limit // 2]}\n{text[-limit // 2 :]}"
