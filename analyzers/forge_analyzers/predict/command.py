"""From predicted tests to the project's own commands that run them, the likeliest first."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.steps import Profile, Step, shell_line
from forge_analyzers.code.languages import family_of
from forge_analyzers.predict.records import Prediction
from forge_analyzers.predict.suites import Suite, Suites
from forge_analyzers.runners.tools.command import Command, WantedTest

MAX_CHARACTERS = 24_000  # of one command
MAX_WINDOWS_CHARACTERS = 6_000  # cmd.exe takes 8,191, and npm's launchers add paths and escapes

_WINDOWS = os.name == "nt"
_SAMPLE_FOLDERS = {"example", "examples", "samples", "fixtures", "__fixtures__", "testdata"}
_MAX_ADVISED = 1500
_FIRST_TESTS = 50  # named one by one, where naming all would be too long
_FIRST_FILES = (1, 5)  # a runner that picks its own order gets these in turn, and then the rest

# Runs a command that lists a runner's test files, and gives its output; None if it failed.
Ask = Callable[[Step], str | None]


class TestSteps(NamedTuple):
    steps: list[Step]
    unrunnable: list[str]  # test files of no known runner
    left_out: list[str]  # test files that the project's own command does not run
    # The exit codes by which the runners refuse a name that is no test to them.
    unknown_test_exits: set[int]
    profile: Profile | None  # the one that the steps come from
    run_whole: Sequence[str] = ()  # the project's commands that could not be narrowed


def command_for(root: str, predictions: Sequence[Prediction]) -> str | None:
    """For a few tests, one short line to hand to an agent."""
    steps = plan_for(root, predictions, staged=False).steps
    line = shell_line([step._replace(no_tests=None) for step in steps])
    return line if 0 < len(line) <= _MAX_ADVISED and line.isprintable() else None


def runnable(plan: TestSteps) -> TestSteps:
    """Raises where tests are wanted and forge knows how to run none of them."""
    if plan.unrunnable and not plan.steps:
        remedy = "run it yourself with `forge run -- COMMAND`"
        raise ForgeError("no-runner", f"forge knows no runner for {plan.unrunnable[0]}; {remedy}")
    return plan


def plan_for(
    root: str,
    predictions: Sequence[Prediction],
    staged: bool = True,
    profiles: Mapping[str, Profile] | None = None,
    ask: Ask | None = None,
    edited: Sequence[str] = (),
) -> TestSteps:
    """Without `staged` there is one command for each runner, whatever order that runs them in.

    The doctests of the `edited` files are run too. Only with `ask` is any program started.
    """
    paths = [*dict.fromkeys(test.path for test in predictions)]
    suites = Suites(root, profiles or {})
    groups = by_suite(suites, paths)
    steps: list[Step] = []
    reached: set[str] = set()
    run_whole = []
    for suite, files in groups:
        folder = suite.command.folder
        # A project inside the project, which its command does not run and few have installed.
        is_a_sample = not _SAMPLE_FOLDERS.isdisjoint(folder.split("/"))
        if edited and is_a_sample and not any(path.startswith(folder) for path in edited):
            continue
        listed = _listed(suite, files, ask) if ask else files
        tests = [(t.path.removeprefix(folder), t.name) for t in predictions if t.path in listed]
        # A build may compile the tests into files of other names. With none listed, all are run.
        if tests or suite.script.prepares or (suite.profile and suite.profile.setup):
            reached |= listed or files
            steps += suite.as_the_project_runs(_narrowed(suite, tests, staged))
            if [*steps[-1].argv] == [*suite.script.call]:
                run_whole.append(shell_line([Step(suite.script.call, steps[-1].folder)]))
    for path in edited:  # a source file's doctests may be all the tests that it has
        if own := suites.suite_of(path):
            doctests = own.command.doctests([path.removeprefix(own.command.folder)])
            steps += own.as_the_project_runs(doctests) if doctests else []
    unrunnable = [path for path in paths if path not in reached and not suites.suite_of(path)]
    return TestSteps(
        _each_once(steps),
        unrunnable,
        [path for path in paths if path not in reached and path not in unrunnable],
        {code for suite, _ in groups if (code := suite.command.unknown_test_exit)},
        next((suite.profile for suite, _ in groups if suite.profile), None),
        [*dict.fromkeys(run_whole)],
    )


def whole_suite_steps(root: str, profiles: Mapping[str, Profile] | None = None) -> list[Step]:
    """The project's whole Python suite, with no stop at the first failure. Empty if it has none.

    A step's `env` may set any variable, PYTHONPATH too: add to it, and do not replace it.
    """
    from forge_analyzers.code.paths import is_test_file
    from forge_analyzers.git.files import worktree_paths
    from forge_analyzers.git.repo import open_repo

    suites = Suites(root, profiles or {})
    files = (path for path in worktree_paths(open_repo(root)) if family_of(path) == "python")
    paths = [p for p in files if is_test_file(p, True) and suites.project.says(p, "def test")]
    steps = []
    for suite, _ in by_suite(suites, paths):
        steps += suite.as_the_project_runs([suite.command.whole_suite()])
    return _each_once(steps)


def reporting_steps(suite: Suite, tests: Sequence[WantedTest]) -> list[Step]:
    """Steps that go on after a failure and name each test. Paths are from the repository's root."""
    runner = suite.command
    steps = runner.steps([(path.removeprefix(runner.folder), name) for path, name in tests])
    steps = steps if all(map(_fits, steps)) else runner.steps([])
    return suite.as_the_project_runs([s._replace(argv=runner.reporting(s.argv)) for s in steps])


