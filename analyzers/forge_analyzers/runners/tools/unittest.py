"""unittest, and the Django runners that take its names."""

import re

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools import (
    Arguments,
    Command,
    Tool,
    _unittest_command,
)
from forge_analyzers.runners.tools._python import locate
from forge_analyzers.runners.tools._python_environment import in_environment
from forge_analyzers.runners.tools.python import PythonTraceback

_TEST = r"(?P<method>\w[^\s(]*+) \((?P<owner>[\w.<>-]++)\)"
_TITLE = LazyPattern(rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS): {_TEST}(?P<case> .*)?$")
_RULE = "=" * 70
_NOSE_TITLE = LazyPattern(r"(?:FAIL|ERROR): (.++)")
_RUNNING = LazyPattern(rf"{_TEST}(?: \.\.\.|$)")
_RESULT = LazyPattern(r"(?:^|\.\.\. )(ok$|FAIL$|ERROR$|skipped ['\"]|expected failure$)")
_RAN = LazyPattern(r"Ran (\d{1,9}) tests? in [\d.]++s$")
_VERDICT = LazyPattern(r"(OK|FAILED|NO TESTS RAN)(?: \(((?:[A-Za-z ]++=\d{1,9}(?:, )?)++)\))?$")
_OUTCOMES: dict[str, TestOutcome] = {"ok": "passed", "FAIL": "failed", "ERROR": "failed"}


def _identity(match: re.Match[str]) -> tuple[str | None, str | None]:
    method, owner = match["method"], match["owner"]
    if "._FailedTest" in owner:  # a module that could not be imported
        return method.replace(".", "/") + ".py", None
    return locate(owner if owner.endswith(f".{method}") else f"{owner}.{method}")


def _nose_problem(title: str) -> Problem:
    """nose names a test by its dotted path, or by its docstring."""
    if title.startswith(("Failure: ", "test suite for ")):  # it could not be loaded or set up
        return Problem()
    if dotted := re.fullmatch(r"(?:Doctest: )?(\w++(?:\.\w++)++)(\(.*)?", title):
        return Problem(*locate(dotted[1]), dotted[2] or "")
    return Problem(None, title)


class Unittest(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._traceback: PythonTraceback | None = None
        self._running: tuple[str | None, str | None] = (None, None)
        self._ran: int | None = None
        self._previous = ""

    def feed(self, line: str) -> None:
        previous, self._previous = self._previous, line
        if title := _TITLE.match(line):
            self.recognised = True
            problem = Problem(*_identity(title), title["case"] or "")
            self._traceback = PythonTraceback(self.begin(problem))
        elif previous == _RULE and (title := _NOSE_TITLE.match(line)):
            self.recognised = True
            self._traceback = PythonTraceback(self.begin(_nose_problem(title[1])))
        elif ran := _RAN.match(line):
            self.recognised, self.ended = True, False
            self._ran, self._traceback = int(ran[1]), None
        elif (verdict := _VERDICT.match(line)) and (self._ran is not None or verdict[2]):
            others = sum(map(int, re.findall(r"\d+", verdict[2] or "")))
            self.totals(None if self._ran is None else self._ran - others, verdict[1] == "FAILED")
            self._ran = None
        elif line == "Result: FAILURE then SUCCESS":  # CPython's runner tried them again
            for problem in [*self.problems]:
                self.forgive(problem.path, problem.test or "")
            self.failed = False
            self.totals(None, 0)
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
            self._running, self.ended = _identity(running), False
        path, name = self._running
        if name and (result := _RESULT.search(line)):
            self.recognised = True
            self.record(path, name, _OUTCOMES.get(result[1], "skipped"))
            self._running = (None, None)


TOOL = Tool(
    kind="runner",
    families=("python",),
    programs=("unittest", "manage.py", "runtests.py"),
    prose_names=("unittest",),
    cues=("\nRan ", "\nFAIL: ", "\nERROR: ", ") ... ", "\nFAILED ("),
    reader=Unittest,
    arguments=Arguments(
        subcommands=("unittest", "discover"),
        filters=("-k",),
        narrowers=("--tag", "--exclude-tag"),
        settings=("-t", "--settings", "--parallel"),
        switches=("--keepdb", "--noinput", "--failfast"),
        fail_fast=("-[qvs]*f[qvs]*", "--failfast"),
    ),
    command=Command(
        _unittest_command.home,
        _unittest_command.steps,
        spellings=("unittest", *_unittest_command.DJANGO),
        includes=_unittest_command.includes,
        whole_suite=_unittest_command.whole_suite,
        in_environment=in_environment,
        keeps_order=True,
    ),
)
