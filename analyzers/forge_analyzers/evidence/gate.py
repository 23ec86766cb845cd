"""The one answer to "is it done?". Every command and hook that gives one asks it here."""

import time
from collections.abc import Mapping, Sequence
from functools import cached_property

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal, Record, lineage
from forge_analyzers.base.text import listed, quote
from forge_analyzers.evidence.coverage import (
    NAMED_BASE,
    Coverage,
    change_to,
)
from forge_analyzers.evidence.origins import ignored_but_needed
from forge_analyzers.evidence.results import (
    SuiteResult,
    includes,
    same_command,
)
from forge_analyzers.evidence.runs import RUN_SECONDS, Run, TestId, read_runs
from forge_analyzers.evidence.snapshots import (
    RUNS_KEPT,
    is_open,
    note_settled,
    settled_runs,
)
from forge_analyzers.evidence.standing_failures import Ledger, StandingFailure, say_unsettled
from forge_analyzers.evidence.verdict import Gate, Limits, decide, why_doubted
from forge_analyzers.git.change import Change
from forge_analyzers.git.history import Base
from forge_analyzers.git.location import current_branch
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.snapshots import changed_paths
from forge_analyzers.runners.selection import asks_for_tests
from forge_analyzers.runners.tools import tool_named

_MAX_COMMITS = "--max-count=5000"
_NO_LIMITS = Limits()


