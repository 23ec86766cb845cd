"""Running the predicted tests, or the whole suite to learn from it."""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from forge_analyzers.base.config import Config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.steps import Profile, Step
from forge_analyzers.base.text import decode
from forge_analyzers.evidence.execution import Ran, run_profile
from forge_analyzers.evidence.process import Echo, environment_of, program_to_start
from forge_analyzers.git.repo import Repo, outside_environment
from forge_analyzers.predict.command import TestSteps, plan_for, runnable, whole_suite_steps
from forge_analyzers.predict.learned import record_path
from forge_analyzers.predict.learned.watching import watching
from forge_analyzers.predict.records import Prediction
from forge_analyzers.runners.tools.project import without_tool_environments

_LISTING_SECONDS = 60
_MAX_RECORDED = 50  # predictions


class PredictedRun(NamedTuple):
    ran: Ran | None  # None where the project leaves every one of the tests out
    plan: TestSteps
    skipped: Sequence[Prediction] = ()  # given to a runner that passed, and not run by it


class Learned(NamedTuple):
    ran: Ran
    tests: int  # how many were recorded


def run_predicted(
    repo: Repo,
    tests: Sequence[Prediction],
    session: str | None,
    config: Config,
    echo: Echo,
    edited: Sequence[str] = (),
) -> PredictedRun:
    """In their order, up to the first failure."""

    def plan(some: Sequence[Prediction]) -> TestSteps:
        ask = partial(_output, repo)
        return runnable(plan_for(repo.root, some, profiles=config.profiles, ask=ask, edited=edited))

    def run(planned: TestSteps) -> Ran:
        # The profile's set-up is among the steps, and its limits and teardown still hold.
        profile = (planned.profile or Profile(()))._replace(setup=())
        arguments = (repo, profile, repo.root, session, config.loop_threshold, echo, planned.steps)
        if not os.path.exists(record_path(repo.common_dir)):
            return run_profile(*arguments)
        with watching(repo) as watch:
            ran = run_profile(*arguments, watch)
            watch.refresh()
        return ran

    first = plan(tests)
    if not first.steps:
        return PredictedRun(None, first)
    absent = {*first.left_out, *first.unrunnable}
    given = [test for test in tests if test.path not in absent]
    ran = run(first)
    if not ran.run.failing and ran.run.exit_code in first.unknown_test_exits:
        # What looks like a test need not be one to its runner, which then runs none of them.
        ran = run(plan([test._replace(name=None) for test in given]))
    outcomes = _outcomes(ran, given)
    rows = [
        (round(test.score, 3), None if outcome in (None, "skipped") else outcome == "failed")
        for test, outcome in zip(given[:_MAX_RECORDED], outcomes, strict=False)
    ]
    with suppress(ForgeError):  # the run's troubles already say so
        record = {"id": ran.run.id, "failed": bool(ran.run.signature), "tests": rows}
        Journal(repo.git_dir).append("prediction", ran.run.session, record)
    skipped = [test for test, outcome in zip(given, outcomes, strict=True) if outcome == "skipped"]
    return PredictedRun(ran, first, skipped if ran.run.outcome == "passed" else ())


def _outcomes(ran: Ran, tests: Sequence[Prediction]) -> list[str | None]:
    """What became of each; None where the run does not tell.

    Tests are matched by their own names alone, as runners differ in what they put before those.
    """
    seen = defaultdict[tuple[str | None, str | None], set[str]](set)
    failures = [(failed.path, failed.name, "failed") for failed in ran.run.failures]
    for path, name, outcome in (*ran.results, *failures):
        parts = re.split("::| > ", name or "")
        # A Go subtest counts under its parent's name.
        for part in (None, *parts, parts[-1].partition("/")[0]):
            seen[path, part].add(outcome)

    def outcome_of(path: str, name: str | None) -> str | None:
        own = name and re.split("::| > ", name)[-1]
        if found := seen[path, own] or (seen[None, own] if own else ()):
            return next(outcome for outcome in ("failed", "passed", "skipped") if outcome in found)
        if ran.run.outcome != "passed" or not ran.run.executed:
            return None
        # Where the passes of its file are named, it would be among them.
        return "skipped" if "passed" in seen[path, None] else "passed"

    return [outcome_of(test.path, test.name) for test in tests]


def _output(repo: Repo, step: Step) -> str | None:
    folder = os.path.join(repo.root, step.folder)
    env = environment_of(step, folder, without_tool_environments(outside_environment(repo)))
    try:
        done = subprocess.run(
            [program_to_start(step.argv[0], folder, env), *step.argv[1:]],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_LISTING_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None  # the run itself will show what is wrong
    return None if done.returncode else decode(done.stdout)


def learn(repo: Repo, session: str | None, config: Config, echo: Echo) -> Learned:
    steps = whole_suite_steps(repo.root, config.profiles)
    if not steps:
        message = "no Python tests were found, and only those can be recorded"
        raise ForgeError("no-tests", message, "use `forge tests` without --learn")
    threshold = config.loop_threshold
    with watching(repo) as watch:
        ran = run_profile(repo, Profile(()), repo.root, session, threshold, echo, steps, watch)
        # A run that broke off has not shown which tests a file holds.
        if ran.run.is_complete:
            return Learned(ran, watch.start_anew())
    return Learned(ran, 0)
