"""When the agent stops: a short note of what is open, for the person."""

from forge_analyzers.gate.claims import MAX_SUMMARY_CHARACTERS, unsupported_claims
from forge_analyzers.gate.tree_status import TreeStatus, status_of_tree
from forge_analyzers.git.capture import changed_paths
from forge_analyzers.git.location import Location
from forge_analyzers.journal import Journal
from forge_analyzers.loops.detect import current_loop
from forge_analyzers.paths import kind_of
from forge_analyzers.runs.history import read_runs
from forge_analyzers.runs.trees import tree_if_possible
from forge_analyzers.text import clip, count, quote
from forge_analyzers.work import Work
from forge_hooks.agents.event import Event
from forge_hooks.marks import first_time
from forge_hooks.output.footprint import over_budget

_MAX_LINES = 5


def wanted(event: Event) -> bool:
    return True


def respond(event: Event, where: Location) -> str | None:
    work = Work(where.root, event.session)
    task, loop = work.standing.task, current_loop(where.root, Journal(where.git_dir), event.session)
    lines = [loop.diagnosis.in_brief()] if loop.is_open and loop.diagnosis else []
    if event.text and (tree := tree_if_possible(work.repo)):
        summary = event.text[:MAX_SUMMARY_CHARACTERS]
        claims = unsupported_claims(work.repo, summary, _status(work, tree))
        # With nothing done, a message that names files is a plan or an answer.
        worked = task and task.tree != tree
        lines += [
            f"In the last message, {c.message}." for c in claims if worked or c.kind == "tests-pass"
        ]
    if task:  # without one, the change is not this conversation's
        footprint = work.lean(None)
        if footprint.budget and footprint.budget.state != "within":
            lines.append(over_budget(footprint.budget))
        lines += [
            f"{quote(f'{found.path}:{found.line}', 120)} {found.rule}: {clip(found.message, 160)}"
            for found in footprint.findings
        ]
    news = [line for line in lines if first_time(where.common_dir, event.session, "stop", line)]
    if len(news) > _MAX_LINES:
        news[_MAX_LINES:] = [f"and {count(len(news) - _MAX_LINES, 'other')}; see `forge review`"]
    return "\n".join(news)


def _status(work: Work, tree: str) -> TreeStatus:
    """A changelog line that was written after the tests passed is not worth a note."""
    last = next(read_runs(Journal(work.repo.git_dir)), None)
    if last and last.tree and work.repo.resolve(last.tree, "tree"):
        since = changed_paths(work.repo, last.tree, tree)
        if all(kind_of(path) == "docs" for path in since):
            return status_of_tree(work.repo, tree, last.tree)
    return status_of_tree(work.repo, tree)
