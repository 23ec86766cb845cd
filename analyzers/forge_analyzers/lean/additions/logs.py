"""Calls that log or print."""

from collections.abc import Iterable, Iterator

from forge_analyzers.base.text import name_parts
from forge_analyzers.code.syntax.constructs import Call, starting_on
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.lean.additions.added import Added, Standing
from forge_analyzers.lean.additions.survey import Survey
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.speaking import is_a_program, stands_alone

_TROUBLE = {"error", "exception", "warn", "warning", "fatal", "fatalf", "critical", "err", "stderr"}


def find(survey: Survey) -> Iterator[Added]:
    for file in survey.code:
        before, after = (_speaking(c.calls, file.language) for c in (file.before, file.after))
        # A call that is reworded is not new.
        new = starting_on(after, survey.fresh(file)) if len(after) > len(before) else []
        known = {call.arguments[:1] for call in before}
        for call in new:
            if call.arguments[:1] in known:
                continue
            span = range(call.line, call.end + 1)
            woven = not stands_alone(call, file.after.tokens_on(span))
            is_routine = survey.is_large and call.callee not in file.language.idioms.print_calls
            is_expected = is_routine or _is_expected(file, call)
            standing = Standing.ACCOUNTED if is_expected else Standing.UNASKED
            lines = file.added_lines.intersection(span)
            yield Added("log", call.callee, file, call.line, lines, standing, (), woven)


def _speaking(calls: Iterable[Call], language: Language) -> list[Call]:
    return [
        call
        for call in calls
        if call.callee in language.idioms.log_calls or call.callee in language.idioms.print_calls
        if "logger" not in name_parts(call.name)  # `getLogger` says nothing
    ]


def _is_expected(file: ChangedFile, call: Call) -> bool:
    """It reports a failure, or stands where speaking is the habit or the job."""
    in_handler = any(h.line <= call.line <= h.end for h in file.after.handlers)
    if in_handler or not _TROUBLE.isdisjoint(name_parts(call.callee)):
        return True
    if file.language.is_shell or file.status == "added":
        return True
    if is_a_program(file) and call.callee in file.language.idioms.print_calls:
        return True
    alike = [
        old
        for old in _speaking(file.old.constructs.calls, file.language)
        if old.callee == call.callee
    ]
    return len(alike) > 2
