"""A task as the journal keeps it. Reading one starts no git, so a pre-edit hook can."""

import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

from forge_analyzers.base.journal import LAPSE_HOURS, TERMINAL, Journal, Record, lineage
from forge_analyzers.base.text import quote
from forge_analyzers.session.event import Event
from forge_analyzers.session.record import digest

Origin = Literal["person", "prompt"]

_MAX_MESSAGE = 3000  # characters
_MAX_CONTEXT = 10_000


class OpenTask(NamedTuple):
    id: str
    text: str  # redacted; empty where a conversation has begun, and has asked for nothing yet
    origin: Origin
    opened: float
    tree: str  # the snapshot
    head: str | None = None
    branch: str | None = None
    position: str = ""  # in HEAD's reflog
    estimate: int | None = None  # reviewable lines
    owner: str | None = None
    closed: bool = False
    session: str = TERMINAL
    at: float = 0.0  # when it was last added to
    seq: int = 0  # of its record
    plan: str = ""  # what the agent proposed, and the person accepted
    context: str = ""  # what else the agent said around it
    earlier_tree: str = ""  # of the task before, kept until this proves to be the person's
    own_tree: str = ""  # the snapshot, plus the files as others left them between turns

    @property
    def whole(self) -> str:
        return f"{self.text}\n\n{self.plan}".strip()

    @property
    def version(self) -> str:
        """Changes whenever what is asked does."""
        return digest(self.id, self.whole)

    @property
    def title(self) -> str:
        return quote(self.text.partition("\n")[0], 60)

    def summary(self) -> dict[str, object]:
        """What is told to other programs."""
        names = "id origin opened tree branch estimate owner session context".split()
        return {"task": self.whole} | {name: getattr(self, name) for name in names}


def newest_task(journal: Journal, session: str) -> OpenTask | None:
    """The conversation's own, or one that the person opened since."""
    records = [next(journal.read("task", owner), None) for owner in lineage(session)]
    tasks = [task for task in map(_task, filter(None, records)) if task and not task.closed]
    return max(tasks, key=lambda task: task.opened, default=None)


def task_numbered(journal: Journal, seq: int) -> OpenTask | None:
    return next((_task(record) for record in journal.read("task") if record["seq"] == seq), None)


def store_task(journal: Journal, task: OpenTask) -> OpenTask:
    record = journal.append("task", task.session, task._asdict())
    return task._replace(at=record["at"], seq=record["seq"])


def with_context(task: OpenTask, messages: Sequence[str]) -> OpenTask:
    """The newest words are kept. Each message is cut, so that a long one leaves room for others."""
    from forge_analyzers.base.redaction import redact

    said = (redact(text[: 2 * _MAX_MESSAGE])[:_MAX_MESSAGE].strip() for text in messages)
    news = [text for text in dict.fromkeys(said) if text not in task.context + task.plan]
    return task._replace(context="\n\n".join([task.context, *news]).strip()[-_MAX_CONTEXT:])


def note_context(journal: Journal, event: Event) -> None:
    """Adds to the conversation's task what the agent said in this turn before it edited."""
    task = newest_task(journal, event.session)
    told = with_context(task, event.said_before_editing()) if task and task.text else task
    if told and told != task:
        store_task(journal, told)


def why_lapsed(task: OpenTask, branch: str | None) -> str | None:
    """The reasons that need no look at history. An agent may well start a branch for its task."""
    if time.time() - task.at > LAPSE_HOURS[task.origin] * 3600:
        return f"it is over {LAPSE_HOURS[task.origin]} hours old"
    if task.origin == "person" and branch and task.branch not in (branch, None):
        return f"it was opened on the branch {task.branch}"
    return None


def _task(record: Record) -> OpenTask | None:
    try:
        return OpenTask(**{name: record[name] for name in OpenTask._fields if name in record})
    except TypeError:  # edited by hand
        return None
