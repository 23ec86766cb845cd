"""From predicted tests to the commands that run them, the likeliest first."""

from collections.abc import Sequence
from typing import NamedTuple

from forge_analyzers.errors import ForgeError
from forge_analyzers.languages import family_of
from forge_analyzers.predict.records import Prediction
from forge_analyzers.steps import Step, shell_line
from forge_analyzers.tools import Command, ProjectFiles, WantedTest, runners_for

MAX_CHARACTERS = 24_000  # of one command; Windows takes 32,767

_MAX_ADVISED = 1500
_FIRST_TESTS = 50  # named one by one, where naming all would be too long
_FIRST_FILES = (1, 5)  # a runner that picks its own order gets these in turn, and then the rest


class TestSteps(NamedTuple):
    steps: list[Step]
    unrunnable: list[str]  # test files of no known runner


def command_for(root: str, predictions: Sequence[Prediction]) -> str | None:
    """For a few tests, one short line to hand to an agent."""
    line = shell_line(plan_for(root, predictions, staged=False).steps)
    return line if 0 < len(line) <= _MAX_ADVISED and line.isprintable() else None


def steps_for(root: str, predictions: Sequence[Prediction]) -> list[Step]:
    steps, unrunnable = plan_for(root, predictions)
    if not steps:
        remedy = "run it yourself with `forge run -- COMMAND`"
        raise ForgeError("no-runner", f"forge knows no runner for {unrunnable[0]}; {remedy}")
    return steps


def plan_for(root: str, predictions: Sequence[Prediction], staged: bool = True) -> TestSteps:
    """Without `staged` there is one command for each runner, whatever order that runs them in."""
    project = ProjectFiles(root)
    homes = {
        path: _home(project, path) for path in dict.fromkeys(test.path for test in predictions)
    }
    groups: dict[tuple[Command, str], list[WantedTest]] = {}
    for path, name, *_ in predictions:
        if home := homes[path]:
            groups.setdefault(home, []).append((path.removeprefix(home[1]), name))
    steps = [
        Step(argv, folder.rstrip("/"))
        for (runner, folder), tests in groups.items()
        for batch in (_stages(runner, tests) if staged else [tests])
        for argv in _within_limit(runner, project, folder, batch)
    ]
    return TestSteps(steps, [path for path, home in homes.items() if home is None])


def unknown_test_exits(root: str, predictions: Sequence[Prediction]) -> set[int]:
    """The exit codes by which these tests' runners refuse a name that is no test to them."""
    project = ProjectFiles(root)
    homes = filter(None, (_home(project, path) for path in {test.path for test in predictions}))
    return {runner.unknown_test_exit for runner, _ in homes if runner.unknown_test_exit}


def _home(project: ProjectFiles, path: str) -> tuple[Command, str] | None:
    """The runner of a test file, and the folder to run it in."""
    runners = runners_for(family_of(path))
    homes = {name: runner.home(project, path) for name, runner in runners.items()}
    claims = {name: folder for name, folder in homes.items() if folder is not None}
    for name, folder in claims.items():
        if claims.keys().isdisjoint(runners[name].yields_to):
            return runners[name], folder
    return None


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
    runner: Command, project: ProjectFiles, folder: str, tests: list[WantedTest]
) -> list[list[str]]:
    """What is too long becomes the first few tests, and then whole files or the whole suite."""

    def fitting(some: Sequence[WantedTest]) -> list[list[str]]:
        argv = runner.argv(project, folder, some)
        return [argv] if sum(len(word) + 3 for word in argv) <= MAX_CHARACTERS else []

    files: list[WantedTest] = [(path, None) for path in dict(tests[_FIRST_TESTS:] or tests)]
    return fitting(tests) or fitting(tests[:_FIRST_TESTS]) + (fitting(files) or fitting([]))
