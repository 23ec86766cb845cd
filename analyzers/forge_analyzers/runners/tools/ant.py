"""Ant's `junit` and `junitlauncher` tasks. Each line has lost its task's name by now."""

from forge_analyzers.runners.logs.names import method_name
from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import EXCEPTION, Problem
from forge_analyzers.runners.logs.reader import MAX_PROBLEMS, LogReader
from forge_analyzers.runners.tools import Tool

_CLASS = LazyPattern(r"(?:Testsuite:|Running|Testcase:) ((?:[\w$]++\.)*+[A-Z][\w$]*+)$")
_COUNTS = LazyPattern(
    r"Tests run: (\d{1,9}), Failures: (\d{1,9}), (?:Errors|Aborted): (\d{1,9})"
    r"(?:, Skipped: (\d{1,9}))?(?:, Aborted: \d++)?, Time elapsed: [\d.,]++ \w++(?:, Thread.*)?$"
)
_BRIEF = LazyPattern(r"Testcase: (.+)\(([\w.$]++)\):\s++(?:FAILED|Caused an ERROR)$")
_PLAIN = LazyPattern(r"Test(?:case)?: (.+) took [\d.,]++ [\w()]++(?: (FAILED|SKIPPED)\b:? ?(.*))?$")
_CLASS_FAILED = LazyPattern(r"(?i:Test) ([\w.$]++) FAILED(?: \((crashed|timeout)\))?$")
_BUILD_FILE = LazyPattern(r"\S.*?\.xml:\d++: (?!The following error)(.++)")


class Ant(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._class = ""
        self._counted: str | None = None
        self._passed = self._failed = 0
        self._last: tuple[str, str] | None = None  # a test, whose outcome is on the next line
        self._failed_classes: dict[str, None] = {}
        self._build_failed = False

    def feed(self, line: str) -> None:
        if last := self._last:
            self._last = None
            if line.strip() in ("FAILED", "Caused an ERROR"):
                self.begin(Problem(None, *last))
                return
            self.record(None, last[0], "skipped" if line.strip() == "SKIPPED" else "passed")
        if line.startswith(("Test", "TEST", "Running ")):
            self._read_task(line)
        elif line in ("BUILD FAILED", "BUILD SUCCESSFUL"):
            self._build_failed, self.current = line == "BUILD FAILED", None
        elif self._build_failed and (complaint := _BUILD_FILE.match(line)):
            self.recognised = True
            self.complaints = [Problem()]
            self.complaints[0].say(complaint[1])
        elif line.startswith("Total time: ") and (self.recognised or self._passed or self._failed):
            self.totals(self._passed or None, self._failed + self._build_failed)
            self._passed = self._failed = 0
        elif self.current and not self.current.frames and EXCEPTION.match(line):
            self.current.kind, self.current.lines = "", []  # the message above it is repeated
            self.current.add(line)
        elif self.current:
            self.current.add(line)

    def _read_task(self, line: str) -> None:
        if owner := _CLASS.match(line):
            self.recognised |= line.startswith("Testsuite")
            self._class, self.current, self.ended = owner[1], None, False
        elif found := _COUNTS.match(line):
            if self._class != self._counted:  # the summary and the formatter may both print it
                ran, failures, errors, skipped = (int(number or 0) for number in found.groups())
                self._passed += ran - failures - errors - skipped
                self._failed += failures + errors
            self._counted = self._class
        elif brief := _BRIEF.match(line):
            self.recognised = True
            self.begin(Problem(None, *method_name(f"{brief[2]}.{brief[1]}")))
        elif plain := _PLAIN.match(line):
            self.recognised, self.current = True, None
            test = method_name(f"{self._class}.{plain[1]}".lstrip("."))
            if plain[2] == "FAILED":
                self.begin(Problem(None, *test)).add(plain[3])
            elif plain[2]:
                self.record(None, test[0], "skipped")
            else:
                self._last = test
        elif failed := _CLASS_FAILED.match(line):
            self.recognised, self.failed, self.current = True, True, None
            self.stopped |= bool(failed[2])
            if len(self._failed_classes) < MAX_PROBLEMS:
                self._failed_classes[failed[1].rpartition(".")[2]] = None
        elif self.current:
            self.current.add(line)

    def finish(self) -> None:
        """With only `printsummary`, the class is all that is named."""
        named = {(problem.test or "").partition("::")[0] for problem in self.problems}
        for owner in self._failed_classes:
            if owner not in named:
                self.begin(Problem(None, owner))


TOOL = Tool(
    # No "runner": a build also fails for reasons that say nothing of the tests.
    families=("jvm",),
    cues=("\nTestsuite: ", "\nTestcase: ", "\nBuildfile: ", "\nTotal time: "),
    reader=Ant,
)
