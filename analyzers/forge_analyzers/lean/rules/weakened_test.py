"""A test, or a test or lint setting, that now lets more through.

Finds:

- an assertion that is removed, commented out or loosened (`== 3` to `is not None`);
- a skip or expected failure added to a test that ran before;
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
- An expected value changes, or an assertion is written in another style.
- Tests are moved, renamed, merged or parametrised.
- What was tested is removed in the same change.
- The skip is on a new test.
"""

from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.lean.facts import Facts
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.weakenings import Sort, Weakening, is_asked_for, weakened_tests
from forge_analyzers.text import listed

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
    "relaxed": _Wording(
        "checks relaxed in",
        "restore the setting and fix what it reports, or relax it in a change of its own",
    ),
}


def check(facts: Facts) -> Iterator[Hit]:
    groups: dict[tuple[str, Sort, str | None], list[Weakening]] = {}
    for found in weakened_tests(facts.files):
        # A file's deleted tests are one event, and so one finding.
        test = None if found.sort == "deleted" else found.test
        groups.setdefault((found.path, found.sort, test), []).append(found)
    for (path, sort, _), group in groups.items():
        wording, first = _WORDINGS[sort], group[0]
        if not is_asked_for(first, facts.task):
            names = listed([found.test for found in group if found.test]) or path
            message = f"{wording.found} {names}"
            yield Hit(path, first.line, first.test, message, first.evidence, wording.next_step)
