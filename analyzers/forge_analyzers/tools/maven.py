"""Maven's Surefire and Failsafe."""

import re
from collections.abc import Sequence

from forge_analyzers.logs.patterns import LazyPattern
from forge_analyzers.logs.problem import Problem
from forge_analyzers.logs.reader import LogReader
from forge_analyzers.path_parts import stem_of
from forge_analyzers.tools import (
    Arguments,
    Command,
    ProjectFiles,
    Reports,
    Tool,
    WantedTest,
)

_LEVEL = LazyPattern(r"\[(?:INFO|ERROR|WARNING)\] ?")
_TOTALS = LazyPattern(
    r"Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})"
    r"(?:, Flakes: \d++)?$"
)
_TITLE = LazyPattern(r"([\w.$]++)(\S*+)(?>.*?Time elapsed: ).*<<< (?:FAILURE|ERROR)!$")
_STOPPED = LazyPattern(
    r" \.*+ ?(?<=\. )SKIPPED$|forked VM terminated|There was a timeout in the fork"
)
_LISTED = LazyPattern(r"  ([\w$]++)(?:>[\w$]++)?\.([\w$]++)\S*+ (.*)")


class Maven(LogReader):
    may_be_cut = True

    def __init__(self) -> None:
        super().__init__()
        self._reported: set[str | None] | None = None  # once the closing list has begun

    def feed(self, line: str) -> None:
        level = _LEVEL.match(line)
        text = line[level.end() :] if level else line
        if totals := _TOTALS.match(text):
            ran, failures, errors, skipped = map(int, totals.groups())
            self.totals(ran - failures - errors - skipped, failures + errors)
            self._reported = None
        elif text.startswith("Tests run: "):
            self.current, self.ended = None, False
        elif text in ("BUILD SUCCESS", "BUILD FAILURE"):
            self.current, self.may_be_cut = None, False
        elif text == " T E S T S":
            self.ended, self.may_be_cut = False, True
        elif _STOPPED.search(text):
            self.stopped = True
        elif "<<< " in text and (title := _TITLE.match(text)):
            self.recognised = True
            self.begin(Problem(None, *_identity(title[1], title[2])))
        elif level and text in ("Failures:", "Errors:"):
            self.recognised, self.current = True, None
            self._reported = {problem.test for problem in self.problems}
        elif level and self._reported is not None and (listed := _LISTED.match(text)):
            if (name := f"{listed[1]}::{listed[2]}") not in self._reported:
                self.begin(Problem(None, name)).add(listed[3].removeprefix("» "))
        elif level:
            self.current = None
        elif self.current:
            self.current.add(line)

    def finish(self) -> None:
        if self.totals_at and not self.failed:  # they passed when they were run again
            self.problems = []


def _identity(dotted: str, rest: str) -> tuple[str, str]:
    if "." not in dotted and (owner := re.search(r"\(([\w.$]++)\)$", rest)):  # Surefire 2
        dotted, rest = f"{owner[1]}.{dotted}", rest[: owner.start()]
    owner_name, _, method = dotted.rpartition(".")
    owner_name = owner_name.rpartition(".")[2]
    # A class that fails in its set-up is listed without a method.
    return (f"{owner_name}::{method}" if owner_name[:1].isupper() else method), rest


def _home(project: ProjectFiles, path: str) -> str | None:
    """The outermost project, so that the modules which a test depends on are built too."""
    return min(project.holding(path, "pom.xml"), key=len, default=None)


def _argv(project: ProjectFiles, folder: str, tests: Sequence[WantedTest]) -> list[str]:
    names = ",".join(dict.fromkeys((name or stem_of(p)).replace("::", "#") for p, name in tests))
    only = [f"-Dtest={names}", "-Dsurefire.failIfNoSpecifiedTests=false"] if tests else []
    program = project.program(folder, "mvnw") or "mvn"
    return [program, "-B", "test", "-Dsurefire.skipAfterFailureCount=1", *only]


TOOL = Tool(
    # No "runner": a build also fails for reasons that say nothing of the tests.
    families=("jvm",),
    programs=("mvn", "mvnw"),
    cues=("Tests run: ", "<<< ", "[ERROR] Failures:", "[ERROR] Errors:"),
    reader=Maven,
    arguments=Arguments(subcommands=("verify",), filters=("-Dtest",)),
    command=Command(_home, _argv, yields_to=("gradle",)),
    reports=Reports(written=("target/surefire-reports/TEST-*.xml",)),
)
