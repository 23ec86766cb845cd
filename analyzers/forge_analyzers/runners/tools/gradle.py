"""Gradle's test task."""

import re
from collections.abc import Sequence

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.logs.names import method_name
from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import MAX_PROBLEMS, LogReader, counts
from forge_analyzers.runners.logs.reading import Frame, TestOutcome
from forge_analyzers.runners.tools import (
    Arguments,
    Command,
    OwnCommand,
    ProjectFiles,
    Reports,
    Tool,
    WantedTest,
)

_OUTCOMES: dict[str, TestOutcome] = {"PASSED": "passed", "FAILED": "failed", "SKIPPED": "skipped"}
_RESULT = LazyPattern(r"([^\s>][^>]*+> .+) (PASSED|FAILED|SKIPPED)$")
_SHORT_ERROR = LazyPattern(r" ++([\w.$]++) at (\w++\.\w++):(\d{1,9})$")
_TEST_TASK = LazyPattern(r"(?:> Task )?[\w:-]*:\w*[tT]est$")
_OUTER_SUITES = LazyPattern(r"^(?:Gradle (?:suite|test|Test (?:Run|Executor) [^>]*) ?> )++")
_QUALIFIED = LazyPattern(r"(?:[a-z][\w$]*+\.)++[A-Z][\w$]*+(\.[\w$]++)?")


class Gradle(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._tested = self._complaining = False
        self._failing: dict[str, Problem] = {}  # by the whole title
        self._passed_later: list[Problem] = []

    def feed(self, line: str) -> None:
        if result := _RESULT.match(line):
            self._result(result[1], _OUTCOMES[result[2]])
        elif re.match(r"\d++ tests? completed, ", line):
            found = counts(line)
            failed = found.get("failed", 0)
            self.totals(found.get("test", 0) - failed - found.get("skipped", 0), failed, False)
        elif line.startswith(("BUILD FAILED", "BUILD SUCCESSFUL")):
            self._end_build(line)
        elif line == "* What went wrong:" and len(self.complaints) < MAX_PROBLEMS:
            self.recognised = self.failed = self._complaining = True
            self.complaints.append(Problem())
        elif self._complaining:
            self._complaining = not line.startswith(("* ", "BUILD "))
            if self._complaining:
                self.complaints[-1].say(line.strip().removeprefix("> "))
                self.stopped |= "finished with non-zero exit value" in line
        elif self.current and (error := _SHORT_ERROR.match(line)):
            self.current.kind = error[1]
            self.current.add_frame(Frame(error[2], int(error[3]), None))
        elif self.current and (not line or line.startswith("    ")):
            self.current.add(line.replace("app//", ""))
        else:
            self.current = None
            self.ended &= not line.startswith("> Task ")
            self._tested |= bool(_TEST_TASK.match(line))

    def _result(self, title: str, outcome: TestOutcome) -> None:
        self.recognised, self.current = True, None
        name, case = _identity(title)
        self.record(None, name, outcome)
        if outcome == "failed":
            problem = self.begin(Problem(None, name, case))
            if self.complete:
                self._failing[title] = problem
        elif outcome == "passed" and title in self._failing:
            self._passed_later.append(self._failing.pop(title))

    def _end_build(self, line: str) -> None:
        was_recognised, self._complaining = self.recognised, False
        self.totals(None, "FAILED" in line)
        self.recognised = was_recognised or self._tested or " in " in line  # Ant's has no time
        self.checked |= self._tested
        if "SUCCESSFUL" in line and self._passed_later and not (self._failing or self.complaints):
            for problem in self._passed_later:
                self.forgive(None, problem.test or "")
            self.failed, self._passed_later = False, []


def _identity(title: str) -> tuple[str, str]:
    """Suites may stand before the class, and a case's parameters after the method."""
    titles = _OUTER_SUITES.sub("", title).split(" > ")
    for index, part in enumerate(titles):
        if (qualified := _QUALIFIED.match(part)) and qualified[1]:
            return method_name(part)
        if qualified and index < len(titles) - 1:
            titles = titles[index:]
            break
    owner, *inner = titles
    if not inner:
        return method_name(owner)
    at = next((i for i, part in enumerate(inner) if part.endswith(")")), len(inner) - 1)
    owner = "$".join([owner.rpartition(".")[2], *inner[:at]])
    method = re.split(r"(?<=.)[(\[]", inner[at])[0].strip()
    return f"{owner}::{method}", " ".join(inner[at + 1 :])


def _home(project: ProjectFiles, path: str) -> str | None:
    return next(project.holding(path, "build.gradle", "build.gradle.kts"), None)


def _steps(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    names = dict.fromkeys((name or stem_of(path)).replace("::", ".") for path, name in tests)
    filters = [word for name in names for word in ("--tests", name)]
    program = project.program(own.folder, "gradlew") or "gradle"
    return [own.step(program, "test", "--fail-fast", *filters)]


TOOL = Tool(
    # No "runner": a build also fails for reasons that say nothing of the tests.
    families=("jvm",),
    programs=("gradle", "gradlew"),
    cues=("> Task :", " tests completed", "BUILD FAILED", "BUILD SUCCESSFUL"),
    reader=Gradle,
    may_pass_uncounted=True,
    arguments=Arguments(filters=("--tests",), fail_fast=("--fail-fast",)),
    command=Command(_home, _steps),
    reports=Reports(written=("build/test-results/*/*.xml",)),
)
