"""When the agent stops: one turn for it to answer what is open, and then a note to the person."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import clip, count, quote
from forge_analyzers.code.paths import kind_of
from forge_analyzers.evidence.claims import MAX_SUMMARY_CHARACTERS, unsupported_claims
from forge_analyzers.evidence.loops import current_loop
from forge_analyzers.evidence.runs import read_runs
from forge_analyzers.evidence.snapshots import tree_if_possible
from forge_analyzers.git.location import Location
from forge_analyzers.git.snapshots import changed_paths
from forge_analyzers.lean.report import Footprint
from forge_analyzers.session.marks import first_time, keep, kept
from forge_analyzers.session.work import Work
from forge_hooks.agents import conversation
from forge_hooks.agents.event import TURN_LEAD, Event
from forge_hooks.agents.jobs import settle_jobs
from forge_hooks.agents.transcript import last_message
from forge_hooks.output.footprint import also_adds, over_budget

if TYPE_CHECKING:
    from forge_analyzers.evidence.claims import Shown
    from forge_analyzers.evidence.gate import Evidence

_MAX_FOR_PERSON = 5
_MAX_FOR_AGENT = 10
_WHAT_TO_DO = (
    "For each, either put it right now (undo it, or run the tests), or tell the user in a sentence"
    " why it stays. Leave alone what was not your doing, and start nothing new."
)
_ASKS_THE_PERSON = (
    r"(?im)[?\uff1f][*_\"')\s]{0,6}$|\? (?:if|or|i|otherwise|let)\b"
    r"|\b(?:let me know|tell me) (?:which|whether|what|how)\b|\bplease (?:confirm|choose|pick)\b"
)


class _Point(NamedTuple):
    line: str
    identity: str | None  # the same for as long as it is not news; None if it always is
    needs_answer: bool


class _Runs:
    """What the runs show of the present files. Each part is costly, and is made when needed."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self.last = next(read_runs(Journal(work.repo.git_dir)), None)

    @cached_property
    def tree(self) -> str | None:
        return tree_if_possible(self._work.repo)

    @cached_property
    def evidence(self) -> "Evidence":
        from forge_analyzers.evidence.gate import Evidence

        repo, tree, tested = self._work.repo, self.tree, self.last and self.last.tree
        trees = [tree] if tree else []
        # A changelog line that was written after the tests passed is not worth a note.
        if tree and tested and tested != tree and repo.resolve(tested, "tree"):
            since = changed_paths(repo, tested, tree)
            trees += [tested] if all(kind_of(path) == "docs" for path in since) else []
        return Evidence(repo, trees, self._work.session)

    @cached_property
    def shown(self) -> "Shown":
        from forge_analyzers.evidence.gate import shown_by

        return shown_by(self.evidence)


def wanted(event: Event, where: Location) -> bool:
    return not event.subagent


def respond(event: Event, where: Location) -> str | None:
    message = event.text or last_message(event) or kept(where.common_dir, event.session, "message")
    conversation.follow_into_worktree(event, where)
    if event.hooks_prompt:
        conversation.note_task_at_stop(event, where)
    if not event.is_continued:
        conversation.note_context(event, where)
    conversation.keep_message(event, where, message)
    settle_jobs(event, where)

    work = Work(where.root, event.session)
    task = work.standing.task
    # Without a snapshot, the change is not this conversation's.
    footprint = work.lean(None) if task else None
    runs = _Runs(work)
    if task and not task.text:  # the next prompt asks whether the agent has only talked
        keep(where.common_dir, event.session, "tree", runs.tree or "")
    worked = bool(footprint and footprint.stats.files != 0)
    points = [*_of_loop(work), *_of_runs(work, runs, message, worked), *_of_footprint(footprint)]
    if _may_take_turn(event, work, message) and (turn := _turn(event, where, points, footprint)):
        event.takes_turn = True
        return turn
    news = [point.line for point in points if _is_news(event, where, point, "person")]
    return "\n".join(_at_most(news, _MAX_FOR_PERSON))


