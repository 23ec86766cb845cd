"""Running a profile from set-up to teardown, and recording it."""

import os
import shlex
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from forge_analyzers.config import Profile
from forge_analyzers.errors import ForgeError
from forge_analyzers.evidence.journal import Journal, new_id
from forge_analyzers.evidence.loops import Loop
from forge_analyzers.evidence.process import CannotStart, Echo, Process, interruptions
from forge_analyzers.evidence.recording import record_run
from forge_analyzers.evidence.reports import asking_for_report, with_reports
from forge_analyzers.evidence.runs import Run
from forge_analyzers.evidence.trees import tree_if_possible, tree_of_run
from forge_analyzers.failures.log import read_log, read_text
from forge_analyzers.failures.reading import Reading
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo, outside_environment

_CLOCK_SLACK = 0.01  # a file's time comes from a coarser clock than ours


class Ran(NamedTuple):
    run: Run
    loop: Loop
    troubles: list[str]  # with teardown or with recording; the command's result stands


def run_profile(
    repo: Repo,
    profile: Profile,
    folder: str,
    session: str | None,
    threshold: int,
    echo: Echo,
    predictions: Iterable[tuple[str, str | None, float]] = (),
) -> Ran:
    # Into a pipe, Python would hold its output back until the end.
    env = {"PYTHONUNBUFFERED": "1"} | outside_environment(repo)
    before, started = tree_if_possible(repo), time.time()
    with interruptions() as interrupted:
        try:
            run, reading = _set_up_and_run(repo, profile, folder, env, interrupted, echo)
        finally:
            troubles = []
            for argv in profile.teardown:
                interrupted.clear()  # only another Ctrl-C ends a teardown
                _, problem = _step(argv, profile, folder, env, interrupted)
                troubles += [f"teardown {problem}"] if problem else []
    run = run._replace(folder=path_within(repo.root, folder) or "")
    try:
        run = run._replace(session=Journal(repo.git_dir).session(session))
        tree, by_products = tree_of_run(repo, before, started)
        run = run._replace(tree=tree, by_products=by_products)
        return Ran(*record_run(repo, run, reading, threshold, predictions), troubles)
    except (ForgeError, OSError) as error:
        outcome = "failed" if reading.failed and run.outcome == "passed" else run.outcome
        troubles.append(f"this run was not recorded: {error}")
        return Ran(run._replace(outcome=outcome), Loop(), troubles)


def _set_up_and_run(
    repo: Repo,
    profile: Profile,
    folder: str,
    env: Mapping[str, str],
    interrupted: threading.Event,
    echo: Echo,
) -> tuple[Run, Reading]:
    run = Run(new_id(), shlex.join(profile.command), "stopped")
    for step in profile.setup:
        code, problem = _step(step, profile, folder, env, interrupted)
        if problem:
            return run._replace(exit_code=code, stopped=f"its set-up: {problem}"), read_text("")
    with tempfile.TemporaryDirectory(prefix="forge-") as scratch:
        report = os.path.join(scratch, "report.xml")
        argv = asking_for_report(profile.command, (folder, repo.root), env, report)
        started = time.time()
        process = Process(argv, folder, env, interrupted, profile.timeout, profile.max_output, echo)
        try:
            reading = read_log(process.output())
        except ForgeError:  # output that begins like JUnit XML, and is not
            reading = read_text("")
        finally:
            code = process.wait()
        run = run._replace(exit_code=code, seconds=round(time.time() - started, 3))
        if process.stopped:
            return run._replace(stopped=process.stopped), read_text("")
        reading = with_reports(reading, argv, folder, started - _CLOCK_SLACK)
    return run._replace(outcome="passed" if code in profile.exit_codes else "failed"), reading


def _step(
    argv: Sequence[str],
    profile: Profile,
    folder: str,
    env: Mapping[str, str],
    interrupted: threading.Event,
) -> tuple[int, str | None]:
    """The exit code, and what went wrong."""
    try:
        process = Process(argv, folder, env, interrupted, profile.timeout)
    except CannotStart as error:
        return error.exit_code, str(error)
    code = process.wait()
    ending = f"was ended by {process.stopped}" if process.stopped else f"exited with {code}"
    return code, f"`{os.path.basename(argv[0])}` {ending}" if code else None
