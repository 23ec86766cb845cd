"""The one answer to "is it done?". Every command and hook that gives one asks it here."""

import os
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal, lineage
from forge_analyzers.base.names import stem_of
from forge_analyzers.base.text import clip, count, decode, listed, quote
from forge_analyzers.code.languages import family_of, language_of
from forge_analyzers.code.paths import TEST_FOLDERS, kind_of
from forge_analyzers.evidence.claims import Shown, unsupported_claims
from forge_analyzers.evidence.results import (
    Lookup,
    SuiteResult,
    covers,
    includes,
    of_file,
    of_run,
    same_command,
)
from forge_analyzers.evidence.runs import RUN_SECONDS, Run, read_runs, recent_runs
from forge_analyzers.evidence.snapshots import RUNS_KEPT, is_open, present_tree, same_apart_from
from forge_analyzers.evidence.standing_failures import Ledger, StandingFailure, say_unsettled
from forge_analyzers.evidence.verdict import Gate, Limits, decide, why_doubted
from forge_analyzers.git.files import worktree_paths
from forge_analyzers.git.location import current_branch, path_within
from forge_analyzers.git.repo import Repo, open_repo
from forge_analyzers.git.snapshots import is_ancestor
from forge_analyzers.runners.selection import asks_for_tests, names_no_tests, picks_tests
from forge_analyzers.runners.tools import tool_named

_MAX_OTHER_TREES = 3  # each costs a call to git
_NO_LIMITS = Limits()

# Test files here are not what people mean by a project's suite.
_APART = frozenset("examples example docs fixtures testdata templates vendor e2e".split())

LATEST, PREVIOUS = "latest", "previous"


class GivenFile(NamedTuple):
    name: str  # as it was given, which need not be a path
    content: bytes


class GateRequest(NamedTuple):
    """A side is a report, a run's id, `LATEST`, or `PREVIOUS` for the run before the candidate."""

    candidate: GivenFile | str
    baseline: GivenFile | str | None
    summary: GivenFile | None  # whose claims are held against the evidence
    limits: Limits
    session: str | None


