"""Which of the project's own commands runs a test file."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from forge_analyzers.base.names import folders_above
from forge_analyzers.base.steps import Profile, Step
from forge_analyzers.code.languages import family_of
from forge_analyzers.runners import scripts
from forge_analyzers.runners.scripts import Script
from forge_analyzers.runners.tools import SPELLINGS, all_tools, command_of, usual_runner
from forge_analyzers.runners.tools.project import OwnCommand, ProjectFiles
from forge_analyzers.runners.tools.tool import Command

_TEST_PROFILES = ("test", "tests", "unit", "default")


class Suite(NamedTuple):
    """One of the project's test commands."""

    runner: Command | None  # None for a script that can only be run whole
    own: OwnCommand
    family: str
    script: Script | None = None  # the one that starts the runner
    needs_script: bool = False  # as that builds or sets something first
    profile: Profile | None = None

    def includes(self, project: ProjectFiles, path: str) -> bool:
        check = self.runner and self.runner.includes
        return not check or check(project, self.own, path.removeprefix(self.own.folder))

    def as_the_project_runs(self, project: ProjectFiles, step: Step) -> Step:
        """Through the project's script where that can take the step's arguments."""
        written = [*self.own.start, *self.own.arguments]
        script, added = self.script, step.argv[len(written) :]
        if script and script.with_arguments and [*step.argv[: len(written)]] == written:
            # The package manager sets more than forge could, such as npm_package_version.
            argv = [*script.with_arguments, *added] if added else script.call
            return step._replace(argv=argv, env={})
        if script and self.needs_script:
            return Step(script.call, step.folder)
        return self.in_environment(project, step)

    def in_environment(self, project: ProjectFiles, step: Step) -> Step:
        # A family's runners share one environment, which a script that is run whole needs too.
        runners = map(command_of, SPELLINGS.get(self.family, ()))
        runner = self.runner or next(runners, None)
        return runner.in_environment(project, step) if runner and runner.in_environment else step


class Suites:
    def __init__(self, project: ProjectFiles, profiles: Mapping[str, Profile]) -> None:
        self._project = project
        self._profile = next((profiles[name] for name in _TEST_PROFILES if name in profiles), None)
        self._by_folder: dict[tuple[str, str], Suite | None] = {}

    def suite_of(self, path: str) -> Suite | None:
        """The suite of the project that a file is in, though it may leave that file out."""
        family = family_of(path)
        found = usual_runner(self._project, family, path)
        home = found[1] if found else ""
        for suite in self._declared(path, family):
            # A script speaks for a project further down only if it is known to run that file.
            is_known = suite.runner or suite.profile or (suite.script and suite.script.text)
            if suite.own.folder >= home or (is_known and suite.includes(self._project, path)):
                return suite
        return Suite(command_of(found[0]), OwnCommand(home), family) if found else None

    def _declared(self, path: str, family: str) -> Iterator[Suite]:
        """The profile, and then the script of each folder above the file, nearest first."""
        if self._profile and (suite := self._of_profile(self._profile.command, family)):
            yield suite._replace(profile=self._profile)
        for folder in folders_above(path):
            if (folder, family) not in self._by_folder:
                script = next(scripts.test_scripts(self._project, folder, family), None)
                self._by_folder[folder, family] = script and _of_script(script, folder, family)
            if suite := self._by_folder[folder, family]:
                yield suite

    def _of_profile(self, argv: Sequence[str], family: str) -> Suite | None:
        """A program that forge does not know is taken to run every language's tests."""
        if start := scripts.runner_in(argv, "", family):
            return Suite(command_of(start.runner), start.own, family)
        script = scripts.manifest_script(self._project, "", argv) or Script(argv)
        programs = {word.rpartition("/")[2] for word in argv}
        named = [tool for tool in all_tools() if programs.intersection(tool.programs)]
        tested = {name for tool in named for name in tool.families}
        if tested and family not in tested and not scripts.mentions_runner(script.text, family):
            return None
        return _of_script(script, "", family)


def _of_script(script: Script, folder: str, family: str) -> Suite:
    start = scripts.runner_at_end(script, folder, family)
    if start and (start.stands_alone or script.with_arguments):
        return Suite(command_of(start.runner), start.own, family, script, not start.stands_alone)
    return Suite(None, OwnCommand(folder, tuple(script.call)), family, script)
