"""Maven's Surefire and Failsafe."""

import re
from collections.abc import Sequence

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.logs.names import method_name
from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import MAX_PROBLEMS, LogReader
from forge_analyzers.runners.tools import (
    Arguments,
    Command,
    OwnCommand,
    ProjectFiles,
    Reports,
    Tool,
    WantedTest,
)

_LEVEL = LazyPattern(r"\[(?:INFO|ERROR|WARNING|WARN)\] ?")
_TOTALS = LazyPattern(
    r"Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})"
    r"(?:, Flakes: \d++)?$"
)
_CLASS = LazyPattern(r"(?:Running|Tests run: .* -{1,2} in) ([\w.$]++)$")
_CLASS_TOTALS = LazyPattern(r"Tests run: (\d++), ")
_TITLE = LazyPattern(
    r"(?!Tests run: )(\S.*?)(?<! )(?: --)? ++Time elapsed: .{0,40}<<< (?:FAILURE|ERROR)!$"
)
_LIST = LazyPattern(
    r"(?:(Failures|Errors|Failed tests|Tests in error)|Flakes|Flaked tests):(?: (  .*))?$"
)
_METHOD_OF_CLASS = r"(?P<method>.+?)\((?P<owner>(?:[\w$]++\.)*+[A-Z][\w$]*+)\)"
_SUREFIRE_2 = LazyPattern(rf"{_METHOD_OF_CLASS}$")
_LISTED = (
    LazyPattern(
        r"  (?:Run \d++: )?(?:[a-z][\w$]*+\.)*+(?P<owner>[A-Z][\w$]*+)(?:>[\w$]++)?\."
        r"(?P<method>[\w$ ]++(?=:\d)|[\w$]++)\S*+(?: (?:» )?(?P<message>.*))?$"
    ),
    LazyPattern(rf"  (?=\w){_METHOD_OF_CLASS}(?:: (?P<message>.*))?$"),
)
_STOPPED = LazyPattern(r"\. ?SKIPPED$|forked VM terminated|There was a timeout in the fork")
_GOAL_FAILED = LazyPattern(r"Failed to execute goal (?:\S++ (?:\(.*?\) )?)?on project \S++ (.++)")


class Maven(LogReader):
    may_be_cut = True

    def __init__(self) -> None:
        super().__init__()
        self._class = ""
        self._class_failed = False
        self._first = 0  # the problems before it belong to earlier modules
        self._list: str | None = None
        self._listed: dict[str, Problem] = {}

    def feed(self, line: str) -> None:
        level = _LEVEL.match(line)
        text = line[level.end() :] if level else line
        if totals := _TOTALS.match(text):
            ran, failures, errors, skipped = map(int, totals.groups())
            self._end_module(failures + errors)
            self.checked = self._class_failed = False  # the totals know of skips and retries
            self.totals(ran - failures - errors - skipped, failures + errors)
        elif text.startswith(("Tests run: ", "Running ")) and (owner := _CLASS.match(text)):
            self._class, self.current = owner[1], None
            self.ended &= "Test" not in text
            if counted := _CLASS_TOTALS.match(text):
                self.recognised = True
                self.checked |= counted[1] != "0"
                self._class_failed |= "<<<" in text
        elif "<<< " in text and (title := _TITLE.match(text)):
            self.recognised = True
            self.begin(Problem(None, *self._identity(title[1])))
        elif heading := _LIST.match(text):
            self.recognised |= bool(level) or heading[1] == "Tests in error"
            self._list, self.current = "failures" if heading[1] else "flakes", None
            self._read_list(heading[2] or "")
        elif self._list and text.startswith("  "):
            self._read_list(text)
        elif level or text.startswith(("Tests run: ", " T E S T S", "Results")):
            self.current = None
            self._read_build(text)
        elif self.current:
            self.current.add(line)

    def _identity(self, title: str) -> tuple[str, str]:
        old = _SUREFIRE_2.match(title)
        if old and ("." in old["owner"] or old["owner"] == self._class):
            return method_name(f"{old['owner']}.{old['method'].removeprefix(old['owner'] + '.')}")
        if re.fullmatch(r"(?:[a-z][\w$]*+\.)++[A-Z][\w$]*+", title) or title == self._class:
            return title.rpartition(".")[2], ""  # a class that fails in its set-up
        name, case = method_name(title)
        if "::" in name or not self._class:
            return name, case
        return method_name(f"{self._class}.{title}")

    def _read_list(self, text: str) -> None:
        listed = next(filter(None, (shape.match(text) for shape in _LISTED)), None)
        if listed and len(self._listed) < MAX_PROBLEMS:
            name, case = method_name(f"{listed['owner']}.{listed['method']}")
            if self._list == "flakes":
                self.forgive(None, name)
            else:
                self._listed.setdefault(name, Problem(None, name, case)).add(
                    listed["message"] or ""
                )

    def _end_module(self, failed: int) -> None:
        """The closing list adds only what the reports above it lack."""
        if not failed:  # they passed when they were run again
            del self.problems[self._first :]
        elif len(reported := self.problems[self._first :]) < failed:
            names = {problem.test for problem in reported}
            for name, problem in self._listed.items():
                if name not in names:
                    self.begin(problem)
        self._first, self._list, self._listed = len(self.problems), None, {}

    def _read_build(self, text: str) -> None:
        if text in ("BUILD SUCCESS", "BUILD FAILURE"):
            self.may_be_cut = False
            if text == "BUILD FAILURE":
                self.totals(None, 1, closing=self.ended)
        elif text == " T E S T S":
            self.recognised, self.ended, self.may_be_cut = True, False, True
        elif goal := _GOAL_FAILED.match(text):
            self.recognised = self.failed = True
            self.complaints = [Problem()]
            self.complaints[0].say(goal[1].removesuffix(" -> [Help 1]"))
        self.stopped |= bool(_STOPPED.search(text))

    def finish(self) -> None:
        self.failed |= self._class_failed
        if self._listed:  # the log ends before the totals
            self._end_module(len(self.problems) + len(self._listed))


def _home(project: ProjectFiles, path: str) -> str | None:
    """The outermost project, so that the modules which a test depends on are built too."""
    return min(project.holding(path, "pom.xml"), key=len, default=None)


def _steps(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    names = ",".join(dict.fromkeys((name or stem_of(p)).replace("::", "#") for p, name in tests))
    only = [f"-Dtest={names}", "-Dsurefire.failIfNoSpecifiedTests=false"] if tests else []
    program = project.program(own.folder, "mvnw") or "mvn"
    return [own.step(program, "-B", "test", "-Dsurefire.skipAfterFailureCount=1", *only)]


TOOL = Tool(
    # No "runner": a build also fails for reasons that say nothing of the tests.
    families=("jvm",),
    programs=("mvn", "mvnw"),
    cues=(
        "Tests run: ",
        "<<< ",
        "[ERROR] Failures:",
        "[ERROR] Errors:",
        "] BUILD FAILURE",
        " T E S T S",
    ),
    reader=Maven,
    arguments=Arguments(
        subcommands=("verify",),
        filters=("-Dtest",),
        settings=("-f", "-s"),
        narrowers=("-pl", "--projects", "-Dgroups", "-DexcludedGroups"),
        fail_fast=("-Dsurefire.skipAfterFailureCount",),
    ),
    command=Command(_home, _steps, yields_to=("gradle",)),
    reports=Reports(written=("target/surefire-reports/TEST-*.xml",)),
)