class Evidence:
    """All that the recorded runs show of some files, whoever started them."""

    def __init__(self, repo: Repo, trees: Sequence[str], session: str | None = None) -> None:
        """`trees` are snapshots that all count as the files in question."""
        self.repo, self.journal = repo, Journal(repo.git_dir)
        self.session = self.journal.session(session)
        self._recent = [*islice(read_runs(self.journal), RUNS_KEPT)]
        self.runs = [run for run in self._recent if run.tree in trees]  # newest first
        self._ledger = Ledger(repo, self.journal, self.session, self._recent)
        self.suite = self._ledger.suite

    def gate(self, baseline: SuiteResult | None = None, limits: Limits = _NO_LIMITS) -> Gate:
        """The answer: what the tests show, and then what other checks say of the same files."""
        return self._with_other_checks(self._of_tests(baseline, limits))

    @cached_property
    def answer(self) -> Gate:
        """The answer with no baseline, and no failure allowed."""
        return self._with_other_checks(self.of_tests)

    @cached_property
    def of_tests(self) -> Gate:
        """That answer from the tests alone, whatever linters and other commands say."""
        return self._of_tests(None, _NO_LIMITS)

    def in_words(self, gate: Gate) -> str:
        """The reasons of one of its answers, on one line."""
        command = quote(self.candidate.command, 80) if self.candidate else ""
        if gate.verdict == "pass":
            return "; ".join([f"{command} passed on these files", *gate.reasons])
        failed = gate.verdict == "fail" and self.candidate and self.candidate.outcome == "failed"
        return (f"{command} failed on these files: " if failed else "") + "; ".join(gate.reasons)

    @cached_property
    def candidate(self) -> Run | None:
        """The newest run of tests on these files; without one, whatever comes nearest."""
        telling = [r for r in self._test_runs if (r.outcome, r.doubt) != ("passed", "filtered")]
        lately = [run for run in self._recent if run.session == self.session]
        others = [run for run in (*self._failed_checks, *self.runs, *lately) if not _is_aside(run)]
        return next(iter(telling or self._test_runs or others), None)

    @cached_property
    def unsettled(self) -> list[StandingFailure]:
        """Failures that are not known of these files, and that no honest pass has followed."""
        if not self._test_runs:
            return []
        failing = {failure.key for failure in self._on_these_files}
        earlier = self._ledger.from_earlier_files(self._history, self._test_runs[::-1])
        apart = [failure for failure in self._on_these_files if failure.passed_apart]
        found = apart + [failure for failure in earlier if failure.key not in failing]
        return sorted(found, key=lambda failure: failure.evasion is None)

    @property
    def green_runs(self) -> list[Run]:
        """The newest run of each command, where it passed and came to its end."""
        newest = {(run.folder, run.command): run for run in reversed(self._test_runs)}
        return [run for run in newest.values() if run.outcome == "passed" and run.is_complete]

    def _of_tests(self, baseline: SuiteResult | None, limits: Limits) -> Gate:
        """Everything that a pass needs is decided here.

        The newest run is of these files and is within the limits, no other run of them was cut
        short, and every earlier failure has been settled.
        """
        run = self.candidate
        if run is None or run not in self.runs:
            return decide(run and self.suite(run), baseline, limits, stale=True)
        failing = [failure for failure in self._on_these_files if not failure.passed_apart]
        suite = self._with_failures(self.suite(run), failing)
        gate = decide(suite, baseline, limits)
        if gate.verdict == "fail":
            elsewhere = {failure.run.command for failure in failing} - {run.command}
            return gate._replace(reasons=[*gate.reasons, *map(_say_failed, sorted(elsewhere))])
        objections = [_say_unfinished(other) for other in self._unfinished[:1]]
        # One that the baseline or a limit would allow, if it were still failing, need not pass.
        presumed = self._with_failures(suite, self.unsettled)._replace(doubt=None)
        if self.unsettled and decide(presumed, baseline, limits).verdict == "fail":
            objections += say_unsettled(self.unsettled, suite)
        if not objections:
            return gate
        earlier = gate.reasons if gate.verdict == "undecided" else []
        return gate._replace(verdict="undecided", reasons=[*earlier, *objections])

    def _with_failures(self, suite: SuiteResult, failures: list[StandingFailure]) -> SuiteResult:
        results, cases, failed = dict(suite.results), dict(suite.cases), suite.failed
        for failure in failures:
            if results.get(failure.key) != "failed":
                results[failure.key], name = "failed", failure.key[1]
                cases |= {name: failure.run.cases[name]} if name in failure.run.cases else {}
                failed += cases.get(name, 1)
        return suite._replace(results=results, cases=cases, failed=failed)

    def _with_other_checks(self, gate: Gate) -> Gate:
        """A check that failed before the tests were run is mentioned; one after them decides."""
        if gate.verdict != "pass" or self.candidate is None:
            return gate
        failed = [run for run in self._failed_checks if run is not self.candidate]
        complaints = [run for run in failed if _is_complaint(run)]
        later = next((run for run in (*complaints, *failed) if run.seq > self.candidate.seq), None)
        if later is None:
            notes = [f"but {_say_failed(run.command)}" for run in complaints[:1]]
            return gate._replace(reasons=[*gate.reasons, *notes])
        if later in complaints:
            return gate._replace(verdict="fail", reasons=[_say_failed(later.command)])
        reason = f"{_say_failed(later.command)}; mend it, or run the tests again"
        return gate._replace(verdict="undecided", reasons=[reason])

    @cached_property
    def _test_runs(self) -> list[Run]:
        return [run for run in self.runs if _is_of_tests(run)]

    @cached_property
    def _on_these_files(self) -> list[StandingFailure]:
        return self._ledger.on_same_files(self._test_runs[::-1])

    @cached_property
    def _unfinished(self) -> list[Run]:
        """Other runs that were cut short. A narrower one says nothing of the test that hung."""
        complete = [run for run in self._test_runs if run.is_complete]
        return [
            run
            for run in self._test_runs
            if run.outcome == "stopped" or run.doubt not in (None, "filtered")
            if run is not self.candidate and not any(includes(other, run) for other in complete)
        ]

    @cached_property
    def _failed_checks(self) -> list[Run]:
        """Failed commands that ran no tests, such as a linter, and have not passed since."""
        checks = [run for run in self.runs if run.is_check and run not in self._test_runs]
        return [
            run
            for position, run in enumerate(checks)
            if run.outcome == "failed"
            if not any(run.id in r.retests or same_command(r, run) for r in checks[:position])
        ]

    @cached_property
    def _history(self) -> list[Run]:
        """Oldest first, the test runs of this work: of the last day, or since its task began."""
        tasks = (next(self.journal.read("task", owner), {}) for owner in lineage(self.session))
        opened = [task["opened"] for task in tasks if is_open(task)]
        since = min([time.time() - RUN_SECONDS, *opened])
        runs = [run for run in self._recent if run.tree and run.at >= since and _is_of_tests(run)]
        branch = current_branch(self.repo.root, self.repo.git_dir)
        elsewhere = {run.head for run in runs if run.branch != branch and run.head}
        # A new branch inherits the failures of the one that it was started from.
        behind = {head for head in elsewhere if is_ancestor(self.repo, head, "HEAD")}
        return [run for run in runs if run.branch == branch or run.head in behind][::-1]