def by_suite(suites: Suites, paths: Sequence[str]) -> list[tuple[Suite, set[str]]]:
    """Each suite with the files that it runs."""
    groups: dict[Command, tuple[Suite, set[str]]] = {}
    for path in paths:
        if (suite := suites.suite_of(path)) and suite.includes(path):
            groups.setdefault(suite.command, (suite, set()))[1].add(path)
    return [*groups.values()]


def _listed(suite: Suite, files: set[str], ask: Ask) -> set[str]:
    """The files that the runner itself lists. All of them, unless its answer is plain."""
    root, listing = suite.command.project.root, suite.command.listing()
    if listing is None or (output := ask(suite.in_environment(listing))) is None:
        return files
    names = (re.sub(r"^\[.*?\] ", "", line) for line in output.splitlines() if line)
    listed = {os.path.realpath(os.path.join(root, suite.command.folder, name)) for name in names}
    if not all(map(os.path.isfile, listed)):
        return files
    return {path for path in files if os.path.realpath(os.path.join(root, path)) in listed}


def _narrowed(suite: Suite, tests: list[WantedTest], staged: bool) -> list[Step]:
    # A script that builds first would do so again for each stage.
    in_stages = tests and staged and not suite.script.prepares
    batches = _stages(suite.command, tests) if in_stages else [tests]
    steps = [step for batch in batches for step in _within_limit(suite.command, batch)]
    return steps + (suite.command.doctests([*dict(tests)]) if staged else [])


def _each_once(steps: Iterable[Step]) -> list[Step]:
    kept: list[Step] = []
    for step in steps:
        if step not in kept:
            kept.append(step)
    return kept


def _stages(runner: Command, tests: list[WantedTest]) -> list[list[WantedTest]]:
    whole = {path for path, name in tests if name is None}
    if runner.keeps_order:
        # Beside its whole file, a test loses its place in the order.
        named = [test for test in tests if test[1]]
        overlap = any(path in whole for path, _ in named)
        return [named, [test for test in tests if not test[1]]] if overlap else [tests]
    place = {path: number for number, path in enumerate(dict(tests))}
    batches: dict[int, list[WantedTest]] = {}
    for test in tests:
        batches.setdefault(sum(place[test[0]] >= n for n in _FIRST_FILES), []).append(test)
    return [*batches.values()]


def _within_limit(runner: Command, tests: list[WantedTest]) -> list[Step]:
    """A command that is too long becomes the first few tests, then files or the whole suite."""

    def fitting(some: Sequence[WantedTest]) -> list[Step]:
        steps = runner.steps(some)
        return steps if all(map(_fits, steps)) else []

    if steps := fitting(tests):
        return steps
    first = fitting(tests[:_FIRST_TESTS])
    rest = dict(tests[_FIRST_TESTS if first else 0 :])
    return first + (fitting([(path, None) for path in rest]) or runner.steps([]))


def _fits(step: Step) -> bool:
    length = sum(len(word) + 3 for word in step.argv)
    if not _WINDOWS:
        return length <= MAX_CHARACTERS
    # A launcher such as npm.cmd goes through cmd.exe, which would take these for its own syntax.
    return length <= MAX_WINDOWS_CHARACTERS and not re.search(r'[&|<>^%"]', "".join(step.argv))
