"""Which of the project's own commands runs a test file."""

import shlex
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from forge_analyzers.base.names import folders_above
from forge_analyzers.base.steps import Profile, Step
from forge_analyzers.code.languages import family_of
from forge_analyzers.runners import scripts, tools
from forge_analyzers.runners.scripts import Script
from forge_analyzers.runners.tools.command import Command
from forge_analyzers.runners.tools.project import ProjectFiles

_TEST_PROFILES = ("test", "tests", "unit", "default")


class Suite(NamedTuple):
    """One of the project's test commands."""

    command: Command
    family: str
    script: Script = Script(())  # the one that starts the command, if any
    profile: Profile | None = None

    def includes(self, path: str) -> bool:
        return self.command.includes(path.removeprefix(self.command.folder))

    def as_the_project_runs(self, steps: list[Step]) -> list[Step]:
        """After the profile's set-up, and through the project's script where that is possible."""
        setup = [Step(argv, prepares=True) for argv in (self.profile.setup if self.profile else ())]
        return [*map(self.in_environment, setup), *map(self._through_script, steps)]

    def in_environment(self, step: Step) -> Step:
        return tools.in_environment(self.command.project, self.family, step)

    def _through_script(self, step: Step) -> Step:
        written = [*self.command.start, *self.command.arguments]
        script, added = self.script, step.argv[len(written) :]
        if script.with_arguments and [*step.argv[: len(written)]] == written:
            # The package manager sets more than forge could, such as npm_package_version.
            argv = [*script.with_arguments, *added] if added else script.call
            return step._replace(argv=argv, env={})
        needs_shell = any("*" in word and word in step.argv for word in self.command.given.targets)
        if script.prepares or (script.call and needs_shell):
            return Step(script.call, step.folder)
        return self.in_environment(step)


class Suites:
    def __init__(self, root: str, profiles: Mapping[str, Profile]) -> None:
        self.project = ProjectFiles(root)
        self._profile = next((profiles[name] for name in _TEST_PROFILES if name in profiles), None)
        # Each suite is made once, so that files can be grouped by its command.
        self._usual, self._scripted = cache(self._make_usual), cache(self._make_scripted)
        self._profiled = cache(self._make_profiled)

    def suite_of(self, path: str) -> Suite | None:
        """The suite of the project that a file is in, though it may leave that file out."""
        family = family_of(path)
        runner, home = tools.usual_runner(self.project, family, path) or ("", "")
        for suite in filter(None, self._declared(path, family)):
            # A script speaks for a project further down only if it is known to run that file.
            is_known = suite.profile or suite.script.text
            if suite.command.folder >= home or (is_known and suite.includes(path)):
                return suite
        return self._usual(runner, home, family) if runner else None

    def _declared(self, path: str, family: str) -> Iterator[Suite | None]:
        yield self._profiled(family)
        yield from (self._scripted(folder, family) for folder in folders_above(path))

    def _make_usual(self, runner: str, folder: str, family: str) -> Suite:
        return Suite(tools.command_of(runner)(self.project, folder), family)

    def _make_scripted(self, folder: str, family: str) -> Suite | None:
        script = next(scripts.test_scripts(self.project, folder, family), None)
        return script and Suite(self._command(script, folder, family), family, script)

    def _make_profiled(self, family: str) -> Suite | None:
        """A program that forge does not know is taken to run every language's tests."""
        if not self._profile:
            return None
        argv = self._profile.command
        script = scripts.manifest_script(self.project, "", argv) or Script(argv, shlex.join(argv))
        programs = {word.rpartition("/")[2] for word in argv}
        tested = {
            f for tool in tools.all_tools() if programs & {*tool.programs} for f in tool.families
        }
        if tested and family not in tested and not scripts.mentions_runner(script.text, family):
            return None
        return Suite(self._command(script, "", family), family, script, self._profile)

    def _command(self, script: Script, folder: str, family: str) -> Command:
        runner = scripts.runner_at_end(self.project, folder, family, script.text)
        return runner or Command(self.project, folder, script.call)
