"""An assertion that is left in place, and that can no longer fail its test."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import clip
from forge_analyzers.code.syntax.constructs import (
    Assertion,
    Branch,
    Code,
    Constructs,
    Handler,
    outside_brackets,
    split_at,
    starting_on,
)
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.weakenings.context import TestFile, Weakening
from forge_analyzers.lean.weakenings.skips import skip_lines

_FAILED_CHECKS = Names("*Assertion* *ExpectationNotMet* *ExpectationFailed* *TestFailed* Error")
_PASSES_IT_ON = Names("raise throw rethrow fail* Fail* flunk reject done panic assert* expect*")
_NEVER = (("False",), ("false",), ("0",), ("None",), ("null",), ("nil",), ("not", "True"))


def disarmed_checks(tests: TestFile) -> Iterator[Weakening]:
    """At most one for each test."""
    file = tests.file
    unskipped = skip_lines(file.old, file.before) & file.removed_lines
    for old, new in (*tests.edited(), *tests.edited_support()):
        before, after = _Body(file.old, file.before, old), _Body(file.new, file.after, new)
        if not unskipped.isdisjoint(range(old.line + 1, old.end)):
            continue  # a skip is written in another way
        searches = (_after_an_exit, _caught, _never_reached, _under_a_condition, _never_called)
        lines = [
            _newly(before, after, dict(find(before)), dict(find(after)))
            for find in (*searches, _true_by_construction)
        ]
        lines.append(_fails_less_often(before, after))
        if line := next((line for line in lines if line in file.added_lines), None):
            evidence = clip(file.new.lines[line - 1], 120)
            for test in tests.users_of(new):
                yield Weakening("disarmed", file.path, line, test, evidence)


class _Body(NamedTuple):
    source: Source
    constructs: Constructs
    symbol: Symbol

    @property
    def checks(self) -> list[Assertion]:
        return starting_on(self.constructs.assertions, self.symbol.lines)

    @property
    def branches(self) -> list[Branch]:
        return starting_on(self.constructs.branches, self.symbol.lines)


# Each search yields the assertions that are out of action, with the line that makes them so.
_Found = Iterator[tuple[Assertion, int]]


def _newly(
    before: _Body, after: _Body, was: dict[Assertion, int], now: dict[Assertion, int]
) -> int | None:
    """The line that disarms an assertion which used to work."""
    worked = Counter(check.code for check in before.checks if check not in was)
    works = Counter(check.code for check in after.checks if check not in now)
    idle = Counter(check.code for check in was)
    lost, newly_idle = worked - works, Counter(check.code for check in now) - idle
    for check, line in now.items():
        # It may have gained a message on the way.
        if newly_idle[check.code] and any(set(code) <= set(check.code) for code in lost):
            return line
    return None


def _fails_less_often(before: _Body, after: _Body) -> int | None:
    """Where a test is written as `if wrong { fail }`, the condition gains a further term."""
    old = {branch.condition for branch in before.branches if _inside(branch, before)}
    old -= {branch.condition for branch in after.branches}
    guards = (branch for branch in after.branches if _inside(branch, after))
    return next((branch.line for branch in guards if old.intersection(_terms(branch))), None)


def _terms(branch: Branch) -> list[Code]:
    return [term for side in split_at(branch.condition, "&&") for term in split_at(side, "and")]


def _after_an_exit(body: _Body) -> _Found:
    checks, branches = body.checks, body.branches
    for leaving in starting_on(body.constructs.exits, body.symbol.lines):
        around = [branch for branch in branches if branch.line <= leaving.line <= branch.end]
        # A case that has been checked in its own way may well leave.
        if around and any(around[-1].line <= check.line <= leaving.end for check in checks):
            continue
        reach = leaving.reach or body.symbol.end
        for check in checks:
            is_beside = check.line == leaving.end and check.code[0] not in leaving.code
            if leaving.end < check.line <= reach or (is_beside and len(leaving.code) <= 2):
                yield check, leaving.line


def _caught(body: _Body) -> _Found:
    handlers = starting_on(body.constructs.handlers, body.symbol.lines)
    for handler in handlers if not body.source.language.idioms.errors_are_values else ():
        if _swallows_failures(handler, body):
            for check in body.checks:
                is_chained = handler.guarded and _has(check.code, handler.guarded)
                is_within = handler.start <= check.line < handler.line
                if is_within or is_chained or _has(handler.guarded, check.code):
                    yield check, handler.line
    for outer in body.checks:
        if any(text.startswith("Assertion") for text in outer.code):  # it expects the failure
            yield from ((check, outer.line) for check in body.checks if check.line == outer.end + 1)


def _swallows_failures(handler: Handler, body: _Body) -> bool:
    broad = body.source.language.idioms.broad_errors
    takes = (
        not handler.types or broad.has_any(handler.types) or _FAILED_CHECKS.has_any(handler.types)
    )
    checks_again = any(handler.line < check.line <= handler.end for check in body.checks)
    return takes and not checks_again and not _PASSES_IT_ON.has_any(handler.body)


def _never_reached(body: _Body) -> _Found:
    for branch in body.branches:
        if any(term in _NEVER for term in _terms(branch)):
            yield from ((check, branch.line) for check in _inside(branch, body))


def _under_a_condition(body: _Body) -> _Found:
    """With nothing that is checked otherwise."""
    for branch in body.branches:
        inside = [] if _repeats_a_skip(branch, body) else _inside(branch, body)
        if not any(branch.body_end < check.line <= branch.end for check in body.checks):
            yield from ((check, branch.line) for check in inside)


def _repeats_a_skip(branch: Branch, body: _Body) -> bool:
    """It asks for at least the version below which the test is skipped, as type checkers need."""
    if not body.source.language.idioms.version_tests.has_any(branch.condition):
        return False
    marks = body.constructs.tokens_on(range(body.symbol.start, body.symbol.line))
    opposite = tuple("<" if text in (">", ">=") else text for text in branch.condition)
    return opposite != branch.condition and _has(tuple(token.text for token in marks), opposite)


def _never_called(body: _Body) -> _Found:
    texts = [token.text for token in body.constructs.tokens_on(body.symbol.lines)]
    for check in body.checks:
        host = body.source.symbol_at(check.line)
        is_nested = host and host != body.symbol and host.kind == "function"
        if host and is_nested and not host.annotations and texts.count(host.name) == 1:
            yield check, host.line


def _true_by_construction(body: _Body) -> _Found:
    """What is expected is computed as the result is, or a statement asserts a tuple."""
    bindings = starting_on(body.constructs.bindings, body.symbol.lines)
    keywords = {t.text for t in body.constructs.tokens_on(body.symbol.lines) if t.kind == "keyword"}
    for check in body.checks:
        first, *rest = outside_brackets(check.code)
        is_bracketed = first[0] in keywords and len(rest) == 1 and rest[0][0] == "("
        if is_bracketed and len(split_at(rest[0][1:-1], ",")) > 1:
            yield check, check.line
        for bound in bindings:
            is_compared = bound.name in check.code and bound.end < check.line
            if is_compared and "(" in bound.value and _has(check.code, bound.value):
                yield check, bound.line


def _inside(branch: Branch, body: _Body) -> list[Assertion]:
    within = starting_on(body.checks, range(branch.line, branch.body_end + 1))
    return [check for check in within if not _has(branch.condition, check.code)]


def _has(code: Code, part: Code) -> bool:
    return "\0".join(part) in "\0".join(code)
