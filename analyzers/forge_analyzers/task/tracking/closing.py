"""Closing a task, with the outcome that the diff and the journal show."""

from typing import Literal, NamedTuple

from forge_analyzers.config import Config
from forge_analyzers.errors import ForgeError
from forge_analyzers.gate.tree_status import status_of_tree
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.repo import Repo
from forge_analyzers.journal import Journal
from forge_analyzers.lean.stats import measure
from forge_analyzers.loops.detect import current_loop, recent_runs, weakens
from forge_analyzers.loops.edits import compare_trees
from forge_analyzers.runs.trees import present_tree
from forge_analyzers.task.tracking.standing import standing_task, start_of
from forge_analyzers.task.tracking.stored import OpenTask, newest_task, store_task

Outcome = Literal["done", "unverified", "failing", "no-op", "stuck", "unmeasured"]


class Closed(NamedTuple):
    task: OpenTask
    outcome: Outcome
    reason: str
    actual: int | None = None  # reviewable lines


def close_task(repo: Repo, config: Config, session: str | None) -> Closed:
    journal = Journal(repo.git_dir)
    active = journal.session(session)
    task = newest_task(journal, active)
    if task is None or not task.text:
        raise ForgeError("no-task", 'no task is open; open one with forge task "<task>"')
    closed = _judge(repo, config, journal, task, active)
    store_task(journal, task._replace(closed=True))
    row = {"id": task.id, "estimate": task.estimate, "actual": closed.actual}
    journal.append("outcome", active, row | {"outcome": closed.outcome})
    return closed


def _judge(repo: Repo, config: Config, journal: Journal, task: OpenTask, session: str) -> Closed:
    anchored, note = standing_task(repo, task.session, config.default_branch, merged_too=True)
    if anchored is None:
        return Closed(task, "unmeasured", (note or "it has lapsed").partition(";")[0])
    try:
        tree = present_tree(repo)
        change = read_tree(repo, start_of(anchored), tree, hunks=False)
    except ForgeError as error:
        return Closed(task, "unmeasured", str(error))
    size = measure(repo, change, config.policy).reviewable
    loop = current_loop(repo.root, journal, session)
    said = loop.diagnosis.headline if loop.diagnosis else ""
    if loop.state in ("stuck", "oscillating"):
        return Closed(task, "stuck", said, size)
    if not change.files:
        return Closed(task, "no-op", "nothing has changed since it was opened", size)
    proof = status_of_tree(repo, tree)
    if proof.state == "failing":
        return Closed(task, "failing", proof.reason, size)
    if proof.state == "unverified":
        return Closed(task, "unverified", proof.reason, size)
    if doubt := (said if loop.weakened else _weakened(repo, journal, session, anchored, tree)):
        return Closed(task, "unverified", doubt, size)
    return Closed(task, "done", proof.reason, size)


def _weakened(repo: Repo, journal: Journal, session: str, task: OpenTask, tree: str) -> str | None:
    """A test that failed under the task, and that now checks less."""
    failed = {
        failure[:2] for run in recent_runs(journal, session, None) for failure in run.failures
    }
    for found in compare_trees(repo, task.tree, tree)[1] if failed else ():
        if any(weakens(found, *test) for test in failed):
            return f"a failing test was weakened at {found.path}:{found.line} ({found.how})"
    return None
