"""Running the whole suite once, to record what each test enters."""

from typing import NamedTuple

from forge_analyzers.base.config import Config, Profile
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.evidence.runs.execute import Ran, run_profile
from forge_analyzers.evidence.runs.process import Echo
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.command import whole_suite_steps
from forge_analyzers.predict.learned.watching import watching


class Learned(NamedTuple):
    ran: Ran
    tests: int  # how many were recorded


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
