"""A test that is deleted, while what it tests stays."""

from collections import Counter
from collections.abc import Iterator

from forge_analyzers.base.text import clip, stems
from forge_analyzers.code.syntax.constructs import starting_on
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.lean.weakenings.context import Surroundings, TestFile, Weakening, words_in
from forge_analyzers.lean.weakenings.skips import was_skipped

_CARRIED_OVER = 0.6  # of a test's own words, found again in what the change adds to tests
_MAX_SHARERS = 2  # a word that more of the file's tests have is no test's own


def deleted_tests(
    tests: TestFile, skips: list[Weakening], surroundings: Surroundings
) -> Iterator[Weakening]:
    file = tests.file
    lost = _lost(tests, skips)
    if not lost:
        return
    heirs = _new_or_longer(tests)
    heirs_words = surroundings.added_words | words_in(map(file.new.code_of, heirs))
    heirs_titles = {stem for test in heirs for stem in stems(test.name)}
    sharers = Counter(
        word for test, *_ in tests.before.values() for word in words_in([file.old.code_of(test)])
    )
    for test in lost:
        words = words_in(file.old.code[test.body - 1 : test.end])
        own = {word for word in words if sharers[word] <= _MAX_SHARERS} - words_in([test.name])
        lives_on = (
            test.name in heirs_words
            or _is_replaced(tests, test)
            or _mostly_in(own or words, heirs_words)
            or _mostly_in(set(stems(test.name)) - {"test"}, heirs_titles)
        )
        if not words or lives_on or not words.isdisjoint(surroundings.retired_words):
            continue
        if not surroundings.has_lost_its_subject(file, test):
            heading = clip(file.old.lines[test.line - 1], 120)
            yield Weakening("deleted", file.path, tests.now_at(test.line), test.qualified, heading)


def _lost(tests: TestFile, skips: list[Weakening]) -> list[Symbol]:
    """Those that ran before, and whose name is gone other than by the way they are now skipped."""
    names = {symbol.name for symbol in tests.file.new.symbols}
    skip_lines = "\n".join(skip.evidence for skip in skips)
    return [
        test
        for test, *_ in tests.before.values()
        if test.name not in names and test.name not in skip_lines
        if all(skip.test != test.qualified for skip in skips)
        if not was_skipped(tests.file, test)
    ]


def _is_replaced(tests: TestFile, test: Symbol) -> bool:
    """A new test stands in its very place, and checks as much."""
    file = tests.file
    for hunk in file.hunks:
        removed = range(hunk.old_start, hunk.old_start + len(hunk.removed))
        if test.line in removed:
            added = range(hunk.new_start, hunk.new_start + len(hunk.added))
            gone = [old for old, *_ in tests.before.values() if old.line in removed]
            came = [new for new, *_ in tests.after.values() if new.line in added]
            checks = starting_on(file.before.assertions, test.lines)
            return len(came) >= len(gone) and any(
                len(starting_on(file.after.assertions, new.lines)) >= len(checks) for new in came
            )
    return False


def _new_or_longer(tests: TestFile) -> list[Symbol]:
    lengths = {name: test.end - test.body for name, (test, *_) in tests.before.items()}
    present = (test for test, *_ in tests.after.values())
    return [test for test in present if test.end - test.body > lengths.get(test.qualified, -1)]


def _mostly_in(words: set[str], others: set[str]) -> bool:
    return bool(words) and len(words & others) >= _CARRIED_OVER * len(words)
