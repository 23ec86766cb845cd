"""Decide from evidence whether the work passes. Exit 0 pass, 1 fail, 2 could not decide.

With a baseline only regressions block; without one, any failure does. No run, a run of
other files than the present ones, or a run in which no test executed decides nothing.

RUN is a run's id. FILE is JUnit XML, or the saved output of `forge gate --json`.
"""

import argparse
import os
import sys

from forge_analyzers.errors import ForgeError
from forge_analyzers.gate.claims import MAX_SUMMARY_CHARACTERS, unsupported_claims
from forge_analyzers.gate.decide import EXIT_CODES, Gate, Limits, decide, with_claims
from forge_analyzers.gate.suite_result import SuiteResult, of_file, of_run
from forge_analyzers.gate.tree_status import TreeStatus, status_of_tree
from forge_analyzers.git.capture import take_snapshot
from forge_analyzers.git.location import path_within
from forge_analyzers.journal import Journal
from forge_analyzers.runs.history import Run, read_runs
from forge_analyzers.runs.reports import MAX_REPORT_BYTES
from forge_analyzers.runs.trees import known_by_products, same_apart_from
from forge_analyzers.text import clip, decode
from forge_analyzers.work import Work
from forge_hooks.commands import Reply
from forge_hooks.inputs import at_least, read_input
from forge_hooks.options import add_session_option
from forge_hooks.output.gate import render_gate
from forge_hooks.output.terminal import Paint


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--candidate", default="latest", metavar="latest|RUN|FILE", help="default: latest")
    add("--baseline", metavar="previous|RUN|FILE", help="what to compare it with")
    add("--claims", metavar="FILE", help="hold a written summary against the evidence")
    add("--max-regressions", type=at_least(0), default=0, metavar="N", help="default: 0")
    add("--max-failures", type=at_least(0), metavar="N", help="default: 0 without a baseline")
    add("--min-pass-rate", type=_share, metavar="SHARE", help="from 0 to 1")
    add("--fail-on-unknown", action="store_true", help="skipped and missing tests block too")
    add("--allow-unverified", action="store_true", help="pass without evidence, and say so")
    add_session_option(parser)


def run(args: argparse.Namespace) -> Reply:
    work = Work(session=args.session)
    candidate = _testimony(work, args.candidate, None)
    baseline = _testimony(work, args.baseline, candidate) if args.baseline is not None else None
    if args.baseline is not None and baseline is None:
        baseline = SuiteResult(args.baseline, {}, 0, 0)
    run = candidate and candidate.run
    tree = _tree(work, args, run.tree if run else None) if run or args.claims else None
    limits = Limits(*(getattr(args, name) for name in Limits._fields))
    gate = decide(candidate, baseline, limits, stale=bool(run and run.tree != tree))
    if gate.verdict == "pass" and run and tree and not (baseline or run.failing):
        proof = status_of_tree(work.repo, tree)
        gate = gate._replace(
            reasons=gate.reasons or [f"but {proof.reason}"] * (proof.state != "passing")
        )
    if args.claims and tree:
        gate = _with_summary(work, gate, args.claims, tree, from_file=bool(candidate and not run))
    return Reply(gate, render_gate(gate, Paint(sys.stdout)), EXIT_CODES[gate.verdict])


def _testimony(work: Work, name: str, candidate: SuiteResult | None) -> SuiteResult | None:
    """`candidate` is what a "previous" run comes before."""
    if name not in ("latest", "previous") and (name == "-" or os.path.lexists(name)):
        return of_file(name, read_input(name, "report", MAX_REPORT_BYTES))
    journal = Journal(work.repo.git_dir)
    before = candidate.run if candidate else None
    runs = read_runs(journal, before.session if before else journal.session(work.session))
    if name == "latest":
        run = next((r for r in runs if not _is_aside(r)), None)
    elif name == "previous":
        run = next((r for r in runs if r.executed and (not before or _precedes(r, before))), None)
    elif (run := next((r for r in read_runs(journal) if r.id == name), None)) is None:
        remedy = "check the path, or take a run's id from `forge review`"
        raise ForgeError("bad-input", f"'{clip(name, 200)}' is no file and no run; {remedy}")
    return run and of_run(journal, run)


def _is_aside(run: Run) -> bool:
    """A linter that had nothing to say."""
    return run.outcome == "passed" and run.runner in ("mypy", "ruff", "eslint")


def _precedes(run: Run, candidate: Run) -> bool:
    """Running the same failure again must not make it the baseline."""
    repeated = run.signature and (run.tree, run.signature) == (candidate.tree, candidate.signature)
    return run.seq < candidate.seq and not repeated


def _tree(work: Work, args: argparse.Namespace, tested: str | None) -> str:
    """The present tree. A summary or a report that was saved after the run does not change it."""
    files = [name for name in (args.claims, args.baseline) if name and os.path.isfile(name)]
    papers = {path for name in files if (path := path_within(work.repo.root, name))}
    tree = take_snapshot(work.repo, known_by_products(work.repo))
    return tested if tested and same_apart_from(work.repo, tested, tree, papers) else tree


def _with_summary(work: Work, gate: Gate, name: str, tree: str, from_file: bool) -> Gate:
    summary = decode(read_input(name, "summary", 4 * MAX_SUMMARY_CHARACTERS))
    proof = status_of_tree(work.repo, tree)
    if from_file and gate.passed and not gate.failed:
        proof = TreeStatus("passing", "", [])
    elif from_file:
        proof = TreeStatus("failing", f"{gate.candidate} does not show it", [])
    own_path = path_within(work.repo.root, name) or ""
    return with_claims(gate, unsupported_claims(work.repo, summary, proof, own_path))


def _share(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a share from 0 to 1, such as 0.95")
