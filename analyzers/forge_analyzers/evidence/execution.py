"""Running a profile from set-up to teardown, and recording it."""

import glob
import os
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import Journal, new_id
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.steps import NoTests, Profile, Step, shell_line
from forge_analyzers.evidence.loops import Loop
from forge_analyzers.evidence.process import (
    CannotStart,
    Echo,
    Process,
    environment_of,
    interruptions,
)
from forge_analyzers.evidence.recording import record_run
from forge_analyzers.evidence.results import load_results
from forge_analyzers.evidence.runs import IT_RAN, NOT_RECORDED, Run
from forge_analyzers.evidence.snapshots import tree_if_possible, tree_of_run
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo, outside_environment
from forge_analyzers.runners.logs.reading import Reading, TestResult
from forge_analyzers.runners.read_log import read_log, read_text
from forge_analyzers.runners.tools import all_tools
from forge_analyzers.runners.tools.project import without_tool_environments

if TYPE_CHECKING:
    from forge_analyzers.predict.learned.watching import Watch

_CLOCK_SLACK = 0.01  # a file's time comes from a coarser clock than ours

MAX_REPORT_BYTES = 64 * 1024 * 1024


class Ran(NamedTuple):
    run: Run
    loop: Loop
    results: Sequence[TestResult]
    troubles: list[str]  # with teardown or with recording; the command's result stands
    interrupted: bool  # by the user


def run_profile(
    repo: Repo,
    profile: Profile,
    folder: str,
    session: str | None,
    threshold: int,
    echo: Echo,
    steps: Sequence[Step] = (),
    watch: "Watch | None" = None,
) -> Ran:
    """`steps` take the place of the profile's command, and `watch` records what their tests do."""
    before, started = tree_if_possible(repo), time.time()
    # Into a pipe, Python would hold its output back until the end.
    env = {"PYTHONUNBUFFERED": "1"} | outside_environment(repo)
    env = without_tool_environments(env) if steps else env
    with interruptions() as interrupted:
        launch, troubles = _Launch(repo, profile, folder, env, interrupted, watch), []
        try:
            run, reading = launch.run(steps or [Step(profile.command)], echo)
            by_user = interrupted.is_set()
        finally:
            for argv in profile.teardown:
                interrupted.clear()  # only another Ctrl-C ends a teardown
                _, problem = launch.aside(argv)
                troubles += [f"teardown {problem}"] if problem else []
    run = run._replace(folder=path_within(repo.root, os.path.join(folder, run.folder)) or "")
    try:
        run = run._replace(session=Journal(repo.git_dir).session(session))
        tree, by_products = tree_of_run(repo, before, started)
        run = run._replace(tree=tree, by_products=by_products)
        run, loop = record_run(repo, run, reading, threshold)
        results = load_results(Journal(repo.git_dir), run.id)
        tests = [TestResult(*test, outcome) for test, outcome in results.items()]
        return Ran(run, loop, tests, troubles, by_user)
    except (ForgeError, OSError) as error:
        outcome = "failed" if reading.failed and run.outcome == "passed" else run.outcome
        troubles += [f"{NOT_RECORDED}{error}", f"{IT_RAN}{redact(run.command)}"]
        return Ran(run._replace(outcome=outcome), Loop(), reading.tests, troubles, by_user)


