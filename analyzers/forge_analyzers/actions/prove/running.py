"""Running tests in the scratch copy, within the time budget, and reading what became of each."""

import os
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from forge_analyzers.actions.prove.proof import Outcome
from forge_analyzers.actions.prove.scratch import Scratch
from forge_analyzers.actions.trim.disk import Rewrite
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.steps import Step
from forge_analyzers.base.text import decode
from forge_analyzers.evidence.process import Process, environment_of
from forge_analyzers.git.files import worktree_paths
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo, outside_environment
from forge_analyzers.predict.command import by_suite, reporting_steps
from forge_analyzers.predict.suites import Suite, Suites
from forge_analyzers.runners.logs.reading import Reading
from forge_analyzers.runners.read_log import read_log, read_text
from forge_analyzers.runners.tools import tool_named
from forge_analyzers.runners.tools.command import WantedTest
from forge_analyzers.runners.tools.project import without_tool_environments

Test = tuple[str, str]  # a path and a name; the name is empty for a file as a whole

_OUTCOMES: Mapping[str, Outcome] = {"passed": "passes", "failed": "fails", "skipped": "unknown"}
_WORST_FIRST: tuple[Outcome, ...] = ("fails", "cannot-load", "passes", "unknown")
# A revert may loop for ever, so a run gets only so much more than the same tests first took.
_SLOWER, _SPARE_SECONDS = 4, 15
_TEARDOWN_SECONDS = 60
_MAX_OUTPUT = 64 * 1024 * 1024


class Stopped(Exception):
    """The time is up, or the user has interrupted."""


@dataclass
class Results:
    outcomes: dict[Test, Outcome] = field(default_factory=dict)
    errors: dict[Test, str] = field(default_factory=dict)
    timed_out: bool = False

    def that(self, *outcomes: Outcome) -> list[Test]:
        return [test for test, outcome in self.outcomes.items() if outcome in outcomes]

    def named(self, path: str, name: str) -> list[Test]:
        """The runner's tests for one in the source: it may add modules, cases and subtests."""
        if (path, name) in self.outcomes:
            return [(path, name)]
        own = [test for test in self.outcomes if test[0] == path]
        for title in filter(None, (name, name.rpartition(" > ")[2])):
            pattern = ".*".join(map(re.escape, re.split(r"%\w|\$\{[^{}]*+\}|\$[\w.]+", title)))
            if found := [t for t in own if re.search(f"(?:^|::| > ){pattern}(?:$|::| > )", t[1])]:
                return found
        return [test for test in own if not test[1]]

    def of(self, path: str, name: str) -> Outcome:
        found = {self.outcomes[test] for test in self.named(path, name)}
        return next((outcome for outcome in _WORST_FIRST if outcome in found), "unknown")

    def add(self, other: "Results") -> None:
        self.outcomes |= other.outcomes
        self.errors |= other.errors
        self.timed_out |= other.timed_out


