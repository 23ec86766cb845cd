"""From a request to the gate's answer: finds the runs that it names, and the files they are of."""

import os
from functools import cached_property
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import clip, decode
from forge_analyzers.evidence.gate.claims import unsupported_claims
from forge_analyzers.evidence.gate.decide import Gate, Limits, decide, with_claims
from forge_analyzers.evidence.gate.evidence import Evidence, trees_like
from forge_analyzers.evidence.gate.passing_claims import Shown
from forge_analyzers.evidence.gate.previous import previous_of
from forge_analyzers.evidence.gate.shown import shown_by
from forge_analyzers.evidence.gate.suite_result import SuiteResult, of_file, of_run
from forge_analyzers.evidence.runs.history import Run, read_runs
from forge_analyzers.evidence.runs.trees import present_tree
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo, open_repo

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


def evaluate(folder: str, request: GateRequest) -> Gate:
    """Two reports can be compared outside any repository."""
    return _Evaluation(folder, request).gate()


class _Evaluation:
    def __init__(self, folder: str, request: GateRequest) -> None:
        self._folder, self._request = folder, request

    def gate(self) -> Gate:
        request = self._request
        if request.candidate == LATEST:
            evidence = self._evidence
            gate = evidence.gate(self._baseline(evidence.candidate), request.limits)
            return self._with_summary(gate)
        candidate = self._side(request.candidate, None)
        run = candidate.run if candidate else None
        stale = run is not None and run not in self._evidence.runs
        gate = decide(candidate, self._baseline(run), request.limits, stale)
        return self._with_summary(gate, candidate if run is None else None)

    @cached_property
    def _repo(self) -> Repo:
        return open_repo(self._folder)

    @cached_property
    def _evidence(self) -> Evidence:
        """A summary or a report that was saved after the run is no change to the files."""
        given = (self._request.summary, self._request.baseline)
        names = [file.name for file in given if isinstance(file, GivenFile)]
        files = [name for name in names if os.path.isfile(os.path.join(self._folder, name))]
        papers = {path for name in files if (path := self._from_root(name))}
        trees = trees_like(self._repo, present_tree(self._repo), papers)
        return Evidence(self._repo, trees, self._request.session)

    def _baseline(self, candidate: Run | None) -> SuiteResult | None:
        """One that was asked for and is not there is empty, and so decides nothing."""
        wanted = self._request.baseline
        if wanted is None:
            return None
        return self._side(wanted, candidate) or SuiteResult(str(wanted), {}, 0, 0)

    def _side(self, wanted: GivenFile | str, candidate: Run | None) -> SuiteResult | None:
        if isinstance(wanted, GivenFile):
            return of_file(wanted.name, wanted.content)
        journal = Journal(self._repo.git_dir)
        if wanted == PREVIOUS:
            session = candidate.session if candidate else journal.session(self._request.session)
            return previous_of(journal, session, candidate)
        found = self._evidence.candidate if wanted == LATEST else _run_with_id(journal, wanted)
        return of_run(journal, found) if found else None

    def _with_summary(self, gate: Gate, report: SuiteResult | None = None) -> Gate:
        """A report that is given as the candidate stands in for the recorded runs."""
        summary = self._request.summary
        if summary is None:
            return gate
        shown = _shown_by_report(report) if report else shown_by(self._evidence)
        text, own_path = decode(summary.content), self._from_root(summary.name) or ""
        return with_claims(gate, unsupported_claims(self._repo, text, lambda: shown, own_path))

    def _from_root(self, name: str) -> str | None:
        return path_within(self._repo.root, os.path.join(self._folder, name))


def _run_with_id(journal: Journal, id: str) -> Run:
    for run in read_runs(journal):
        if run.id == id:
            return run
    remedy = "check the path, or take a run's id from `forge review`"
    raise ForgeError("bad-input", f"'{clip(id, 200)}' is no file and no run", remedy)


def _shown_by_report(report: SuiteResult) -> Shown:
    passes = decide(report, None, Limits()).verdict == "pass"
    return Shown(None if passes else f"{report.source} does not show it", counts=[report.passed])
