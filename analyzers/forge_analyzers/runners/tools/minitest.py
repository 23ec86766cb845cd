"""Minitest, also as Rails runs it."""

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader, counts
from forge_analyzers.runners.logs.reading import Frame, TestOutcome
from forge_analyzers.runners.tools import Arguments, Tool

_OUTCOMES: dict[str, TestOutcome] = {".": "passed", "S": "skipped", "F": "failed", "E": "failed"}
_RESULT = LazyPattern(r"([^#]++)#(test_.+) = [\d.]++ s = ([.SFE])$")
_HEADING = LazyPattern(r"(?: *+\d++\) )?(Failure|Error|Skipped):$")
_TITLE = LazyPattern(r"([^#]++)#(?:(?>(.+?) \[)(.+):(\d{1,9})\]|(.+)):$")
# Minitest 4 and test-unit
_OLD_TITLE = LazyPattern(
    r"(?:Failure|Error): (test[_:].*?)\(([A-Z][\w:]*+)\)(?: \[.*\])?(?::(.*))?$"
)
_TOTALS = LazyPattern(r"\d++ (?:runs|tests), \d++ assertions, \d++ failures, \d++ errors")


class Minitest(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._heading = ""

    def feed(self, line: str) -> None:
        heading, self._heading = self._heading, ""
        if _TOTALS.match(line):
            found = counts(line)
            failed = found.get("failure", 0) + found.get("error", 0)
            self.totals(
                found.get("run", found.get("test", 0)) - failed - found.get("skip", 0), failed
            )
        elif line.startswith("Run options: "):
            self.ended = False
        elif line.startswith("Interrupted. Exiting"):
            self.stopped = True
        elif next_heading := _HEADING.match(line):
            self.current, self._heading = None, next_heading[1]
        elif heading in ("Failure", "Error") and (title := _TITLE.match(line)):
            self.recognised = True
            problem = self.begin(Problem(None, f"{title[1]}::{title[2] or title[5]}"))
            if title[3]:
                problem.add_frame(Frame(title[3], int(title[4]), None))
        elif old := _OLD_TITLE.match(f"{heading}: {line}" if heading else line):
            self.recognised = True
            self.begin(Problem(None, f"{old[2]}::{old[1]}")).add(old[3] or "")
        elif result := _RESULT.match(line):
            self.recognised = True
            self.record(None, f"{result[1]}::{result[2]}", _OUTCOMES[result[3]])
        elif line.startswith(("bin/rails test ", "rails test ", "Finished in ")):
            self.current = None
        elif self.current:
            self.current.add(line)


TOOL = Tool(
    kind="runner",
    families=("ruby",),
    prose_names=("minitest",),
    cues=("Run options: ", " assertions, ", ") Failure:", ") Error:"),
    reader=Minitest,
    arguments=Arguments(filters=("--name",), excluders=("--exclude",)),
)
