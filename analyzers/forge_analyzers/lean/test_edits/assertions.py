"""A test that still runs, and checks less: an assertion is gone, looser or unable to fail."""

from collections import Counter
from collections.abc import Iterator

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import clip, name_parts
from forge_analyzers.code.syntax.constructs import (
    Assertion,
    Branch,
    Code,
    Constructs,
    is_literal,
    names_in,
    starting_on,
)
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.test_edits.comparison import (
    Sort,
    Surroundings,
    TestFile,
    Weakening,
    words_in,
)
from forge_analyzers.lean.test_edits.skips import skip_lines
from forge_analyzers.lean.test_edits.strength import Strength, strength_of, tolerance_of

_ROUNDING = 1e-4  # an error below this is what floats do, and hides no fault
# What people put where an assertion was.
_STAND_INS = {"pass", "_", "print", "console", "log", "Log", "Logf", "warn", "warnings"}
_FAILURES = {"err", "error", "throw", "throws", "raises", "rejects"}
_FAILED_CHECKS = Names("*Assertion* *ExpectationNotMet* *ExpectationFailed* *TestFailed* Error")
_PASSES_IT_ON = Names("raise throw rethrow fail* Fail* flunk reject done panic assert* expect*")
# In the name of a test that means to compare a thing with itself.
_ABOUT_SAMENESS = Names("same stable determin* idempot* consistent* reflex* eq* hash* cach* ident*")
_NO_VALUE = {";", "None", "undefined", "Ok", "(", ")"}

_Found = tuple[Sort, int, str]  # with its line and its evidence


class _Version:
    """A test, a table or a helper, on one side of the change."""

    def __init__(self, source: Source, constructs: Constructs, symbol: Symbol) -> None:
        self.source, self.constructs, self.symbol = source, constructs, symbol
        self.checks = starting_on(constructs.assertions, symbol.lines)
        self.branches = starting_on(constructs.branches, symbol.lines)
        self.words = words_in([source.code_of(symbol)])

    @property
    def steps(self) -> int:
        """The number of its lines that call something, other than in an assertion."""
        calling = {call.line for call in starting_on(self.constructs.calls, self.symbol.lines)}
        return len(calling.difference(*(range(c.line, c.end + 1) for c in self.checks)))

    def checks_not_in(self, other: "_Version") -> list[Assertion]:
        known = {_without_commas(check.code) for check in other.checks}
        return [check for check in self.checks if _without_commas(check.code) not in known]

    def strength(self, check: Assertion) -> Strength:
        return strength_of(check.code, self.source.language)

    def text(self, first: int, last: int = 0) -> str:
        lines = self.source.code[first - 1 : max(first, last)]
        return clip(" ".join(line.strip() for line in lines), 70)


def weakened_assertions(tests: TestFile, surroundings: Surroundings) -> Iterator[Weakening]:
    """At most one for each test."""
    file = tests.file
    for old, new in tests.edited:
        before, after = _Version(file.old, file.before, old), _Version(file.new, file.after, new)
        is_a_test = new.qualified in tests.after
        found = (
            _widened(before, after)
            or (is_a_test and _loosened(before, after, surroundings))
            or (is_a_test and _removed(tests, before, after, surroundings))
            or (is_a_test and _disarmed(before, after, file.added_lines))
            or _cut(tests, before, after, surroundings)
        )
        if found:
            sort, line, evidence = found
            yield from (Weakening(sort, file.path, line, t, evidence) for t in tests.users_of(new))


def why_unable_to_fail(source: Source, constructs: Constructs, symbol: Symbol) -> int | None:
    """For a test with assertions, none of which can fail, the line that first shows it."""
    test = _Version(source, constructs, symbol)
    body = (text for text in source.code[symbol.line : symbol.end] if text.strip())
    first = next(body, "")
    plain_return = first.removesuffix(first.lstrip()) + "return"  # a deeper one has a condition
    exits = _after_an_exit(test)
    idle = {check: n for check, n in exits if source.code[n - 1].rstrip("; ") == plain_return}
    idle |= _caught(test)
    if not _ABOUT_SAMENESS.has_any(name_parts(symbol.name)):
        idle |= {c: c.line for c in test.checks if test.strength(c) == Strength.ALWAYS}
    if not test.checks or len(idle) < len(test.checks):
        return None
    in_checks = {line for check in test.checks for line in range(check.line, check.end + 1)}
    tokens = constructs.tokens_on(range(symbol.line + 1, symbol.end + 1))
    other_names = (token.text for token in tokens if token.line not in in_checks)
    is_skipped = not skip_lines(source, constructs).isdisjoint(symbol.lines)
    return None if is_skipped or _PASSES_IT_ON.has_any(other_names) else min(idle.values())


