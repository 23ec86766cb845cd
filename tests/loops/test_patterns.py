"""Longer histories than are worth running: each run is a dict of the failing tests' errors."""

import pytest

from forge_analyzers.evidence.loops import detect
from forge_analyzers.evidence.runs import CodePlace, Failed, Run


def state(history, trees=None, lines=None):
    runs = []
    for n, errors in enumerate(history):
        site = CodePlace("test_a.py", lines[n] if lines else 5, None)
        runs.append(
            Run(
                str(n),
                "pytest",
                "failed",
                tree=trees[n] if trees else str(n),
                signature=repr(errors),
                executed=10,
                failing=len(errors),
                failures=[Failed("test_a.py", name, error, site) for name, error in errors.items()],
                edits=[CodePlace("a.py", 1, "fee")],
                retests=[run.id for run in runs],
            )
        )
    return detect(runs, 3).state


def values(given, form="AssertionError: assert {} == 7"):
    return [{"a": form.format(value)} for value in given]


def failing(*sets):
    return [dict.fromkeys(names, "KeyError: 1") for names in sets]


@pytest.mark.parametrize(
    "form",
    [
        "AssertionError: assert {0} == 7\n where {0} = fee(100)",
        "expect(received).toBe(expected) Expected: 7 Received: {}",
        "Fee(100) = {}, want 7",
        "AssertionFailedError: expected: <7> but was: <{}>",
    ],
)
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ((1, 9, 2, 12, 3), "clear"),
        ((1, 9, 2, 12, 3, 40), "stuck"),
        ((10, 20, 30, 40, 50, 60), "stuck"),
        ((90, 50, 30, 20, 12, 9, 8), "clear"),
        ((100, -40, 30, 4, 12, 5, 10), "clear"),
    ],
)
def test_wrong_values(form, given, expected):
    assert state(values(given, form)) == expected


def test_a_later_assertion_is_progress():
    assert state(values((1, 9, 2, 12, 3, 40)), lines=[5, 5, 5, 6, 6, 6]) == "clear"


def test_errors_of_different_kinds_are_not_wrong_values():
    assert state([{"a": f"{kind}Error: no"} for kind in "ABCDEFGH"]) == "clear"


@pytest.mark.parametrize("length", range(2, 7))
def test_a_cycle_takes_two_rounds(length):
    history = failing(*"abcdef"[:length]) * 2
    assert (state(history[:-1]), state(history)) == (
        "repeating",
        "oscillating",
    )


@pytest.mark.parametrize(
    ("sets", "expected"),
    [
        (("a", "a", "a", "ab", "ac", "abc"), "stuck"),
        (("ab", "ab", "ab", "abc", "a"), "clear"),
        (("a", "a", "a", "b"), "clear"),
        (("a", "abc", "ab"), "clear"),
        (("a", "b", "a", "b", "abc"), "oscillating"),
    ],
)
def test_getting_worse(sets, expected):
    assert state(failing(*sets)) == expected
