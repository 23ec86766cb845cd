"""Maven's Surefire and Failsafe, and Gradle's test task."""

import re
from collections.abc import Sequence

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.logs.reader import (
    MAX_PROBLEMS,
    LazyPattern,
    LogReader,
    Problem,
    counts,
    method_name,
    outcome_of,
)
from forge_analyzers.runners.logs.reading import Frame, TestOutcome
from forge_analyzers.runners.tools.command import Command, WantedTest
from forge_analyzers.runners.tools.project import ProjectFiles
from forge_analyzers.runners.tools.tool import Arguments, Reports, Tool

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


class MavenCommand(Command):
    def steps(self, tests: Sequence[WantedTest]) -> list[Step]:
        names = dict.fromkeys((name or stem_of(path)).replace("::", "#") for path, name in tests)
        only = [f"-Dtest={','.join(names)}", "-Dsurefire.failIfNoSpecifiedTests=false"]
        start = [self.project.program(self.folder, "mvnw") or "mvn", "-B", "test"]
        return [self.step(*start, "-Dsurefire.skipAfterFailureCount=1", *(only if tests else ()))]


MAVEN = Tool(
    # No "runner": a build also fails for reasons that say nothing of the tests.
    families=("jvm",),
    programs=("mvn", "mvnw"),
    cues=(
        *(" T E S T S", "Tests run: ", "<<< "),
        *("[ERROR] Failures:", "[ERROR] Errors:", "] BUILD FAILURE"),
    ),
    reader=Maven,
    arguments=Arguments(
        subcommands=("verify",),
        filters=("-Dtest",),
        settings=("-f", "-s"),
        narrowers=("-pl", "--projects", "-Dgroups", "-DexcludedGroups"),
        fail_fast=("-Dsurefire.skipAfterFailureCount",),
    ),
    command=MavenCommand,
    reports=Reports(written=("target/surefire-reports/TEST-*.xml",)),
)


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
            self._result(result[1], outcome_of(result[2]))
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


class GradleCommand(Command):
    def steps(self, tests: Sequence[WantedTest]) -> list[Step]:
        names = dict.fromkeys((name or stem_of(path)).replace("::", ".") for path, name in tests)
        filters = [word for name in names for word in ("--tests", name)]
        program = self.project.program(self.folder, "gradlew") or "gradle"
        return [self.step(program, "test", "--fail-fast", *filters)]


GRADLE = Tool(
    # No "runner": a build also fails for reasons that say nothing of the tests.
    families=("jvm",),
    programs=("gradle", "gradlew"),
    cues=("> Task :", " tests completed", "BUILD FAILED", "BUILD SUCCESSFUL"),
    reader=Gradle,
    may_pass_uncounted=True,
    arguments=Arguments(filters=("--tests",), fail_fast=("--fail-fast",)),
    command=GradleCommand,
    reports=Reports(written=("build/test-results/*/*.xml",)),
)


def usual_runner(project: ProjectFiles, path: str) -> tuple[str, str] | None:
    for folder in project.holding(path, "build.gradle", "build.gradle.kts"):
        return "gradle", folder
    # The outermost project, so that the modules which a test depends on are built too.
    projects = [*project.holding(path, "pom.xml")]
    return ("maven", projects[-1]) if projects else None
