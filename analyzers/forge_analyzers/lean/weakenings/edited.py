"""Every search that compares a file's tests with what they were."""

from forge_analyzers.lean.weakenings.checks import weakened_checks
from forge_analyzers.lean.weakenings.collection import unmarked_tests
from forge_analyzers.lean.weakenings.context import Surroundings, TestFile, Weakening
from forge_analyzers.lean.weakenings.deletions import deleted_tests
from forge_analyzers.lean.weakenings.disarming import disarmed_checks
from forge_analyzers.lean.weakenings.skips import added_focus, added_skips
from forge_analyzers.lean.weakenings.tables import cut_rows, sliced_tables
from forge_analyzers.lean.weakenings.tolerances import widened_tolerances


def in_edited_tests(tests: TestFile, surroundings: Surroundings) -> list[Weakening]:
    skips = [*added_skips(tests), *unmarked_tests(tests)]
    found = [*skips, *added_focus(tests), *weakened_checks(tests, surroundings)]
    found += deleted_tests(tests, skips, surroundings)
    named = {weakening.test for weakening in found}
    subtler = [*disarmed_checks(tests), *widened_tolerances(tests)]
    subtler += [*cut_rows(tests, surroundings), *sliced_tables(tests)]
    return found + [weakening for weakening in subtler if weakening.test not in named]