@dataclass
class _Launch:
    """The commands of one run, which share an environment and an ear for Ctrl-C."""

    repo: Repo
    profile: Profile
    folder: str
    env: dict[str, str]
    interrupted: threading.Event
    watch: "Watch | None"
    started: list[Step] = field(default_factory=list)  # each with its request for a report
    code: int = 0
    stopped: str | None = None

    def run(self, steps: Sequence[Step], echo: Echo) -> tuple[Run, Reading]:
        # The line tells which tests ran, so it holds nothing else.
        testing = [step._replace(no_tests=None) for step in steps if not step.prepares]
        folders = {step.folder for step in testing}
        folder = folders.pop() if len(folders) == 1 else ""
        line = shell_line([step._replace(folder="") if folder else step for step in testing])
        run = Run(new_id(), line, "stopped", folder=folder)
        for argv in self.profile.setup:
            code, problem = self.aside(argv)
            if problem:
                return run._replace(exit_code=code, stopped=f"its set-up: {problem}"), read_text("")
        with tempfile.TemporaryDirectory(prefix="forge-") as scratch:
            started, output = time.time(), self._output(steps, scratch, echo)
            try:
                reading = read_log(output)
            except CannotStart:
                raise
            except ForgeError:  # output that begins like JUnit XML, and is not
                reading = read_text("")
                deque(output, maxlen=0)
            run = run._replace(exit_code=self.code, seconds=round(time.time() - started, 3))
            if self.stopped:
                return run._replace(stopped=self.stopped), read_text("")
            reading = with_reports(reading, self.started, started - _CLOCK_SLACK)
        passed = self.code in self.profile.exit_codes
        return run._replace(outcome="passed" if passed else "failed"), reading

    def aside(self, argv: Sequence[str]) -> tuple[int, str | None]:
        """A step of set-up or teardown: its exit code, and what went wrong."""
        try:
            process = Process(argv, self.folder, self.env, self.interrupted, self.profile.timeout)
        except CannotStart as error:
            return error.exit_code, str(error)
        code = process.wait()
        ending = f"was ended by {process.stopped}" if process.stopped else f"exited with {code}"
        return code, f"`{os.path.basename(argv[0])}` {ending}" if code else None

    def _output(self, steps: Sequence[Step], scratch: str, echo: Echo) -> Iterator[bytes]:
        limits = (self.profile.timeout, self.profile.max_output)
        for number, step in enumerate(steps):
            folder = os.path.join(self.folder, step.folder)
            report = os.path.join(scratch, f"{number}.xml")
            env = environment_of(step, folder, self.env)
            env = self.watch.added_to(env) if self.watch and not step.prepares else env
            argv = asking_for_report(step.argv, (folder, self.repo.root), env, report)
            self.started.append(Step(argv, folder))
            process = Process(argv, folder, env, self.interrupted, *limits, echo)
            code_for_none, words_for_none, _ = step.no_tests or NoTests(0)
            said_none = not words_for_none
            try:
                for lines in process.output():
                    said_none = said_none or words_for_none in lines
                    yield lines
            finally:
                self.code = process.wait()
            self.stopped = process.stopped
            if said_none and self.code == code_for_none:
                self.code = 0
            if self.code:
                return


def asking_for_report(
    argv: Sequence[str], folders: Sequence[str], env: Mapping[str, str], report: str
) -> list[str]:
    """The same command, with a request for a report at `report` if its tool takes one."""
    for tool in all_tools():
        if tool.reports.request and (asking := tool.reports.request(argv, folders, env, report)):
            return asking
    return [*argv]


def with_reports(reading: Reading, steps: Sequence[Step], since: float) -> Reading:
    """Failures still come from the output, so that `forge run` and an agent's hook agree."""
    reports = [report for step in steps for report in _read_reports(step.argv, step.folder, since)]
    tests = [test for report in reports for test in report.tests]
    if not tests:
        return reading
    if reading.failed is None:
        reading = next((report for report in reports if report.failed), reports[0])
        reading = reading._replace(ended=all(report.ended for report in reports))
    tests = [*{test[:2]: test for test in tests}.values()]
    return reading._replace(tests=tests, passed=sum(report.passed or 0 for report in reports))


def _read_reports(argv: Sequence[str], folder: str, since: float) -> Iterator[Reading]:
    paths = [word.rpartition("=")[2] for word in argv if word.endswith(".xml")]
    for tool in all_tools():
        if os.path.basename(argv[0]).startswith(tuple(tool.programs)):
            for modules, pattern in product(("", "*/", "*/*/"), tool.reports.written):
                paths += glob.glob(modules + pattern, root_dir=folder)
    for path in (os.path.join(folder, path) for path in paths):
        try:
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                if status.st_mtime >= since and status.st_size <= MAX_REPORT_BYTES:
                    from forge_analyzers.runners.xml_reports import read_junit

                    yield read_junit(file.read())
        except (OSError, ForgeError):  # an argument that ends in .xml need not be a report
            continue
