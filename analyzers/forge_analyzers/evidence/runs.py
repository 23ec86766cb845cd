"""A run of a command, as the journal keeps it. Hooks read runs often, so this imports little."""

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal, Record, lineage

RunOutcome = Literal["passed", "failed", "stopped"]
# Why a run may not have come to its end. docs/gate.md explains each.
Doubt = Literal["unfinished", "killed", "filtered", "fail-fast", "elsewhere"]
RUN_SECONDS = 24 * 3600  # how long a run counts for, outside an open task
_MAX_RUNS = 60  # in a loop
_LATELY = 20  # runs
_PUBLIC = (
    "id at command outcome exit_code seconds stopped tree runner signature family executed failing"
    " failures advice"
)

NOT_RECORDED = "this run was not recorded: "
IT_RAN = "its command was: "


class TestId(NamedTuple):
    path: str | None
    name: str | None


class CodePlace(NamedTuple):
    path: str
    line: int
    symbol: str | None

    def __str__(self) -> str:
        return self.symbol or self.path


class Failed(NamedTuple):
    path: str | None
    name: str | None
    error: str
    site: CodePlace | None  # the deepest frame in the repository's own code


class Weakened(NamedTuple):
    path: str
    line: int
    name: str | None  # None for a whole file or a setting
    how: str
    evidence: str

    def is_of(self, test: TestId) -> bool:
        """Whether this was done to the test that a runner calls so."""
        if self.name is None:
            return self.how in ("relaxed", "revalued") or self.path == test.path
        is_made_elsewhere = self.how in ("special-cased", "relaxed")
        same_file = test.path is None or self.path.endswith(test.path) or is_made_elsewhere
        parts = (test.name or "").replace(" > ", "::").split("::")
        own = own_name(self.name)
        return same_file and (self.name == test.name or own in (*parts, parts[0].partition("/")[0]))


class Run(NamedTuple):
    id: str
    command: str
    outcome: RunOutcome  # "passed" alone does not say that any test ran: see `executed`
    exit_code: int | None = None  # None where an agent's host does not give it
    seconds: float | None = None
    stopped: str | None = None  # by what: a timeout, the output quota, Ctrl-C, a failed set-up
    tree: str | None = None  # None where no snapshot could be taken
    branch: str | None = None
    folder: str = ""  # where it ran, from the root
    runner: str | None = None
    signature: str | None = None
    family: str | None = None
    executed: int = 0  # tests that passed or failed; 1 where they ran uncounted
    failing: int = 0
    cases: Mapping[str, int] = {}  # by name, for the tests that failed more than once
    rows: Mapping[str, Sequence[str]] = {}  # by name, the parameters with which a test failed
    is_check: bool = True  # False for a command that only shows things
    failures: Sequence[Failed] = ()  # the first few
    by_products: Sequence[str] = ()  # untracked files that runs write, left out of snapshots
    # These hold the run against the session's earlier ones, while a failure is open.
    edits: Sequence[CodePlace] = ()  # to code, since the run before; not to tests or logging
    weakened: Sequence[Weakened] = ()  # since the run before
    retests: Sequence[str] = ()  # the failing runs whose tests it ran again
    contradicts: Sequence[str] = ()  # runs of the same tree, with another result
    advice: str | None = None  # what was said of a loop, which is said once a streak
    streak: str | None = None
    session: str = ""
    seq: int = 0
    at: float = 0.0
    doubt: Doubt | None = None
    head: str | None = None  # the commit that was checked out
    counted: bool = False  # whether `executed` is the number of all its tests
    runners: Sequence[str] = ()  # where the output is of several
    replayed: Sequence[str] = ()  # the packages whose tests a build cache answered for

    @property
    def ran_tests(self) -> bool:
        """Or tried to, as when a test file cannot be imported."""
        # Imported late: advice before an edit reads runs, and has no use for their tools.
        from forge_analyzers.runners.tools import tool_named

        tried = bool(self.signature) and tool_named(self.runner).kind == "runner"
        return self.executed > 0 or tried

    @property
    def is_complete(self) -> bool:
        """Whether tests ran, and are known to have run to the end."""
        return self.executed > 0 and self.outcome != "stopped" and self.doubt is None

    def summary(self) -> dict[str, object]:
        """What is told to other programs; the rest is the journal's own business."""
        return {name: getattr(self, name) for name in _PUBLIC.split()}


def read_runs(journal: Journal, session: str | None = None) -> Iterator[Run]:
    """Newest first."""
    for record in journal.read("run", session):
        try:
            yield _run(record)
        except (TypeError, KeyError):  # edited by hand
            continue


def recent_runs(journal: Journal, session: str, branch: str | None) -> list[Run]:
    """Oldest first, the runs that can still be part of a streak: of this task, branch and day."""
    tasks = (next(journal.read("task", owner), None) for owner in lineage(session))
    opened = max((task.get("opened", 0) for task in tasks if task), default=0)
    since = max(opened, time.time() - RUN_SECONDS)
    runs = takewhile(lambda run: run.at >= since, islice(read_runs(journal, session), _MAX_RUNS))
    return [run for run in runs if branch is None or run.branch in (branch, None)][::-1]


def lately_failed(journal: Journal) -> set[tuple[str | None, str | None]]:
    try:
        runs = [*islice(read_runs(journal), _LATELY)]
    except ForgeError:  # a newer forge's journal need not stop a prediction
        return set()
    return {(failed.path, failed.name) for run in runs for failed in run.failures}


def _run(record: Record) -> Run:
    run = Run(**{name: record[name] for name in Run._fields if name in record})
    return run._replace(
        failures=[
            Failed(**failed | {"site": failed["site"] and CodePlace(**failed["site"])})
            for failed in record["failures"]
        ],
        edits=[CodePlace(**place) for place in record["edits"]],
        weakened=[Weakened(**weakened) for weakened in record["weakened"]],
    )


def test_label(path: str | None, name: str | None) -> str:
    return "::".join(filter(None, (path, name))) or "the check"


def unrecorded_command(line: str, output: str) -> str | None:
    """The command that forge ran for `line`, where its output says that it was not recorded."""
    _, found, rest = output[-5000:].rpartition(f"forge: {NOT_RECORDED}")
    if not found or "forge" not in line:
        return None
    before, _, own = line.partition(" -- ")
    if own:  # with its pipes, which decide whose the exit code is
        leading, joint, _ = before.rpartition("&& ")
        return leading + joint + own
    return rest.partition(f"forge: {IT_RAN}")[2].partition("\n")[0] or None


def own_name(qualified: str) -> str:
    """A test's name without those of the classes or groups around it."""
    return qualified.rpartition(" > " if " > " in qualified else ".")[2]
