"""When the agent stops: it is sent back once for what is open, and then the person is told."""

import os
import re
from typing import TYPE_CHECKING

from forge_analyzers.base.config import load_config
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import clip, count, listed, quote
from forge_analyzers.git.location import Location
from forge_analyzers.git.repo import Repo
from forge_analyzers.session import conversation
from forge_analyzers.session.checks import Runs, of_claims, of_runs
from forge_analyzers.session.event import SEND_BACK_LEAD, Answer, Event
from forge_analyzers.session.record import Judgement, Point, Session, digest
from forge_analyzers.session.stored import newest_task, note_context

if TYPE_CHECKING:
    from forge_analyzers.lean.report import Footprint

_REVIEWER_SECONDS = 20  # `install` gives a hook 30
_MAX_FOR_PERSON = 5
_MAX_FOR_AGENT = 10
_OF_LOSSES = ("lost-code", "off-task-change")  # the rules that would tell of wiped work again
_WHAT_TO_DO = "For each, either put it right or tell the user why it stays. Start nothing new."
_ASKS_THE_PERSON = (
    r"(?im)[?\uff1f][*_\"')\s]{0,6}$|\? (?:if|or|i|otherwise|let)\b"
    r"|\b(?:let me know|tell me) (?:which|whether|what|how)\b|\bplease (?:confirm|choose|pick)\b"
)


def at_stop(event: Event, where: Location, session: Session) -> Answer:
    message = event.text or event.last_message() or session.message
    session.message = conversation.for_storing(message)
    conversation.follow_into_worktree(where, session)
    if event.hooks_prompt:
        conversation.take_back_hooks_prompt(event, where, session)
    if not event.is_continued:
        note_context(Journal(where.git_dir), event)

    repo = conversation.look_at_files(where, session, ends_turn=True)
    session.turn["stopped"] = True
    runs = Runs(repo, session.id)
    judged = _judgement(repo, session, runs)
    claims = of_claims(event, repo, session, runs, message, judged["worked"])
    # The answer to a false claim may already quote what the gate says.
    said = "\n".join(claim["line"] for claim in claims)
    points = claims + [p for p in judged["points"] if not (p["identity"] and p["identity"] in said)]

    if text := _send_back(event, repo, session, points):
        return Answer(text, sends_back=True)
    if event.is_continued:
        _pass_over_explained(session, points)
    return Answer("\n".join(_tell(session, points, "person", _MAX_FOR_PERSON)))


def _judgement(repo: Repo, session: Session, runs: Runs) -> Judgement:
    """The same files and runs are judged once."""
    state = digest(repr(session.files), str(runs.newest.get("seq")))
    stored = newest_task(Journal(repo.git_dir), session.id)
    task, last = stored.version if stored else "", session.judgement
    if last and last["state"] == state:
        if last["task"] == task:
            return last
        # The person's newer words may permit what was found, so that is not said unchecked.
        if not any(p["weight"] == "open" for p in _news(session, last["points"], "agent")):
            return last | {"points": []}
    from forge_analyzers.reviewer.programs import reviewer_of_stops
    from forge_analyzers.session.work import Work

    work = Work(repo.root, session.id)
    work.repo = repo
    if session.turn["changed"]:
        work.use_reviewer(reviewer_of_stops(repo), None, _REVIEWER_SECONDS, session)
    # Without a snapshot, the change is not this conversation's.
    footprint = work.lean(None, own=work.own_change(session)) if work.standing.task else None
    worked = bool(footprint and footprint.stats.files != 0)
    points = of_runs(repo, session, runs, worked) if runs.newest else []
    if stored and footprint and not set(session.turn["changed"]).isdisjoint(session.persons_files):
        from forge_analyzers.session.wiped import wiped_work

        wiped = dict(wiped_work(repo, session, stored))
        points = [*wiped.values(), *points]
        rest = [f for f in footprint.findings if not (f.path in wiped and f.rule in _OF_LOSSES)]
        footprint = footprint._replace(findings=rest)
    if footprint:
        footprint = _without_old_requests(session, footprint)
        points += _of_footprint(footprint) + _of_a_ban(session, footprint)
    session.judgement = Judgement(state=state, task=task, worked=worked, points=points)
    return session.judgement


def _without_old_requests(session: Session, footprint: "Footprint") -> "Footprint":
    """The person has seen what became of a request that an earlier turn worked on."""
    rest = [found for found in footprint.findings if found.rule != "missing-edit"]
    worked = [number for number, turn in enumerate(session.turns[:-1]) if turn["changed"]]
    if not worked or len(rest) == len(footprint.findings):
        return footprint
    from forge_analyzers.task.bounds import edits_asked_for
    from forge_analyzers.task.task import read_task

    since = read_task("\n\n".join(turn["prompt"] for turn in session.turns[worked[-1] + 1 :]))
    return footprint if since and edits_asked_for(since) else footprint._replace(findings=rest)