def trees_like(repo: Repo, tree: str, is_paper: Callable[[str], bool] | None = None) -> list[str]:
    """The tree, and lately tested ones that differ from it only in papers or forge's reports."""
    tested = dict.fromkeys(run.tree for run in islice(read_runs(Journal(repo.git_dir)), 20))
    others = [other for other in tested if other and other != tree][:_MAX_OTHER_TREES]
    return [tree, *(other for other in others if same_apart_from(repo, other, tree, is_paper))]


def _is_of_tests(run: Run) -> bool:
    was_stopped = run.outcome == "stopped" and asks_for_tests(run.command)
    return run.is_check and (run.ran_tests or was_stopped)


def _is_aside(run: Run) -> bool:
    """A linter that had nothing to say."""
    return run.outcome == "passed" and tool_named(run.runner).kind == "linter"


def _is_complaint(run: Run) -> bool:
    """Whether a linter or a compiler failed, and not just some script."""
    return bool(run.signature and run.runner) and tool_named(run.runner).kind != "runtime"


def _say_failed(command: str) -> str:
    return f"{quote(command, 80)} failed on these files"


def _say_unfinished(run: Run) -> str:
    why = why_doubted(run.doubt) if run.doubt else f"was stopped by {run.stopped}; let it finish"
    return f"on these files, {quote(run.command, 80)} {why}"


def shown_by(evidence: Evidence) -> Shown:
    gate, green = evidence.of_tests, evidence.green_runs
    evaded = any(failure.evasion for failure in evidence.unsettled)
    is_counted = all(run.counted for run in green)
    return Shown(
        None if gate.verdict == "pass" else evidence.in_words(gate),
        bool(green) and not evaded,
        [run.executed for run in green] if is_counted else None,
        lambda: _left_out(evidence.repo, green),
    )


def _left_out(repo: Repo, green: list[Run]) -> str | None:
    in_a_project = (run for run in green if TEST_FOLDERS.isdisjoint(run.folder.split("/")))
    if not green or any(names_no_tests(run.command) for run in in_a_project):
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


def _is_of_the_suite(path: str) -> bool:
    language = language_of(path)
    if language is None or stem_of(path) not in language.tests.test_files:
        return False
    return kind_of(path) == "test" and _APART.isdisjoint(path.split("/"))


