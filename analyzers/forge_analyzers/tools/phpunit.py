"""PHPUnit."""

import re

from forge_analyzers.logs.patterns import LazyPattern
from forge_analyzers.logs.problem import Problem
from forge_analyzers.logs.reader import LogReader
from forge_analyzers.tools import Arguments, Tool

_HEADING = LazyPattern(r"There (?:was|were) \d++ ([\w ]++):$|\d++ tests? triggered ")
_TITLE = LazyPattern(r"\d++\) (?:\w++\\)*+(\w++::\w++)( with data set (?:#\d++|\"[^\"]*+\"))?")
_TOTALS = LazyPattern(r"Tests: \d++, Assertions: \d")


class Phpunit(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._failing = True  # as opposed to the lists of risky and skipped tests

    def feed(self, line: str) -> None:
        if heading := _HEADING.match(line):
            self.current = None
            self._failing = (heading[1] or "").startswith(("failure", "error"))
        elif title := _TITLE.match(line):
            self.recognised, self.current = True, None
            if self._failing:
                self.begin(Problem(None, title[1], title[2] or ""))
        elif _TOTALS.match(line):
            found = {word: int(number) for word, number in re.findall(r"\b(\w++): (\d{1,9})", line)}
            failed = found.get("Failures", 0) + found.get("Errors", 0)
            unrun = found.get("Skipped", 0) + found.get("Incomplete", 0)
            self.totals(found["Tests"] - failed - unrun, failed)
        elif passed := re.match(r"OK \((\d{1,9}) tests?, ", line):
            self.totals(int(passed[1]), 0)
        elif re.match(r"PHPUnit \d.* by Sebastian", line):
            self.ended = False
        elif line == "No tests executed!":
            self.totals(0, 0)
        elif line in ("--", "FAILURES!", "ERRORS!"):
            self.current = None
        elif self.current:
            self.current.add(line)


TOOL = Tool(
    kind="runner",
    families=("php",),
    programs=("phpunit",),
    prose_names=("phpunit",),
    cues=("PHPUnit ", "\nThere was 1 ", "\nThere were ", "Assertions: ", "\nOK ("),
    reader=Phpunit,
    arguments=Arguments(
        filters=("--filter",),
        settings=("-c",),
        fail_fast=("--stop-on-(?:failure|defect|error)",),
        fail_fast_settings=dict.fromkeys(
            ("phpunit.xml", "phpunit.xml.dist"), r'stopOn(?:Failure|Defect|Error)="true"'
        ),
        narrowers=("--group", "--exclude-group", "--testsuite"),
    ),
)