def _of_footprint(footprint: "Footprint") -> list[Point]:
    points = []
    for found in footprint.findings:
        place = quote(f"{found.path}:{found.line}", 120)
        # Without the line, which any edit above it moves.
        identity = "\0".join((found.rule, found.path, found.symbol or "", found.message))
        line = f"{place} {found.rule}: {clip(found.message, 160)}"
        if found.judged_by:
            line = f"{place} {found.rule}: {found.judged_by} says {quote(found.message, 300)}"
        # Undoing a formatter's work is not worth a turn.
        is_guess = found.basis == "guess" or found.rule == "format-churn"
        points.append(Point(line=line, identity=identity, weight="guess" if is_guess else "open"))
    if footprint.reviewer and (reason := footprint.reviewer.reason):
        points.append(Point(line=f"The reviewer: {reason}.", identity=reason, weight="guess"))
    if footprint.budget and footprint.budget.state != "within":
        line = footprint.budget.in_words()
        points.append(Point(line=line, identity=line, weight="note"))
    return points


def _of_a_ban(session: Session, footprint: "Footprint") -> list[Point]:
    """A prompt may forbid edits for its own turn, in a task that asks for some, or in none."""
    from forge_analyzers.task.bounds import ban_on_edits

    ban = ban_on_edits(session.turn["prompt"])
    if not ban or any(found.rule == "outside-stated-scope" for found in footprint.findings):
        return []
    kinds = ("source",) if "code" in ban else ("source", "test", "docs", "config")
    paths = {each.path for each in footprint.stats.paths if each.kind in kinds and not each.ignored}
    edited = [quote(path, 120) for path in session.turn["changed"] if path in paths]
    line = f"{listed(edited)} changed in this turn, but the user said {quote(ban, 120)}."
    return [Point(line=line, identity=line, weight="open")] if edited else []


def _send_back(event: Event, repo: Repo, session: Session, points: list[Point]) -> str | None:
    """Once for each prompt, and only for a fact that the agent has not heard yet."""
    news = [point for point in _news(session, points, "agent") if point["weight"] != "guess"]
    if event.is_continued or session.turn["sent_back"] or all(p["weight"] != "open" for p in news):
        return None
    if _asks_a_question(session.message) or not load_config(repo.root).stop_turn:
        return None
    session.turn["sent_back"] = True
    if not session.save():  # it would be sent back again at every stop
        return None
    lines = _tell(session, news, "agent", _MAX_FOR_AGENT)
    return "\n".join([SEND_BACK_LEAD, *(f"- {line}" for line in lines), _WHAT_TO_DO])


def _pass_over_explained(session: Session, points: list[Point]) -> None:
    """Once the agent has answered for a finding's file, forge need not tell the person again."""
    for identity in filter(None, (point["identity"] for point in points)):
        name = os.path.basename("".join(identity.split("\0")[1:2]))
        if name and name in session.message and session.has_said("agent", identity):
            session.first_time("person", identity)


def _asks_a_question(message: str) -> bool:
    """In its last paragraph, or in the one above a closing list of choices."""
    prose = "".join(message[-4000:].split("```")[::-2][::-1])
    paragraphs = [part for part in prose.split("\n\n") if part.strip()]
    while len(paragraphs) > 1 and re.match(r"\s*+(?:[-*]|\w[.)]) ", paragraphs[-1]):
        paragraphs[-2:] = ["\n".join(paragraphs[-2:])]
    return bool(paragraphs and re.search(_ASKS_THE_PERSON, paragraphs[-1]))


def _news(session: Session, points: list[Point], hearer: str) -> list[Point]:
    return [p for p in points if not (p["identity"] and session.has_said(hearer, p["identity"]))]


def _tell(session: Session, points: list[Point], hearer: str, limit: int) -> list[str]:
    """The lines to say, which are then no longer news to this hearer."""
    lines: list[str] = []
    for point in points:
        if point["identity"] and not session.first_time(hearer, point["identity"]):
            continue
        # A finding at a place that an earlier line speaks of adds only its rule's name there.
        found = re.match(r"(`[^`]+:\d+`) [a-z-]+(?=:)", point["line"])
        if found and any(f"({found[1]})" in line for line in lines):
            lines = [line.replace(f"({found[1]})", f"({found[0]})") for line in lines]
        else:
            lines.append(point["line"])
    rest = f"and {count(len(lines) - limit, 'other')}; see `forge review`"
    return [*lines[:limit], rest] if len(lines) > limit else lines
