"""Running the predicted tests, or the whole suite to learn from it."""

import os
import subprocess
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from forge_analyzers.base.config import Config
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.steps import Profile, Step
from forge_analyzers.base.text import decode
from forge_analyzers.evidence.execution import Ran, run_profile
from forge_analyzers.evidence.process import Echo, environment_of, program_to_start
from forge_analyzers.evidence.results import not_run
from forge_analyzers.git.repo import Repo, outside_environment
from forge_analyzers.predict.command import TestSteps, plan_for, runnable, whole_suite_steps
from forge_analyzers.predict.learned import record_path
from forge_analyzers.predict.learned.watching import watching
from forge_analyzers.predict.records import Prediction
from forge_analyzers.runners.tools.project import without_tool_environments

_LISTING_SECONDS = 60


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
        scores, threshold = [test[:3] for test in given], config.loop_threshold
        arguments = (repo, profile, repo.root, session, threshold, echo, scores, planned.steps)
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
    if ran.run.outcome != "passed":
        return PredictedRun(ran, first)
    unrun = not_run({(test.path, test.name): test.outcome for test in ran.results})
    return PredictedRun(ran, first, [test for test in given if unrun(test.path, test.name)])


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
        ran = run_profile(repo, Profile(()), repo.root, session, threshold, echo, (), steps, watch)
        # A run that broke off has not shown which tests a file holds.
        if ran.run.is_complete:
            return Learned(ran, watch.start_anew())
    return Learned(ran, 0)
