"""Whose work a changed file is: a conversation's own, the person's, or another conversation's.

A conversation answers for what changed during its turns, unless another one announced the edit.
"""

import os
from collections.abc import Mapping

from forge_analyzers.git.repo import Repo
from forge_analyzers.session.record import Session, other_sessions, stamp_of
from forge_analyzers.session.stored import OpenTask


def own_files(repo: Repo, session: Session, task: OpenTask) -> set[str]:
    """Those that the conversation has changed for the task, as of its latest prompt or stop."""
    unannounced = _since(repo, session.written, task) - _announced_by_others(repo, session, task)
    return unannounced | _since(repo, session.announced, task)


def others_work(repo: Repo, task: OpenTask, paths: list[str]) -> dict[str, str]:
    """Those of the changed files that hold somebody else's edits, each with whose they are."""
    session = Session(repo.common_dir, task.session)
    if task.origin == "person" or not session.files:
        return {}
    by_person = _since(repo, session.between_turns, task)
    if session.turn["stopped"]:
        own, stamps = own_files(repo, session, task), session.files["uncommitted"]
        by_person.update(path for path in paths if path not in own)
        by_person.update(path for path in stamps if stamps[path] != stamp_of(repo.root, path))
    whose = dict.fromkeys(by_person, "it was edited outside the agent's turns")
    elsewhere = _announced_by_others(repo, session, task)
    return whose | dict.fromkeys(elsewhere, "another conversation edited it")


def _announced_by_others(repo: Repo, session: Session, task: OpenTask) -> set[str]:
    others = other_sessions(repo.common_dir, session.id, task.opened)
    return {path for other in others for path in _since(repo, other.announced, task)}


def _since(repo: Repo, times: Mapping[str, float], task: OpenTask) -> set[str]:
    """The paths in this worktree, from its root."""
    root = os.path.join(repo.root, "")
    recent = (place for place, at in times.items() if at >= task.opened)
    return {place.removeprefix(root) for place in recent if place.startswith(root)}
