"""From predicted tests to the project's own commands that run them, the likeliest first."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.steps import Profile, Step, shell_line
from forge_analyzers.predict.records import Prediction
from forge_analyzers.predict.suites import Suite, Suites
from forge_analyzers.runners.tools import ProjectFiles, WantedTest
from forge_analyzers.runners.tools.scripts.roles import cleans_up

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
    groups, unrunnable = _by_suite(suites, paths)
    steps: list[Step] = []
    reached: set[str] = set()
    for suite, files in groups:
        folder = suite.own.folder
        if edited and _is_a_sample(folder) and not any(path.startswith(folder) for path in edited):
            continue
        listed = _listed(project, suite, files, ask) if ask else files
        tests = [(t.path.removeprefix(folder), t.name) for t in predictions if t.path in listed]
        if tests:
            steps += _around(project, suite, _narrowed(project, suite, tests, staged))
            reached |= listed
        elif suite.before:  # which may compile the tests into files of other names
            steps += _around(project, suite, suite.runner.steps(project, suite.own, []))
            reached |= files
    for path in dict.fromkeys(edited):
        steps += _doctests_of(project, suites, path)
    return TestSteps(
        _each_once(steps),
        unrunnable,
        [path for path in paths if path not in reached and path not in unrunnable],
        {code for suite, _ in groups if (code := suite.runner.unknown_test_exit)},
        next((suite.profile for suite, _ in groups if suite.profile), None),
    )


def whole_suite_steps(root: str, profiles: Mapping[str, Profile] | None = None) -> list[Step]:
    """The project's whole Python suite, with no stop at the first failure. Empty if it has none.

    A step's `env` may set any variable, PYTHONPATH too: add to it, and do not replace it.
    """
    from forge_analyzers.code.languages import family_of
    from forge_analyzers.code.paths import is_test_file
    from forge_analyzers.git.files import worktree_paths
    from forge_analyzers.git.repo import open_repo
    from forge_analyzers.runners.tools import runners_for

    project = ProjectFiles(root)
    paths = [
        path
        for path in worktree_paths(open_repo(root))
        if any(runner.whole_suite for runner in runners_for(family_of(path)).values())
        and is_test_file(path, True)
        and project.says(path, "def test")
    ]
    steps = []
    for suite, _ in _by_suite(Suites(project, profiles or {}), paths)[0]:
        if whole := suite.runner.whole_suite:
            steps += _around(project, suite, [whole(project, suite.own)])
    return _each_once(steps)


def _by_suite(
    suites: Suites, paths: Sequence[str]
) -> tuple[list[tuple[Suite, set[str]]], list[str]]:
    """Each suite with its files, and the files of no known runner."""
    groups: dict[object, tuple[Suite, set[str]]] = {}
    unrunnable = []
    for path in paths:
        if (running := suites.running(path)) is None:
            unrunnable.append(path)
        for suite in running or ():
            groups.setdefault((suite.runner.steps, suite.own), (suite, set()))[1].add(path)
    return [*groups.values()], unrunnable


def _is_a_sample(folder: str) -> bool:
    """A project inside the project, which its command does not run and few have installed."""
    return not _SAMPLE_FOLDERS.isdisjoint(folder.split("/"))


def _listed(project: ProjectFiles, suite: Suite, files: set[str], ask: Ask) -> set[str]:
    """The files that the runner itself lists. All of them, unless its answer is plain."""
    if not suite.runner.listing:
        return files
    output = ask(_in_environment(project, suite, suite.runner.listing(suite.own)))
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
    batches = _stages(suite, tests) if staged else [tests]
    steps = [step for batch in batches for step in _within_limit(project, suite, batch)]
    if staged and suite.runner.doctests:
        steps += suite.runner.doctests(project, suite.own, tests)
    return steps


def _doctests_of(project: ProjectFiles, suites: Suites, path: str) -> list[Step]:
    """They may be all the tests that a source file has."""
    steps = []
    for suite in suites.nearest(path):
        file = [(path.removeprefix(suite.own.folder), None)]
        if suite.runner.doctests and (found := suite.runner.doctests(project, suite.own, file)):
            steps += _around(project, suite, found)
    return steps


def _around(project: ProjectFiles, suite: Suite, steps: list[Step]) -> list[Step]:
    """With what the script does before and after, and each in the project's environment."""
    before, after = (
        [step._replace(prepares=True) for step in some] for some in (suite.before, suite.after)
    )
    written = [*suite.own.start, *suite.own.arguments]
    found = []
    for step in (*before, *steps, *after):
        if suite.through and [*step.argv[: len(written)]] == written:
            # The package manager sets more than forge could, such as npm_package_version.
            found.append(step._replace(argv=[*suite.through, *step.argv[len(written) :]], env={}))
        else:
            found.append(_in_environment(project, suite, step))
    return found


def _in_environment(project: ProjectFiles, suite: Suite, step: Step) -> Step:
    adapt = suite.runner.in_environment
    return adapt(project, step) if adapt else step


def _each_once(steps: Iterable[Step]) -> list[Step]:
    """Suites share their preparation. A step after the tests keeps its last place."""
    kept: list[Step] = []
    for step in steps:
        if step in kept and step.prepares and cleans_up(step):
            kept.remove(step)
        if step not in kept:
            kept.append(step)
    return kept


def _stages(suite: Suite, tests: list[WantedTest]) -> list[list[WantedTest]]:
    whole = {path for path, name in tests if name is None}
    if suite.runner.keeps_order:
        # Beside its whole file, a test loses its place in the order.
        named = [test for test in tests if test[1]]
        overlap = any(path in whole for path, _ in named)
        return [named, [test for test in tests if not test[1]]] if overlap else [tests]
    place = {path: number for number, path in enumerate(dict(tests))}
    batches: dict[int, list[WantedTest]] = {}
    for test in tests:
        batches.setdefault(sum(place[test[0]] >= n for n in _FIRST_FILES), []).append(test)
    return [*batches.values()]


def _within_limit(project: ProjectFiles, suite: Suite, tests: list[WantedTest]) -> list[Step]:
    """What is too long becomes the first few tests, and then whole files or the whole suite."""

    def fitting(some: Sequence[WantedTest]) -> list[Step]:
        steps = suite.runner.steps(project, suite.own, some)
        return steps if all(_fits(step) for step in steps) else []

    if steps := fitting(tests):
        return steps
    first = fitting(tests[:_FIRST_TESTS])
    files: list[WantedTest] = [(path, None) for path in dict(tests[_FIRST_TESTS if first else 0 :])]
    return first + (fitting(files) or suite.runner.steps(project, suite.own, []))


def _fits(step: Step) -> bool:
    length = sum(len(word) + 3 for word in step.argv)
    if not _WINDOWS:
        return length <= MAX_CHARACTERS
    # A launcher such as npm.cmd goes through cmd.exe, which would take these for its own syntax.
    return length <= MAX_WINDOWS_CHARACTERS and not re.search(r'[&|<>^%"]', "".join(step.argv))
