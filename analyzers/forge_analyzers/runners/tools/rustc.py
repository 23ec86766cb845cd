"""rustc and clippy."""

import re

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader
from forge_analyzers.runners.logs.reading import Frame
from forge_analyzers.runners.tools import Tool

_ERROR = LazyPattern(r"error(?:\[(E\d++)\])?: (.++)")
_PLACE = LazyPattern(r" *+--> (.+\.rs):(\d{1,9}):\d++$")
_LABEL = LazyPattern(r" *+\|[ |_-]*+\^++-*+ (.++)")


class Rustc(LogReader):
    circumstantial = True

    def __init__(self) -> None:
        super().__init__()
        self._error: re.Match[str] | None = None

    def feed(self, line: str) -> None:
        error, self._error = self._error, _ERROR.match(line)
        if line.startswith("error: could not compile"):
            self.circumstantial = False
            self.totals(None, 1)
        elif error and (place := _PLACE.match(line)):
            self.recognised = True
            problem = self.begin(Problem(place[1], kind=error[1] or ""))
            problem.say(error[2])
            problem.add_frame(Frame(place[1], int(place[2]), None))
        elif self.current and (label := _LABEL.match(line)):
            self.current.say(label[1])  # `mismatched types` alone does not say which
        elif not line or line[0].isalpha():
            self.current = None


TOOL = Tool(
    cues=("--> ", "could not compile"),
    reader=Rustc,
)
