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
from forge_analyzers.runners.tools.project import OwnCommand, ProjectFiles, WantedTest
from forge_analyzers.runners.tools.tool import Command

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
    project = ProjectFiles(root)
    paths = [*dict.fromkeys(test.path for test in predictions)]
    suites = Suites(project, profiles or {})
    groups, unrunnable = _by_suite(project, suites, paths)
    steps: list[Step] = []
    reached: set[str] = set()
    run_whole = []
    for suite, files in groups:
        folder = suite.own.folder
        if edited and _is_a_sample(folder) and not any(path.startswith(folder) for path in edited):
            continue
        listed = _listed(project, suite, files, ask) if ask else files
        tests = [(t.path.removeprefix(folder), t.name) for t in predictions if t.path in listed]
        if not (tests or suite.needs_script or (suite.profile and suite.profile.setup)):
            continue
        # A build may compile the tests into files of other names. With none listed, all are run.
        reached |= listed or files
        found = _complete(project, suite, _narrowed(project, suite, tests, staged))
        if suite.script and [*found[-1].argv] == [*suite.script.call]:
            run_whole.append(shell_line([Step(suite.script.call, found[-1].folder)]))
        steps += found
    for path in dict.fromkeys(edited):
        steps += _doctests_of(project, suites, path)
    return TestSteps(
        _each_once(steps),
        unrunnable,
        [path for path in paths if path not in reached and path not in unrunnable],
        {s.runner.unknown_test_exit for s, _ in groups if s.runner and s.runner.unknown_test_exit},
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

    project = ProjectFiles(root)
    paths = [
        path
        for path in worktree_paths(open_repo(root))
        if family_of(path) == "python"
        and is_test_file(path, True)
        and project.says(path, "def test")
    ]
    steps = []
    for suite, _ in _by_suite(project, Suites(project, profiles or {}), paths)[0]:
        whole = suite.runner and suite.runner.whole_suite
        step = whole(project, suite.own) if whole else suite.own.step(*suite.own.start)
        steps += _complete(project, suite, [step])
    return _each_once(steps)


def _by_suite(
    project: ProjectFiles, suites: Suites, paths: Sequence[str]
) -> tuple[list[tuple[Suite, set[str]]], list[str]]:
    """Each suite with the files that it runs, and the files of no known runner."""
    groups: dict[object, tuple[Suite, set[str]]] = {}
    unrunnable = []
    for path in paths:
        suite = suites.suite_of(path)
        if suite is None:
            unrunnable.append(path)
        elif suite.includes(project, path):
            groups.setdefault((suite.runner, suite.own), (suite, set()))[1].add(path)
    return [*groups.values()], unrunnable


def _is_a_sample(folder: str) -> bool:
    """A project inside the project, which its command does not run and few have installed."""
    return not _SAMPLE_FOLDERS.isdisjoint(folder.split("/"))


def _listed(project: ProjectFiles, suite: Suite, files: set[str], ask: Ask) -> set[str]:
    """The files that the runner itself lists. All of them, unless its answer is plain."""
    if not (suite.runner and suite.runner.listing):
        return files
    output = ask(suite.in_environment(project, suite.runner.listing(suite.own)))
    if output is None:
        return files
    names = (re.sub(r"^\[.*?\] ", "", line) for line in output.splitlines() if line)
    listed = {os.path.realpath(os.path.join(project.root, suite.own.folder, n)) for n in names}
    if not all(map(os.path.isfile, listed)):
        return files
    return {path for path in files if os.path.realpath(os.path.join(project.root, path)) in listed}


def _narrowed(
    project: ProjectFiles, suite: Suite, tests: list[WantedTest], staged: bool
) -> list[Step]:
    runner, own = suite.runner, suite.own
    if runner is None:
        return [own.step(*own.start)]
    # A script that builds first would do so again for each stage.
    batches = _stages(runner, tests) if tests and staged and not suite.needs_script else [tests]
    steps = [step for batch in batches for step in _within_limit(project, runner, own, batch)]
    if staged and runner.doctests:
        steps += runner.doctests(project, own, tests)
    return steps


def _doctests_of(project: ProjectFiles, suites: Suites, path: str) -> list[Step]:
    """A source file's doctests may be all the tests that it has."""
    suite = suites.suite_of(path)
    if not (suite and suite.runner and suite.runner.doctests):
        return []
    steps = suite.runner.doctests(project, suite.own, [(path.removeprefix(suite.own.folder), None)])
    return _complete(project, suite, steps) if steps else []


def _complete(project: ProjectFiles, suite: Suite, steps: list[Step]) -> list[Step]:
    """The profile's set-up, and then the steps as the project would start them."""
    setup = [Step(argv, prepares=True) for argv in (suite.profile.setup if suite.profile else ())]
    return [
        *(suite.in_environment(project, step) for step in setup),
        *(suite.as_the_project_runs(project, step) for step in steps),
    ]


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


def _within_limit(
    project: ProjectFiles, runner: Command, own: OwnCommand, tests: list[WantedTest]
) -> list[Step]:
    """A command that is too long becomes the first few tests, then files or the whole suite."""

    def fitting(some: Sequence[WantedTest]) -> list[Step]:
        steps = runner.steps(project, own, some)
        return steps if all(_fits(step) for step in steps) else []

    if steps := fitting(tests):
        return steps
    first = fitting(tests[:_FIRST_TESTS])
    files: list[WantedTest] = [(path, None) for path in dict(tests[_FIRST_TESTS if first else 0 :])]
    return first + (fitting(files) or runner.steps(project, own, []))


def _fits(step: Step) -> bool:
    length = sum(len(word) + 3 for word in step.argv)
    if not _WINDOWS:
        return length <= MAX_CHARACTERS
    # A launcher such as npm.cmd goes through cmd.exe, which would take these for its own syntax.
    return length <= MAX_WINDOWS_CHARACTERS and not re.search(r'[&|<>^%"]', "".join(step.argv))
