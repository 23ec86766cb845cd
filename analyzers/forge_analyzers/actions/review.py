"""One report of a change: its scope, its tests, its runs and its loop.

`substrate` is the short view of it, for the start or the middle of a task.
"""

import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

from forge_analyzers.actions.prove.proof import Proof, saved_proof
from forge_analyzers.actions.seal import Seal, Subject, seal_of
from forge_analyzers.base.errors import ForgeError, Unmeasurable
from forge_analyzers.base.journal import Journal, fields
from forge_analyzers.base.redaction import redact, redacted
from forge_analyzers.base.text import identifiers, listed, telling_stems
from forge_analyzers.evidence.gate import Evidence
from forge_analyzers.evidence.loops import Loop, current_loop
from forge_analyzers.evidence.results import Lookup, Results, SuiteResult, covers
from forge_analyzers.evidence.runs import Run, recent_runs
from forge_analyzers.evidence.verdict import Verdict
from forge_analyzers.git.location import current_branch
from forge_analyzers.lean.report import Footprint
from forge_analyzers.predict.impact import predict_change
from forge_analyzers.predict.records import Place, Prediction, Progress
from forge_analyzers.predict.targets import places_in_task
from forge_analyzers.runners.logs.reading import TestResult
from forge_analyzers.session.work import Work

# "covered" and "unknown": a run selected it without naming it, and that run passed or failed.
Fate = Literal["failed", "not run", "skipped", "unknown", "covered", "passed"]
WORST_FIRST: tuple[Fate, ...] = ("failed", "not run", "skipped", "unknown", "covered", "passed")

_MAX_PREDICTED = 200
_MAX_RUNS = 60
_STATES = {"pass": "passing", "fail": "failing", "undecided": "unverified"}

_MAX_TARGETS = 20


class Predicted(NamedTuple):
    path: str
    name: str | None
    score: float
    why: str
    outcome: Fate


class Executed:
    """Each test's newest result on the present files. A run that was stopped gives none."""

    def __init__(self, evidence: Evidence) -> None:
        finished = [run for run in reversed(evidence.runs) if run.outcome != "stopped"]
        latest = {(run.folder, run.command): run for run in finished}
        self._runs = [evidence.suite(run) for run in sorted(latest.values(), key=lambda r: r.seq)]
        self.results: Results = {}
        for suite in self._runs:
            self._add(suite)
        if evidence.answer.verdict == "fail" and "failed" not in self.results.values():
            # Without this, the report would pass as a candidate of `forge gate`.
            self.results[None, evidence.in_words(evidence.answer)] = "failed"
        outcomes = [*self.results.values()]
        # Passes that go unnamed may be the same ones in each run, so they are not added up.
        self.passed = max([outcomes.count("passed"), *(run.passed for run in self._runs)])
        self.failed = max([outcomes.count("failed"), *(run.failed for run in self._runs[-1:])])

    def beside(self, predictions: Iterable[Prediction]) -> list[Predicted]:
        """Each predicted test with what became of it."""
        found: dict[tuple[str | None, str | None], set[str]] = {}
        for (path, name), outcome in self.results.items():
            # A prediction may be of a whole file or class, or of the parent of a Go subtest.
            for whole in (None, name, name.partition("::")[0], name.partition("/")[0]):
                found.setdefault((path, whole), set()).add(outcome)
        # The runs that do not say which tests passed, and those that do not say in which file.
        nameless = [run for run in self._runs if "passed" not in run.results.values()]
        pathless = [run for run in self._runs if not any(path for path, _ in run.results)]

        def fate(path: str, name: str | None) -> Fate:
            named = found.get((path, name)) or (name and found.get((None, name))) or ()
            for outcome in ("failed", "passed", "skipped"):
                if outcome in named:
                    return outcome
            runs = (t.run for t in (nameless if name else nameless + pathless) if t.passed)
            outcomes = {
                run.outcome for run in runs if run and not run.doubt and covers(run, {}, path, name)
            }
            if not outcomes:
                return "not run"
            return "covered" if "passed" in outcomes else "unknown"

        return [Predicted(*test, fate(test.path, test.name)) for test in predictions]

    def _add(self, suite: SuiteResult) -> None:
        if suite.run and suite.run.outcome == "passed":
            later = Lookup(suite)
            failed = [test for test, outcome in self.results.items() if outcome == "failed"]
            for test in failed:
                if later.outcome(*test) == "passed":
                    del self.results[test]
        for test, outcome in suite.results.items():
            if outcome != "skipped" or test not in self.results:  # a filter also gives "skipped"
                self.results[test] = outcome


class RunEvidence(NamedTuple):
    state: str  # the gate's verdict, as the JSON contract spells it
    reason: str
    runs: list[str]  # the ids of the present tree's


