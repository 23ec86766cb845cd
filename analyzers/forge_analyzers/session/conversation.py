"""A conversation's start, prompts and plans: they are recorded, and make up its task."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from itertools import pairwise

from forge_analyzers.base.config import load_config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import TERMINAL, Journal
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.text import shortened
from forge_analyzers.evidence.snapshots import tree_if_possible
from forge_analyzers.git.location import Location, locate
from forge_analyzers.git.repo import Repo, open_repo
from forge_analyzers.git.snapshots import changed_paths, with_files_of
from forge_analyzers.git.status import worktree_status
from forge_analyzers.session import opening
from forge_analyzers.session.event import SEND_BACK_LEAD, Event
from forge_analyzers.session.record import Files, Session, forget_old_sessions, note_now, stamp_of
from forge_analyzers.session.stored import (
    OpenTask,
    newest_task,
    store_task,
    task_numbered,
    with_context,
)
from forge_analyzers.session.tasks import standing_task

INDEXER = (
    "from forge_analyzers.git.repo import open_repo;"
    "from forge_analyzers.predict.index.refresh import refresh_index;refresh_index(open_repo())"
)


def at_start(event: Event, where: Location, session: Session) -> None:
    session.needs_introduction = event.occasion not in ("resumed", "forked")  # they have been told
    if event.occasion == "forked":  # the host need not say of what
        _go_on_from(event.forked_from() or Journal(where.git_dir).session(), where, session)
    if event.occasion in ("new", "resumed"):
        _index_in_background(where)


def at_prompt(event: Event, where: Location, session: Session) -> str | None:
    """Gives the advice on a failure that the person keeps reporting."""
    from forge_analyzers.session.prompts import request_in

    if not event.text.strip() or SEND_BACK_LEAD in event.text[:200]:
        return None
    prompt = for_storing(request_in(event.text[: 5 * opening.MAX_CHARACTERS]))
    if not session.turns:
        forget_old_sessions(where.common_dir)
        if parent := event.forked_from():
            _go_on_from(parent, where, session)
    follow_into_worktree(where, session)

    last = session.turns[-1] if session.turns else None
    was_interrupted = bool(last and not last["stopped"])
    began = time.time()
    repo = look_at_files(where, session, ends_turn=was_interrupted)
    if last and last["changed"]:
        from forge_analyzers.predict.index.store import index_file

        if os.path.exists(index_file(where.common_dir)):
            _index_in_background(where)
    # Two settings files may both call forge for one prompt.
    is_echo = last and was_interrupted and last["prompt"] == prompt
    if not is_echo:
        session.begin_turn(prompt)
    answered = session.message or event.last_message()
    # The words at which an agent was interrupted tell what it was doing, and propose nothing.
    _update_task(repo, session, prompt, answered, is_proposal=not was_interrupted)
    session.message = ""
    if is_echo:
        return None
    _set_aside_others_edits(repo, session, began)
    if sum(bool(turn["changed"]) for turn in session.turns) < 2:
        return None
    from forge_analyzers.session.repeats import repeated_report

    return repeated_report(where.root, session.turns)


def _set_aside_others_edits(repo: Repo, session: Session, prompted: float) -> None:
    """Notes which uncommitted work is the person's, and keeps what was edited since the stop."""
    assert session.files
    root, others = os.path.join(repo.root, ""), session.between_turns
    session.head_at_prompt = session.files["head"]
    session.persons_files = [
        path
        for path in session.files["uncommitted"]
        if others.get(root + path, 0) >= session.written.get(root + path, 0)
    ]
    edited = {place.removeprefix(root) for place, at in others.items() if at >= prompted}
    journal = Journal(repo.git_dir)
    task = newest_task(journal, session.id) if edited else None
    if task and task.opened < prompted and (present := tree_if_possible(repo)):
        with suppress(ForgeError):  # its snapshot is gone
            own_tree = with_files_of(repo, task.own_tree or task.tree, present, edited)
            store_task(journal, task._replace(own_tree=own_tree))


def at_plan(event: Event, where: Location, session: Session) -> None:
    """The person has approved a plan, which so becomes a part of the task."""
    if plan := for_storing(event.text):
        repo = open_repo(where.root)
        task = _standing_as_stored(repo, session) or opening.blank_task(repo, session.id, "prompt")
        opening.add_to_task(repo, task, "" if task.text else "Carry out the plan.", plan)


def for_storing(text: str) -> str:
    return shortened(redact(text[: 5 * opening.MAX_CHARACTERS]).strip(), opening.MAX_CHARACTERS)


