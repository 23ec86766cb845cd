"""TestNG's own console output."""

from forge_analyzers.runners.logs.names import method_name
from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools import Tool

_OUTCOMES: dict[str, TestOutcome] = {"PASSED": "passed", "FAILED": "failed", "SKIPPED": "skipped"}
_RESULT = LazyPattern(
    r"(?:\[(?:Verbose)?TestNG\] )?(PASSED|FAILED|SKIPPED)( CONFIGURATION)?: "
    r"(?:\"[^\"]*+\" - )?(?:@\w++ )?([\w.$]++(?:\(.*\))?)"
)
_TOTALS = LazyPattern(
    r"Total tests run: (\d{1,9}), (?:Passes: (\d{1,9}), )?Failures: (\d{1,9}), Skips: (\d{1,9})"
)


class Testng(LogReader):
    def feed(self, line: str) -> None:
        if totals := _TOTALS.match(line):
            ran, passed, failed, skipped = (int(number or 0) for number in totals.groups())
            self.totals(passed if totals[2] else ran - failed - skipped, failed)
        elif line.startswith("Configuration Failures: "):
            self.failed |= not line.startswith("Configuration Failures: 0")
        elif result := _RESULT.match(line):
            name, case = method_name(result[3])
            self.current, self.ended = None, False
            if result[1] == "FAILED":
                self.begin(Problem(None, name, case))
            elif not result[2]:
                self.record(None, name, _OUTCOMES[result[1]])
        elif line.startswith(("====", "RETRIED: ")):
            self.current = None
        elif self.current:
            self.current.add(line)


TOOL = Tool(kind="runner", families=("jvm",), cues=("\nTotal tests run: ",), reader=Testng)