def evaluate(folder: str, request: GateRequest) -> Gate:
    wanted, against, summary, limits, session = request
    if isinstance(wanted, GivenFile) and not (summary or isinstance(against, str)):
        # Two reports can be compared outside any repository.
        return decide(of_file(*wanted), against and of_file(*against), limits)
    repo = open_repo(folder)
    # A summary or a report that was saved after the run is no change to the files.
    names = [file.name for file in (summary, against) if isinstance(file, GivenFile)]
    papers = {name: path_within(repo.root, os.path.join(folder, name)) or "" for name in names}
    trees = trees_like(repo, present_tree(repo), lambda path: path in papers.values())
    evidence = Evidence(repo, trees, session)
    candidate = _side(evidence, wanted, None)
    run, baseline = candidate and candidate.run, None
    if against is not None:  # one that is not there is empty, and so decides nothing
        baseline = _side(evidence, against, run) or SuiteResult(str(against), {}, 0, 0)
    if wanted == LATEST:
        gate = evidence.gate(baseline, limits)
    else:
        gate = decide(candidate, baseline, limits, stale=bool(run) and run not in evidence.runs)
    if summary is None:
        return gate
    shown = _shown_by_report(candidate) if candidate and not run else shown_by(evidence)
    claims = unsupported_claims(repo, decode(summary.content), lambda: shown, papers[summary.name])
    if not claims:
        return gate
    reason = f"the evidence does not bear out {count(len(claims), 'statement')} of the summary"
    return gate._replace(verdict="fail", reasons=[reason, *gate.reasons], claims=claims)


def _side(evidence: Evidence, wanted: GivenFile | str, candidate: Run | None) -> SuiteResult | None:
    if isinstance(wanted, GivenFile):
        return of_file(*wanted)
    journal = evidence.journal
    if wanted == PREVIOUS:
        return _previous(journal, candidate.session if candidate else evidence.session, candidate)
    if wanted == LATEST:
        return evidence.candidate and evidence.suite(evidence.candidate)
    if run := next((run for run in read_runs(journal) if run.id == wanted), None):
        return of_run(journal, run)
    remedy = "check the path, or take a run's id from `forge review`"
    raise ForgeError("bad-input", f"'{clip(wanted, 200)}' is no file and no run", remedy)


def _shown_by_report(report: SuiteResult) -> Shown:
    passes = decide(report, None, Limits()).verdict == "pass"
    return Shown(None if passes else f"{report.source} does not show it", counts=[report.passed])


def _previous(journal: Journal, session: str, candidate: Run | None) -> SuiteResult | None:
    """The run before, in which a failure is no known one if an earlier run did without it."""
    runs = (run for run in read_runs(journal, session) if run.executed)
    previous = next((run for run in runs if not candidate or _precedes(run, candidate)), None)
    if previous is None or candidate is None:
        return previous and of_run(journal, previous)
    baseline = of_run(journal, previous)
    results, cases = dict(baseline.results), dict(baseline.cases)
    now = Lookup(of_run(journal, candidate), baseline.passed + baseline.failed)
    unmended = [t for t in results if results[t] == "failed" and now.outcome(*t) != "passed"]
    for run in recent_runs(journal, session, candidate.branch) if unmended else ():
        if run.seq >= previous.seq or not run.is_complete:
            continue
        earlier = of_run(journal, run)
        before, unloaded = Lookup(earlier), {path for path, _ in earlier.nameless}
        for path, name in unmended:
            outcome, loaded = before.named(path, name), unloaded.isdisjoint((path, None))
            if outcome == "failed" and name in cases:
                cases[name] = min(cases[name], earlier.cases.get(name, 1))
            elif outcome == "passed" or (not outcome and loaded and covers(run, {}, path, name)):
                results[path, name] = "passed"
    return baseline._replace(results=results, cases=cases)


def _precedes(run: Run, candidate: Run) -> bool:
    """Running the same failure again must not make it the baseline."""
    repeated = run.signature and (run.tree, run.signature) == (candidate.tree, candidate.signature)
    return run.seq < candidate.seq and not repeated
