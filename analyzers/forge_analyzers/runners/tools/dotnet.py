"""`dotnet test`, under VSTest and under Microsoft.Testing.Platform."""

import re

from forge_analyzers.runners.logs.reader import (
    LazyPattern,
    LogReader,
    Problem,
    method_name,
    outcome_of,
)
from forge_analyzers.runners.tools.tool import Arguments, Tool

_RESULT = LazyPattern(
    r" {2}(Passed|Failed|Skipped) (.+) \[[<\d][^\[\]]*+\]$"
    r"|(passed|failed|skipped) (.+) \([\dhms ]++\)$"
)
_XUNIT_RESULT = LazyPattern(r"\[xUnit\.net [\d:.]++\] ++(.+) \[FAIL\]$")
_TOTALS = LazyPattern(r"(?:Passed|Failed|Skipped)! ++- Failed: |Test summary: total: ")
_VERDICT = LazyPattern(r"Test Run (Successful|Failed|Aborted)\.$|Test run summary: (\w++)")
_COUNT = LazyPattern(r" ++(Passed|succeeded): (\d{1,9})$")


class Dotnet(LogReader):
    may_be_cut = True

    def feed(self, line: str) -> None:
        if _TOTALS.match(line):
            found = {w.lower(): int(n) for w, n in re.findall(r"\b(\w++): ++(\d{1,9})", line)}
            self.totals(found.get("passed", found.get("succeeded")), found.get("failed", 0))
        elif verdict := _VERDICT.match(line):
            word = verdict[1] or verdict[2]
            self.totals(None, word in ("Failed", "Aborted"))
            self.stopped |= word == "Aborted"
        elif self.ended and (count := _COUNT.match(line)):
            self.totals(int(count[2]), 0)
        elif result := _RESULT.match(line):
            name, case = method_name(result[2] or result[4])
            self.current, self.ended = None, False
            self.record(None, name, outcome := outcome_of(result[1] or result[3]))
            if outcome == "failed":
                self.begin(Problem(None, name, case))
        elif announced := _XUNIT_RESULT.match(line):  # all that a quiet run says of it
            self.current = None
            self.record(None, method_name(announced[1])[0], "failed")
        elif line.startswith("Test run for "):
            self.recognised, self.ended, self.current = True, False, None
        elif line.startswith("The active test run was aborted"):
            self.recognised = self.stopped = True
            self.begin(Problem()).say(line)
        elif line.startswith(("  Standard ", "[xUnit.net ")):
            self.current = None
        elif self.current and line.strip() == "Stack Trace:":
            self.current.end_message()
        elif self.current and line.strip() != "Error Message:":
            self.current.add(line)


DOTNET = Tool(
    cues=("Test run for ", "! - Failed: ", "!  - Failed: ", "Test Run ", " summary: "),
    reader=Dotnet,
    programs=("dotnet",),
    arguments=Arguments(filters=("--filter",)),
)
