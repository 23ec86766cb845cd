"""Where a change makes tests check less than they did, whatever it was asked to do."""

from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.repository import BaseTree
from forge_analyzers.lean.weakenings.asked import is_asked_for
from forge_analyzers.lean.weakenings.checks import weakened_checks
from forge_analyzers.lean.weakenings.context import Sort, Surroundings, TestFile, Weakening
from forge_analyzers.lean.weakenings.deletions import deleted_tests
from forge_analyzers.lean.weakenings.settings import relaxed_settings
from forge_analyzers.lean.weakenings.skips import added_skips
from forge_analyzers.lean.weakenings.special_cases import special_cases
from forge_analyzers.path_parts import stem_of
from forge_analyzers.text import clip
from forge_analyzers.words import name_parts

__all__ = ["Sort", "Weakening", "find_weakenings", "is_asked_for"]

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
        if file.status == "added" or _goes_with_its_subject(file, files):
            continue
        if file.holds_tests:
            tests = TestFile(file)
            skips = added_skips(tests)
            found += skips
            found += weakened_checks(tests, surroundings)
            found += deleted_tests(tests, skips, surroundings)
        for line, text in relaxed_settings(file):
            found.append(Weakening("relaxed", file.path, line, None, clip(text, 120)))
    return found


def _goes_with_its_subject(file: ChangedFile, files: list[ChangedFile]) -> bool:
    """A file of tests is deleted along with the file that it is named after."""
    if file.status != "deleted" or file.kind != "test":
        return False
    subject = [word for word in name_parts(stem_of(file.path)) if word not in _TEST_WORDS]
    gone = (other for other in files if other.status == "deleted" and other.kind == "source")
    return any(name_parts(stem_of(other.path)) == subject for other in gone)