class Evidence:
    """All that the recorded runs show of some files, whoever started them."""

    def __init__(
        self,
        repo: Repo,
        trees: Mapping[str, Sequence[str]],
        session: str | None = None,
        base: Base | None = None,
    ) -> None:
        """`trees` come from `trees_like`. `base` is where the change began, if not as usual."""
        self.repo, self.journal = repo, Journal(repo.git_dir)
        self.session = self.journal.session(session)
        self.tree, self._base = next(iter(trees), None), base
        self.recent = [*read_runs(self.journal)]
        self.runs = [  # newest first
            run
            for run in self.recent
            if run.tree and run.tree in trees
            # Such an edit may still mend a linter's complaint, or remove the test that failed.
            if not any(f.path in trees[run.tree] for f in run.failures)
        ]
        self._ledger = Ledger(repo, self.journal, self.session, self.recent)
        self.suite = self._ledger.suite

    def gate(self, baseline: SuiteResult | None = None, limits: Limits = _NO_LIMITS) -> Gate:
        """The answer: what the tests show, and then what other checks say of the same files."""
        return self._with_other_checks(self._of_change(self._of_runs(baseline, limits), limits))

    @cached_property
    def answer(self) -> Gate:
        """The answer with no baseline, and no failure allowed."""
        return self._with_other_checks(self.of_tests)

    @cached_property
    def of_tests(self) -> Gate:
        """That answer from the tests alone, whatever linters and other commands say."""
        return self._of_change(self.of_runs, _NO_LIMITS)

    @cached_property
    def of_runs(self) -> Gate:
        """And from the tests that ran, whichever those were."""
        return self._of_runs(None, _NO_LIMITS)

    @cached_property
    def coverage(self) -> Coverage:
        newest = {(run.folder, run.command, *run.replayed): run for run in self._test_runs[::-1]}
        return Coverage(self.repo, [self.suite(run) for run in newest.values() if run.is_complete])

    @cached_property
    def unrun(self) -> list[TestId]:
        """The tests of the changed code that have not run on these files, the likeliest first."""
        tests = self.coverage.unrun(self._change) if self._change else []
        return [TestId(test.path, test.name) for test in tests]

    def say_unrun(self) -> str:
        files = listed([quote(path, 80) for path in dict(self.unrun) if path], 2)
        if any(run.replayed for run in self._test_runs):
            return f"{files} did not run, as a build cache answered; run again with the cache off"
        base = self._change.base if self._change else None
        option = f" --base {(base.rev or '')[:12]}" if base and base.how == NAMED_BASE else ""
        return f"the change also needs {files}; run `forge tests --run{option}`"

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
        lately = [run for run in self.recent if run.session == self.session]
        others = [run for run in (*self.failed_checks, *self.runs, *lately) if not _is_aside(run)]
        return next(iter(telling or self._test_runs or others), None)

    @cached_property
    def unsettled(self) -> list[StandingFailure]:
        """Failures that are not known of these files, and that no honest pass has followed."""
        if not self._test_runs:
            return []
        failing = {failure.key for failure in self._on_these_files}
        earlier = self._from_earlier_files()
        apart = [failure for failure in self._on_these_files if failure.passed_apart]
        found = apart + [failure for failure in earlier if failure.key not in failing]
        return sorted(found, key=lambda failure: failure.evasion is None)

    @property
    def green_runs(self) -> list[Run]:
        """The newest run of each command, where it passed and came to its end."""
        newest = {(run.folder, run.command): run for run in reversed(self._test_runs)}
        return [run for run in newest.values() if run.outcome == "passed" and run.is_complete]

    def _of_change(self, gate: Gate, limits: Limits) -> Gate:
        """Passing runs must include the change's tests, and need no file that git ignores."""
        if gate.verdict != "pass" or not (self._test_runs and self._change):
            return gate
        # If it has come this far, the baseline or a limit allows the unsettled ones to fail.
        is_needed = set(self.unrun) - {failure.test for failure in self.unsettled}
        doubts = [self.say_unrun()] if is_needed else []
        for path in ignored_but_needed(self.repo, self._change)[:1]:
            adding = quote(f"git add -f {path}", 160)
            doubts.append(f"the change needs {quote(path, 120)}, which git ignores; run {adding}")
        gate = gate._replace(unrun=self.unrun)
        if doubts and not limits.allow_unverified:
            return gate._replace(verdict="undecided", reasons=doubts)
        allowed = [f"unverified, which was allowed: {doubt}" for doubt in doubts]
        return gate._replace(reasons=[*gate.reasons, *allowed])

    @cached_property
    def _change(self) -> Change | None:
        tasks = [t for t in self.open_tasks if t.get("text") and t.get("branch") == self._branch]
        start = max(tasks, key=lambda task: task["opened"])["tree"] if tasks else None
        return change_to(self.repo, self.tree, self._base, start) if self.tree else None

    def _of_runs(self, baseline: SuiteResult | None, limits: Limits) -> Gate:
        """A pass says that the runs, taken by themselves, are sound.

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
        failed = [run for run in self.failed_checks if run is not self.candidate]
        complaints = [run for run in failed if is_complaint(run)]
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
    def failed_checks(self) -> list[Run]:
        """Failed commands that ran no tests, such as a linter, and have not passed since."""
        checks = [run for run in self.runs if run.is_check and run not in self._test_runs]
        return [
            run
            for position, run in enumerate(checks)
            if run.outcome == "failed"
            if not any(run.id in r.retests or same_command(r, run) for r in checks[:position])
        ]

    @cached_property
    def _branch(self) -> str | None:
        return current_branch(self.repo.root, self.repo.git_dir)

    @cached_property
    def open_tasks(self) -> list[Record]:
        tasks = (next(self.journal.read("task", owner), {}) for owner in lineage(self.session))
        return [task for task in tasks if is_open(task)]

    def _from_earlier_files(self) -> list[StandingFailure]:
        """Recent runs are followed anew each time, and older ones until they are found settled."""
        since = min([time.time() - RUN_SECONDS, *(task["opened"] for task in self.open_tasks)])
        recent = {run.id for run in self.recent[:RUNS_KEPT] if run.at >= since}
        settled, history = settled_runs(self.repo), self._history()
        runs = [r for r in history if r.id in recent or r.id not in settled or r in self.runs]
        standing = [
            failure
            for failure in self._ledger.from_earlier_files(runs, self._test_runs[::-1])
            # Without its snapshot, nothing could ever settle it.
            if failure.last.id in recent or not failure.is_lost
        ]
        failed = {run.id for run in history if run.outcome == "failed" and run not in self.runs}
        stands = {run.id for failure in standing for run in (failure.run, failure.last)}
        note_settled(self.repo, (settled & {run.id for run in self.recent} | failed) - stands)
        return standing

    def _history(self) -> list[Run]:
        """Oldest first, the test runs of this branch, and of those that it was made from."""
        runs = [run for run in reversed(self.recent) if run.tree and _is_of_tests(run)]
        if all(run.branch == self._branch for run in runs):
            return runs
        # A branch's reflog outlives its name, and has the commits that were amended or rebased.
        walks = (["HEAD"], ["--walk-reflogs", f"refs/heads/{self._branch}"])
        listings = (self.repo.ask("rev-list", _MAX_COMMITS, *walk, "--") for walk in walks)
        behind = {commit for listing in listings for commit in (listing or "").split()}
        return [
            run
            for run in runs
            if run.branch == self._branch or (run.head in behind and not self._stayed(run, behind))
        ]

    def _stayed(self, run: Run, behind: set[str]) -> bool:
        """Whether the uncommitted work that failed on another branch never came to this one."""
        if run.outcome != "failed" or not (run.head and run.tree and self.tree):
            return False
        tip = self.repo.resolve(f"refs/heads/{run.branch}")
        try:
            work = changed_paths(self.repo, run.head, run.tree).keys()
            if tip and tip not in behind and work & changed_paths(self.repo, run.head, tip).keys():
                return True
            return bool(work) and work.isdisjoint(changed_paths(self.repo, run.head, self.tree))
        except ForgeError:  # its snapshot has been pruned
            return False


def _is_of_tests(run: Run) -> bool:
    was_stopped = run.outcome == "stopped" and asks_for_tests(run.command)
    return run.is_check and (run.ran_tests or was_stopped)


def _is_aside(run: Run) -> bool:
    """A linter that had nothing to say."""
    return run.outcome == "passed" and tool_named(run.runner).kind == "linter"


def is_complaint(run: Run) -> bool:
    """Whether a linter or a compiler failed, and not just some script."""
    return bool(run.signature and run.runner) and tool_named(run.runner).kind != "runtime"


def _say_failed(command: str) -> str:
    return f"{quote(command, 80)} failed on these files"


def _say_unfinished(run: Run) -> str:
    why = why_doubted(run.doubt) if run.doubt else f"was stopped by {run.stopped}; let it finish"
    return f"on these files, {quote(run.command, 80)} {why}"