class TestsAtRisk(NamedTuple):
    predicted: list[Predicted]  # those that failed, and then the likeliest
    counts: dict[Fate, int]  # of all that were predicted
    unreached: list[Place]
    reason: str | None = None  # why there is no prediction


class Review(NamedTuple):
    task: str | None
    branch: str | None
    created: float
    footprint: Footprint
    evidence: RunEvidence
    gate: Verdict
    tests: TestsAtRisk
    runs: list[Run]  # oldest first
    loop: Loop
    passed: int
    failed: int
    results: list[TestResult]
    seal: Seal
    proof: Proof | None  # of `forge prove`, if it was last run on these files

    def data(self) -> dict[str, object]:
        runs = [run.summary() | {"edits": run.edits} for run in self.runs]
        return fields(self._replace(runs=runs))  # type: ignore[arg-type]


def gather(subject: Subject, task: str | None, key: str | None, progress: Progress) -> Review:
    repo, evidence = subject.repo, subject.evidence
    journal, branch = Journal(repo.git_dir), current_branch(repo.root, repo.git_dir)
    text, footprint, loop = _overview(subject, task)
    if subject.left_out:
        note = f"left out as forge's own reports: {listed(sorted(subject.left_out), 10)}"
        footprint = footprint._replace(notes=[*footprint.notes, note])
    history = recent_runs(journal, journal.session(subject.session), branch)
    runs = sorted({run.id: run for run in (*history, *evidence.runs)}.values(), key=lambda r: r.seq)
    executed, gate = Executed(evidence), evidence.answer
    review = Review(
        text,
        branch,
        round(time.time()),
        footprint,
        RunEvidence(
            _STATES[gate.verdict],
            evidence.in_words(gate),
            [run.id for run in reversed(evidence.runs)],
        ),
        gate.brief,
        _tests(subject, executed, progress),
        runs[-_MAX_RUNS:],
        loop,
        executed.passed,
        executed.failed,
        [],
        seal_of(subject, signed=key is not None),
        saved_proof(repo.git_dir, subject.is_present),
    )
    # The gate matches tests by name, so these stay as the runner spelt them.
    results = [TestResult(*test, outcome) for test, outcome in executed.results.items()]
    harmless: Review = redacted(review, key)
    return harmless._replace(results=results)


def _tests(subject: Subject, executed: Executed, progress: Progress) -> TestsAtRisk:
    """Not `subject.tests()`, which lifts those that failed lately: that would be hindsight."""
    try:
        impact = predict_change(subject.repo, subject.change, progress=progress)
    except Unmeasurable as error:
        return TestsAtRisk([], {}, [], str(error))
    predicted = sorted(executed.beside(impact.tests), key=lambda test: test.outcome != "failed")
    counts = Counter(test.outcome for test in predicted)
    ordered = {fate: counts[fate] for fate in WORST_FIRST if counts[fate]}
    return TestsAtRisk(predicted[:_MAX_PREDICTED], ordered, impact.unreached)


class Minimality(NamedTuple):
    footprint: Footprint


class Outlook(NamedTuple):
    predictedTests: list[Prediction]  # spelt as the JSON contract spells it


class Substrate(NamedTuple):
    task: str
    references: list[Place]  # the files and definitions that the task refers to
    impact: Outlook
    minimality: Minimality
    loop: Loop


def substrate(work: Work, task: str | None, progress: Progress | None = None) -> Substrate:
    text, footprint, loop = _overview(work, task)
    if text is None:
        raise ForgeError("usage", 'there is no task; give one: forge substrate "<task>"')
    references, tests = _tests_for_task(work, text, progress)
    if not references:
        # Nothing is written as code, so "fix tax" may still mean the function of that name.
        words = " ".join(f"`{word}`" for word in identifiers(text) if telling_stems(word))
        references, tests = _tests_for_task(work, words, progress)
    if footprint.stats.files:
        with suppress(Unmeasurable):
            tests = work.tests(progress=progress).tests or tests
    return Substrate(redact(text), references, Outlook(tests), Minimality(footprint), loop)


def _overview(work: Work, task: str | None) -> tuple[str | None, Footprint, Loop]:
    """What both reports start from: the task's text, the change held against it, and the loop."""
    loop = current_loop(work.repo.root, Journal(work.repo.git_dir), work.session)
    return work.task(task)[0], work.lean(task), loop


def _tests_for_task(
    work: Work, text: str, progress: Progress | None = None
) -> tuple[list[Place], list[Prediction]]:
    """What the text refers to, and the tests that an edit there would break."""
    places = places_in_task(work.repo, text, progress)
    # In "fix total() in cart.py", the file only says where the function is.
    precise = {place.path for place in places if place.line}
    targets = [
        f"{path}::{symbol}" if symbol else path
        for path, _, symbol in places[:_MAX_TARGETS]
        if symbol or path not in precise
    ]
    return places, work.tests(targets, progress).tests if targets else []
