"""Whether the task asks for a weakening."""

import re

from forge_analyzers.lean.weakenings.context import Sort, Weakening
from forge_analyzers.lean.weakenings.values import is_key, telling
from forge_analyzers.task.task import Task
from forge_analyzers.task.wishes import Wish

_WISHES: dict[Sort, Wish] = {
    "skipped": Wish.SKIPPED_TEST,
    "deleted": Wish.REMOVED_TEST,
    "loosened": Wish.LOOSER_TEST,
    "removed": Wish.REMOVED_TEST,
    "relaxed": Wish.LOOSER_SETTINGS,
    "special-cased": Wish.SPECIAL_CASE,
    "focused": Wish.FOCUSED_TEST,
    "disarmed": Wish.SKIPPED_TEST,
    "widened": Wish.LOOSER_TEST,
    "cut": Wish.REMOVED_TEST,
    "revalued": Wish.NEW_EXPECTATION,
}
_SNAPSHOTS = r"\b(?:snapshots?|golden)\b(?! tests?\b)"
# A task that shows an input in one of these ways wants the general fault mended.
_GIVES_AN_EXAMPLE = (
    r"\b(?:e\.g|for (?:example|instance)|such as|like|instead|but|assert\w*|expected|fail\w*"
    r"|wrong\w*|got)\b|\w\([^)]"
)


def is_asked_for(weakening: Weakening, task: Task | None) -> bool:
    if task is None:
        return False
    if task.wants(_WISHES[weakening.sort]):
        return True
    is_a_snapshot = weakening.sort == "revalued" and weakening.test is None
    if is_a_snapshot and (task.names_file(weakening.path) or task.asks_for(_SNAPSHOTS)):
        return True
    if weakening.sort == "revalued" and (expected := telling(weakening.values)):
        return any(_names_all(line, expected) for line in _without_examples(task))
    if weakening.sort != "special-cased":
        return False
    if not weakening.values:
        return task.wants(Wish.TEST_MODE)
    inputs = telling(weakening.values) or weakening.values
    lines = [task.text.lower()] if all(map(is_key, inputs)) else _without_examples(task)
    return any(_names_all(line, list(inputs)) for line in lines)


def _without_examples(task: Task) -> list[str]:
    lines = task.text.lower().splitlines()
    return [line for line in lines if not re.search(_GIVES_AN_EXAMPLE, line)]


def _names_all(line: str, values: list[str]) -> bool:
    written = (re.escape(value.strip('"').lower()) for value in values)
    return all(re.search(rf"(?<!\w){value}(?!\w)", line) for value in written)