def _may_take_turn(event: Event, work: Work, message: str) -> bool:
    is_allowed = event.may_turn and work.config.stop_turn and not event.is_continued
    return is_allowed and not _asks_a_question(message)


def _turn(
    event: Event, where: Location, points: list[_Point], footprint: Footprint | None
) -> str | None:
    prompt = kept(where.common_dir, event.session, "prompt")
    if kept(where.common_dir, event.session, "turn") == f"after {prompt}":
        return None
    news = [point for point in points if _is_news(event, where, point, "agent")]
    if not any(point.needs_answer for point in news):
        return None
    keep(where.common_dir, event.session, "turn", f"after {prompt}")
    # A turn that could not be noted down would be given again at every stop.
    is_noted = kept(where.common_dir, event.session, "turn") == f"after {prompt}"
    if not (is_noted and first_time(where.common_dir, event.session, "turn", prompt)):
        return None
    lines = _at_most([point.line for point in news], _MAX_FOR_AGENT)
    lines += [f"Not asked for: {quote(x, 200)}" for x in also_adds(footprint)] if footprint else []
    return "\n".join([TURN_LEAD, *(f"- {line}" for line in lines), _WHAT_TO_DO])


def _asks_a_question(message: str) -> bool:
    """In its last paragraph, or in the one above a closing list of choices."""
    prose = "".join(message[-4000:].split("```")[::-2][::-1])
    paragraphs = [part for part in prose.split("\n\n") if part.strip()]
    while len(paragraphs) > 1 and re.match(r"\s*+(?:[-*]|\w[.)]) ", paragraphs[-1]):
        paragraphs[-2:] = ["\n".join(paragraphs[-2:])]
    return bool(paragraphs and re.search(_ASKS_THE_PERSON, paragraphs[-1]))


def _is_news(event: Event, where: Location, point: _Point, hearer: str) -> bool:
    if point.identity is None:
        return True
    return first_time(where.common_dir, event.session, hearer, point.identity)


def _at_most(lines: list[str], limit: int) -> list[str]:
    rest = f"and {count(len(lines) - limit, 'other')}; see `forge review`"
    return [*lines[:limit], rest] if len(lines) > limit else lines


def _of_runs(work: Work, runs: _Runs, message: str, worked: bool) -> list[_Point]:
    claims = unsupported_claims(work.repo, message[:MAX_SUMMARY_CHARACTERS], lambda: runs.shown)
    # With nothing done, a message that names files is a plan or an answer.
    points = [
        _Point(f"In the last message, {claim.message}.", None, True)
        for claim in claims
        if (runs.tree if claim.kind == "tests-pass" else worked)
    ]
    if not (worked and runs.last):
        return points
    evidence = runs.evidence
    gate, why = evidence.answer, evidence.in_words(evidence.answer)
    # Work that was never tested is common, and news only if the agent says otherwise.
    was_tested = any(run.ran_tests or run.stopped for run in evidence.runs)
    objects = gate.verdict == "fail" or (evidence.of_tests.verdict != "pass" and was_tested)
    if objects and not any(why in point.line for point in points):
        is_evaded = any(failure.evasion for failure in evidence.unsettled)
        points.append(_Point(f"The gate says {gate.verdict}: {why}.", why, is_evaded))
    return points


def _of_footprint(footprint: Footprint | None) -> list[_Point]:
    if footprint is None:
        return []
    points = [
        _Point(
            f"{quote(f'{found.path}:{found.line}', 120)} {found.rule}: {clip(found.message, 160)}",
            # Without the line, which any edit above it moves.
            "\0".join((found.rule, found.path, found.symbol or "", found.message)),
            True,
        )
        for found in footprint.findings
    ]
    if footprint.budget and footprint.budget.state != "within":
        points.append(_Point(over_budget(footprint.budget), over_budget(footprint.budget), False))
    return points


def _of_loop(work: Work) -> list[_Point]:
    loop = current_loop(work.repo.root, Journal(work.repo.git_dir), work.session)
    if not (loop.is_open and loop.diagnosis):
        return []
    line = loop.diagnosis.in_brief()
    return [_Point(line, line, loop.weakened is not None)]
