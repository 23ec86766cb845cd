"""An expected value that changes while the code and the test's input stay as they were."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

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
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.behaviour import changes_behaviour
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.segments import cut_segments
from forge_analyzers.lean.weakenings.context import TestFile, Weakening
from forge_analyzers.lean.weakenings.strength import chain_of
from forge_analyzers.lean.weakenings.tables import rows_of
from forge_analyzers.lean.weakenings.values import ANSWERS, constant_in, values_in

_SNAPSHOTS = Names("*.snap *.ambr *.golden *.approved.* *.verified.* *.snapshot")
_EXPECTED = Names("expect* want* exp out output result")
_COMPARISONS = ("==", "===", "!=", "!==", "is", "in")
_FAILURES = {"raises", "throws"}
_WRAPPERS = ("approx", "eq", "to_string", "to_owned", "into", "from")
_DENIALS = {"not", "false", "falsy", "refute"}
_AFFIRMATIONS = {"true", "truthy", "assert", "ok", "to"}


class _Expectation(NamedTuple):
    subject: Code  # what is checked
    value: tuple[str, ...]
    whole: Code
    line: int


def new_expectations(files: list[ChangedFile]) -> list[Weakening]:
    edited = [TestFile(f) for f in files if f.holds_tests and f.removed_lines and f.added_lines]
    found = [weakening for tests in edited for weakening in _in_file(tests)]
    if not any(file.holds_tests for file in files):
        found += [_of_snapshot(f) for f in files if f.path in _SNAPSHOTS and f.removed_lines]
    return [] if not found or _changes_results(files, found) else found


def _changes_results(files: list[ChangedFile], found: list[Weakening]) -> bool:
    """Code, dependencies, and the helpers and data of tests may each account for a new value."""
    reported = {weakening.path for weakening in found}
    others = [file for file in files if file.path not in _SNAPSHOTS and file.kind != "docs"]
    for file in others:
        if file.kind == "lock" or (file.kind == "test" and not file.new.parsed):
            return True
        may_help = file.kind == "test" and file.status != "added" and file.path not in reported
        if may_help and TestFile(file).edited_support():
            return True
    product = [file for file in others if file.status != "added" or file.kind == "source"]
    return any(map(changes_behaviour, cut_segments(product)))


def _of_snapshot(file: ChangedFile) -> Weakening:
    hunk = next(hunk for hunk in file.hunks if hunk.removed)
    evidence = _became(hunk.removed[0], hunk.added[0] if hunk.added else "nothing")
    return Weakening("revalued", file.path, max(hunk.new_start, 1), None, evidence)


def _in_file(tests: TestFile) -> list[Weakening]:
    file, found = tests.file, []
    support = tests.edited_support()
    for old, new in (*support, *tests.edited()):
        pairs = _changed(file, old, new)
        if not pairs and (old, new) in support:
            return []
        for was, now in pairs[:1]:
            pair = _first_difference(file, was.line, now.line)
            values = tuple(value for value in now.value if value not in (*was.value, *ANSWERS))
            found += [
                Weakening("revalued", file.path, pair[0], test, pair[1], values=values)
                for test in tests.users_of(new)
            ]
    return found


def _first_difference(file: ChangedFile, old_line: int, new_line: int) -> tuple[int, str]:
    old_line = min((line for line in file.removed_lines if line >= old_line), default=old_line)
    new_line = min((line for line in file.added_lines if line >= new_line), default=new_line)
    return new_line, _became(file.old.lines[old_line - 1], file.new.lines[new_line - 1])


def _became(old: str, new: str) -> str:
    return f"{clip(old.strip(), 70)} became {clip(new.strip(), 70)}"


def _changed(
    file: ChangedFile, old: Symbol, new: Symbol
) -> list[tuple[_Expectation, _Expectation]]:
    """None unless the rest of the test is as it was."""
    before = [*_expectations(file.old, file.before, old)]
    after = [*_expectations(file.new, file.after, new)]
    if [each.subject for each in before] != [each.subject for each in after]:
        return []
    pairs = [(was, now) for was, now in zip(before, after, strict=True) if was.value != now.value]
    rest_before = _rest(file.before, old, [was for was, _ in pairs])
    return pairs if rest_before == _rest(file.after, new, [now for _, now in pairs]) else []


def _rest(constructs: Constructs, test: Symbol, changed: list[_Expectation]) -> Counter[str]:
    tokens = Counter(t.text for t in constructs.tokens_on(test.lines) if t.kind != "mark")
    return tokens - Counter(text for each in changed for text in each.whole)


def _expectations(source: Source, constructs: Constructs, test: Symbol) -> Iterator[_Expectation]:
    checks = starting_on(constructs.assertions, test.lines)
    compared = set()
    for branch in starting_on(constructs.branches, test.lines):  # `if got != 5 { fail }`
        failures = starting_on(checks, range(branch.line, branch.body_end + 1))
        if failures and len(sides := _sides(branch.condition)) == 2:
            checks = [check for check in checks if check not in failures]
            compared.update(sides)
            yield _of_operands(sides, (), branch.condition + branch.body, branch.line)
    for check in checks:
        matchers, groups = chain_of(check.code)
        arguments = [part for group in groups for part in split_at(group, ",") if part]
        arguments = [argument for argument in arguments if argument != ("t",)]
        arguments = [argument for argument in arguments if not _is_a_time_to_wait(argument)]
        words = [word for name in matchers for word in name_parts(name)]
        if arguments and set(words) <= _AFFIRMATIONS | _DENIALS | {"self", "this", "is"}:
            arguments = arguments[:1]  # the rest is a message
        if arguments and not _FAILURES.isdisjoint(words) and not values_in(arguments[0]):
            errors = tuple(name for name in names_in(arguments[0]) if name[0].isupper())
            if errors and "(" not in arguments[0][1:]:
                yield _Expectation(sum(arguments[1:], ()), errors, check.code, check.line)
                continue
        operands = [side for argument in arguments[:2] for side in _sides(argument)]
        compared.update(operands)
        yield _of_operands(operands, tuple(words), check.code, check.line)
    for bound in starting_on(constructs.bindings, test.lines):
        is_expected = (bound.name,) in compared or name_parts(bound.name)[:1] in (
            ["expected"],
            ["want"],
        )
        if is_expected and _is_a_value(bound.value):
            yield _Expectation((bound.name,), _value(bound.value), bound.value, bound.line)
    for row in rows_of(source, constructs, test):
        if expectation := _of_row(row.code, row.line):
            yield expectation


def _is_a_time_to_wait(argument: Code) -> bool:
    return names_in(argument) == ["timeout"] and not {":", "="}.isdisjoint(argument)


def _sides(code: Code) -> list[Code]:
    sides = [code]
    for comparison in _COMPARISONS:
        sides = [side for part in sides for side in split_at(part, comparison) if side]
    return sides


def _of_operands(operands: list[Code], words: Code, whole: Code, line: int) -> _Expectation:
    """To deny a check is to expect the other answer."""
    denials = sum(word in _DENIALS for word in words)
    denials += sum(operand[0] in ("not", "!") for operand in operands)
    operands = [operand[1:] if operand[0] in ("not", "!") else operand for operand in operands]
    subject = tuple(text for code in operands if not _is_a_value(code) for text in code)
    value = tuple(text for code in operands if _is_a_value(code) for text in _value(code))
    matcher = tuple(word for word in words if word not in _DENIALS | _AFFIRMATIONS)
    if not subject:
        return _Expectation(whole, (), whole, line)
    return _Expectation(subject + matcher, value + ("false",) * (denials % 2), whole, line)


def _of_row(row: Code, line: int) -> _Expectation | None:
    """The field that is named as expected, or where none has a name, the last."""
    inner = row
    while (pieces := outside_brackets(inner)) and len(split_at(inner, ",")) == 1:
        if len(pieces[-1]) == 1:
            return None
        inner = pieces[-1][1:-1]
    fields = [field for field in split_at(inner, ",") if field]
    labelled = [field for field in fields if field[1:2] in ((":",), ("=",))]
    expected = [f for f in labelled if _EXPECTED.has_any(name_parts(f[0].strip('"'))[:1])]
    if not expected and len(fields) - len(labelled) > 1:
        expected = [field for field in fields if field not in labelled][-1:]
    subject = tuple(text for field in fields if field not in expected for text in field)
    return _Expectation(subject, _value(sum(expected, ())), row, line) if expected else None


def _is_a_value(code: Code) -> bool:
    """Not the result of a call, which is what a test checks, unless that only wraps a value."""
    called = (name for name, after in pairwise(code) if after == "(")
    wraps = all(name[0].isupper() or name in _WRAPPERS for name in names_in(called))
    # The module that a wrapper comes from is no variable.
    plain = code[2:] if code[1:3] == (".", "approx") else code
    return wraps and (constant_in(plain) is not None or code in (("[", "]"), ("{", "}")))


def _value(code: Code) -> tuple[str, ...]:
    if "approx" in code[:3]:  # without its tolerance
        code = split_at(outside_brackets(code)[-1][1:-1], ",")[0]
    return tuple(
        value
        for text in code
        for value in ([text.lower()] if text.lower() in (*ANSWERS, "-") else values_in([text]))
    )
