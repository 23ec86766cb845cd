"""What is worth knowing just before an edit. It never waits for the index.

Only the first edit for a task starts git, to find what the task points at.
"""

import os
from typing import Literal, NamedTuple

from forge_analyzers.base.journal import Journal
from forge_analyzers.base.state import cache_folder
from forge_analyzers.base.text import listed, quote, start_of_file
from forge_analyzers.code.languages import family_of, language_of
from forge_analyzers.code.paths import is_test_file, kind_of, module_name
from forge_analyzers.git.location import Location, current_branch, locate, path_within
from forge_analyzers.predict.quick import indexed_name_at, quick_tests, sure_test_file
from forge_analyzers.session.event import Event
from forge_analyzers.session.record import Session, note_now, open_session
from forge_analyzers.session.stored import newest_task, note_context, why_lapsed

_MAX_TESTS = 4
_MAX_FOCUS = 3  # files; a task that points at more is too broad to have an outside
_MAX_EDITS = 6  # that get advice, of a patch that holds many


class Note(NamedTuple):
    kind: Literal["loop", "scope", "tests"]
    message: str


class Advice(NamedTuple):
    notes: list[Note]
    symbol: str | None = None  # the definition that is about to be edited


def advise(where: Location, path: str, line: int | None, session: str | None) -> Advice:
    """`path` is from the root. An open loop displaces everything else."""
    with open_session(where.common_dir, Journal(where.git_dir).session(session)) as record:
        return _advise(where, path, line, record, is_asked=True)


def before_edit(event: Event, here: Location, session: Session) -> str:
    """Records the files that the agent announces, and gives each piece of advice once."""
    messages, announced = [], session.turn["announced"]
    if not (announced or event.subagent):
        note_context(Journal(here.git_dir), event)
    for number, edit in enumerate(event.edits):
        full = os.path.join(event.folder, edit.path)
        where = locate(os.path.dirname(full))  # a worktree may lie inside another
        if not (where and (path := path_within(where.root, full))):
            continue
        if where.common_dir == here.common_dir and path not in announced:
            announced.append(path)
        note_now(session.announced, where.root, [path])
        if number >= _MAX_EDITS:
            continue
        line = edit.line_in(start_of_file(full))
        for kind, message in _advise(where, path, line, session, is_asked=False).notes:
            if session.first_time(event.subagent, kind, path, "" if kind == "tests" else message):
                messages.append(message)
    return "\n".join(dict.fromkeys(messages))


def _advise(
    where: Location, path: str, line: int | None, session: Session, is_asked: bool
) -> Advice:
    """A hook has no time to parse, so there the symbol is None unless the index has this text.

    Whoever asks gets the likeliest tests. Unasked, forge names only a test file that it is sure of.
    """
    text = start_of_file(os.path.join(where.root, path))
    symbol = indexed_name_at(where.common_dir, path, text, line) if line else None
    if line and is_asked and not symbol:
        from forge_analyzers.code.syntax.source import definition_at

        found = definition_at(text, language_of(path), line, cache_folder(where.common_dir))
        symbol = found.name if found else None
    journal, notes = Journal(where.git_dir), []
    if next(journal.read("run", session.id), None):
        from forge_analyzers.evidence.loops import current_loop

        loop = current_loop(where.root, journal, session.id)
        if loop.is_open and loop.advice:
            return Advice([Note("loop", loop.advice)], symbol)
    if why := _why_outside_task(where, journal, session, path, text):
        notes.append(Note("scope", why))
    # Whoever edits a test knows which one to run.
    if text and family_of(path) and not is_test_file(path, False):
        if is_asked:
            tests = _likeliest_tests(where, path, line, symbol)
        else:
            tests = _own_tests(where, path, line, symbol, session)
        notes += [Note("tests", tests)] if tests else []
    return Advice(notes, symbol)


def _why_outside_task(
    where: Location, journal: Journal, session: Session, path: str, text: str
) -> str | None:
    """In doubt, a file is inside."""
    task = newest_task(journal, session.id)
    if not (task and task.text) or why_lapsed(task, current_branch(where.root, where.git_dir)):
        return None
    if not session.focus or session.focus["task"] != task.version:
        from forge_analyzers.session.focus import find_focus

        session.focus = find_focus(where.root, task)
    if session.focus["sets_limits"]:
        from forge_analyzers.session.focus import limit_broken

        if sentence := limit_broken(task, path):
            return f"{quote(path, 120)} is off limits: the task says {quote(sentence, 160)}."
    files = session.focus["files"]
    if not (files and text and family_of(path)) or path in files or kind_of(path) != "source":
        return None
    if len(files) > _MAX_FOCUS:
        return None
    own = f"{path}\n{text}".lower()
    words = [*session.focus["words"], *(module_name(file).lower() for file in files)]
    if any(word in own for word in words):
        return None
    if any(module_name(path) in start_of_file(os.path.join(where.root, file)) for file in files):
        return None
    return (
        f"{quote(path, 120)} looks outside the task {task.title}: it has none of the task's words,"
        f" and nothing ties it to {listed([quote(file, 80) for file in files])}."
    )


def _own_tests(
    where: Location, path: str, line: int | None, symbol: str | None, session: Session
) -> str | None:
    test = sure_test_file(where, path, line, symbol)
    if test is None or os.path.join(where.root, test.path) in session.announced:
        return None
    if not session.first_time("test file", test.path):
        return None
    from forge_analyzers.predict.command import command_for

    command = command_for(where.root, [test]) or ""
    if module_name(test.path) in command:  # and so is not just the project's whole suite
        return f"Tests of {quote(path, 120)} run with: {command}"
    return f"The tests that reach {quote(path, 120)} are in {quote(test.path, 200)}."


def _likeliest_tests(
    where: Location, path: str, line: int | None, symbol: str | None
) -> str | None:
    tests = quick_tests(where, path, line, symbol, _MAX_TESTS)
    if not tests:
        return None
    from forge_analyzers.predict.command import command_for

    command, subject = command_for(where.root, tests[:_MAX_TESTS]), quote(symbol or path, 120)
    if command is None:
        return f"Likeliest to break by an edit to {subject}: {quote(tests[0].path, 200)}"
    return f"The tests likeliest to break by an edit to {subject} run with: {command}"
