"""Error handlers that hide a failure, and import shims."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.text import name_parts
from forge_analyzers.code.syntax.constructs import (
    Call,
    Code,
    Constructs,
    Handler,
    outside_brackets,
    starting_on,
)
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.files import ChangedFile

_NOTHING = ("", "pass", "...", "()", "Unit")
_LEAVES_LOOP = ("continue", "break", "next")
_BLANK_VALUES = (
    *("None", "null", "nil", "undefined", "False", "false", "True", "true", "0", "1", "-1"),
    *("", "[]", "()", "{}", "({})", '""'),
)
_GIVES_NOTICE = ("raise", "throw", "exit", "abort", "warn", "warnings")
_PROBING = ("is", "has", "can", "try", "safe", "supports", "maybe", "del")
_ANSWERS_WITH_NOTHING = ("null", "none", "quietly")
_TELEMETRY = {"telemetry", "analytics", "metrics", "track", "posthog", "sentry", "gtag", "beacon"}
_INCIDENTAL = _TELEMETRY | set(
    "abort aclose cancel cleanup close destroy disconnect dispose kill release rm rmdir rmtree"
    " shutdown teardown terminate unlink unsubscribe clipboard focus prefetch preload play"
    " format".split()
)
# What these lose by failing is a hint, or is made good the next time.
_NOTICES = set(
    "notify notification notifications unread seen viewed views impression toast typing presence"
    " heartbeat keepalive ping log vibrate haptic".split()
)
_REAL_WORK = {"save", "update", "delete", "remove", "settings", "preferences", "in", "out"}
_POLLS = {"polling", "heartbeat"}
# These fail on a malformed value or a missing facility, and the default is the answer.
_READS_A_VALUE = {"url", "uri", "date", "intl", "locale", "storage", "decode"}
# Beside one of those, these only convert what it reads or writes.
_CONVERTS = {"parse", "stringify", "loads", "dumps", "number", "string", "int", "str", "array"}
_ASKS = {"is", "has", "can"}  # and these only ask about it
_LOGS = {"logger", "logging"}  # a failure to log has nowhere to be reported
_NO_VALUE = ("None", "null", "nil", "undefined")
_READS_A_BODY = (("json", "(", ")"), ("text", "(", ")"))
_NEXT_LINES = 3
LINES_ABOVE = 3  # within which a comment introduces the guarded code


class Shim(NamedTuple):
    lines: range
    names: frozenset[str]  # what it binds
    modules: frozenset[str]
    by_version: bool  # it chooses an import, and does not try one


def takes_any_error(handler: Handler, language: Language) -> bool:
    return not handler.types or language.idioms.broad_errors.has_any(handler.types)


def gives_up(handler: Handler, language: Language) -> bool:
    """Whether it does nothing, or only gives a blank value."""
    written = "".join(handler.body)
    if written in _NOTHING:
        return True
    if language.idioms.errors_are_values:
        return False
    return written in _LEAVES_LOOP or "".join(_value_given(handler.body)) in _BLANK_VALUES


def carries_on(handler: Handler, language: Language) -> bool:
    """Whether the program goes on as if nothing had happened, at most after a line in a log."""
    if language.idioms.errors_are_values:
        return False
    pieces = outside_brackets(handler.body)
    opening = next((n for n, piece in enumerate(pieces) if piece[0] == "("), 0)
    callee = "".join(piece[0] for piece in pieces[:opening])
    if callee in language.idioms.log_calls or callee in language.idioms.print_calls:
        handler = handler._replace(body=tuple(text for p in pieces[opening + 1 :] for text in p))
    return gives_up(handler, language)


def is_incidental(handler: Handler, file: ChangedFile) -> bool:
    """Whether what may fail is no part of the work: clean-up, telemetry, display, a probe."""
    function = file.new.owner_at(handler.line)
    own_name = name_parts(function.name) if function else []
    if own_name and (own_name[0] in _PROBING or own_name[-1] in _ANSWERS_WITH_NOTHING):
        return True
    above = starting_on(file.after.comments, range(handler.start - LINES_ABOVE, handler.end + 1))
    if any(re.search(r"(?i)fire.and.forget", comment.text) for comment in above):
        return True
    # In `with suppress(...)`, the guarded code comes after the handler.
    called = [
        set(name_parts(call.callee))
        for call in starting_on(file.after.calls, range(handler.start, handler.end + _NEXT_LINES))
        if call.name in handler.guarded
        or (call.line <= handler.line and call.name not in handler.heading)
    ]
    harmless = _INCIDENTAL | _READS_A_VALUE
    beside = harmless | _CONVERTS | _ASKS
    if any(words & harmless for words in called) and all(words & beside for words in called):
        return True
    around = {*own_name, *name_parts(stem_of(file.path))}
    return bool(around & (_INCIDENTAL | _LOGS)) or any(words & _TELEMETRY for words in called)


def is_a_side_errand(handler: Handler, file: ChangedFile) -> bool:
    """Whether all that may fail is a notice or a counter, or one round of a poll."""
    calls = file.after.calls
    timers = (call for call in calls if call.line <= handler.start and handler.end <= call.end)
    if any(name_parts(call.name) == ["set", "interval"] for call in timers):
        return True
    function = file.new.owner_at(handler.line)
    if function and _POLLS.intersection(name_parts(function.name)):
        return True
    guarded = starting_on(calls, range(handler.start, handler.line + 1))
    guarded = [call for call in guarded if call.name in handler.guarded]
    passed = {text for call in guarded for argument in call.arguments for text in argument}
    errands = [call for call in guarded if call.name not in passed]
    return bool(errands) and all(_gives_a_notice(call) for call in errands)


def _gives_a_notice(call: Call) -> bool:
    words = set(name_parts(call.callee))
    # To delete a notification, or to log in, is work like any other.
    return bool(words & _NOTICES or {"mark", "read"} <= words) and words.isdisjoint(_REAL_WORK)


def is_an_answer(handler: Handler, file: ChangedFile) -> bool:
    """Whether its blank value tells other code of the failure. An empty list does not."""
    if handler.body[:1] == ("return",):
        value = "".join(handler.body[1:])
        steps = set(pairwise(handler.guarded))
        says_whether = value in ("false", "False") and any(a == "return" for a, _ in steps)
        called = [name for name, after in pairwise(handler.guarded) if after == "("]
        only_parses = called == ["parse"]  # and "no value" is what malformed text has
        return says_whether or (value in _NO_VALUE and (only_parses or ("return", value) in steps))
    following = starting_on(file.after.branches, range(handler.end, handler.end + _NEXT_LINES + 1))
    tested = {text for branch in following for text in branch.condition}
    # A response's body is often read only for the details of a failure.
    return any(
        binding.name in tested or handler.guarded[-3:] in _READS_A_BODY
        for binding in file.after.bindings
        if binding.value and binding.line == handler.start and handler.end <= binding.end
    )


def shims(source: Source, constructs: Constructs) -> Iterator[Shim]:
    """Imports that are tried, or chosen by version, with something else to fall back on."""
    language = source.language
    tried = [
        (range(handler.start, handler.end + 1), False)
        for handler in constructs.handlers
        if language.idioms.import_errors.has_any(handler.types)
    ]
    chosen = [
        (range(branch.line, branch.end + 1), True)
        for branch in constructs.branches
        if branch.end > branch.body_end and language.idioms.version_tests.has_any(branch.condition)
    ]
    for lines, by_version in tried + chosen:
        entries = [entry for entry in source.imports if entry.start in lines]
        gives_notice = any(token.text in _GIVES_NOTICE for token in constructs.tokens_on(lines))
        if entries and not gives_notice:
            names = frozenset(entry.alias or entry.name or entry.module for entry in entries)
            yield Shim(lines, names, frozenset(entry.module for entry in entries), by_version)


def _value_given(body: Code) -> Code:
    """What a body of one `return` or one assignment gives; otherwise the body itself."""
    if body[0] == "return":
        return body[1:]
    target = body[: body.index("=")] if "=" in body else ("(",)
    return body if "(" in target else body[len(target) + 1 :]
