"""A project's test command, and what every runner needs in order to narrow it.

A runner's settings may pick tests in many ways. forge follows the plain ones. For any other it
runs the command whole, and so leaves the choice to the runner.
"""

import os
import re
import shlex
from collections.abc import Mapping, Sequence

from forge_analyzers.base.names import Names
from forge_analyzers.base.steps import NoTests, Step
from forge_analyzers.runners.tools.project import ProjectFiles

WantedTest = tuple[str, str | None]  # a path from the runner's folder, and a name or the whole file

# After an option that forge does not know, only such a word is taken for tests to run.
_PLAINLY_TESTS = r"(?:\./)?(?:tests?|specs?|__tests__|\.|\.\.\.)/?|.*\*.*|.*/\.\.\."


class Command:
    """This one can only be run whole. A subclass knows a runner."""

    # Sets of options are names with spaces between, in which `*` is any text.
    valued = switches = subcommands = ""
    lists = ""  # they take every word up to the next option
    keeps_order = False  # it runs tests in the order of its arguments
    names_passes = False  # after `reporting`
    names_files = True  # its output tells where each test is, by file or by package
    unknown_test_exit: int | None = None  # its exit code for a name that is no test to it

    def __init__(
        self,
        project: ProjectFiles,
        folder: str,
        start: Sequence[str] = (),
        arguments: Sequence[str] = (),
        env: Mapping[str, str] = {},
    ) -> None:
        self.project, self.arguments, self.env = project, arguments, env
        self.folder = folder  # with its slash
        self.start = start  # up to and with the runner's name; empty for the runner's usual way
        self.given = Options(self, arguments)

    def includes(self, path: str) -> bool:
        """Whether it may run a file, given from its folder."""
        return True

    def steps(self, tests: Sequence[WantedTest]) -> list[Step]:
        """Narrowed, and stopping at the first failure. With no tests, it runs all."""
        return [self.whole_suite()]

    def reporting(self, argv: Sequence[str]) -> Sequence[str]:
        """The words of one of `steps`, so that it goes on after a failure and names its passes."""
        return argv

    def whole_suite(self) -> Step:
        """With no stop at the first failure."""
        return self.step(*self.start, *self.arguments)

    def listing(self) -> Step | None:
        """A command that prints its test files, one a line."""
        return None

    def doctests(self, paths: Sequence[str]) -> list[Step]:
        """No prediction names them, so they follow the rest."""
        return []

    def step(self, *argv: str, no_tests: NoTests | None = None) -> Step:
        return Step(argv, self.folder.rstrip("/"), self.env, no_tests=no_tests)

    def variable(self, name: str) -> str:
        return self.env.get(name, os.environ.get(name, ""))

    def says(self, path: str, *words: str) -> bool:
        return self.project.says(self.folder + path, *words)


class Options:
    """A runner's arguments, taken apart."""

    def __init__(self, runner: Command, words: Sequence[str]) -> None:
        self._groups: list[tuple[str, list[str]]] = []  # each option's words; a target has no name
        for word in words:
            if word.startswith("-"):
                self._groups.append((word.partition("=")[0], [word]))
            elif self._groups and _takes(runner, self._groups[-1][1], word):
                self._groups[-1][1].append(word)
            elif word not in Names(runner.subcommands):
                self._groups.append(("", [word]))
        self.targets = [group[0] for name, group in self._groups if not name]  # the tests to run

    def has(self, names: str) -> bool:
        return Names(names).has_any(name for name, _ in self._groups)

    def values(self, names: str) -> list[str]:
        groups = (group for name, group in self._groups if name in Names(names))
        return [value for first, *rest in groups for value in rest or first.split("=", 1)[1:]]

    def without(self, names: str = "", keep_targets: bool = False) -> list[str]:
        kept = (
            g for name, g in self._groups if (name or keep_targets) and name not in Names(names)
        )
        return [word for group in kept for word in group]


def _takes(runner: Command, group: list[str], word: str) -> bool:
    option, *values = group
    if option in Names(runner.lists):
        return True
    if values or "=" in option or not option.startswith("-"):
        return False
    if option in Names(runner.valued):
        return True
    if option in Names(runner.switches) or word in Names(runner.subcommands):
        return word in ("true", "false", "auto") or word.isdigit()
    return not re.fullmatch(_PLAINLY_TESTS, word)


def files_of(tests: Sequence[WantedTest]) -> list[str]:
    """The tests' files, spelled so that no runner takes one for an option."""
    return [f"./{path}" if path[0] in "-@" else path for path in dict(tests)]


def names_of(tests: Sequence[WantedTest]) -> list[str]:
    """The tests' names. Empty if a whole file is wanted, as a filter would leave its tests out."""
    names = [name for _, name in tests if name]
    return [*dict.fromkeys(names)] if len(names) == len(tests) else []


def split_words(setting: object) -> list[str]:
    """A setting that is a list of words, or a text of them."""
    if isinstance(setting, list):
        return [str(word) for word in setting]
    try:
        return shlex.split(setting, comments=True) if isinstance(setting, str) else []
    except ValueError:
        return []


def is_under(path: str, target: str) -> bool:
    """Whether a file is the target or is in it. Of a glob, only the folders before it count."""
    plain = re.sub(r"(?<![^/])[^/]*[*?{(\[].*", "", target)
    folder = os.path.normpath(plain).replace(os.sep, "/")
    return folder == "." or f"{path}/".startswith(f"{folder}/")
