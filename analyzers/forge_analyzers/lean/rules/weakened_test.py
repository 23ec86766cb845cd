"""An edit that keeps an existing test from failing as it could before.

The test is skipped, hidden from the runner, or deleted while its subject stays. Or an assertion is
removed, loosened or put out of reach; a tolerance is widened; cases are cut; a setting lets
failures through; or CI stops running a check. The build turns green with the fault still there:

    -    assert total(cart) == 10.05
    +    assert total(cart) is not None    <- change `total` instead

An edit is left alone if the task asks for it, the test moves or is rewritten, or the code that it
checks goes too. A new expected value is for `forge gate`, which knows whether the test was failing.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import listed
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.test_edits import is_asked_for, weakened_tests
from forge_analyzers.lean.test_edits.comparison import Sort, Weakening
from forge_analyzers.lean.waivers import waiver_for

# What was found, and the next step.
_WORDINGS: dict[Sort, tuple[str, str]] = {
    "skipped": ("skip added to", "take the skip off and fix the failure, or say why it cannot run"),
    "focused": ("a focus shuts out", "take the focus off, so that every test runs"),
    "deleted": ("test deleted while its subject stays:", "restore it, or say why it cannot stay"),
    "removed": ("assertion removed from", "restore it, with the new value if one is meant"),
    "loosened": ("assertion loosened in", "assert the exact result, and fix the code if it fails"),
    "disarmed": ("assertion disarmed in", "let the assertion fail the test, and fix the code"),
    "widened": ("tolerance widened in", "restore it, or say why the result is less exact"),
    "cut": ("cases cut from", "restore them, or say why they no longer apply"),
    "relaxed": ("checks relaxed in", "restore the setting, and fix what it reports"),
}


def check(parsed: ParsedChange) -> Iterator[Hit]:
    """One finding for each sort of edit in a file, and one for all the files that are deleted."""
    files = {file.path: file for file in parsed.files}
    groups: dict[object, list[Weakening]] = {}
    for found in weakened_tests(parsed.files):
        file = files[found.path]
        calls = (s for call in file.after.calls if call.line == found.line for s in call.spellings)
        if found.sort == "focused" and file.language.tests.focus_marks.has_any(calls):
            continue  # a call such as `it.only` is for `debug-leftover` to report
        if not is_asked_for(found, parsed.task):
            # A comment that waives one edit must not hide the others.
            waiver = waiver_for("weakened-test", _hit([found]), files, [])
            place = None if file.status == "deleted" else found.path
            groups.setdefault((place, found.sort, waiver), []).append(found)
    return map(_hit, groups.values())


def _hit(group: list[Weakening]) -> Hit:
    first = group[0]
    wording, next_step = _WORDINGS[first.sort]
    names = listed([*dict.fromkeys(found.test for found in group if found.test)]) or first.path
    return Hit(first.path, first.line, first.test, f"{wording} {names}", first.evidence, next_step)
