"""Keeps a conversation's task with it, and adds to it what the agent said."""

from forge_analyzers.base.journal import TERMINAL, Journal
from forge_analyzers.git.location import Location, locate
from forge_analyzers.session.marks import keep, kept
from forge_analyzers.session.stored import (
    newest_task,
    store_task,
    task_as_of,
    with_context,
)
from forge_hooks.agents.event import Event
from forge_hooks.agents.transcript import forked_from, said_before_editing

MAX_MESSAGE_CHARACTERS = 20_000


def follow_into_worktree(event: Event, where: Location) -> None:
    """Each worktree has a journal of its own, and the task was opened in another."""
    root = kept(where.common_dir, event.session, "root")
    if root in ("", where.root) or not (before := locate(root)):
        return
    journal = Journal(where.git_dir)
    task = newest_task(Journal(before.git_dir), event.session)
    here = next((record for record in journal.read("task", event.session)), None)
    if task is None or (here and here["at"] >= task.at):
        return
    from forge_analyzers.git.repo import open_repo
    from forge_analyzers.session.opening import moved_to_worktree

    earlier = here and here["id"] == task.id and task_as_of(journal, here["seq"])
    start = earlier or moved_to_worktree(open_repo(where.root), task)
    place = {name: getattr(start, name) for name in ("tree", "head", "branch", "position")}
    store_task(journal, task._replace(**place, session=event.session))


def follow_into_fork(event: Event, where: Location) -> None:
    """At a conversation's first prompt. A fork has a new id, and all of its parent's history."""
    journal = Journal(where.git_dir)
    parent = forked_from(event) or kept(where.common_dir, event.session, "forked from")
    task = newest_task(journal, parent) if parent else None
    if task and task.session != TERMINAL:
        store_task(journal, task._replace(session=event.session))
    if parent:
        keep(where.common_dir, event.session, "message", kept(where.common_dir, parent, "message"))


def keep_message(event: Event, where: Location, text: str) -> None:
    """The next prompt may answer it."""
    from forge_analyzers.base.redaction import redact

    bounded = redact(text[: 2 * MAX_MESSAGE_CHARACTERS])[:MAX_MESSAGE_CHARACTERS]
    keep(where.common_dir, event.session, "message", bounded)


def note_context(event: Event, where: Location) -> None:
    journal = Journal(where.git_dir)
    task = newest_task(journal, event.session)
    told = with_context(task, said_before_editing(event)) if task and task.text else task
    if told and told != task:
        store_task(journal, told)


def note_task_at_stop(event: Event, where: Location) -> None:
    """Takes back what a stop hook's words did to the task, in a host that sends them as a prompt.

    Such a prompt looks like the person's, until the stop that follows it says otherwise.
    """
    journal = Journal(where.git_dir)
    task = newest_task(journal, event.session)
    seq = kept(where.common_dir, event.session, "task at stop")
    earlier = task_as_of(journal, int(seq)) if event.is_continued and seq else None
    if task and earlier and (task.id, task.whole) != (earlier.id, earlier.whole):
        if task.session != earlier.session:
            store_task(journal, task._replace(closed=True))
        task = store_task(journal, earlier)
    elif task and task.earlier_tree:
        task = store_task(journal, task._replace(earlier_tree=""))
    keep(where.common_dir, event.session, "task at stop", str(task.seq) if task else "")
