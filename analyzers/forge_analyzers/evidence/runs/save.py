"""From what a command printed to its record in the journal."""

from collections.abc import Iterable
from itertools import islice

from forge_analyzers.base.journal import Journal, fields
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.text import clip
from forge_analyzers.evidence.loops.detect import Loop, detect, recent_runs
from forge_analyzers.evidence.loops.edits import OwnFiles
from forge_analyzers.evidence.runs.compare import related
from forge_analyzers.evidence.runs.history import Failed, Run
from forge_analyzers.evidence.runs.proof import LogState, doubt_about
from forge_analyzers.evidence.runs.result_store import Results, failing_cases, not_run, save_results
from forge_analyzers.git.location import current_branch
from forge_analyzers.git.repo import Repo
from forge_analyzers.runners.command_line import checks_in, readers_of_output
from forge_analyzers.runners.logs.reading import Failure, Reading
from forge_analyzers.runners.selection import is_dry_run
from forge_analyzers.runners.tools import tool_named

_MAX_FAILURES = 20
_MAX_SITES = 3  # each may cost a parse
_MAX_COMMAND = 2000
_MAX_PREDICTED = 50


def record_run(
    repo: Repo,
    run: Run,
    reading: Reading,
    threshold: int,
    predictions: Iterable[tuple[str, str | None, float]] = (),
    log: LogState = None,
) -> tuple[Run, Loop]:
    """`run` has what is known without the output. Its `advice` comes back set, once a streak."""
    journal, own = Journal(repo.git_dir), OwnFiles(repo, run.folder)
    if reading.failed is False and is_dry_run(run.command):
        reading = reading._replace(failed=None, passed=None, tests=[])
    results: Results = {
        (test.path and (own.find(test.path) or test.path), test.name): test.outcome
        for test in reading.tests
    }
    run = _with_reading(run, reading, results, own, log)
    run = run._replace(
        branch=current_branch(repo.root, repo.git_dir),
        head=repo.resolve("HEAD"),
        doubt=doubt_about(run, reading, repo.root, log),
    )
    earlier = recent_runs(journal, run.session, run.branch)
    if run.outcome != "stopped":
        run = related(repo, journal, run, results, earlier)
    loop = detect([*earlier, run], threshold)
    if loop.streak and all(loop.streak != other.streak for other in earlier):
        run = run._replace(advice=loop.advice, streak=loop.streak)
    if results:
        save_results(journal, run.id, results)
    record = journal.append("run", run.session, fields(run))
    if tests := _outcomes(run, results, predictions):
        outcome = {"id": run.id, "failed": bool(run.signature), "tests": tests}
        journal.append("prediction", run.session, outcome)
    return run._replace(seq=record["seq"], at=record["at"]), loop


def _with_reading(
    run: Run, reading: Reading, results: Results, own: OwnFiles, log: LogState
) -> Run:
    # Whatever it is called, what prints a runner's failure and then fails is a check.
    is_check = checks_in(run.command) or (run.exit_code and reading.failed and reading.runner)
    run = run._replace(command=redact(run.command[: 10 * _MAX_COMMAND])[:_MAX_COMMAND])
    if not is_check:
        return run._replace(is_check=False)
    outcomes = [*results.values()]
    tool = tool_named(reading.runner)
    uncounted = int(reading.failed is False and bool(tool.may_pass_uncounted or tool.test_signs))
    # `tail` leaves only the last of the summaries of several packages.
    is_a_part = reading.may_be_cut and log != "read" and readers_of_output(run.command)
    failed_tests = max(sum(bool(f.test) for f in reading.failures), outcomes.count("failed"))
    return run._replace(
        outcome="failed" if reading.failed and run.outcome == "passed" else run.outcome,
        runner=reading.runner,
        signature=reading.signature if reading.failed else None,
        family=reading.family if reading.failed else None,
        executed=(reading.passed or outcomes.count("passed") or uncounted) + failed_tests,
        counted=(reading.passed is not None or "passed" in outcomes) and not is_a_part,
        failing=max(len(reading.failures), failed_tests),
        cases=failing_cases(reading),
        failures=[
            _failed(failure, own, with_site=position < _MAX_SITES)
            for position, failure in enumerate(reading.failures[:_MAX_FAILURES])
        ],
    )


def _failed(failure: Failure, own: OwnFiles, with_site: bool) -> Failed:
    error = failure.message
    if failure.kind != "error":  # which stands for no kind at all
        error = ": ".join(filter(None, (failure.kind, error)))
    return Failed(
        failure.path and (own.find(failure.path) or failure.path),
        failure.test,
        clip(redact(error), 300),
        own.deepest(failure.frames) if with_site else None,
    )


def _outcomes(
    run: Run, results: Results, predictions: Iterable[tuple[str, str | None, float]]
) -> list[tuple[float, bool | None]]:
    """Each predicted test's score, and whether it failed; None where it may not have run."""
    failed = {test for test, outcome in results.items() if outcome == "failed"}
    failing = {*failed, *((failure.path, failure.name) for failure in run.failures)}
    # A Go subtest fails under its parent's name.
    failing |= {(path, (name or "").partition("/")[0]) for path, name in failing}
    failing |= {(path, None) for path, _ in failing}
    passed = {name for (_, name), outcome in results.items() if outcome == "passed"}
    was_not_run = not_run(results)
    rows: list[tuple[float, bool | None]] = []
    for path, name, score in islice(predictions, _MAX_PREDICTED):
        broke = (path, name) in failing or (name is not None and (None, name) in failing)
        ran_all = run.outcome == "passed" and run.executed and not was_not_run(path, name)
        ran = broke or name in passed or ran_all
        rows.append((round(score, 3), broke if ran else None))
    return rows
