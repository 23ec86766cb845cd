"""pytest's account of one failure, in any `--tb` style, from a log or from JUnit XML."""

import re

from forge_analyzers.runners.logs.frames import parse_frame
from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reading import Frame
from forge_analyzers.runners.tools.python import CHAINED, PythonTraceback

_PLACE = LazyPattern(r"((?:\w:)?[^\s:][^:]*+):(\d{1,9}):(?: in (\S++)| [\w.]++)?$")
_DEFINITION = LazyPattern(r"[> ] {3}(?:async )?def (\w++)")


class PytestReport(PythonTraceback):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._function: str | None = None
        self._marked = False  # the report has `E` lines, and so is not a native traceback

    def feed(self, line: str) -> None:
        if line == "E" or line.startswith("E  "):
            self._marked = True
            self._explanation(line[1:].strip())
        elif (place := _PLACE.match(line)) and "." in place[1]:
            self.enter(Frame(place[1], int(place[2]), place[3] or self._function))
            self._function = None
        elif definition := _DEFINITION.match(line):
            self._function = self._function or definition[1]
        elif line.startswith(CHAINED) or not self._marked:
            super().feed(line)

    def _explanation(self, text: str) -> None:
        if self.raised:
            self.detail(text)
        elif text.startswith('File "') and (frame := parse_frame(text)):
            self.enter(frame)  # a syntax error quotes its source before it names itself
            self._in_stack = True
        elif text and (not self._in_stack or re.match(r"\w+Error: ", text)):
            self.error(text)
