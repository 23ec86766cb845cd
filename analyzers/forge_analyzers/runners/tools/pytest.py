"""pytest."""

import os
import re
from collections.abc import Mapping, Sequence

from forge_analyzers.base.text import start_of_file
from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import MAX_PROBLEMS, LogReader, counts
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools import (
    Arguments,
    Command,
    JunitCase,
    JunitName,
    Reports,
    Tool,
    _pytest_command,
)
from forge_analyzers.runners.tools._pytest_report import PytestReport
from forge_analyzers.runners.tools._python import locate
from forge_analyzers.runners.tools._python_environment import in_environment
from forge_analyzers.runners.tools.python import PythonTraceback

_OUTCOMES: dict[str, TestOutcome] = {
    "PASSED": "passed",
    "XPASS": "passed",
    "FAILED": "failed",
    "ERROR": "failed",
    "SKIPPED": "skipped",
    "XFAIL": "skipped",
}
_WORD = "|".join(_OUTCOMES)
_NODE = (
    r"(?P<path>(?:\w:)?[^\s:][^:]{0,300}?\.(?:py|rst|txt|md))"
    r"(?:::(?P<name>[^\s\[]++)(?P<case>\[.*?\](?= |$))?)?"
)
_VERBOSE = LazyPattern(rf"{_NODE}(?: <- \S++)?(?: (?P<word>{_WORD})\b| ?$| )")
_WORD_FIRST = LazyPattern(
    rf"(?:\[gw\d++\] (?:\[ *+\d++%\] )?)?(?:SUB(?=FAILED))?(?P<word>{_WORD})"
    rf"(?:[(\[].{{0,200}}?[)\]])? {_NODE}(?: - (?P<message>.*))?$"
)
_LATE_WORD = LazyPattern(rf"({_WORD})(?: \(.*\))?(?: ++\[ *+\d++%\])?$")
_PROGRESS = LazyPattern(r"(?:\S++ )?([.sxXFE]++) ++\[ *+\d++%\]$")
_DOTS = LazyPattern(r"\.[.sxXFE]*+$")  # all that `-q` has printed of a run that hangs
_SECTION = LazyPattern(r"=++ (.+) =++$")
_TITLE = LazyPattern(
    r"_++ (?:ERROR (?:at \w++ of|(collecting)) )?(?:\[doctest\] )?(?=[_ ]*+.)(.+) _++$"
)
_TOTALS = LazyPattern(
    r"(?:no tests (?:ran|collected)|\d[\d/]*+ tests? collected(?: \(\d++ deselected\))?"
    r"|\d++ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?))"
    r"(?:, \d++ [a-z-]++(?: passed| failed)?)*+ in [\d.]++(?:s| seconds)(?: \([\d:]++\))?$"
)
_STOPPED = LazyPattern(
    r"!++ (?:Interrupted: |stopping after |KeyboardInterrupt|[\w.]*(?:Exit|Interrupted): "
    r"|session-timeout).*!$|INTERNALERROR>|\[gw\d++\] node down: |=++ xdist: .*crashed"
)
_SETTINGS_FILES = ("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
_OWN_REPORT = LazyPattern(r"--junit-?xml|no:junitxml")


class Pytest(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._section = ""
        self._report: PytestReport | None = None
        self._captured = False
        self._nested = False
        self._running: tuple[str, str] | None = None
        self._listed: list[Problem] = []  # in the short summary
        self._dots = 0

    def feed(self, line: str) -> None:
        section = _SECTION.match(line) if line.startswith("=") else None
        text = section[1] if section else line
        if _TOTALS.match(text):
            if not self._nested:
                self._end_session(counts(text))
            self._nested = False
        elif self._nested:
            return
        elif _STOPPED.match(line):
            self.stopped = True
        elif section:
            self._enter(text)
        elif line.startswith("_") and (title := _TITLE.match(line)):
            self._start_report(title[2], collecting=bool(title[1]))
        elif line.startswith("-") and (" Captured " in line or " coverage: " in line):
            self._captured = True
        elif self._section in ("FAILURES", "ERRORS") or self._report:
            if not self._report and line.startswith("E  ") and not self._captured:
                self._start_report(None)  # `--tb=line`
            if self._report and not self._captured:
                self._report.feed(line)
                if not (self._report.problem.test or self._report.problem.path or line[:1] == "E"):
                    self._report = None
        elif line.startswith("E   ") and not self._section:
            self._section = "FAILURES"  # the head of the log is missing
            self.feed(line)
        elif self._section not in ("warnings summary", "PASSES"):
            self._result(line)

    def _enter(self, section: str) -> None:
        if section == "test session starts" and self._captured:
            self._nested = True  # a test that runs pytest
        elif section in ("FAILURES", "ERRORS", "PASSES", "XFAILURES") or section[0].islower():
            self.recognised |= section in ("test session starts", "short test summary info")
            if section == "test session starts":
                self.ended, self.passed_without_summary = False, 0
            self._section, self._report, self._captured = section, None, False

    def _start_report(self, title: str | None, collecting: bool = False) -> None:
        self._report, self._captured = None, False
        if self._section not in ("FAILURES", "ERRORS", ""):
            return
        if title is None or collecting:
            problem = Problem(title)
        elif named := re.match(r"([\w.]++)(\[.*\])?(?: [(\[].*)?$", title):
            problem = Problem(None, named[1].replace(".", "::"), named[2] or "")
        else:
            return
        self.recognised |= bool(self._section and title)
        self._report = PytestReport(self.begin(problem))

    def _result(self, line: str) -> None:
        if found := _WORD_FIRST.match(line) or (".py::" in line and _VERBOSE.match(line)):
            path = found["path"].replace("\\", "/")
            name = found["name"] and found["name"].replace("::()", "")
            self._running = (path, name) if name and not found["word"] else None
            if not found["word"] or not (name or self._section.startswith("short")):
                return
            self.recognised, self.ended = True, False
            if name:
                self.record(path, name, _OUTCOMES[found["word"]])
            if _OUTCOMES[found["word"]] == "failed" and len(self._listed) < 2 * MAX_PROBLEMS:
                self._listed.append(problem := Problem(path, name, found["case"] or ""))
                if message := found.groupdict().get("message"):
                    PythonTraceback(problem).error(message)
        elif self._running and (late := _LATE_WORD.match(line)):  # after the test's own output
            self.record(*self._running, _OUTCOMES[late[1]])
            self._running = None
        elif line.endswith("%]") and (progress := _PROGRESS.match(line)):
            self.recognised, self.ended = True, False
            self.failed |= "F" in progress[1] or "E" in progress[1]
            self._dots += progress[1].count(".")
            self.passed_without_summary = self._dots if line.endswith("[100%]") else 0
        elif _DOTS.match(line):
            self.ended, self.passed_without_summary = False, 0

    def _end_session(self, found: dict[str, int]) -> None:
        passed = found.get("passed", 0) + found.get("xpassed", 0)
        self.totals(passed, found.get("failed", 0) + found.get("error", 0))
        self.checked |= "xfailed" in found
        self._dots = self.passed_without_summary = 0
        self._section, self._report, self._captured = "ended", None, False

    def finish(self) -> None:
        """Joins the reports, which have the errors, to the summary, which has the files."""
        listed: dict[tuple[str | None, str | None, str], Problem] = {}
        for entry in self._listed:
            key = (entry.path, entry.test, entry.case)
            if key not in listed or not listed[key].lines:
                listed[key] = entry
        waiting: dict[tuple[str | None, str], list[Problem]] = {}
        for entry in listed.values():
            title = entry.test.replace(".", "::") if entry.test else entry.path
            waiting.setdefault((title, entry.case), []).append(entry)
        last: dict[tuple[str | None, str], Problem] = {}
        untitled = [p for p in self.problems if not (p.test or p.path)]
        self.problems = [p for p in self.problems if p.test or p.path]
        for problem in self.problems:
            title_key = (problem.test or problem.path, problem.case)
            if entries := waiting.get(title_key):
                last[title_key] = entries.pop(0)
            if entry_found := last.get(title_key):  # a test may fail, and fail again in teardown
                problem.path, problem.test = entry_found.path, entry_found.test
                if not (problem.kind or problem.lines):
                    problem.kind, problem.lines = entry_found.kind, entry_found.lines
        unreported = {id(entry) for entries in waiting.values() for entry in entries}
        rest = [entry for entry in listed.values() if id(entry) in unreported]
        # Reports without a title belong to the last of these, as it is the head that gets cut.
        for entry, report in zip(reversed(rest), reversed(untitled), strict=False):
            if _may_be_same(entry, report):
                entry.kind, entry.lines, entry.frames = report.kind, report.lines, report.frames
        for problem in rest or ([] if self.problems else untitled):
            self.begin(problem)


def _may_be_same(entry: Problem, report: Problem) -> bool:
    if not (entry.kind and entry.lines and report.lines):
        return True
    return entry.kind == report.kind and report.lines[0].startswith(entry.lines[0].rstrip("."))


def _request_report(
    argv: Sequence[str], folders: Sequence[str], env: Mapping[str, str], report: str
) -> list[str] | None:
    """Asking has no other effect on the run. A user's own request stands."""
    names = [os.path.basename(word).removesuffix(".exe") for word in argv[:4]]
    if "pytest" not in names or names[0] in ("docker", "podman", "ssh", "echo", "which", "pip"):
        return None
    settings = [*argv, env.get("PYTEST_ADDOPTS", "")]
    for path in (os.path.join(folder, name) for folder in folders for name in _SETTINGS_FILES):
        settings.append(start_of_file(path))
    after = names.index("pytest") + 1
    if _OWN_REPORT.search(" ".join(settings)) or {"--with", "install", "add"} & {*argv[:after]}:
        return None
    return [*argv[:after], f"--junitxml={report}", *argv[after:]]


def _identify_case(case: JunitCase) -> JunitName | None:
    in_test_module = re.search(r"(?:^|\.)test_\w++", case.owner)
    if not ("pytest" in case.suites or case.file.endswith(".py") or in_test_module):
        return None
    if not case.owner:  # a module that could not be collected
        return case.file or case.name.replace(".", "/") + ".py", None, ""
    path, test = locate(f"{case.owner}.{case.bare_name}")
    return path, test, case.name.removeprefix(case.bare_name)


def _explain_case(problem: Problem, lines: list[str]) -> bool:
    if not any(line.startswith("E   ") for line in lines):
        return False
    report = PytestReport(problem)
    for line in lines:
        report.feed(line)
    return True


TOOL = Tool(
    kind="runner",
    families=("python",),
    programs=("pytest",),
    prose_names=("pytest",),
    cues=(
        *("test session starts", ".py::", "%]\n", "short test summary", "= FAILURES =", "\nE   "),
        *("passed in ", "failed in ", " error in ", " errors in ", " skipped in ", " deselected"),
        *(" warning in ", "warnings in ", " rerun in ", "no tests ran", " collected", " passed, "),
        *("\nFAILED ", "\nERROR "),
    ),
    reader=Pytest,
    arguments=Arguments(
        subcommands=("pytest",),
        filters=("-k",),
        excluders=("--deselect", "--ignore", "--ignore-glob"),
        variables=("PYTEST_ADDOPTS",),
        narrowers=("-m", "--testmon", "--picked", "--splits"),
        reruns=("--lf", "--last-failed", "--sw", "--stepwise"),
        settings=("-c", "-o", "-p", "-r", "-W", "--cov", "--rootdir", "--junitxml"),
        switches=("-qq", "-vv", "-x", "-s", "-xq", "-xv", "-xvs"),
        fail_fast=("-[qvs]*x[qvs]*", "--exitfirst", "--maxfail"),
    ),
    command=Command(
        _pytest_command.home,
        _pytest_command.steps,
        spellings=("pytest", "py.test"),
        includes=_pytest_command.includes,
        doctests=_pytest_command.doctests,
        whole_suite=_pytest_command.whole_suite,
        in_environment=in_environment,
        yields_to=("unittest",),
        keeps_order=True,
        unknown_test_exit=4,
    ),
    reports=Reports(request=_request_report, identify=_identify_case, explain=_explain_case),
)
