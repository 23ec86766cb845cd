"""unittest, and Django's runner."""

import re

from forge_analyzers.logs.problem import Problem
from forge_analyzers.logs.reader import LogReader
from forge_analyzers.logs.reading import TestOutcome
from forge_analyzers.logs.runners.traceback import PythonTraceback

_TEST = r"(?P<method>[\w.]++) \((?P<owner>[\w.<>]++)\)"
_TITLE = re.compile(rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS): {_TEST}(?P<case> .*)?$")
_RUNNING = re.compile(rf"{_TEST}(?: \.\.\.|$)")
_RESULT = re.compile(r"(?:^|\.\.\. )(ok$|FAIL$|ERROR$|skipped ['\"]|expected failure$)")
_RAN = re.compile(r"Ran (\d{1,9}) tests? in [\d.]++s$")
_VERDICT = re.compile(r"(OK|FAILED|NO TESTS RAN)(?: \(((?:[a-z ]++=\d{1,9}(?:, )?)++)\))?$")
_OUTCOMES: dict[str, TestOutcome] = {"ok": "passed", "FAIL": "failed", "ERROR": "failed"}


def locate(dotted: str) -> tuple[str | None, str]:
    """`tests.test_a.TestX.test_y` gives `tests/test_a.py` and `TestX::test_y`."""
    parts = dotted.split(".")
    start = len(parts) - 1
    while start > 1 and parts[start - 1].lstrip("_")[:1].isupper():
        start -= 1
    module = "/".join(parts[:start])
    return None if module in ("", "__main__") else f"{module}.py", "::".join(parts[start:])


def _identity(match: re.Match[str]) -> tuple[str | None, str | None]:
    method, owner = match["method"], match["owner"]
    if "._FailedTest" in owner:  # a module that could not be imported
        return method.replace(".", "/") + ".py", None
    return locate(owner if owner.endswith(f".{method}") else f"{owner}.{method}")


class Unittest(LogReader):
    name = "unittest"

    def __init__(self) -> None:
        super().__init__()
        self._traceback: PythonTraceback | None = None
        self._running: tuple[str | None, str | None] = (None, None)
        self._ran: int | None = None

    def feed(self, line: str) -> None:
        if title := _TITLE.match(line):
            self.recognised = True
            problem = Problem(*_identity(title), title["case"] or "")
            self._traceback = PythonTraceback(self.begin(problem))
        elif ran := _RAN.match(line):
            self.recognised = True
            self._ran, self._traceback = int(ran[1]), None
        elif (verdict := _VERDICT.match(line)) and (self._ran is not None or verdict[2]):
            others = sum(map(int, re.findall(r"\d+", verdict[2] or "")))
            self.totals(None if self._ran is None else self._ran - others, verdict[1] == "FAILED")
            self._ran = None
        elif self._traceback:
            ended = line.startswith(("=" * 20, "-" * 20)) or line in ("Stdout:", "Stderr:")
            if ended and self._traceback.raised:
                self._traceback = None
            else:
                self._traceback.feed(line)
        else:
            self._progress(line)

    def _progress(self, line: str) -> None:
        """A docstring, or the test's own output, may stand between its name and its result."""
        if running := _RUNNING.match(line):
            self._running = _identity(running)
        path, name = self._running
        if name and (result := _RESULT.search(line)):
            self.recognised = True
            self.record(path, name, _OUTCOMES.get(result[1], "skipped"))
            self._running = (None, None)


READER = Unittest