def _loosened(before: _Version, after: _Version, surroundings: Surroundings) -> _Found | None:
    """An exact check gave way to a weak one, and no strong one makes up for it."""
    gone, came = _gone(before, after, surroundings), after.checks_not_in(before)
    if not (gone and came):
        return None
    lost, weakest = max(gone, key=before.strength), min(came, key=after.strength)
    was, now = before.strength(lost), after.strength(weakest)
    exact_gone = [check for check in gone if before.strength(check) == Strength.EXACT]
    strong_came = [check for check in came if after.strength(check) > Strength.PARTIAL]
    if now == Strength.ALWAYS:
        is_looser = min(map(before.strength, gone)) > now
    elif len(came) > len(gone) or not {"True", "true"}.isdisjoint(lost.code):
        is_looser = False  # one check was split into several, or `== True` was dropped
    elif now == Strength.VAGUE and len(gone) == 1:
        is_looser = was in (Strength.PARTIAL, Strength.EXACT)
    else:
        weak_gone = [check for check in gone if before.strength(check) <= Strength.PARTIAL]
        more_weak = len(came) - len(strong_came) > len(weak_gone)
        is_looser = more_weak and len(strong_came) < len(exact_gone)
    # Along with the code, a test may come to expect another result, or a failure.
    new = set(weakest.code) - {text for check in gone for text in check.code}
    new.discard('""')  # "anything but empty" is no result
    expects_another = any(is_literal(text) or _FAILURES & {*name_parts(text)} for text in new)
    expects_another &= new.isdisjoint(("or", "||"))
    if not is_looser or (
        now == Strength.PARTIAL and expects_another and surroundings.changes_behaviour
    ):
        return None
    old_text, new_text = before.text(lost.line, lost.end), after.text(weakest.line, weakest.end)
    return "loosened", weakest.line, f"{old_text} became {new_text}"


def _removed(
    tests: TestFile, before: _Version, after: _Version, surroundings: Surroundings
) -> _Found | None:
    # New words mean that a helper, a table or a loop may have taken the check over.
    if after.checks_not_in(before) or after.words - before.words - _STAND_INS:
        return None
    lost_a_step = after.checks and after.steps < before.steps
    for check in _gone(before, after, surroundings):
        words = words_in(check.code)
        follows_the_code = lost_a_step and not words.isdisjoint(surroundings.reworked_names)
        is_explained = follows_the_code or words <= surroundings.added_words
        # A vague check adds nothing to the others, so it matters only as the last.
        if not is_explained and (before.strength(check) > Strength.VAGUE or not after.checks):
            return "removed", tests.now_at(check.line), before.text(check.line, check.end)
    return None


def _gone(before: _Version, after: _Version, surroundings: Surroundings) -> list[Assertion]:
    """The checks that went, other than those of code that went too."""
    gone = before.checks_not_in(after)
    return [check for check in gone if words_in(check.code).isdisjoint(surroundings.retired_words)]


def _widened(before: _Version, after: _Version) -> _Found | None:
    was, now = _comparisons(before), _comparisons(after)
    gone = [code for code in was if code not in now]
    for code, line in now.items() if gone else ():
        if code not in was and (allowed := tolerance_of(code)):
            old = max(gone, key=lambda other: len(set(other) & set(code)))
            names = set(names_in(old))
            is_the_same_check = 2 * len(names & set(code)) >= len(names)
            if is_the_same_check and allowed > (tolerance_of(old) or _ROUNDING):
                return "widened", line, f"{before.text(was[old])} became {after.text(line)}"
    return None


def _comparisons(version: _Version) -> dict[Code, int]:
    """Assertions, conditions and the variables that may hold a tolerance, each with its line."""
    found = {check.code: check.line for check in version.checks}
    found |= {branch.condition: branch.line for branch in version.branches}
    for bound in starting_on(version.constructs.bindings, version.symbol.lines):
        if bound.name.lower().endswith(("tolerance", "tol", "eps", "epsilon")):
            found[bound.name, "=", *bound.value] = bound.line
    return found


def _cut(
    tests: TestFile, before: _Version, after: _Version, surroundings: Surroundings
) -> _Found | None:
    """A table of cases lost rows, and nothing else changed: no test gained them, and no code."""
    if after.words - before.words:
        return None
    tables = starting_on(after.constructs.listings, after.symbol.lines)
    kept = {_without_commas(row) for table in tables for row in table.items}
    in_marks = {row for table in tables if table.end < after.symbol.line for row in table.items}
    old_tables = starting_on(before.constructs.listings, before.symbol.lines)
    edited = {row for t in tables for row in t.items} - {row for t in old_tables for row in t.items}
    for table in old_tables:
        for row in table.items:
            values = [text for text in row if is_literal(text)]
            is_in_a_mark = table.end < before.symbol.line and not in_marks.isdisjoint(table.items)
            is_a_case = len(values) > 1 or is_in_a_mark
            if is_a_case and values and _without_commas(row) not in kept:
                is_moved = words_in(values) <= surroundings.added_words
                has_grown = any(len(new) > len(row) and {*row} <= {*new, ","} for new in edited)
                if not (is_moved or has_grown or surroundings.changes_behaviour):
                    return "cut", tests.now_at(table.end), clip(" ".join(row), 100)
    return None


