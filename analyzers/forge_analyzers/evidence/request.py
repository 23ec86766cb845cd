"""`forge gate`: which results are compared, and whether a summary is true of them."""

import os
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import clip, count, decode
from forge_analyzers.evidence.claims import Shown, unsupported_claims
from forge_analyzers.evidence.coverage import (
    trees_like,
)
from forge_analyzers.evidence.facts import facts_of
from forge_analyzers.evidence.gate import Evidence
from forge_analyzers.evidence.results import (
    Lookup,
    SuiteResult,
    covers,
    of_file,
    of_run,
)
from forge_analyzers.evidence.runs import Run, read_runs, recent_runs
from forge_analyzers.evidence.snapshots import (
    present_tree,
)
from forge_analyzers.evidence.verdict import Gate, Limits, decide
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import open_repo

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
    facts = facts_of(evidence)
    if report := None if run else candidate:
        facts = facts._replace(tests=lambda: _shown_by_report(report))
    claims = unsupported_claims(repo, decode(summary.content), facts, papers[summary.name])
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
