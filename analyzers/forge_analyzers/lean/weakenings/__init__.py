"""Where a change makes tests check less than they did, whatever it was asked to do."""

from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.weakenings.checks import weakened_checks
from forge_analyzers.lean.weakenings.context import Sort, Surroundings, TestFile, Weakening
from forge_analyzers.lean.weakenings.deletions import deleted_tests
from forge_analyzers.lean.weakenings.settings import relaxed_settings
from forge_analyzers.lean.weakenings.skips import added_skips
from forge_analyzers.text import clip

__all__ = ["Sort", "Weakening", "find_weakenings"]


def find_weakenings(files: list[ChangedFile]) -> list[Weakening]:
    """`files` is the whole change: a check may move to another file, or go with its subject."""
    surroundings = Surroundings(files)
    found: list[Weakening] = []
    for file in files:
        if file.status == "added":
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
