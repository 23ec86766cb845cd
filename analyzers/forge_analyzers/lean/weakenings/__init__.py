"""Where a change makes tests check less than they did, whatever it was asked to do."""

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.text import clip, name_parts
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.repository import BaseTree
from forge_analyzers.lean.weakenings.asked import is_asked_for
from forge_analyzers.lean.weakenings.checks import weakened_checks
from forge_analyzers.lean.weakenings.collection import (
    renamed_out_of_the_run,
    steered_runner,
    unmarked_tests,
)
from forge_analyzers.lean.weakenings.context import Sort, Surroundings, TestFile, Weakening
from forge_analyzers.lean.weakenings.deletions import deleted_tests
from forge_analyzers.lean.weakenings.disarming import disarmed_checks
from forge_analyzers.lean.weakenings.settings import deselected_test, relaxed_settings
from forge_analyzers.lean.weakenings.skips import added_focus, added_skips
from forge_analyzers.lean.weakenings.special_cases import special_cases
from forge_analyzers.lean.weakenings.tables import cut_rows, sliced_tables
from forge_analyzers.lean.weakenings.tolerances import widened_tolerances

__all__ = [
    "Sort",
    "Weakening",
    "added_focus",
    "added_skips",
    "cut_rows",
    "deleted_tests",
    "disarmed_checks",
    "find_weakenings",
    "is_asked_for",
    "sliced_tables",
    "unmarked_tests",
    "weakened_checks",
    "widened_tolerances",
]

_TEST_WORDS = ("test", "tests", "spec")


def find_weakenings(files: list[ChangedFile], base: BaseTree | None = None) -> list[Weakening]:
    """`files` is the whole change: a check may move to another file, or go with its subject.

    Without `base`, a special case is found only if its test is in a changed file.
    """
    return weakened_tests(files) + special_cases(files, base)


def weakened_tests(files: list[ChangedFile]) -> list[Weakening]:
    """Those that are made in tests and settings."""
    surroundings = Surroundings(files)
    found: list[Weakening] = []
    for file in files:
        if _goes_with_its_subject(file, files):
            continue
        found += steered_runner(file)
        if file.status == "renamed":
            found += renamed_out_of_the_run(file)
        if file.status != "added" and file.holds_tests:
            # Imported late, like the other below: many changes edit no test.
            from forge_analyzers.lean.weakenings.edited import in_edited_tests

            found += in_edited_tests(TestFile(file), surroundings)
        for line, text in relaxed_settings(file):
            test_path, test = deselected_test(text)
            found.append(Weakening("relaxed", file.path, line, test, clip(text, 120), test_path))
    edited = (file for file in files if file.removed_lines)
    if all(file.kind == "source" and file.new.parsed and not file.holds_tests for file in edited):
        return found
    from forge_analyzers.lean.weakenings.expectations import new_expectations

    named = {(weakening.path, weakening.test) for weakening in found}
    return found + [new for new in new_expectations(files) if (new.path, new.test) not in named]


def _goes_with_its_subject(file: ChangedFile, files: list[ChangedFile]) -> bool:
    """A file of tests is deleted along with the file that it is named after."""
    if file.status != "deleted" or file.kind != "test":
        return False
    subject = [word for word in name_parts(stem_of(file.path)) if word not in _TEST_WORDS]
    gone = (other for other in files if other.status == "deleted" and other.kind == "source")
    return any(name_parts(stem_of(other.path)) == subject for other in gone)
