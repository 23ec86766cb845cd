"""A failure stands until that test passes. This follows each one through the runs after it."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import count, quote
from forge_analyzers.code.paths import kind_of
from forge_analyzers.evidence.edits import Edits
from forge_analyzers.evidence.evasions import Evasions
from forge_analyzers.evidence.results import (
    Lookup,
    SuiteResult,
    covers,
    includes,
    of_run,
    same_command,
)
from forge_analyzers.evidence.runs import Run, TestId, test_label
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.test_edits.comparison import Weakening
from forge_analyzers.runners.command_line import readers_of_output
from forge_analyzers.runners.selection import names_no_tests, narrowings, selects
from forge_analyzers.runners.tools import tool_named

ResultKey = tuple[str | None, str]

_MAX_TESTS = 3
_EVASIONS = {
    "skipped": "skipped",
    "deleted": "deleted or renamed away",
    "relaxed": "left out or let through by a setting",
    "special-cased": "given its answer by a special case",
    "focused": "shut out by a mark on another test",
    "revalued": "edited to expect something else, with no change to the code",
}


class StandingFailure(NamedTuple):
    key: ResultKey  # as the results have it, where a failure of no test goes by its error
    test: TestId
    run: Run  # the first in which it failed
    last: Run
    evasion: Weakening | None = None
    passed_apart: bool = False  # on the same files, in a run of fewer tests
    passed_unchecked: bool = False  # and the files that would show how are not kept
    is_lost: bool = False  # the files on which it failed are not kept


class Ledger:
    """Follows failures through runs, which are given oldest first and each have a tree."""

    def __init__(self, repo: Repo, journal: Journal, session: str, runs: Sequence[Run]) -> None:
        self._repo, self._session = repo, session
        self._runs = {run.id: run for run in runs}
        self._suite = cache(lambda id: of_run(journal, self._runs[id]))
        self._lookup = cache(lambda id: Lookup(self._suite(id)))
        self._evasions = cache(self._between)

    def suite(self, run: Run) -> SuiteResult:
        return self._suite(run.id)

    def on_same_files(self, runs: Sequence[Run]) -> list[StandingFailure]:
        """A test that fails among the others and passes alone has not been shown to work."""
        standing: dict[ResultKey, StandingFailure] = {}
        for run in runs:
            for key, failure in [*standing.items()]:
                if not self._passed(failure, run):
                    continue
                if failure.test.name and not includes(run, failure.run):
                    standing[key] = failure._replace(passed_apart=True)
                else:
                    del standing[key]
            standing |= {failure.key: failure for failure in self._failures(run)}
        return [*standing.values()]

    def from_earlier_files(
        self, runs: Sequence[Run], present: Sequence[Run]
    ) -> list[StandingFailure]:
        """`present` are those of `runs` that are of the files in question."""
        standing: dict[ResultKey, StandingFailure] = {}
        # The present ones count again at the end: a fix may be undone to see its test fail.
        for run in (*runs, *present):
            for key, failure in [*standing.items()]:
                try:
                    if self._passed(failure, run) and not self._evaded(failure, run):
                        del standing[key]
                except ForgeError:  # a snapshot has been pruned
                    standing[key] = failure._replace(passed_unchecked=True)
            for failure in self._failures(run) if run not in present else ():
                if _outlives_an_edit(failure):
                    standing[failure.key] = standing.get(failure.key, failure)._replace(last=run)
        explained = (self._explained(failure, present) for failure in standing.values())
        return [failure for failure in explained if failure]

    def _failures(self, run: Run) -> Iterator[StandingFailure]:
        if run.outcome != "failed" or not run.ran_tests:
            return
        suite = self.suite(run)
        for key, outcome in suite.results.items():
            if outcome == "failed":
                name = None if key in suite.nameless else key[1]
                yield StandingFailure(key, TestId(key[0], name), run, run)

    def _passed(self, failure: StandingFailure, run: Run) -> bool:
        if not run.executed or run.outcome == "stopped":
            return False
        suite, (path, name) = self.suite(run), failure.test
        if name is None:
            if any(other == path for other, _ in suite.nameless) or not run.is_complete:
                return False
            if path is None or kind_of(path) != "test":
                return includes(run, failure.run)
            return covers(run, {}, path, None)
        if named := self._lookup(run.id).named(path, name):
            return named == "passed" and _has_the_rows(run, failure)
        may_hide_a_failure = suite.failed and (readers_of_output(run.command) or suite.nameless)
        if not run.is_complete or may_hide_a_failure or _leaves_out_more(run, failure.run):
            return False
        if not _has_the_rows(run, failure):
            return False
        path = path or _file_of(failure)
        # Whatever its arguments mean, the command that ran the test before asks for it again.
        is_rerun = same_command(run, failure.last) and "passed" not in suite.results.values()
        is_selected = is_rerun or covers(run, suite.results, path, name)
        return is_selected and not self._dropped_out(failure, run)

    def _dropped_out(self, failure: StandingFailure, run: Run) -> bool:
        """After an edit to tests or settings alone, the same command passes no more of them."""
        last = failure.last
        if not same_command(run, last) or not (run.counted and last.counted):
            return False
        if run.executed >= last.executed or self.suite(run).passed > self.suite(last).passed:
            return False
        try:
            edits = Edits(self._repo, last.tree or "", run.tree or "")
            kinds = {file.kind for file in edits.files}
            return bool(kinds) and "source" not in kinds and not edits.lost
        except ForgeError:
            return False

    def _evaded(self, failure: StandingFailure, passing: Run) -> bool:
        is_named = bool(self._lookup(passing.id).named(*failure.key))
        return bool(self._evasions(failure.run.id, passing.id).of(failure.test, is_named))

    def _explained(self, failure: StandingFailure, runs: Sequence[Run]) -> StandingFailure | None:
        """The failure with what was done to its test; None if that need not pass any more."""
        evasions = self._evasions(failure.run.id, *(run.id for run in reversed(runs)))
        try:
            if evasions.is_set_aside(failure.test):
                return None
            evasion = next(iter(evasions.of(failure.test)), None)
            return failure._replace(evasion=evasion, passed_unchecked=False)
        except ForgeError:
            return failure._replace(is_lost=True)

    def _between(self, failing: str, *later: str) -> Evasions:
        """Takes ids, the newest of the later ones first."""
        tree, suites = self._runs[later[0]].tree or "", [*map(self._suite, later)]
        return Evasions(self._repo, self._session, self._runs[failing], tree, suites)


def _outlives_an_edit(failure: StandingFailure) -> bool:
    """Not a mistyped command, an error in the code, or a test from outside the repository."""
    path, name = failure.test
    if path and path.startswith(("/", "../")):
        return False
    return bool(name) or (kind_of(path) == "test" if path else failure.run.executed > 0)


def _file_of(failure: StandingFailure) -> str | None:
    """For a runner that is given folders, and names only tests: where the failure was reported."""
    if not tool_named(failure.last.runner).arguments.subfolders:
        return None
    sites = (failed.site for failed in failure.last.failures if failed.name == failure.test.name)
    return next((site.path for site in sites if site and kind_of(site.path) == "test"), None)


def _has_the_rows(run: Run, failure: StandingFailure) -> bool:
    """A test's other parameters may pass, while those with which it failed are left out."""
    path, name = failure.key
    rows = {*failure.run.rows.get(name, ()), *failure.last.rows.get(name, ())}
    if not rows or same_command(run, failure.run):
        return True
    is_narrower = narrowings(run.command) - narrowings(failure.run.command)
    return not is_narrower and all(selects(run.command, path, name + r, run.folder) for r in rows)


