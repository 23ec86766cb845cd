"""ESLint's default format, and stylelint's, which follows it."""

import re

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader, counts
from forge_analyzers.runners.logs.reading import Frame
from forge_analyzers.runners.tools import Tool

_ERROR = LazyPattern(r" ++(\d{1,9}):\d++ ++(?:error|✖) {2,}+(.++)")
_TOTALS = LazyPattern(r"[✖⚠] \d++ problems? \(")


class Eslint(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._path: str | None = None

    def feed(self, line: str) -> None:
        if error := _ERROR.match(line):
            self.recognised = True
            message, gap, rule = error[2].rpartition("  ")
            problem = self.begin(Problem(self._path, kind=rule if gap else ""))
            problem.say(message if gap else rule)
            if self._path:
                problem.add_frame(Frame(self._path, int(error[1]), None))
        elif _TOTALS.match(line):
            self.totals(None, counts(line).get("error", 0))
            self.checked = True
        elif line[:1].strip():
            self._path = line if re.search(r"\.\w++$", line) else None


TOOL = Tool(
    kind="linter",
    programs=("eslint",),
    cues=("  error  ", " problem (", " problems ("),
    reader=Eslint,
)
