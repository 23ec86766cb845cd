"""A test, or a test or lint setting, that now lets more through.

Finds:

- an assertion that is removed, commented out or loosened (`== 3` to `is not None`);
- an assertion that stays but cannot fail the test: it comes after a new `return`, stands under a
  new condition, or has its failure caught;
- a tolerance that is widened, and cases that are cut from a test's table;
- an expected value or a snapshot that changes, though no code does;
- a skip or expected failure added to a test that ran before, as a mark, a call, an option or a
  hook of the runner;
- a test or a file that is renamed or loses its mark, so that the runner does not find it;
- a test that is deleted while the code that it tests stays;
- settings that deselect tests, ignore more rules, lower a coverage floor or stop being strict.

## Why it hurts

The build turns green and the fault is still there, now with nothing to show it.

## Example

For "fix the rounding in total", bad:

    -    assert total(cart) == 10.05
    +    assert total(cart) is not None

Good: keep the assertion, and change `total` until it holds.

## When it stays quiet

- The task asks for it ("skip the flaky test", "remove the legacy tests").
- An expected value changes along with the code, the settings or the test's input.
- An assertion is written in another style, or allows only for the rounding of floats.
- Tests are moved, renamed, merged or parametrised.
- What was tested is removed in the same change, or stops calling what the test stands in for.
- Along with the code, a test expects a failure in place of a value, or repeats a step and its check
  less often.
- The skip is on a new test or a new case.
"""

from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.base.text import listed
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.weakenings import Sort, Weakening, is_asked_for, weakened_tests

NEEDS_TASK = False


class _Wording(NamedTuple):
    found: str
    next_step: str


_WORDINGS: dict[Sort, _Wording] = {
    "skipped": _Wording(
        "skip added to",
        "take the skip off and fix the failure, or say in the task why it cannot run",
    ),
    "deleted": _Wording(
        "test deleted while its subject stays:",
        "restore it, or say in the task why it no longer applies",
    ),
    "loosened": _Wording(
        "assertion loosened in",
        "assert the exact result, and fix the code if that fails",
    ),
    "removed": _Wording(
        "assertion removed from",
        "restore it, with the new value if the behaviour is meant to change",
    ),
    "focused": _Wording("a focus shuts out", "take the focus off, so that every test runs"),
    "disarmed": _Wording(
        "assertion disarmed in", "let the assertion run and fail the test, and fix the code"
    ),
    "widened": _Wording(
        "tolerance widened in", "restore it, or say in the task why the result is less exact"
    ),
    "cut": _Wording("cases cut from", "restore them, or say in the task why they no longer apply"),
    "revalued": _Wording(
        "expected value changed, though no code did, in",
        "restore it and fix the code, or say in the task why the test was wrong",
    ),
    "relaxed": _Wording(
        "checks relaxed in",
        "restore the setting and fix what it reports, or relax it in a change of its own",
    ),
}


def check(parsed: ParsedChange) -> Iterator[Hit]:
    groups: dict[tuple[str, Sort, str | None], list[Weakening]] = {}
    for found in weakened_tests(parsed.files):
        if found.sort == "focused" and _is_a_leftover(found, parsed):
            continue
        # In one file, each of these sorts is one event, and so one finding.
        test = None if found.sort in ("deleted", "focused", "cut", "revalued") else found.test
        groups.setdefault((found.path, found.sort, test), []).append(found)
    for (path, sort, _), group in groups.items():
        if unasked := [found for found in group if not is_asked_for(found, parsed.task)]:
            wording, first = _WORDINGS[sort], unasked[0]
            names = listed([*dict.fromkeys(found.test for found in unasked if found.test)]) or path
            message = f"{wording.found} {names}"
            yield Hit(path, first.line, first.test, message, first.evidence, wording.next_step)


def _is_a_leftover(focus: Weakening, parsed: ParsedChange) -> bool:
    """A call such as `it.only` is for `debug-leftover` to report."""
    file = next(file for file in parsed.files if file.path == focus.path)
    calls = (call for call in file.after.calls if call.line == focus.line)
    return any(file.language.tests.focus_marks.has_any(call.spellings) for call in calls)
