"""Whether one failing run is nearer to passing than another."""

import re
from collections.abc import Sequence

from forge_analyzers.evidence.runs import Failed, Run
from forge_analyzers.runners.logs.noise import steady

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_VALUE = rf"""'[^']*'|"[^"]*"|\[[^\]]{{0,300}}+\]|\{{[^}}]{{0,300}}+\}}|(?<![\w.]){_NUMBER}"""
_BEFORE_THE_EXPECTED = r"(?i)(?:expected|want(?:ed)?|right|to (?:be|equal)|[=!]=)\W*$"
_TREND = 3  # values


def is_no_better(earlier: Run, later: Run) -> bool:
    if later.tree and later.tree == earlier.tree:
        return True
    if later.command == earlier.command and _passing(later) > _passing(earlier):
        return False
    does_not_load = later.executed < earlier.executed and _is_unloaded(later)
    return does_not_load or _is_wider(earlier, later) or _mends_nothing(earlier, later)


def is_regression(earlier: Run, later: Run) -> bool:
    """An edit mended nothing, and broke what passed."""
    is_comparable = later.command == earlier.command and _passing(later) < _passing(earlier)
    is_worse = _is_wider(earlier, later) and _mends_nothing(earlier, later)
    return is_comparable and bool(later.edits) and is_worse


def wrong_values(thread: Sequence[Run], failed: Failed) -> list[tuple[Run, str]]:
    """The runs since the last progress in which the test gave that kind of error anew."""
    found: dict[str, Run] = {}
    previous: tuple[Run, Failed] | None = None
    for run in thread:
        if (now := _failure_of(run, failed)) is None:
            continue
        if previous and _gets_on(*previous, run, now):
            found.clear()
        previous = run, now
        if _kind(now) == _kind(failed) and (run.edits or not found):
            found.setdefault(steady(now.error), run)
    return [(run, error) for error, run in found.items()]


def converges(errors: Sequence[str]) -> bool:
    """The latest values close in on the expected one, or are all nearer than the first were."""
    distances = _distances(errors)
    if not distances:
        return False
    first, last = distances[:_TREND], distances[-_TREND:]
    is_closing = last == sorted(last, reverse=True) and last[-1] < min(distances[:-1])
    return is_closing or max(last) < min(first)


def _failure_of(run: Run, failed: Failed) -> Failed | None:
    """How the same test failed in another run."""
    same = (other for other in run.failures if other[:2] == failed[:2])
    return min(same, key=lambda other: other.error != failed.error, default=None)


def _is_wider(earlier: Run, later: Run) -> bool:
    """All that failed still does, and more."""
    is_cut = later.failing > len(later.failures)
    still = is_cut or all(_failure_of(later, failed) for failed in earlier.failures)
    return later.failing > earlier.failing and still


def _mends_nothing(earlier: Run, later: Run) -> bool:
    pairs = [(failed, _failure_of(later, failed)) for failed in earlier.failures]
    return bool(pairs) and all(now and _is_as_wrong(was, now) for was, now in pairs)


def _passing(run: Run) -> int:
    return max(run.executed - run.failing, 0)


def _is_unloaded(run: Run) -> bool:
    """A whole file failed, and no one test of it."""
    return not run.executed or any(failed.name is None for failed in run.failures)


def _is_as_wrong(was: Failed, now: Failed) -> bool:
    if steady(was.error) == steady(now.error):
        return True
    distances = _distances([was.error, now.error])
    return not _fails_later(was, now) and bool(distances) and distances[1] >= distances[0]


def _gets_on(earlier: Run, was: Failed, later: Run, now: Failed) -> bool:
    passes_more = later.command == earlier.command and _passing(later) > _passing(earlier)
    return (passes_more and later.executed > earlier.executed) or _fails_later(was, now)


def _fails_later(was: Failed, now: Failed) -> bool:
    """At a later line of the test itself, so an earlier assertion holds."""
    if not (was.site and now.site and was.site.path == now.site.path == now.path):
        return False
    return now.site.line > was.site.line


def _kind(failed: Failed) -> str:
    kind = failed.error.partition(":")[0]
    return kind if kind.isidentifier() else ""


def _distances(errors: Sequence[str]) -> list[float]:
    """Of each error's value from the expected one; none if the errors do not tell."""
    matches = [list(re.finditer(_VALUE, error)) for error in errors]
    columns = [[match[0] for match in column] for column in zip(*matches, strict=False)]
    got = next((n for n, column in enumerate(columns) if len(set(column)) > 1), None)
    fixed = [n for n, column in enumerate(columns) if len(set(column)) == 1]
    if got is None or not fixed:
        return []

    def unlikelihood(place: int) -> tuple[bool, int, int]:
        is_labelled = re.search(_BEFORE_THE_EXPECTED, errors[0][: matches[0][place].start()])
        return not is_labelled, abs(place - got), -place

    expected = columns[min(fixed, key=unlikelihood)][0]
    if all(re.fullmatch(_NUMBER, value) for value in (expected, *columns[got])):
        return [abs(float(value) - float(expected)) for value in columns[got]]
    from difflib import SequenceMatcher  # slow to import, and seldom needed

    return [1 - SequenceMatcher(None, value, expected).ratio() for value in columns[got]]