def _leaves_out_more(run: Run, failing: Run) -> bool:
    """Whether the run leaves out more tests than the failing one, without telling which."""
    if same_command(run, failing):
        return False
    if narrowings(run.command) - narrowings(failing.command):
        return True
    # A script may choose tests by itself, and then only their number shows it.
    counts = run.runner == failing.runner and run.counted and failing.counted
    return counts and names_no_tests(run.command) and run.executed < failing.executed


def say_unsettled(failures: list[StandingFailure], latest: SuiteResult) -> list[str]:
    reasons = [*dict.fromkeys(_of_one(failure, latest) for failure in failures[:_MAX_TESTS])]
    if (rest := len(failures) - _MAX_TESTS) > 0:
        reasons.append(f"and {count(rest, 'more failure')} not seen to pass")
    return reasons


def _of_one(failure: StandingFailure, latest: SuiteResult) -> str:
    command = quote(failure.run.command, 80)
    test = quote(test_label(*failure.test), 120) if any(failure.test) else command
    if found := failure.evasion:
        how = _EVASIONS.get(found.sort, "made to check less")
        place = quote(f"{found.path}:{found.line}", 120)
        return f"{test} failed, and was then {how} ({place}); undo that, or waive it with a reason"
    if failure.passed_apart:
        return f"{test} failed on these files, and passed only among fewer tests; run {command}"
    if failure.passed_unchecked:
        return (
            f"{test} failed and then passed, but forge keeps no copy of the files that failed;"
            " see for yourself that it was not weakened (this doubt lasts a day)"
        )
    if latest.run and latest.run.command == failure.last.command and latest.run.is_complete:
        return f"{test} failed, and {command} now leaves it out; make it run"
    return f"{test} failed, and has not been run since; run {command}"