def look_at_files(where: Location, session: Session, ends_turn: bool) -> Repo:
    """Records the state of the files, and gives the repository with that status.

    What has changed since the last look belongs to the turn that ends now, if one does.
    """
    repo, before = open_repo(where.root), session.files
    status, head = worktree_status(repo), repo.resolve("HEAD")
    paths = {*status.staged, *status.edited, *status.untracked}
    stamps = {path: stamp_of(repo.root, path) for path in sorted(paths)}
    session.files = Files(root=repo.root, head=head, uncommitted=stamps)
    if before:
        paths.update(before["uncommitted"])
        if head and before["head"] != head:
            start = before["head"] and repo.resolve(before["head"])
            paths.update(changed_paths(repo, start or repo.empty_tree(), head))
        paths = {p for p in paths if before["uncommitted"].get(p) != stamp_of(repo.root, p)}
    if ends_turn:
        session.turn["changed"] = sorted(paths.union(session.turn["changed"]))
        note_now(session.written, repo.root, paths)
    elif before:
        # A subagent in the background may go on editing after the stop.
        late = set(session.turn["announced"]).difference(session.turn["changed"])
        note_now(session.between_turns, repo.root, paths - late)
    return repo._replace(status=status)


def follow_into_worktree(where: Location, session: Session) -> None:
    """Each worktree has a journal of its own, and the task may have been opened in another."""
    root = session.files["root"] if session.files else where.root
    if root == where.root or not (before := locate(root)):
        return
    journal = Journal(where.git_dir)
    task = newest_task(Journal(before.git_dir), session.id)
    here = next(journal.read("task", session.id), None)
    if task is None or (here and here["at"] >= task.at):
        return
    task = task._replace(session=session.id)
    if here and here["id"] == task.id:  # it is back, and has a start of its own here
        start = {name: here[name] for name in ("tree", "head", "branch", "position")}
        start["own_tree"] = here.get("own_tree", "")
        store_task(journal, task._replace(**start))
    else:
        store_task(journal, opening.moved_to_worktree(open_repo(where.root), task))


def take_back_hooks_prompt(event: Event, where: Location, session: Session) -> None:
    """Another stop hook's words look like the person's, until the next stop says otherwise."""
    journal = Journal(where.git_dir)
    task = newest_task(journal, session.id)
    if event.is_continued and len(session.turns) > 1 and not session.turn["stopped"]:
        extra = session.turns.pop()
        session.turn["announced"] = sorted({*session.turn["announced"], *extra["announced"]})
        if task and (earlier := task_numbered(journal, session.task_at_stop)):
            store_task(journal, task._replace(closed=True))
            task = store_task(journal, earlier)
    if task and task.earlier_tree:
        task = store_task(journal, task._replace(earlier_tree=""))
    session.task_at_stop = task.seq if task else 0


def _go_on_from(parent_id: str, where: Location, session: Session) -> None:
    """A fork has a new id, and all of its parent's history."""
    parent, journal = Session(where.common_dir, parent_id), Journal(where.git_dir)
    session.turns, session.files, session.message = parent.turns, parent.files, parent.message
    session.announced, session.written = parent.announced, parent.written
    if (task := newest_task(journal, parent_id)) and task.session != TERMINAL:
        store_task(journal, task._replace(session=session.id))


def _update_task(
    repo: Repo, session: Session, prompt: str, answered: str, is_proposal: bool
) -> None:
    """Opens a task, adds to it or replaces it. `answered` is the agent's last message."""
    from forge_analyzers.session.prompts import accepts, meaning_of

    task = _standing_as_stored(repo, session)
    asked = task.whole if task else ""
    meaning, plan = meaning_of(prompt, asked), ""
    if answered and is_proposal and accepts(prompt):
        meaning = "more"
        plan = for_storing(answered)
    elif meaning == "none" and not asked and accepts(prompt):
        meaning = "new"  # it points at something that forge has not seen
    elif meaning == "none" and task and asked and not _has_worked_since(session, task.opened):
        from forge_analyzers.task.bounds import ban_on_edits

        meaning = "more" if ban_on_edits(asked) else meaning  # any words may lift that
    if meaning == "none":
        if task is None:  # a snapshot all the same, in case the agent edits something
            opening.add_to_task(repo, opening.blank_task(repo, session.id, "prompt"), "")
        return
    # While the agent has only talked, whatever has changed is the person's own doing.
    if task is None or (meaning == "new" if asked else not _has_worked_since(session, task.opened)):
        kept = task.tree if task and session.task_at_stop else ""
        task = opening.blank_task(repo, session.id, "prompt")._replace(earlier_tree=kept)
    if answered and not plan:
        task = with_context(task, [answered])
    opening.add_to_task(repo, task, prompt, plan)


def _has_worked_since(session: Session, moment: float) -> bool:
    return any(turn["changed"] for turn, after in pairwise(session.turns) if after["at"] > moment)


def _standing_as_stored(repo: Repo, session: Session) -> OpenTask | None:
    """The standing task's own snapshot has been carried past pulls, and must not be stored."""
    stored = newest_task(Journal(repo.git_dir), session.id)
    holds = stored and standing_task(repo, session.id, load_config(repo.root).default_branch).task
    return stored if holds else None


def _index_in_background(where: Location) -> None:
    """So that the advice before an edit, which never waits for the index, finds it up to date."""
    quiet = subprocess.DEVNULL
    indexer = [sys.executable, "-P", "-c", INDEXER]
    subprocess.Popen(
        indexer, cwd=where.root, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )
