"""Opening a task, and adding to it."""

import time

from forge_analyzers.errors import ForgeError
from forge_analyzers.git.location import current_branch
from forge_analyzers.git.moves import reflog_position
from forge_analyzers.git.repo import Repo
from forge_analyzers.journal import Journal, new_id
from forge_analyzers.plain import fields
from forge_analyzers.redaction import redact
from forge_analyzers.runs.trees import present_tree
from forge_analyzers.task.reading.bounds import read_bounds
from forge_analyzers.task.reading.task import read_task
from forge_analyzers.task.tracking.focus import find_focus
from forge_analyzers.task.tracking.stored import OpenTask, Origin
from forge_analyzers.text import clip

MAX_STORED_CHARACTERS = 20_000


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
    Journal(repo.git_dir).session()  # nothing is written beside a newer forge's journal
    opened = time.time()
    place = (repo.resolve("HEAD"), current_branch(repo.root, repo.git_dir), reflog_position(repo))
    owner = owner and clip(redact(owner), 100)
    task = OpenTask(new_id(), "", origin, opened, present_tree(repo), *place, estimate, owner)
    return add_to_task(repo, task._replace(session=session), text)


def add_to_task(repo: Repo, task: OpenTask, more: str) -> OpenTask:
    text = f"{task.text}\n\n{redact(more).strip()}".strip()
    if len(text) > MAX_STORED_CHARACTERS:
        half = MAX_STORED_CHARACTERS // 2
        text = f"{text[:half]}\n{text[-half:]}"
    task = task._replace(text=text)
    if read := read_task(text):
        marks, files = find_focus(repo, read)
        task = task._replace(marks=marks, files=files, sets_limits=bool(read_bounds(read, [])))
    return task._replace(at=Journal(repo.git_dir).append("task", task.session, fields(task))["at"])
