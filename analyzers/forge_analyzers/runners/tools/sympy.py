"""SymPy's `bin/test`. Its layout makes the fallback blame tests that passed, so it has a reader."""

from forge_analyzers.runners.logs.reader import LazyPattern, LogReader, Problem, counts
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools.python import PythonTraceback
from forge_analyzers.runners.tools.tool import Tool

_FILE = LazyPattern(r"(\S+\.py)\[\d++\]")
_RESULT = LazyPattern(r"(test_\w++) (?:.* )?(ok|[FEfXswTK])(?: ++\[(?:OK|FAIL)\])?$")
_TITLE = LazyPattern(r"_*+ ([^\s:]+\.py)(?:::?(\w++))?(?: _*+)?$")
_OUTCOMES: dict[str, TestOutcome] = {"ok": "passed", "X": "passed", "F": "failed", "E": "failed"}


class Sympy(LogReader):
    _path: str | None = None
    _traceback: PythonTraceback | None = None
    _totals_go_on = False

    def feed(self, line: str) -> None:
        if "tests finished: " in line or self._totals_go_on:
            self._totals_go_on = line.endswith(",")  # they wrap at the terminal's width
            found = counts(line)
            self.totals(found.get("passed"), found.get("failed", 0) + found.get("exception", 0))
            self._traceback = None
        elif "= test process starts =" in line:
            self.recognised, self.ended = True, False
        elif title := _TITLE.match(line):
            self._traceback = PythonTraceback(self.begin(Problem(title[1], title[2])))
        elif line.startswith("____"):
            self._traceback = None
        elif self._traceback:
            self._traceback.feed(line)
        elif file := _FILE.match(line):
            self._path = file[1]
        elif self._path and (result := _RESULT.match(line)):
            self.record(self._path, result[1], _OUTCOMES.get(result[2], "skipped"))


SYMPY = Tool(
    kind="runner",
    families=("python",),
    cues=("test process starts", "tests finished:"),
    reader=Sympy,
)
