"""The one answer to "is it done?". Every command and hook that gives one asks it here."""

import time
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice

from forge_analyzers.base.journal import Journal, lineage
from forge_analyzers.base.text import quote
from forge_analyzers.evidence.gate import reasons
from forge_analyzers.evidence.gate.decide import Gate, Limits, decide
from forge_analyzers.evidence.gate.ledger import Ledger, StandingFailure
from forge_analyzers.evidence.gate.suite_result import SuiteResult
from forge_analyzers.evidence.runs.covers import includes, same_command
from forge_analyzers.evidence.runs.history import Run, read_runs
from forge_analyzers.evidence.runs.retention import RUN_SECONDS, RUNS_KEPT, is_open
from forge_analyzers.evidence.runs.trees import same_apart_from
from forge_analyzers.git.location import current_branch
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.snapshots import is_ancestor
from forge_analyzers.runners.selection import asks_for_tests
from forge_analyzers.runners.tools import tool_named

_MAX_OTHER_TREES = 3  # each costs a call to git
_NO_LIMITS = Limits()


class Evidence:
    """All that the recorded runs show of some files, whoever started them."""

    def __init__(self, repo: Repo, trees: Sequence[str], session: str | None = None) -> None:
        """`trees` are the same files."""
        self.repo, self._journal = repo, Journal(repo.git_dir)
        self._session = self._journal.session(session)
        self._recent = [*islice(read_runs(self._journal), RUNS_KEPT)]
        self.runs = [run for run in self._recent if run.tree in trees]  # newest first
        self._ledger = Ledger(repo, self._journal, self._session)

    def gate(self, baseline: SuiteResult | None = None, limits: Limits = _NO_LIMITS) -> Gate:
        return self._with_other_checks(self._of_tests(baseline, limits))

    @cached_property
    def answer(self) -> Gate:
        """With no baseline, and no failure allowed."""
        return self._with_other_checks(self.of_tests)

    @cached_property
    def of_tests(self) -> Gate:
        """The same, whatever linters and other commands say."""
        return self._of_tests(None, _NO_LIMITS)

    def in_words(self, gate: Gate) -> str:
        """The reasons of one of its answers, on one line."""
        command = quote(self.candidate.command, 80) if self.candidate else ""
        if gate.verdict == "pass":
            return "; ".join([f"{command} passed on these files", *gate.reasons])
        is_to_blame = (
            gate.verdict == "fail" and self.candidate and self.candidate.outcome == "failed"
        )
        lead = f"{command} failed on these files: " if is_to_blame else ""
        return lead + "; ".join(gate.reasons)

    @cached_property
    def candidate(self) -> Run | None:
        """The newest run of tests on these files; without one, whatever comes nearest."""
        telling = [r for r in self._test_runs if (r.outcome, r.doubt) != ("passed", "filtered")]
        lately = [run for run in self._recent if run.session == self._session]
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

    def suite(self, run: Run) -> SuiteResult:
        return self._ledger.suite(run)

    def _of_tests(self, baseline: SuiteResult | None, limits: Limits) -> Gate:
        run = self.candidate
        if run is None or run not in self.runs:
            return decide(run and self.suite(run), baseline, limits, stale=True)
        failing = [failure for failure in self._on_these_files if not failure.passed_apart]
        suite = self._with_failures(self.suite(run), failing)
        gate = decide(suite, baseline, limits)
        if gate.verdict == "fail":
            elsewhere = {failure.run.command for failure in failing} - {run.command}
            return gate._replace(reasons=[*gate.reasons, *map(reasons.failed, sorted(elsewhere))])
        objections = [reasons.unfinished(other) for other in self._unfinished[:1]]
        # One that the baseline or a limit would allow, if it were still failing, need not pass.
        presumed = self._with_failures(suite, self.unsettled)._replace(doubt=None)
        if self.unsettled and decide(presumed, baseline, limits).verdict == "fail":
            objections += reasons.unsettled(self.unsettled, suite)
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
        later = [run for run in (*complaints, *failed) if run.seq > self.candidate.seq]
        if not later:
            notes = [f"but {reasons.failed(run.command)}" for run in complaints[:1]]
            return gate._replace(reasons=[*gate.reasons, *notes])
        if later[0] in complaints:
            return gate._replace(verdict="fail", reasons=[reasons.failed(later[0].command)])
        return gate._replace(verdict="undecided", reasons=[reasons.failed_later(later[0].command)])

    @cached_property
    def _test_runs(self) -> list[Run]:
        return [run for run in self.runs if _is_of_tests(run)]

    @cached_property
    def _on_these_files(self) -> list[StandingFailure]:
        return self._ledger.on_same_files(self._test_runs[::-1])

    @cached_property
    def _unfinished(self) -> list[Run]:
        """Other than the candidate: a narrower run says nothing of the test that hung."""
        complete = [run for run in self._test_runs if run.is_complete]
        return [
            run
            for run in self._test_runs
            if run.outcome == "stopped" or run.doubt not in (None, "filtered")
            if run is not self.candidate and not any(includes(other, run) for other in complete)
        ]

    @cached_property
    def _failed_checks(self) -> list[Run]:
        """Those that ran no tests, and have not passed since."""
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
        tasks = (next(self._journal.read("task", owner), {}) for owner in lineage(self._session))
        opened = [task["opened"] for task in tasks if is_open(task)]
        since = min([time.time() - RUN_SECONDS, *opened])
        runs = [run for run in self._recent if run.tree and run.at >= since and _is_of_tests(run)]
        branch = current_branch(self.repo.root, self.repo.git_dir)
        elsewhere = {run.head for run in runs if run.branch != branch and run.head}
        # A new branch inherits the failures of the one that it was started from.
        behind = {head for head in elsewhere if is_ancestor(self.repo, head, "HEAD")}
        return [run for run in runs if run.branch == branch or run.head in behind][::-1]


def trees_like(repo: Repo, tree: str, papers: Collection[str] = ()) -> list[str]:
    """With those of the last runs that differ from it only in `papers` and in forge's reports."""
    tested = dict.fromkeys(run.tree for run in islice(read_runs(Journal(repo.git_dir)), 20))
    others = [other for other in tested if other and other != tree][:_MAX_OTHER_TREES]
    return [tree, *(other for other in others if same_apart_from(repo, other, tree, papers))]


def _is_of_tests(run: Run) -> bool:
    was_stopped = run.outcome == "stopped" and asks_for_tests(run.command)
    return run.is_check and (run.ran_tests or was_stopped)


def _is_aside(run: Run) -> bool:
    """A linter that had nothing to say."""
    return run.outcome == "passed" and tool_named(run.runner).kind == "linter"


def _is_complaint(run: Run) -> bool:
    """A linter's or a compiler's, as against the crash of some script."""
    return bool(run.signature and run.runner) and tool_named(run.runner).kind != "runtime"
