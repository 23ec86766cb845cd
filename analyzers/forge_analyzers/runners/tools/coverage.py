"""A missed coverage floor, which fails a run whose tests all passed."""

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader
from forge_analyzers.runners.tools import Tool

_MISSED = LazyPattern(
    r"(?:FAIL |ERROR: |\[ERROR\] |\[ant:jacocoReport\] |> )?("
    r"Required test coverage of \S++ not reached.*"  # pytest-cov
    r"|Coverage failure: total of .*"  # coverage.py
    r"|Jest: (?=.*not me)(?=.*threshold).*|Jest: Uncovered count.*"
    r"|(?:Coverage for|Uncovered) \w++ \(.*\) (?:does not meet|exceeds?) .*threshold.*"  # Istanbul
    r"|(?:\w++ c|C)overage (?:by file )?\(.*\) is below the expected minimum.*"  # SimpleCov
    r"|\w++ coverage has dropped by .*"
    r"|Rule violated for \w++ .*"  # JaCoCo
    r"|Error: [\d.]++% \w++ coverage does not meet threshold.*"  # node:test
    r")"
)
_JACOCO_UNDER_MAVEN = "Coverage checks have not been met"


class Coverage(LogReader):
    names_the_run = False

    def feed(self, line: str) -> None:
        missed = _MISSED.match(line.removeprefix("\N{INFORMATION SOURCE}").lstrip())
        # Maven prints the broken rules as warnings, whether or not they fail the build.
        if missed or (line.startswith("[ERROR]") and _JACOCO_UNDER_MAVEN in line):
            self.recognised = True
            self.begin(Problem(kind="coverage")).say(missed[1] if missed else _JACOCO_UNDER_MAVEN)


TOOL = Tool(
    cues=(
        *("Required test coverage", "Coverage failure", "threshold", "expected minimum"),
        *("coverage has dropped", "Rule violated", _JACOCO_UNDER_MAVEN),
    ),
    reader=Coverage,
)
