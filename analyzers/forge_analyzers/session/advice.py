"""What is worth knowing just before an edit. It starts no git, and never waits for the index."""

import os
from typing import Literal, NamedTuple

from forge_analyzers.base.journal import Journal
from forge_analyzers.base.state import cache_folder
from forge_analyzers.base.text import quote, start_of_file
from forge_analyzers.code.languages import family_of, language_of
from forge_analyzers.code.paths import is_test_file
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.git.location import Location, current_branch
from forge_analyzers.predict.quick import indexed_name_at, quick_tests

_MAX_TESTS = 4
_LOOK_AHEAD = 40  # lines; the rest of a file does not change which definition holds a line


class Note(NamedTuple):
    kind: Literal["loop", "scope", "tests"]
    message: str


class Advice(NamedTuple):
    notes: list[Note]
    symbol: str | None = None  # the definition that is about to be edited


def advise(
    where: Location, path: str, line: int | None, session: str | None, may_parse: bool = True
) -> Advice:
    """`path` is from the root. An open loop displaces everything else.

    A hook has no time to parse, so there the symbol is None unless something has read this text.
    """
    text = start_of_file(os.path.join(where.root, path))
    symbol = _symbol_at(where, path, text, line, may_parse) if line else None
    journal, notes = Journal(where.git_dir), []
    session = journal.session(session)
    if next(journal.read("run", session), None):
        from forge_analyzers.evidence.loops import current_loop

        loop = current_loop(where.root, journal, session)
        if loop.is_open and loop.advice:
            return Advice([Note("loop", loop.advice)], symbol)
    if next(journal.read("task"), None):
        from forge_analyzers.session.stored import newest_task, why_lapsed

        task = newest_task(journal, session)
        if task and not why_lapsed(task, current_branch(where.root, where.git_dir)):
            from forge_analyzers.session.reach import why_outside

            if why := why_outside(where.root, task, path, text):
                notes.append(Note("scope", why))
    if text and family_of(path) and (tests := _tests(where, path, line, symbol)):
        notes.append(Note("tests", tests))
    return Advice(notes, symbol)


def _symbol_at(where: Location, path: str, text: str, line: int, may_parse: bool) -> str | None:
    language = language_of(path)
    if language is None or language.source_view:
        return None
    if language.indexing.skim:
        if indexed := indexed_name_at(where.common_dir, path, text, line):
            return indexed  # which saves loading the reader
        symbols = language.indexing.skim("\n".join(text.split("\n")[: line + _LOOK_AHEAD]))[0]
    else:
        from forge_analyzers.code.syntax.source import kept_outline, outline_of

        try:
            outline = (outline_of if may_parse else kept_outline)(
                text, language, cache_folder(where.common_dir)
            )
        except Unparsed:
            return None
        if outline is None:
            return indexed_name_at(where.common_dir, path, text, line)
        symbols = outline.symbols
    return next((symbol.name for symbol in reversed(symbols) if line in symbol.lines), None) or None


def _tests(where: Location, path: str, line: int | None, symbol: str | None) -> str | None:
    if is_test_file(path, False):
        return None  # whoever edits a test knows which one to run
    tests = quick_tests(where, path, line, symbol, _MAX_TESTS)
    if not tests:
        return None
    from forge_analyzers.predict.command import command_for

    command, subject = command_for(where.root, tests[:_MAX_TESTS]), quote(symbol or path, 120)
    if command is None:
        return f"Likeliest to break by an edit to {subject}: {quote(tests[0].path, 200)}"
    return f"The tests likeliest to break by an edit to {subject} run with: {command}"
