"""Each event of a conversation, handed to the one module that it needs."""

import time

from forge_analyzers.git.location import Location
from forge_analyzers.session.event import Answer, Event
from forge_analyzers.session.record import Session, open_session

_INTRODUCTION = (
    "In this repository, the diff of each turn is held against the user's request. Changes that it"
    " does not ask for, leftover files and weakened tests are reported to the user.\n"
    "A claim that tests pass is checked against the test runs that were seen.\n"
    "`git forge lean` shows what goes beyond the request, and `git forge tests` which tests the"
    " change may break."
)


def respond(event: Event, where: Location) -> Answer:
    """Records the event. The answer's text is empty where forge has nothing to say."""
    _join_parent(event, where)
    if event.subagent and event.kind in ("prompt", "stop"):
        return Answer("")  # these pass between two agents, and the person has no part in them
    with open_session(where.common_dir, event.session) as session:
        if event.kind == "launch":
            session.launched = time.time()
            return Answer("")
        # Two settings files may both call forge for one tool call.
        if event.call and not session.first_time(event.kind, event.call):
            return Answer("")
        news = None
        if session.jobs and event.kind in ("prompt", "shell", "stop"):
            from forge_analyzers.session.commands import record_ended_jobs

            news = record_ended_jobs(where, session)
        if event.kind == "stop":
            from forge_analyzers.session.stop import at_stop

            return at_stop(event, where, session)
        text = _advice(event, where, session) or news or ""
        is_heard = event.kind in ("prompt", "edit", "shell") or (
            # What is said while the history is being compacted is lost with the rest.
            event.kind == "start" and event.occasion != "compacting"
        )
        if session.needs_introduction and is_heard and not event.subagent:
            session.needs_introduction = False
            text = f"{_INTRODUCTION}\n{text}".rstrip()
        return Answer(text)


def _advice(event: Event, where: Location, session: Session) -> str | None:
    if event.kind == "edit":
        from forge_analyzers.session.advice import before_edit

        return before_edit(event, where, session)
    if event.kind in ("shell", "job"):
        return _after_command(event, where, session)
    from forge_analyzers.session import conversation

    if event.kind == "prompt":
        return conversation.at_prompt(event, where, session)
    if event.kind == "start":
        conversation.at_start(event, where, session)
    elif event.kind == "plan":
        conversation.at_plan(event, where, session)
    elif event.text.strip():
        session.message = conversation.for_storing(event.text)
    return None


def _after_command(event: Event, where: Location, session: Session) -> str | None:
    from forge_analyzers.evidence.runs import unrecorded_command
    from forge_analyzers.runners.command_line import checks_in, is_plain, sorts_of_check

    if event.is_powershell:
        from forge_analyzers.runners.powershell import as_posix

        event.command = as_posix(event.command)
    if sorts := sorts_of_check(event.command, event.text):
        is_alone = len(sorts) == 1 and is_plain(event.command) and not event.interrupted
        session.note_command(sorts, failed=is_alone and bool(event.exit_code))
    if not checks_in(event.command):
        event.command = unrecorded_command(event.command, event.text) or ""
    if not (event.command or event.job in session.jobs):
        return None
    from forge_analyzers.session.commands import after_check

    return after_check(event, where, session)


def _join_parent(event: Event, where: Location) -> None:
    """A subagent with an id of its own may name its parent only at its prompt."""
    if parent := Session(where.common_dir, event.session).parent:
        event.session, event.subagent = parent, event.subagent or event.session
    if event.subagent and event.kind == "prompt":
        with open_session(where.common_dir, event.subagent) as child:
            child.parent = event.session
