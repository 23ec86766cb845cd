"""Opening a task and adding to it; which task holds now; and the change made under it."""

import os
import time
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError, Unmeasurable
from forge_analyzers.base.journal import Journal, new_id
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.text import clip
from forge_analyzers.evidence.snapshots import present_tree, prune_ended
from forge_analyzers.git.change import Change
from forge_analyzers.git.diff import Selection, read_change, read_index, read_tree, read_worktree
from forge_analyzers.git.history import Base, default_branch
from forge_analyzers.git.location import current_branch
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.snapshots import carry, is_ancestor, moves_since, reflog_position
from forge_analyzers.session.stored import OpenTask, Origin, newest_task, store_task, why_lapsed

MAX_CHARACTERS = 20_000  # of a task's text, and of its plan


class StandingTask(NamedTuple):
    task: OpenTask | None = None  # its `tree` has been carried past pulls and rebases
    note: str | None = None  # why a task that was never closed does not hold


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


def shortened(text: str) -> str:
    """Of too long a text, the middle is left out."""
    half = MAX_CHARACTERS // 2
    return text if len(text) <= MAX_CHARACTERS else f"{text[:half]}\n{text[-half:]}"


def moved_to_worktree(repo: Repo, task: OpenTask) -> OpenTask:
    """The task starts from what this worktree's HEAD was when it was opened, or first was."""
    # The reflog counts whole seconds, and a commit of the same second may be the task's own.
    start = repo.resolve(f"HEAD@{{{int(task.opened) - 1} +0000}}") or repo.resolve("HEAD")
    tree = start and repo.resolve(start, "tree")
    return _at_head(repo, task._replace(tree=tree or present_tree(repo)))


def standing_task(
    repo: Repo | None, session: str | None, trunk: str | None, merged_too: bool = False
) -> StandingTask:
    """`trunk` is the configured default branch. Merged work can still be measured, to close it.

    A conversation that has asked for nothing has a snapshot too. That is given only to those who
    name the conversation, so that a question to an agent does not move the base of `forge stats`.
    """
    if repo is None:
        return StandingTask()
    journal = Journal(repo.git_dir)
    try:
        task = newest_task(journal, journal.session(session))
    except ForgeError as error:
        return StandingTask(note=str(error))
    if task is None or not (task.text or session):
        return StandingTask()
    branch = current_branch(repo.root, repo.git_dir)
    try:
        anchored = why_lapsed(task, branch) or _anchored(repo, task, branch, trunk, merged_too)
    except (ForgeError, OSError) as error:
        anchored = f"its snapshot cannot follow the history ({error})"
    if isinstance(anchored, OpenTask):
        return StandingTask(anchored)
    # Nobody opened a prompt's task on purpose, so nobody has to hear of its end.
    note = f"the task {task.title} has lapsed: {anchored}; open it again, or `forge task --close`"
    return StandingTask(note=note if task.origin == "person" else None)


def change_under(
    repo: Repo | None,
    selection: Selection,
    task: OpenTask | None,
    trunk: str | None,
    *,
    hunks: bool = True,
) -> Change:
    """Where nothing else is selected, the change starts at the task's snapshot."""
    if repo is None or task is None or selection != Selection():
        return read_change(repo, selection, trunk, hunks=hunks)
    change = read_worktree(repo, start_of(task), hunks=hunks)
    # A snapshot leaves out logs, caches and huge files, which would all look new.
    files = [file for file in change.files if not _older_than(repo, file.path, task)]
    return change._replace(files=files)


def without_earlier_work(repo: Repo, commit: Change, task: OpenTask) -> Change:
    """Leaves out the files that a commit, made or staged, has as the task found them."""
    if commit.tip in (None, "HEAD"):
        since = read_index(repo, start_of(task), hunks=False)
    else:
        since = read_tree(repo, start_of(task), commit.tip or "", hunks=False)
    touched = {path for file in since.files for path in (file.path, file.old_path)}
    return commit._replace(files=[file for file in commit.files if file.path in touched])


def swept_in(repo: Repo, staged: Change, task: OpenTask) -> list[str]:
    """The staged files that were changed before the task began, and that it never touched.

    A commit of only such files is somebody's earlier work, and sweeps nothing in.
    """
    own = without_earlier_work(repo, staged, task).files
    touched = {file.path for file in own if not _older_than(repo, file.path, task)}
    return [file.path for file in staged.files if file.path not in touched] if touched else []


def start_of(task: OpenTask) -> Base:
    if not task.text:
        return Base(task.tree, "the start of the conversation", is_snapshot=True)
    return Base(task.tree, f"the start of the task {task.title}", task.title, is_snapshot=True)


def _at_head(repo: Repo, task: OpenTask) -> OpenTask:
    branch = current_branch(repo.root, repo.git_dir)
    return task._replace(head=repo.resolve("HEAD"), branch=branch, position=reflog_position(repo))


def _joined(earlier: str, more: str) -> str:
    is_repeat = f"\n\n{more.strip()}\n\n" in f"\n\n{earlier}\n\n"
    return earlier if is_repeat else shortened(f"{earlier}\n\n{more.strip()}".strip())


def _anchored(
    repo: Repo, task: OpenTask, branch: str | None, trunk: str | None, merged_too: bool
) -> OpenTask | str:
    """The task with its snapshot re-anchored, or why it has lapsed."""
    head = repo.resolve("HEAD")
    # This opens every folder that only the snapshot has.
    if repo.ask("diff-tree", "-r", "--name-only", head or repo.empty_tree(), task.tree) is None:
        return "its snapshot is gone"
    if head is None or head == task.head:
        return task
    if branch != task.branch and task.head and not is_ancestor(repo, task.head, head):
        return "HEAD has moved to other work"
    moves = moves_since(repo, task.position, task.head, head, (task.branch, branch))
    upstream = _upstream(repo, branch, trunk) if moves.committed and not merged_too else None
    if upstream and is_ancestor(repo, head, upstream):
        return "its work has been merged"
    for old, new in moves.arrivals:
        task = task._replace(tree=carry(repo, task.tree, old, new))
    return task


def _upstream(repo: Repo, branch: str | None, trunk: str | None) -> str | None:
    """Where work is merged to. A commit made on that very branch is not yet a merge."""
    try:
        upstream = default_branch(repo, trunk)
    except Unmeasurable:
        return None
    return None if upstream == f"refs/heads/{branch}" else upstream


def _older_than(repo: Repo, path: str, task: OpenTask) -> bool:
    try:
        status = os.lstat(os.path.join(repo.root, path))
    except OSError:
        return False
    return max(status.st_mtime, status.st_ctime) < task.opened
