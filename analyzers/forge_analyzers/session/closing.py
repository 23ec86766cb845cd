"""Closing a task, with the outcome that the diff and the journal show."""

from typing import Literal, NamedTuple

from forge_analyzers.base.config import Config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.evidence.coverage import trees_like
from forge_analyzers.evidence.gate import Evidence
from forge_analyzers.evidence.loops import current_loop
from forge_analyzers.evidence.snapshots import present_tree, prune_ended
from forge_analyzers.evidence.verdict import GateVerdict, Verdict
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.stats import measure
from forge_analyzers.session.stored import OpenTask, newest_task, store_task
from forge_analyzers.session.tasks import standing_task, start_of

Outcome = Literal["done", "unverified", "failing", "no-op", "stuck", "unmeasured"]

_OUTCOMES: dict[GateVerdict, Outcome] = {
    "pass": "done",
    "fail": "failing",
    "undecided": "unverified",
}


class Closed(NamedTuple):
    task: OpenTask
    outcome: Outcome
    reason: str
    actual: int | None = None  # reviewable lines
    gate: Verdict | None = None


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
    prune_ended(repo)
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
    evidence = Evidence(repo, trees_like(repo, tree), session)
    gate, loop = evidence.answer, current_loop(repo.root, journal, session)
    closed = Closed(task, _OUTCOMES[gate.verdict], evidence.in_words(gate), size, gate.brief)
    if gate.verdict != "pass" and loop.diagnosis and loop.state in ("stuck", "oscillating"):
        return closed._replace(outcome="stuck", reason=loop.diagnosis.headline)
    if not change.files:
        return closed._replace(outcome="no-op", reason="nothing has changed since it was opened")
    return closed
