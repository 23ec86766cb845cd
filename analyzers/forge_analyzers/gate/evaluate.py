"""From a request to the gate's answer: finds the runs that it names, and the files they are of."""

import os
from functools import cached_property
from typing import NamedTuple

from forge_analyzers.errors import ForgeError
from forge_analyzers.gate.claims import unsupported_claims
from forge_analyzers.gate.decide import Gate, Limits, decide, with_claims
from forge_analyzers.gate.suite_result import SuiteResult, of_file, of_run
from forge_analyzers.gate.tree_status import TreeStatus, status_of_tree
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo, open_repo
from forge_analyzers.journal import Journal
from forge_analyzers.runs.history import Run, read_runs
from forge_analyzers.runs.trees import present_tree, same_apart_from
from forge_analyzers.text import clip, decode
from forge_analyzers.tools import tool_named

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
        candidate = self._side(request.candidate, None)
        run = candidate.run if candidate else None
        baseline = self._baseline(run)
        if run is None:
            gate = decide(candidate, baseline, request.limits)
            if request.summary is None:
                return gate
            status = _shown_by_report(gate) if candidate else self._status(self._tree(None))
            return self._with_summary(gate, request.summary, status)
        tree = self._tree(run.tree)
        gate = decide(candidate, baseline, request.limits, stale=run.tree != tree)
        if gate.verdict == "pass" and not (gate.reasons or baseline or run.failing):
            gate = _with_caveat(gate, self._status(tree))
        if request.summary is None:
            return gate
        return self._with_summary(gate, request.summary, self._status(tree))

    @cached_property
    def _repo(self) -> Repo:
        return open_repo(self._folder)

    def _status(self, tree: str) -> TreeStatus:
        return status_of_tree(self._repo, tree)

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
        session = candidate.session if candidate else journal.session(self._request.session)
        runs = read_runs(journal, session)
        if wanted == LATEST:
            found = next((run for run in runs if not _is_aside(run)), None)
        elif wanted == PREVIOUS:
            found = next((run for run in runs if run.executed and _precedes(run, candidate)), None)
        else:
            found = _run_with_id(journal, wanted)
        return of_run(journal, found) if found else None

    def _tree(self, tested: str | None) -> str:
        """The present tree. A summary or a report that was saved after the run is no change."""
        given = (self._request.summary, self._request.baseline)
        names = [file.name for file in given if isinstance(file, GivenFile)]
        files = [name for name in names if os.path.isfile(os.path.join(self._folder, name))]
        papers = {path for name in files if (path := self._from_root(name))}
        tree = present_tree(self._repo)
        return tested if tested and same_apart_from(self._repo, tested, tree, papers) else tree

    def _with_summary(self, gate: Gate, summary: GivenFile, status: TreeStatus) -> Gate:
        text, own_path = decode(summary.content), self._from_root(summary.name) or ""
        return with_claims(gate, unsupported_claims(self._repo, text, status, own_path))

    def _from_root(self, name: str) -> str | None:
        return path_within(self._repo.root, os.path.join(self._folder, name))


def _run_with_id(journal: Journal, id: str) -> Run:
    for run in read_runs(journal):
        if run.id == id:
            return run
    remedy = "check the path, or take a run's id from `forge review`"
    raise ForgeError("bad-input", f"'{clip(id, 200)}' is no file and no run", remedy)


def _is_aside(run: Run) -> bool:
    """A linter that had nothing to say."""
    return run.outcome == "passed" and tool_named(run.runner).kind == "linter"


def _precedes(run: Run, candidate: Run | None) -> bool:
    """Running the same failure again must not make it the baseline."""
    if candidate is None:
        return True
    repeated = run.signature and (run.tree, run.signature) == (candidate.tree, candidate.signature)
    return run.seq < candidate.seq and not repeated


def _with_caveat(gate: Gate, status: TreeStatus) -> Gate:
    """The candidate passed, but other runs of the same files may say otherwise."""
    return gate if status.state == "passing" else gate._replace(reasons=[f"but {status.reason}"])


def _shown_by_report(gate: Gate) -> TreeStatus:
    if gate.passed and not gate.failed:
        return TreeStatus("passing", "", [])
    return TreeStatus("failing", f"{gate.candidate} does not show it", [])
