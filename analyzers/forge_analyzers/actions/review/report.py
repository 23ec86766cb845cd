"""Joins what the analyzers and the journal know of the present change."""

import time
from collections import Counter
from typing import NamedTuple

from forge_analyzers.actions.review.executed import WORST_FIRST, Executed, Fate, Predicted
from forge_analyzers.actions.review.seal import Seal, seal_of
from forge_analyzers.actions.review.subject import Subject
from forge_analyzers.base.errors import Unmeasurable
from forge_analyzers.base.journal import Journal, fields
from forge_analyzers.base.redaction import redacted
from forge_analyzers.base.text import listed
from forge_analyzers.evidence.loops import Loop, current_loop, recent_runs
from forge_analyzers.evidence.runs import Run
from forge_analyzers.evidence.verdict import Verdict
from forge_analyzers.git.location import current_branch
from forge_analyzers.lean.report import Footprint
from forge_analyzers.predict.impact import predict_change
from forge_analyzers.predict.records import Place, Progress
from forge_analyzers.runners.logs.reading import TestResult

_MAX_PREDICTED = 200
_MAX_RUNS = 60
_STATES = {"pass": "passing", "fail": "failing", "undecided": "unverified"}


class RunEvidence(NamedTuple):
    state: str  # the gate's verdict, as `_STATES` spells it
    reason: str
    runs: list[str]  # the ids of the present tree's


class Tests(NamedTuple):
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
    tests: Tests
    runs: list[Run]  # oldest first
    loop: Loop
    passed: int
    failed: int
    results: list[TestResult]
    seal: Seal

    def data(self) -> dict[str, object]:
        runs = [run.summary() | {"edits": run.edits} for run in self.runs]
        return fields(self._replace(runs=runs))  # type: ignore[arg-type]


def gather(subject: Subject, task: str | None, key: str | None, progress: Progress) -> Review:
    repo, evidence = subject.repo, subject.evidence
    journal, branch = Journal(repo.git_dir), current_branch(repo.root, repo.git_dir)
    footprint = subject.lean(task)
    if subject.left_out:
        note = f"left out as forge's own reports: {listed(sorted(subject.left_out), 10)}"
        footprint = footprint._replace(notes=[*footprint.notes, note])
    history = recent_runs(journal, journal.session(subject.session), branch)
    runs = sorted({run.id: run for run in (*history, *evidence.runs)}.values(), key=lambda r: r.seq)
    executed, gate = Executed(evidence), evidence.answer
    review = Review(
        subject.task(task)[0],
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
        current_loop(repo.root, journal, subject.session),
        executed.passed,
        executed.failed,
        [],
        seal_of(subject, signed=key is not None),
    )
    # The gate matches tests by name, so these stay as the runner spelt them.
    results = [TestResult(*test, outcome) for test, outcome in executed.results.items()]
    harmless: Review = redacted(review, key)
    return harmless._replace(results=results)


def _tests(subject: Subject, executed: Executed, progress: Progress) -> Tests:
    """Not `subject.tests()`, which lifts those that failed lately: that would be hindsight."""
    try:
        impact = predict_change(subject.repo, subject.change, progress=progress)
    except Unmeasurable as error:
        return Tests([], {}, [], str(error))
    predicted = sorted(executed.beside(impact.tests), key=lambda test: test.outcome != "failed")
    counts = Counter(test.outcome for test in predicted)
    ordered = {fate: counts[fate] for fate in WORST_FIRST if counts[fate]}
    return Tests(predicted[:_MAX_PREDICTED], ordered, impact.unreached)
