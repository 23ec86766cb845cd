"""Cucumber for Ruby, JavaScript and the JVM, and behave."""

import re

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import MAX_PROBLEMS, LogReader, counts, indent_of
from forge_analyzers.runners.tools import Tool

_PLACE = r"(?:\w{4,}+:/*+)?(?P<path>\S+\.feature):(?P<line>\d++)"
_KEYWORD = r"(?:Scenario(?: Outline)?|Example): "
_SCENARIO = LazyPattern(
    rf" *+(?P<number>\d++\) )?{_KEYWORD}(?P<name>.*?)(?<!  )"
    rf"(?P<retried> \(attempt \d++, retried\))?(?: \(attempt \d++\))? ++# {_PLACE}$"
)
_LISTED = LazyPattern(
    rf"(?:cucumber (?:-p \S++ )*+)? *+{_PLACE}(?: # (?:{_KEYWORD})?| {{2}})(?P<name>.+?)"
    r"(?P<row>, Examples \(#\d++\)| -- @.*)?$"
)
_LIST = LazyPattern(r"(?i)(Failing|Failed|Errored|Flaky|Undefined|Pending) scenarios:$")
_TOTALS = LazyPattern(r"\d++ [Ss]cenarios?(?: \((.*)\)| (passed, .*))?$")
_STEP = LazyPattern(r" *+(?:\W )?(?:Given|When|Then|And|But|Before|After|\*) |.* # \S++$")


class Cucumber(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._seen: dict[tuple[str, str], Problem] = {}  # by the scenario's place
        self._list = ""
        self._in_warnings = False

    def feed(self, line: str) -> None:
        if totals := _TOTALS.match(line):
            self._count(line, totals)
        elif heading := _LIST.match(line):
            self._list, self.current = heading[1].lower(), None
        elif line in ("Failures:", "Warnings:"):
            self._in_warnings, self.current = line == "Warnings:", None
        elif ".feature:" in line and (scenario := _SCENARIO.match(line)):
            self._enter(scenario)
        elif self._list and (listed := _LISTED.match(line)):
            self.recognised = True
            if self._list in ("failing", "failed", "errored"):
                problem = self._seen.get((listed["path"], listed["line"])) or Problem()
                problem.path, problem.test = listed["path"], listed["name"]
                problem.case = listed["row"] or ""
                self.begin(problem)
                self.current = None
        elif self.current and indent_of(line) > 4 and not _STEP.match(line):
            self.current.add(line)

    def _count(self, line: str, totals: re.Match[str]) -> None:
        found = counts(totals[1] or totals[2] or "")
        passed = int(line.split()[0][:9]) if totals[2] else found.get("passed", 0)
        failed = sum(found.get(word, 0) for word in ("failed", "error", "ambiguou"))
        if found:
            self.totals(passed + found.get("flaky", 0), failed)
            self.stopped |= "untested" in found
            self._list = ""

    def _enter(self, scenario: re.Match[str]) -> None:
        self.recognised, self.ended, self._list = True, False, ""
        self.current = problem = Problem(scenario["path"], scenario["name"])
        if scenario["number"]:  # cucumber-js reports each failure, and has no list
            if not scenario["retried"] and not self._in_warnings:
                self.begin(problem)
        else:
            if len(self._seen) >= MAX_PROBLEMS:
                del self._seen[next(iter(self._seen))]
            self._seen[scenario["path"], scenario["line"]] = problem


TOOL = Tool(
    kind="runner",
    programs=("cucumber", "cucumber-js", "behave"),
    cues=(".feature:", " scenario", " Scenario"),
    reader=Cucumber,
)
