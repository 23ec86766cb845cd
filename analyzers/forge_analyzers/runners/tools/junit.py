"""JUnit's console launcher."""

import re

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader, SuiteStack
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools import Tool

_MARKS: dict[str, TestOutcome] = {"✔": "passed", "[OK]": "passed", "✘": "failed", "[X]": "failed"}
_BRANCH = LazyPattern(r"([ │|]*+)(?:[├└]─|[+']--) (.+?) ([✔✘↷■]|\[(?:OK|X|S|A)\])(?: |$)")
_TITLE = LazyPattern(r"  JUnit \w++:(.++)")
_SOURCE = LazyPattern(r" ++MethodSource \[className = '([^']++)', methodName = '([^']++)'")
_TOTAL = LazyPattern(r"\[ *+(\d{1,9}) (tests successful|tests failed|containers failed) *+\]")


class JunitConsole(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._outline = SuiteStack()

    def feed(self, line: str) -> None:
        if total := _TOTAL.match(line):
            number = int(total[1])
            self.totals(*((None, number) if "failed" in total[2] else (number, 0)))
            self.ended = total[2] == "tests failed"
        elif title := _TITLE.match(line):
            self.recognised = True
            owner, _, method = title[1].partition(":")
            name, _, case = method.partition("(")
            self.begin(Problem(None, f"{owner}::{name}" if name else owner, case.partition(":")[2]))
        elif self.current and line.startswith("    "):
            if source := _SOURCE.match(line):
                self.current.test = f"{source[1].rpartition('.')[2]}::{source[2]}"
            elif "Source [" not in line:
                self.current.add(line.strip().removeprefix("=> "))
        elif branch := _BRANCH.match(line):
            owners = self._outline.above(len(branch[1]))
            self._outline.enter(len(branch[1]), branch[2])
            if owners and (method_call := re.match(r"(\w++)\(.*\)$", branch[2])):
                self.recognised = True
                outcome = _MARKS.get(branch[3], "skipped")
                self.record(None, f"{owners[-1]}::{method_call[1]}", outcome)
        elif line.startswith("Test run finished"):
            self.current = None


TOOL = Tool(
    kind="runner",
    families=("jvm",),
    cues=("JUnit Jupiter", "JUnit Vintage", "Test run finished after"),
    reader=JunitConsole,
)
