"""forge for Python programs. This module is the whole public API; docs/api.md describes it.

Each call gives what the command of its name gives as JSON `data`, as named tuples. It reads the
repository around `folder`, and raises `ForgeError` for bad input.
"""

from forge_analyzers.actions import review as _review
from forge_analyzers.actions.review import Substrate
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.evidence.loops import Loop, current_loop
from forge_analyzers.evidence.request import LATEST, GateRequest, GivenFile, evaluate
from forge_analyzers.evidence.verdict import Gate, Limits
from forge_analyzers.git.diff import Selection
from forge_analyzers.git.location import require_location, resolve_target
from forge_analyzers.lean.report import Footprint
from forge_analyzers.lean.stats import Stats
from forge_analyzers.predict.impact import Impact
from forge_analyzers.reviewer.programs import chosen_reviewer
from forge_analyzers.session import advice as _advice
from forge_analyzers.session.advice import Advice
from forge_analyzers.session.work import Work

__all__ = [
    "Advice",
    "Footprint",
    "ForgeError",
    "Gate",
    "Impact",
    "Loop",
    "Stats",
    "Substrate",
    "advise",
    "gate",
    "lean",
    "loop",
    "stats",
    "substrate",
    "tests",
]


def lean(
    task: str | None = None,
    *,
    context: str = "",
    reviewer: str | None = None,
    base: str | None = None,
    folder: str = ".",
    session: str | None = None,
) -> Footprint:
    """Does the change go beyond its task, and where? With no task, the open one is used.

    `context` is what the agent said around the task: its proposal, plan or diagnosis.
    `reviewer` is as for `--reviewer`: by default `git config forge.reviewer`, and "none" for none.
    """
    work = Work(folder, session, Selection(base))
    work.use_reviewer(chosen_reviewer(work.repo, reviewer))
    return work.lean(task, context=context)


def stats(*, base: str | None = None, folder: str = ".", session: str | None = None) -> Stats:
    """The change's true size in files and lines, by kind."""
    return Work(folder, session, Selection(base)).stats()


def tests(
    *targets: str, base: str | None = None, folder: str = ".", session: str | None = None
) -> Impact:
    """The tests that the change may break, or an edit to each PATH, PATH:LINE or SYMBOL would."""
    return Work(folder, session, Selection(base)).tests(targets)


def advise(
    path: str, line: int | None = None, *, folder: str = ".", session: str | None = None
) -> Advice:
    """What is worth knowing before an edit: an open loop, else scope and the tests to run."""
    where = require_location(folder)
    return _advice.advise(where, resolve_target(where.root, folder, path), line, session)


def substrate(
    task: str | None = None, *, folder: str = ".", session: str | None = None
) -> Substrate:
    """The code that a task refers to, the tests likely to break, the footprint and the loop."""
    return _review.substrate(Work(folder, session), task)


def loop(*, folder: str = ".", session: str | None = None) -> Loop:
    """Does the same failure keep coming back across different edits?"""
    where = require_location(folder)
    return current_loop(where.root, Journal(where.git_dir), session)


def gate(summary: str = "", *, folder: str = ".", session: str | None = None) -> Gate:
    """Is it done? `summary` is a written account of the work, which is held against the runs."""
    given = GivenFile("-", summary.encode(errors="replace")) if summary else None
    return evaluate(folder, GateRequest(LATEST, None, given, Limits(), session))
