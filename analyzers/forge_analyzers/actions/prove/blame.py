"""Why tests fail on the change: by chance, as they did before, or through one of its parts."""

from forge_analyzers.actions.prove.lab import BROKEN, NOTHING, Lab
from forge_analyzers.actions.prove.parts import Piece, Taken
from forge_analyzers.actions.prove.proof import BlamedFailure, Cause
from forge_analyzers.actions.prove.running import Test


def blame(lab: Lab, broken: list[Test], files: list[str], found: dict[Test, BlamedFailure]) -> None:
    """`broken` failed in a run of `files`. `found` is filled in as each thing becomes certain."""

    def note(tests: list[Test], cause: Cause) -> None:
        for path, name in tests:
            found[path, name] = BlamedFailure(
                path or None, name or path, cause, lab.error((path, name))
            )

    def accuse(piece: Piece, tests: list[Test]) -> None:
        for test in tests:
            found[test] = found[test]._replace(parts=[*found[test].parts, lab.cut.part(piece)])

    if not broken:
        return
    lab.progress("looking for the cause of a failure")
    files = _rerun(lab, broken, files)
    note([test for test in broken if test in lab.flaky], "flaky")
    steady = [test for test in broken if test not in lab.flaky]
    inherited = _failing_before(lab, steady, files)
    note(inherited, "base")
    caused = [test for test in steady if test not in inherited]
    note(caused, "change")
    for piece, taken in _reverts(lab) if caused else ():
        results = lab.without(taken, files)
        accuse(piece, [test for test in caused if results.of(*test) == "passes"])
    # Where two parts each break a test, neither's revert cures it.
    uncured = [test for test in caused if not found[test].parts]
    uncured = [t for t in uncured if lab.without(lab.cut.of_source, files).of(*t) == "passes"]
    for piece, taken in _reverts(lab) if uncured else ():
        alone = lab.without(lab.cut.with_only(taken), files)
        accuse(piece, [test for test in uncured if lab.judged(alone, *test) == "fails"])


def _rerun(lab: Lab, broken: list[Test], files: list[str]) -> list[str]:
    """Notes the flaky tests, and gives the files that it takes to make the others fail."""
    few = [path for path in files if path in dict(broken)] or files
    if all(lab.now.outcomes[test] == "cannot-load" for test in broken):
        return few
    again = lab.without(NOTHING, few, again=True)
    if few != files and any(again.of(*test) not in BROKEN for test in broken):
        few, again = files, lab.without(NOTHING, files, again=True)  # it may need an earlier test
    lab.flaky |= {test for test in broken if again.of(*test) == "passes"}
    return few


def _failing_before(lab: Lab, tests: list[Test], files: list[str]) -> list[Test]:
    """Those whose own version in the base fails there. A good new test does so by design."""
    cut = lab.cut
    new = {
        t for own in cut.tests if not cut.was_there(own) for t in lab.now.named(*own[:2]) if t[1]
    }
    if not (old := [test for test in tests if test not in new and not cut.is_added(test[0])]):
        return []
    base = lab.without(cut.of_source | cut.of_tests, [f for f in files if not cut.is_added(f)])
    return [test for test in old if base.of(*test) in BROKEN]


def _reverts(lab: Lab) -> list[tuple[Piece, Taken]]:
    ways = ((piece, next(lab.cut.ways_to_revert(piece), None)) for piece in lab.cut.pieces)
    return [(piece, taken) for piece, taken in ways if taken]