class Runner:
    def __init__(
        self,
        repo: Repo,
        suites: Suites,
        scratch: Scratch,
        deadline: float,
        interrupted: threading.Event,
    ) -> None:
        self.runs, self.deadline = 0, deadline
        self._suites, self.scratch, self._interrupted = suites, scratch, interrupted
        self._env = without_tool_environments(outside_environment(repo))
        self._paths = worktree_paths(repo)
        self._first_seconds: dict[str, float] = {}  # of the first run that each file was in
        self._finder = cache(self._make_finder)

    def run(
        self, edits: Sequence[Rewrite], tests: Sequence[WantedTest], limit: float | None = None
    ) -> Results:
        """Raises `Stopped`. Without a `limit` in seconds, it goes by how long the tests took."""
        results = Results()
        for suite, paths in by_suite(self._suites, [*dict(tests)]):
            own = [test for test in tests if test[0] in paths]
            apart = [[test for test in own if test[0] == path] for path in dict(own)]
            can_part = not (suite.command.names_files or suite.script.prepares)
            for batch in apart if can_part else [own]:
                results.add(self._run_suite(edits, suite, batch, limit))
        self.runs += bool(tests)
        return results

    def run_for(self, edits: Sequence[Rewrite], files: list[str], tests: Sequence[Test]) -> Results:
        """Runs the files, and then those of `tests` that a crash in another left with no result."""
        results = self.run(edits, [(path, None) for path in files])
        for path in dict(tests) if results.that("fails", "cannot-load") else ():
            waiting: list[WantedTest] = []
            while not results.timed_out:
                unseen = [t for t in tests if t[0] == path and not results.named(*t)]
                if not unseen or unseen == waiting:
                    break
                waiting = [*unseen]
                results.add(self.run(edits, waiting))
        return results

    def run_anyway(self, files: list[str], others: list[str]) -> list[str]:
        """Those of `others` that the commands for `files` run too, as in one Go package."""
        found = []
        for suite, paths in by_suite(self._suites, [*files, *others]):
            given: list[WantedTest] = [(path, None) for path in files if path in paths]
            steps = reporting_steps(suite, given)
            for path in paths.intersection(others) if given else ():
                found += [path] * (reporting_steps(suite, [*given, (path, None)]) == steps)
        return sorted(found)

    def _run_suite(
        self, edits: Sequence[Rewrite], suite: Suite, tests: list[WantedTest], limit: float | None
    ) -> Results:
        files, results = [*dict(tests)], Results()
        if limit is None and all(path in self._first_seconds for path in files):
            limit = _SPARE_SECONDS + _SLOWER * sum({self._first_seconds[path] for path in files})
        self.scratch.lay_out(edits)
        started = time.monotonic()
        try:
            for step in reporting_steps(suite, tests):
                seconds = self.deadline - time.monotonic()
                if seconds <= 0 or self._interrupted.is_set():
                    raise Stopped
                results.add(self._run_step(suite, step, files, min(seconds, limit or seconds)))
                if step.prepares and results.outcomes:
                    break
        finally:
            for argv in suite.profile.teardown if suite.profile else ():
                self._start(Step(argv), threading.Event(), _TEARDOWN_SECONDS, bytearray()).wait()
            self.scratch.end_processes()
        for path in files:
            self._first_seconds.setdefault(path, time.monotonic() - started)
        return results

    def _start(self, step: Step, stop: threading.Event, seconds: float, tail: bytearray) -> Process:
        def keep(_stream: int, content: bytes) -> None:
            tail[:] = (tail + content)[-2000:]

        folder = os.path.normpath(os.path.join(self.scratch.root, step.folder))
        env = self.scratch.environment(step.folder, environment_of(step, folder, self._env))
        env["PWD"] = folder
        with open(os.devnull, "rb") as nothing:
            process = Process(step.argv, folder, env, stop, seconds, _MAX_OUTPUT, keep, nothing)
        self.scratch.watch(process.group)
        return process

    def _run_step(self, suite: Suite, step: Step, files: list[str], seconds: float) -> Results:
        tail = bytearray()
        process = self._start(step, self._interrupted, seconds, tail)
        try:
            reading = read_log(process.output())
        except ForgeError:  # output that begins like JUnit XML, and is not
            reading = read_text("")
        code = process.wait()
        if self._interrupted.is_set() or (process.stopped and time.monotonic() > self.deadline):
            raise Stopped
        passing = suite.profile.exit_codes if suite.profile else (0,)
        if code in passing and step.prepares:
            return Results()
        results = self._read(reading, step, files)
        results.timed_out = bool(process.stopped)
        if process.stopped or (step.no_tests and code == step.no_tests.exit_code):
            return results
        names_tests = suite.command.names_passes and [*step.argv] != [*suite.script.call]
        if code in passing and not (names_tests or results.that("passes") or reading.passed == 0):
            results.outcomes |= {(path, ""): "passes" for path in files}
        elif code not in passing and not results.that("fails", "cannot-load"):
            said = [f"{failure.kind}: {failure.message}" for failure in reading.failures]
            said += redact(decode(bytes(tail))).strip().splitlines()[-1:]
            silent = [(path, "") for path in files if path not in dict(results.outcomes.keys())]
            silent = silent if names_tests or reading.runners else []
            # Where the exit code is all that is known, the failure is the whole command's.
            for test in silent or [("", " ".join(suite.script.call or step.argv[:1]))]:
                results.outcomes[test] = "cannot-load" if silent else "fails"
                results.errors[test] = "".join(said[:1])
        return results

    def _read(self, reading: Reading, step: Step, files: list[str]) -> Results:
        results, placed = Results(), {name for _, name in reading.in_packages}
        locate = partial(self._locate, step, files)
        for (package, name), outcome in reading.in_packages.items():
            path = self._finder(reading.runner, package)(name) or locate(None, name)
            results.outcomes[path, name] = _OUTCOMES[outcome]
        for printed, name, outcome in reading.tests:
            if name not in placed:
                results.outcomes[locate(printed, name), name] = _OUTCOMES[outcome]
        for failure in reading.failures:
            path, error = locate(failure.path, failure.test), f"{failure.kind}: {failure.message}"
            if not failure.test and failure.path and path in files:
                results.outcomes[path, ""] = "cannot-load"
            namesakes = (test for test in results.that("fails") if test[1] == failure.test)
            test = (path, failure.test or "")
            results.errors[test if test in results.outcomes else next(namesakes, test)] = error
        return results

    def _locate(self, step: Step, files: list[str], printed: str | None, name: str | None) -> str:
        """A test's file, from the repository's root."""
        if printed:
            place = os.path.normpath(os.path.join(self.scratch.root, step.folder, printed))
            path = path_within(self.scratch.root, place) or printed
            ending = (file for file in files if f"/{file}".endswith(f"/{printed}"))
            return path if self._suites.project.has(path) else next(ending, path)
        title = re.split("::| > ", name or "")[-1].partition("/")[0]
        return next((file for file in files if self._suites.project.says(file, title)), files[0])

    def _make_finder(self, runner: str | None, package: str) -> Callable[[str], str | None]:
        make = tool_named(runner).file_finder
        return make(self._suites.project, self._paths, package) if make else lambda _name: None
