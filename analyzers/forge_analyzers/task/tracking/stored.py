"""A task as the journal keeps it. Reading one starts no git, so a pre-edit hook can."""

import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

from forge_analyzers.journal import TERMINAL, Journal, Record, lineage
from forge_analyzers.text import quote

Origin = Literal["person", "prompt"]

LAPSE_HOURS: dict[Origin, int] = {"person": 72, "prompt": 24}


class OpenTask(NamedTuple):
    id: str
    text: str  # redacted
    origin: Origin
    opened: float
    tree: str  # the snapshot
    head: str | None = None
    branch: str | None = None
    position: str = ""  # in HEAD's reflog
    estimate: int | None = None  # reviewable lines
    owner: str | None = None
    marks: Sequence[str] = ()  # its names or words that the repository has, in lower case
    files: Sequence[str] = ()  # where they are
    sets_limits: bool = False  # such as "only touch a.py"
    closed: bool = False
    session: str = TERMINAL
    at: float = 0.0  # when it was last added to

    @property
    def title(self) -> str:
        return quote(self.text.partition("\n")[0], 60)

    def summary(self) -> dict[str, object]:
        """What is told to other programs."""
        names = ("id", "origin", "opened", "tree", "branch", "estimate", "owner", "session")
        return {"task": self.text} | {name: getattr(self, name) for name in names}


def newest_task(journal: Journal, session: str) -> OpenTask | None:
    """The conversation's own, or one that the person opened since."""
    records = [next(journal.read("task", owner), None) for owner in lineage(session)]
    tasks = [task for task in map(_task, filter(None, records)) if task and not task.closed]
    return max(tasks, key=lambda task: task.opened, default=None)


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
