"""Ruff in its full, concise and grouped formats, and flake8 and pylint, which look alike."""

import re

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader
from forge_analyzers.runners.logs.reading import Frame
from forge_analyzers.runners.tools import Tool

_RULE = (
    r"(?P<rule>[A-Z]{1,5}\d{3,4}(?=:? )|[a-z]++(?:-[a-z]++)++(?=:)):? (?:\[\*\] )?(?P<message>.++)"
)
_FILE = r"(?P<path>\S.*?\.(?:pyi?|ipynb))"
_HEADLINE = LazyPattern(_RULE)
_PLACE = LazyPattern(rf" *+--> {_FILE}:(?:cell \d++:)?(?P<line>\d{{1,9}}):\d++$")
_CONCISE = LazyPattern(rf"{_FILE}:(?P<line>\d{{1,9}}):\d++: {_RULE}")
_GROUP = LazyPattern(rf"{_FILE}:$")
_GROUPED = LazyPattern(rf" ++(?P<line>\d{{1,9}}):\d++ ++{_RULE}")


class Ruff(LogReader):
    circumstantial = True

    def __init__(self) -> None:
        super().__init__()
        self._previous = ""
        self._group: str | None = None

    def feed(self, line: str) -> None:
        previous, self._previous = self._previous, line
        if (place := _PLACE.match(line)) and (headline := _HEADLINE.match(previous)):
            self._complain(place["path"], place["line"], headline)
        elif ".py" in line and (concise := _CONCISE.match(line)):
            self._complain(concise["path"], concise["line"], concise)
        elif line.endswith(":") and (group := _GROUP.match(line)):
            self._group = group["path"]
        elif self._group and (grouped := _GROUPED.match(line)):
            self._complain(self._group, grouped["line"], grouped)
        elif line == "All checks passed!" or (self.problems and re.match(r"Found \d++ err", line)):
            self.totals(None, len(self.problems))
            self.checked, self.circumstantial = True, False

    def _complain(self, path: str, line: str, found: re.Match[str]) -> None:
        self.recognised = True
        problem = self.begin(Problem(path, kind=found["rule"]))
        problem.say(found["message"])
        problem.add_frame(Frame(path, int(line), None))


TOOL = Tool(
    kind="linter",
    programs=("ruff", "flake8"),
    cues=("--> ", "\nFound ", "All checks passed!", ".py:"),
    reader=Ruff,
)
