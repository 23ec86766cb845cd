"""Which task holds now, and the change made under it."""

import os
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError, Unmeasurable
from forge_analyzers.base.journal import Journal
from forge_analyzers.git.change import Change
from forge_analyzers.git.diff import Selection, read_change, read_index, read_tree, read_worktree
from forge_analyzers.git.history import Base, default_branch
from forge_analyzers.git.location import current_branch
from forge_analyzers.git.repo import Repo
from forge_analyzers.session.stored import OpenTask, newest_task, why_lapsed

_OTHER_WORK = "HEAD has moved to other work"


class StandingTask(NamedTuple):
    task: OpenTask | None = None  # its `tree` has been carried past pulls and rebases
    note: str | None = None  # why a task that was never closed does not hold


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
        if (
            isinstance(anchored, OpenTask)
            and not session
            and _is_visit(repo, task, anchored, branch)
        ):
            anchored = _OTHER_WORK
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
    # Imported late, as HEAD has seldom moved and `forge stats` has no other use for it.
    from forge_analyzers.git.snapshots import carry, is_ancestor, moves_since

    if branch != task.branch and task.head and not is_ancestor(repo, task.head, head):
        return _OTHER_WORK
    moves = moves_since(repo, task.position, task.head, head, (task.branch, branch))
    upstream = _upstream(repo, branch, trunk) if moves.committed and not merged_too else None
    if upstream and is_ancestor(repo, head, upstream):
        return "its work has been merged"
    for old, new in moves.arrivals:
        own_tree = task.own_tree and carry(repo, task.own_tree, old, new)
        task = task._replace(tree=carry(repo, task.tree, old, new), own_tree=own_tree)
    return task


def _is_visit(repo: Repo, stored: OpenTask, task: OpenTask, branch: str | None) -> bool:
    """Whether this is another branch, with commits of its own and none of the task's work."""
    if branch == task.branch or task.tree == stored.tree:
        return False
    return not read_worktree(repo, start_of(task), hunks=False).files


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
