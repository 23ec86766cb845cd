"""The one answer to "is it done?". Every command and hook that gives one asks it here."""

import os
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal, Record, lineage
from forge_analyzers.base.text import clip, count, decode, listed, quote
from forge_analyzers.code.languages import family_of
from forge_analyzers.evidence.claims import Shown, unsupported_claims
from forge_analyzers.evidence.coverage import (
    NAMED_BASE,
    Coverage,
    change_to,
    is_of_the_suite,
    is_whole,
    trees_like,
)
from forge_analyzers.evidence.origins import ignored_but_needed
from forge_analyzers.evidence.results import (
    Lookup,
    SuiteResult,
    covers,
    families_of,
    includes,
    of_file,
    of_run,
    same_command,
)
from forge_analyzers.evidence.runs import RUN_SECONDS, Run, TestId, read_runs, recent_runs
from forge_analyzers.evidence.snapshots import (
    RUNS_KEPT,
    is_open,
    note_settled,
    present_tree,
    settled_runs,
)
from forge_analyzers.evidence.standing_failures import Ledger, StandingFailure, say_unsettled
from forge_analyzers.evidence.verdict import Gate, Limits, decide, why_doubted
from forge_analyzers.git.change import Change
from forge_analyzers.git.files import worktree_paths
from forge_analyzers.git.history import Base
from forge_analyzers.git.location import current_branch, path_within
from forge_analyzers.git.repo import Repo, open_repo
from forge_analyzers.runners.selection import asks_for_tests, picks_tests
from forge_analyzers.runners.tools import tool_named

_MAX_COMMITS = "--max-count=5000"
_NO_LIMITS = Limits()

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
        self._tree, self._base = next(iter(trees), None), base
        self._recent = [*read_runs(self.journal)]
        self.runs = [  # newest first
            run
            for run in self._recent
            if run.tree and run.tree in trees
            # A comment or a document is no concern of the tests, but it may be a linter's.
            if _is_of_tests(run) or not any(f.path in trees[run.tree] for f in run.failures)
        ]
        self._ledger = Ledger(repo, self.journal, self.session, self._recent)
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
        lately = [run for run in self._recent if run.session == self.session]
        others = [run for run in (*self._failed_checks, *self.runs, *lately) if not _is_aside(run)]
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
        doubts = [self.say_unrun()] if self.unrun else []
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
        tasks = [t for t in self._open_tasks if t.get("text") and t.get("branch") == self._branch]
        start = max(tasks, key=lambda task: task["opened"])["tree"] if tasks else None
        return change_to(self.repo, self._tree, self._base, start) if self._tree else None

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
    def _branch(self) -> str | None:
        return current_branch(self.repo.root, self.repo.git_dir)

    @cached_property
    def _open_tasks(self) -> list[Record]:
        tasks = (next(self.journal.read("task", owner), {}) for owner in lineage(self.session))
        return [task for task in tasks if is_open(task)]

    def _from_earlier_files(self) -> list[StandingFailure]:
        """Recent runs are followed anew each time, and older ones until they are found settled."""
        since = min([time.time() - RUN_SECONDS, *(task["opened"] for task in self._open_tasks)])
        recent = {run.id for run in self._recent[:RUNS_KEPT] if run.at >= since}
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
        note_settled(self.repo, (settled & {run.id for run in self._recent} | failed) - stands)
        return standing

    def _history(self) -> list[Run]:
        """Oldest first, the test runs of this branch, and of those that it was made from."""
        runs = [run for run in reversed(self._recent) if run.tree and _is_of_tests(run)]
        if all(run.branch == self._branch for run in runs):
            return runs
        # A branch's reflog outlives its name, and has the commits that were amended or rebased.
        walks = (["HEAD"], ["--walk-reflogs", f"refs/heads/{self._branch}"])
        listings = (self.repo.ask("rev-list", _MAX_COMMITS, *walk, "--") for walk in walks)
        behind = {commit for listing in listings for commit in (listing or "").split()}
        return [run for run in runs if run.branch == self._branch or run.head in behind]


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
    gate, green = evidence.of_runs, evidence.green_runs
    evaded = any(failure.evasion for failure in evidence.unsettled)
    is_counted = all(run.counted for run in green)
    return Shown(
        None if gate.verdict == "pass" else evidence.in_words(gate),
        bool(green) and not evaded,
        [run.executed for run in green] if is_counted else None,
        lambda: _left_out(evidence, green),
    )


def _left_out(evidence: Evidence, green: list[Run]) -> str | None:
    if green and evidence.unrun:
        return evidence.say_unrun()
    if not green or any(map(is_whole, green)):
        return None
    families = {family for run in green for family in families_of(run)}
    missed = [
        path
        for path in filter(is_of_the_suite, worktree_paths(evidence.repo))
        if not families or family_of(path) in families
        if not evidence.coverage.has_run(path, None)
    ]
    if missed and all(picks_tests(run.command) for run in green):
        return f"{quote(green[-1].command, 80)} ran only some of them"
    return f"{listed([quote(path, 80) for path in missed], 2)} did not run" if missed else None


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
