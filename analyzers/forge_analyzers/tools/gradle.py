"""Gradle's test task."""

import re
from collections.abc import Sequence

from forge_analyzers.logs.patterns import LazyPattern
from forge_analyzers.logs.problem import Problem
from forge_analyzers.logs.reader import LogReader, counts
from forge_analyzers.logs.reading import Frame, TestOutcome
from forge_analyzers.path_parts import stem_of
from forge_analyzers.tools import (
    Arguments,
    Command,
    ProjectFiles,
    Reports,
    Tool,
    WantedTest,
)

_OUTCOMES: dict[str, TestOutcome] = {"PASSED": "passed", "FAILED": "failed", "SKIPPED": "skipped"}
_RESULT = LazyPattern(r"([^\s>][^>]*+)> (.+) (PASSED|FAILED|SKIPPED)$")
_SHORT_ERROR = LazyPattern(r" ++([\w.$]++) at (\w++\.\w++):(\d{1,9})$")
_TEST_TASK = LazyPattern(r"> Task \S*:\w*[tT]est$")


class Gradle(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._tested = False

    def feed(self, line: str) -> None:
        if result := _RESULT.match(line):
            self.recognised, self.current = True, None
            titles = result[2].split(" > ")
            at = next((i for i, title in enumerate(titles) if title.endswith(")")), len(titles) - 1)
            owner = "$".join([result[1].strip().rpartition(".")[2], *titles[:at]])
            name = owner + "::" + re.split(r"[(\[]", titles[at])[0].strip()
            self.record(None, name, _OUTCOMES[result[3]])
            if result[3] == "FAILED":
                self.begin(Problem(None, name, " ".join(titles[at + 1 :])))
        elif re.match(r"\d++ tests? completed, ", line):
            found = counts(line)
            failed = found.get("failed", 0)
            self.totals(found.get("test", 0) - failed - found.get("skipped", 0), failed, False)
        elif line.startswith(("BUILD FAILED", "BUILD SUCCESSFUL")):
            self.totals(None, "FAILED" in line)
            self.checked |= self._tested
        elif self.current and (error := _SHORT_ERROR.match(line)):
            self.current.kind = error[1]
            self.current.add_frame(Frame(error[2], int(error[3]), None))
        elif self.current and (not line or line.startswith("    ")):
            self.current.add(line.replace("app//", ""))
        else:
            self.current = None
            self.ended &= not line.startswith("> Task ")
            self._tested |= bool(_TEST_TASK.match(line))


def _home(project: ProjectFiles, path: str) -> str | None:
    return next(project.holding(path, "build.gradle", "build.gradle.kts"), None)


def _argv(project: ProjectFiles, folder: str, tests: Sequence[WantedTest]) -> list[str]:
    names = dict.fromkeys((name or stem_of(path)).replace("::", ".") for path, name in tests)
    filters = [word for name in names for word in ("--tests", name)]
    return [project.program(folder, "gradlew") or "gradle", "test", "--fail-fast", *filters]


TOOL = Tool(
    # No "runner": a build also fails for reasons that say nothing of the tests.
    families=("jvm",),
    programs=("gradle", "gradlew"),
    cues=("> Task :", " tests completed", "BUILD FAILED", "BUILD SUCCESSFUL"),
    reader=Gradle,
    may_pass_uncounted=True,
    arguments=Arguments(filters=("--tests",), fail_fast=("--fail-fast",)),
    command=Command(_home, _argv),
    reports=Reports(written=("build/test-results/*/*.xml",)),
)
