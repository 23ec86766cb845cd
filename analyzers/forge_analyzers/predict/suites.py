"""Which of the project's own commands runs a test file."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from forge_analyzers.base.names import as_prefix, folders_above
from forge_analyzers.base.steps import Profile, Step
from forge_analyzers.code.languages import family_of
from forge_analyzers.runners.tools import (
    Command,
    OwnCommand,
    ProjectFiles,
    all_tools,
    runners_for,
    scripts,
)
from forge_analyzers.runners.tools.scripts import npm
from forge_analyzers.runners.tools.scripts.roles import (
    cleans_up,
    is_beside_the_tests,
    mentions_runner,
    runner_in,
)
from forge_analyzers.runners.tools.scripts.shell import is_unread

_TEST_PROFILES = ("test", "tests", "unit", "default")
# Of calls from one script into another, which may go in circles.
_MAX_CALLS, _MAX_DEPTH = 400, 6


class Suite(NamedTuple):
    """One start of a runner, with what the project's script does around it."""

    runner: Command
    own: OwnCommand
    before: Sequence[Step] = ()
    after: Sequence[Step] = ()
    through: Sequence[str] = ()  # as `npm test --`, which hands its arguments to the runner
    profile: Profile | None = None

    def includes(self, project: ProjectFiles, path: str) -> bool:
        check = self.runner.includes
        return not check or check(project, self.own, path.removeprefix(self.own.folder))


class Suites:
    def __init__(self, project: ProjectFiles, profiles: Mapping[str, Profile]) -> None:
        self._project = project
        self._profile = next((profiles[name] for name in _TEST_PROFILES if name in profiles), None)
        self._by_folder: dict[tuple[str, str], list[Suite]] = {}
        self._by_profile: dict[str, list[Suite]] = {}
        self._calls = 0

    def running(self, path: str) -> list[Suite] | None:
        """Empty if the project leaves the file out, and None if no runner is known for it."""
        usual = self._usual(path)
        for declared in self._declared(path):
            near = [suite for suite in declared if path.startswith(suite.own.folder)]
            if running := [suite for suite in near if suite.includes(self._project, path)]:
                return running
            # A script does not speak for a project of its own further down.
            if any(not usual or suite.own.folder >= usual.own.folder for suite in near):
                return []
        if usual is None:
            return None
        return [usual] if usual.includes(self._project, path) else []

    def nearest(self, path: str) -> list[Suite]:
        """For source code: the suites of the project that it is in."""
        usual = self._usual(path)
        for declared in self._declared(path):
            home = usual.own.folder if usual else ""
            if near := [
                s for s in declared if path.startswith(s.own.folder) and s.own.folder >= home
            ]:
                return near
        return [usual] if usual else []

    def _usual(self, path: str) -> Suite | None:
        """By the files around it, for a project that has no script."""
        runners = runners_for(family_of(path))
        homes = {name: runner.home(self._project, path) for name, runner in runners.items()}
        claims = {name: folder for name, folder in homes.items() if folder is not None}
        for name, folder in claims.items():
            if claims.keys().isdisjoint(runners[name].yields_to):
                return Suite(runners[name], OwnCommand(folder))
        return None

    def _declared(self, path: str) -> Iterator[list[Suite]]:
        """The profile, and then the scripts of each folder above the file, nearest first."""
        family = family_of(path)
        if self._profile:
            if family not in self._by_profile:
                self._by_profile[family] = self._of_profile(self._profile, family)
            yield self._by_profile[family]
        for folder in folders_above(path):
            if (folder, family) not in self._by_folder:
                calls = scripts.test_calls(self._project, folder, family)
                found = (self._of_call(call, certain, family) for call, certain in calls)
                self._by_folder[folder, family] = next(filter(None, found), [])
            yield self._by_folder[folder, family]

    def _of_profile(self, profile: Profile, family: str) -> list[Suite]:
        """A program that forge does not know is taken to run every language's tests."""
        call, known = Step(profile.command), {p for tool in all_tools() for p in tool.programs}
        is_unknown = known.isdisjoint(word.rpartition("/")[2] for word in call.argv)
        certain = is_unknown and scripts.called(self._project, call) is None
        setup = [Step(argv) for argv in profile.setup]
        return [
            suite._replace(before=[*setup, *suite.before], profile=profile)
            for suite in self._of_call(call, certain, family)
        ]

    def _of_call(self, call: Step, certain: bool, family: str) -> list[Suite]:
        runners = [*runners_for(family).values()]
        self._calls = 0
        commands = self._flattened(call, runners)
        starts = [runner_in(command, runners) for command in commands]
        others = [command for command, start in zip(commands, starts, strict=True) if not start]
        hidden = any(mentions_runner(command, runners) for command in others)
        if hidden or not any(starts):
            return [_unnarrowed(call, runners)] if hidden or certain else []
        last = max(at for at, start in enumerate(starts) if start)
        before = [command for command in commands[:last] if command in others]
        before = [command for command in before if not self._is_beside(command)]
        if any(is_unread(step) or "*" in " ".join(step.argv) for step in before):
            return [_unnarrowed(call, runners)]  # only a shell can run them
        after = [command for command in commands[last + 1 :] if before and cleans_up(command)]
        is_direct = commands == scripts.called(self._project, call) and len(commands) == 1
        through = npm.with_arguments(self._project, call) if is_direct else ()
        suites = []
        for (argv, folder, env, *_), start in zip(commands, starts, strict=True):
            if start:
                runner, length = start
                words = tuple(argv[:length]), tuple(argv[length:])
                own = OwnCommand(as_prefix(folder), *words, tuple(env.items()))
                suites.append(Suite(runner, own, before, after, through))
        return suites

    def _flattened(self, step: Step, runners: Sequence[Command], depth: int = 0) -> list[Step]:
        """A call is replaced by its commands only where they lead to a runner."""
        inner = self._called(step, depth)
        flat = [found for each in inner for found in self._flattened(each, runners, depth + 1)]
        return flat if any(mentions_runner(command, runners) for command in flat) else [step]

    def _is_beside(self, step: Step, depth: int = 0) -> bool:
        """Whether the tests can do without it, as it only lints, installs or tests another part."""
        if is_beside_the_tests(step):
            return True
        inner = self._called(step, depth)
        return bool(inner) and all(self._is_beside(command, depth + 1) for command in inner)

    def _called(self, step: Step, depth: int) -> list[Step]:
        self._calls += 1
        if self._calls > _MAX_CALLS or depth > _MAX_DEPTH:
            return []
        inner = scripts.called(self._project, step) or []
        return [] if inner == [step] else inner


def _unnarrowed(call: Step, runners: Sequence[Command]) -> Suite:
    """The whole script, for any test."""
    runner = Command(
        lambda *_: None,
        lambda *_: [call],
        whole_suite=(lambda *_: call) if any(runner.whole_suite for runner in runners) else None,
        in_environment=next((runner.in_environment for runner in runners), None),
    )
    return Suite(runner, OwnCommand(as_prefix(call.folder), tuple(call.argv)))