def _disarmed(before: _Version, after: _Version, added: frozenset[int]) -> _Found | None:
    """An added line keeps an assertion that used to work from failing the test."""
    inside = range(before.symbol.line + 1, before.symbol.end)
    if not skip_lines(before.source, before.constructs).isdisjoint(inside):
        return None  # a skip may have been written in another way
    was_idle, idle = dict(_idle_checks(before)), dict(_idle_checks(after))
    worked = Counter(check.code for check in before.checks if check not in was_idle)
    lost = worked - Counter(check.code for check in after.checks if check not in idle)
    for check, line in idle.items():
        # It may have gained a message on the way.
        if line in added and any(set(code) <= set(check.code) for code in lost):
            return "disarmed", line, clip(after.source.lines[line - 1], 120)
    return None


def _idle_checks(test: _Version) -> Iterator[tuple[Assertion, int]]:
    """The assertions that may not run, or whose failure is caught, with the line that does it."""
    for branch in test.branches:
        has_another_arm = starting_on(test.checks, range(branch.body_end + 1, branch.end + 1))
        if has_another_arm or _is_known_to_hold(branch, test):
            continue
        is_never = branch.condition[:1] in (("false",), ("False",))
        for check in starting_on(test.checks, range(branch.line, branch.body_end + 1)):
            # In `if got != 5 { fail }` the condition is itself the check.
            if is_never or not test.source.language.idioms.errors_are_values:
                yield check, branch.line
    yield from _after_an_exit(test)
    yield from _caught(test)
    texts = [token.text for token in test.constructs.tokens_on(test.symbol.lines)]
    for check in test.checks:
        host = test.source.symbol_at(check.line)
        is_nested = host and host != test.symbol and host.kind == "function"
        if host and is_nested and not host.annotations and texts.count(host.name) == 1:
            yield check, host.line  # nothing calls the function that holds it
        for bound in starting_on(test.constructs.bindings, test.symbol.lines):
            # What it expects is worked out just as the result is.
            is_compared = bound.end < check.line and bound.name in check.code
            if is_compared and "(" in bound.value and _has(check.code, bound.value):
                yield check, bound.line


def _caught(test: _Version) -> Iterator[tuple[Assertion, int]]:
    idioms = test.source.language.idioms
    for handler in starting_on(test.constructs.handlers, test.symbol.lines):
        types = handler.types
        is_broad = not types or idioms.broad_errors.has_any(types)
        catches = is_broad or _FAILED_CHECKS.has_any(types)
        checks_again = starting_on(test.checks, range(handler.line + 1, handler.end + 1))
        passes_it_on = checks_again or _PASSES_IT_ON.has_any(handler.body)
        if catches and not passes_it_on and not idioms.errors_are_values:
            for check in test.checks:
                is_chained = handler.line == check.end or _has(handler.guarded, check.code)
                if is_chained or handler.start <= check.line < handler.line:
                    yield check, handler.line


def _after_an_exit(test: _Version) -> Iterator[tuple[Assertion, int]]:
    for leaving in starting_on(test.constructs.exits, test.symbol.lines):
        # One that gives a value, or ends an arm of a `switch`, is a stand-in's and not the test's.
        in_an_arm = any(
            arm.line <= leaving.line <= arm.end for arm in test.constructs.choices if not arm.is_row
        )
        if in_an_arm or not _NO_VALUE.issuperset(leaving.code[1:]):
            continue
        around = [branch for branch in test.branches if branch.line <= leaving.line <= branch.end]
        if around:
            # A case that has been checked in its own way may well leave.
            checked = starting_on(test.checks, range(around[-1].line, leaving.end + 1))
            if checked or _is_known_to_hold(around[-1], test):
                continue
        skipped = range(leaving.end, (leaving.reach or test.symbol.end) + 1)
        yield from ((check, leaving.line) for check in starting_on(test.checks, skipped))


def _is_known_to_hold(branch: Branch, test: _Version) -> bool:
    """It repeats an earlier assertion or a mark, as type checkers need it to."""
    earlier = {text for check in test.checks if check.end < branch.line for text in check.code}
    marks = test.constructs.tokens_on(range(test.symbol.start, test.symbol.line))
    earlier |= {token.text for token in marks}
    tokens = test.constructs.tokens_on(range(branch.line, branch.line + 1))
    names = {t.text for t in tokens if t.kind == "name" and t.text in branch.condition}
    return bool(names) and names <= earlier


def _without_commas(code: Code) -> Code:
    return tuple(text for text in code if text != ",")


def _has(code: Code, part: Code) -> bool:
    return "\0".join(part) in "\0".join(code)
