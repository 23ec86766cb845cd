"""A comparison of numbers that lets a larger error pass."""

from collections.abc import Iterator

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import clip, name_parts
from forge_analyzers.code.syntax.constructs import (
    Code,
    Constructs,
    names_in,
    outside_brackets,
    split_at,
    starting_on,
)
from forge_analyzers.lean.weakenings.context import TestFile, Weakening
from forge_analyzers.lean.weakenings.values import number_of

_ROUNDING = 1e-4  # an error below this is what floats do, and hides no fault
_MAX_DIGITS = 30
# The words of names, which libraries in every language draw from the same small stock.
_AN_ERROR = Names("abs rel atol rtol tol tolerance delta eps epsilon accuracy margin")
_DIGITS = Names("places decimal digits precision significant ndigits")
_ENDS_WITH_AN_ERROR = Names("near delta epsilon within offset approx approximately minus closeto")
_ENDS_WITH_DIGITS = Names("tobecloseto assertalmostequal round")


def widened_tolerances(tests: TestFile) -> Iterator[Weakening]:
    """At most one for each test."""
    file = tests.file
    for old, new in (*tests.edited(), *tests.edited_support()):
        before, after = _comparisons(file.before, old.lines), _comparisons(file.after, new.lines)
        gone = [code for code in before if code not in after]
        for code, line in after.items():
            if code not in before and gone and (now := _tolerance(code)):
                was = max(gone, key=lambda other: len(set(other) & set(code)))
                if _is_the_same_check(was, code) and now > (_tolerance(was) or _ROUNDING):
                    evidence = f"{_text(file.old.lines, before[was])} became "
                    evidence += _text(file.new.lines, line)
                    for test in tests.users_of(new):
                        yield Weakening("widened", file.path, line, test, evidence)
                    break


def _comparisons(constructs: Constructs, lines: range) -> dict[Code, int]:
    """Assertions, conditions, and variables that are named as a tolerance."""
    found = {check.code: check.line for check in starting_on(constructs.assertions, lines)}
    found |= {branch.condition: branch.line for branch in starting_on(constructs.branches, lines)}
    for bound in starting_on(constructs.bindings, lines):
        if bound.name.lower() not in ("abs", "rel", "delta", "margin"):
            found[bound.name, "=", *bound.value] = bound.line
    return found


def _is_the_same_check(old: Code, new: Code) -> bool:
    names = set(names_in(old))
    return 2 * len(names & set(new)) >= len(names)


def _tolerance(code: Code) -> float | None:
    """The largest error that it names."""
    errors = []
    for index, text in enumerate(code):
        words = name_parts(text) if text.isidentifier() else []
        following = code[index + 1 : index + 3]
        given = number_of(following[1]) if len(following) == 2 else None
        if given is not None and following[0] in ("=", ":") and words:
            errors += [given] if words[-1] in _AN_ERROR else []
            errors += [_of_digits(given)] if words[-1] in _DIGITS else []
        elif words and following[:1] == ("(",):
            errors += _of_call(words, split_at(outside_brackets(code[index + 1 :])[0][1:-1], ","))
            if words[-1] in ("abs", "fabs"):
                errors += _bound_after(outside_brackets(code[index + 1 :])[1:3])
    return max(errors, default=None)


def _of_call(words: list[str], arguments: list[Code]) -> list[float]:
    numbers = [_signed(code) for code in arguments if code]
    values = [code for code in arguments if code and code != ("t",)]
    last, name = numbers[-1] if numbers else None, "".join(words)
    if last is None:
        return []
    if name in _ENDS_WITH_DIGITS:
        return [_of_digits(last)] if len(values) > 1 + ("assert" in words) else []
    if words[-1] in ("within", "offset", "minus") and len(values) == 1:
        return [last]
    if _ENDS_WITH_AN_ERROR.has_any((words[-1], name)):
        return [last] if len(values) > 1 + (words[-1] in ("near", "delta", "epsilon")) else []
    is_equality = words[-1] in ("equal", "equals") and len(values) == 3
    # `assertEquals(a, b, 0.01)` gives an error, and `Assert.Equal(a, b, 2)` digits.
    if is_equality and not values[0][0].startswith('"'):
        return [_of_digits(last) if words == ["equal"] and values[-1][0].isdigit() else last]
    return []


def _signed(code: Code) -> float | None:
    number = number_of(code[-1]) if code[:-1] in ((), ("-",)) else None
    return -number if number and len(code) > 1 else number


def _bound_after(pieces: list[Code]) -> list[float]:
    if len(pieces) == 2 and pieces[0][0] in ("<", "<=", ">", ">="):
        return [bound] if (bound := number_of(pieces[1][0])) is not None else []
    return []


def _of_digits(digits: float) -> float:
    return float(10 ** -max(min(digits, _MAX_DIGITS), -_MAX_DIGITS))


def _text(lines: list[str], number: int) -> str:
    return clip(lines[number - 1].strip(), 70)
