"""What the runs of some files bear out, for a summary to be held against."""

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.text import listed, quote
from forge_analyzers.code.languages import family_of, language_of
from forge_analyzers.code.paths import TEST_FOLDERS, kind_of
from forge_analyzers.evidence.gate.evidence import Evidence
from forge_analyzers.evidence.gate.passing_claims import Shown
from forge_analyzers.evidence.runs.covers import covers
from forge_analyzers.evidence.runs.history import Run
from forge_analyzers.git.files import worktree_paths
from forge_analyzers.git.repo import Repo
from forge_analyzers.runners.selection import names_no_tests, picks_tests
from forge_analyzers.runners.tools import tool_named

# Test files here are not what people mean by a project's suite.
_APART = frozenset("examples example docs fixtures testdata templates vendor e2e".split())


def shown_by(evidence: Evidence) -> Shown:
    gate, green = evidence.of_tests, evidence.green_runs
    evaded = any(failure.evasion for failure in evidence.unsettled)
    is_counted = all(run.is_counted for run in green)
    return Shown(
        None if gate.verdict == "pass" else evidence.in_words(gate),
        bool(green) and not evaded,
        [run.executed for run in green] if is_counted else None,
        lambda: _left_out(evidence.repo, green),
    )


def _left_out(repo: Repo, green: list[Run]) -> str | None:
    if not green or any(names_no_tests(run.command) and _is_a_project(run) for run in green):
        return None
    unpicked = [run for run in green if not picks_tests(run.command)]
    if not unpicked:
        return f"{quote(green[-1].command, 80)} ran only some of them"
    families = {family for run in unpicked for family in tool_named(run.runner).families}
    missed = [
        path
        for path in filter(_is_of_the_suite, worktree_paths(repo))
        if not families or family_of(path) in families
        if not any(covers(run, {}, path, None) for run in unpicked)
    ]
    return f"{listed([quote(path, 80) for path in missed], 2)} did not run" if missed else None


def _is_a_project(run: Run) -> bool:
    """Where it ran, as against one of a project's folders of tests."""
    return TEST_FOLDERS.isdisjoint(run.folder.split("/"))


def _is_of_the_suite(path: str) -> bool:
    language = language_of(path)
    if language is None or stem_of(path) not in language.test_files:
        return False
    return kind_of(path) == "test" and _APART.isdisjoint(path.split("/"))
