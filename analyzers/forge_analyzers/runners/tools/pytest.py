"""pytest: its output, and the project's own command narrowed to some tests."""

import os
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from forge_analyzers.base.names import folders_above
from forge_analyzers.base.steps import NoTests, Step
from forge_analyzers.base.text import start_of_file
from forge_analyzers.runners.logs.reader import (
    MAX_PROBLEMS,
    LazyPattern,
    LogReader,
    Problem,
    counts,
    outcome_of,
    parse_frame,
)
from forge_analyzers.runners.logs.reading import Frame
from forge_analyzers.runners.tools.command import (
    Command,
    Options,
    WantedTest,
    files_of,
    is_under,
    split_words,
)
from forge_analyzers.runners.tools.python import (
    CHAINED,
    PYTEST_SETTINGS,
    PythonTraceback,
    locate,
    pytest_settings_in,
)
from forge_analyzers.runners.tools.tool import Arguments, Floor, JunitCase, JunitName, Reports, Tool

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


_WORD = "PASSED|XPASS|FAILED|ERROR|SKIPPED|XFAIL"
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
                self.record(path, name, outcome_of(found["word"]))
            if outcome_of(found["word"]) == "failed" and len(self._listed) < 2 * MAX_PROBLEMS:
                self._listed.append(problem := Problem(path, name, found["case"] or ""))
                if message := found.groupdict().get("message"):
                    PythonTraceback(problem).error(message)
        elif self._running and (late := _LATE_WORD.match(line)):  # after the test's own output
            self.record(*self._running, outcome_of(late[1]))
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
    """The same command with `--junitxml`. None if the user already asks for a report."""
    names = [os.path.basename(word).removesuffix(".exe") for word in argv[:4]]
    if "pytest" not in names or names[0] in ("docker", "podman", "ssh", "echo", "which", "pip"):
        return None
    settings = [*argv, env.get("PYTEST_ADDOPTS", "")]
    for path in (
        os.path.join(folder, name) for folder in folders for name in dict(PYTEST_SETTINGS)
    ):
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


_NOT_ENTERED = ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"]
_NO_TESTS = NoTests(5, is_likely=True)
_TO_THE_END = ("--maxfail=0", "--continue-on-collection-errors")
_SKIPS_A_MODULE = ("importorskip", "allow_module_level")


class PytestCommand(Command):
    """pytest runs a file that it is given by name, whatever its settings say of that file."""

    valued = "-c -k -m -n -o -p -r -W --cov --cov-report --cov-config --ignore* --*-glob --*dir"
    switches = (
        "-v* -q* -x* -s* -l -r* --verbose --quiet --strict* --doctest-modules --pyargs"
        " --cov-branch --cov-append --no-* --disable-* --exitfirst --reuse-db --showlocals"
    )
    keeps_order = names_passes = True
    unknown_test_exit = 4

    @cached_property
    def _settings(self) -> Mapping[str, Any]:
        tables = (pytest_settings_in(self.project, folder) for folder in folders_above(self.folder))
        return next(filter(None, tables), {})

    @cached_property
    def _all(self) -> Options:
        added = split_words(self._settings.get("addopts"))
        return Options(
            self, [*self.arguments, *added, *split_words(self.variable("PYTEST_ADDOPTS"))]
        )

    def includes(self, path: str) -> bool:
        if self._is_left_to_pytest(path) or path in map(os.path.normpath, self._all.targets):
            return True
        usual = split_words(pytest_settings_in(self.project, self.folder).get("testpaths"))
        # Where none of them exists, pytest looks everywhere.
        exist = any(self.project.has(self.folder + target) for target in usual)
        targets = self._all.targets or (usual if exist else ["."])
        if not any(is_under(path, target) for target in targets):
            return False
        if any(is_under(path, ignored) for ignored in self._all.values("--ignore")):
            return False
        # With no settings at all, nothing says that pytest's usual names are the project's.
        name, globs = path.rpartition("/")[2], self._test_files()
        is_a_test = any(fnmatchcase(name, glob.rpartition("/")[2]) for glob in globs)
        return is_a_test or not (self._settings or self.start)

    def steps(self, tests: Sequence[WantedTest]) -> list[Step]:
        if not tests or any(map(self._is_left_to_pytest, dict(tests))):
            files = [*dict.fromkeys(path.rpartition("/")[2] for path, _ in tests)]
            plain = files and all(re.fullmatch(r"[\w.-]+", file) for file in files)
            by_file = ["-k", " or ".join(files)] if plain and not self._all.has("-k") else []
            return [self.step(*self._start(whole=True), "-xq", *by_file, no_tests=_NO_TESTS)]
        # In a module that skips itself, a test's name is an error.
        whole = {path for path, name in tests if not name or self.says(path, *_SKIPS_A_MODULE)}
        ids = (files_of([(p, name)])[0] + ("" if p in whole else f"::{name}") for p, name in tests)
        no_tests = _NO_TESTS._replace(is_likely=any(map(self._may_run_none, dict(tests))))
        return [self.step(*self._start(whole=False), "-xq", *dict.fromkeys(ids), no_tests=no_tests)]

    def doctests(self, paths: Sequence[str]) -> list[Step]:
        """The project's command without its test files, which leaves its doctests."""
        if not self._all.has("--doctest-modules --doctest-glob"):
            return []
        files = [glob for glob in self._test_files() if glob != "*.py"]
        rest = [f"--ignore-glob={folder}{glob}" for glob in files for folder in ("", "*/")]
        return [self.step(*self._start(whole=True), "-xq", *rest, no_tests=_NO_TESTS)]

    def reporting(self, argv: Sequence[str]) -> Sequence[str]:
        return [*argv, *_TO_THE_END, "--verbosity=1", "-rfEp", "--tb=short"]

    def whole_suite(self) -> Step:
        return self.step(*self._start(whole=True), "-q", *_TO_THE_END)

    def _start(self, whole: bool) -> list[str]:
        """With no coverage, whose floor only the whole suite reaches."""
        is_bare = [*self.start] in ([], ["pytest"])
        words = [*(["python", "-m", "pytest"] if is_bare else self.start)]
        words += self.given.without("--cov --cov-*", keep_targets=whole)
        return [*words, "--no-cov"] if self._all.has("--cov") else words

    def _is_left_to_pytest(self, path: str) -> bool:
        """Whether the file is chosen in a way that forge does not follow."""
        unentered = split_words(self._settings.get("norecursedirs", _NOT_ENTERED))
        places = [*self._all.targets, *split_words(self._settings.get("testpaths"))]
        return (
            self._all.has("-c --config-file --pyargs --ignore-glob")
            or any("::" in place or "*" in place for place in places)
            or any("/" in glob for glob in self._test_files())
            or any(fnmatchcase(f"/{path}", f"*/{glob.rstrip('/')}/*") for glob in unentered)
            or self._conftest_says(path, "collect_ignore", "pytest_ignore_collect")
        )

    def _may_run_none(self, path: str) -> bool:
        """Whether the project picks among the file's tests, so that none may be left."""
        picks = self._all.has("-m* -k* --deselect") or self.says(path, *_SKIPS_A_MODULE, "__test__")
        return picks or self._conftest_says(path, "pytest_collection_modifyitems")

    def _conftest_says(self, path: str, *words: str) -> bool:
        folders = folders_above(self.folder + path)
        return any(self.project.says(folder + "conftest.py", *words) for folder in folders)

    def _test_files(self) -> list[str]:
        return split_words(self._settings.get("python_files")) or ["test_*.py", "*_test.py"]


PYTEST = Tool(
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
    bad_summaries=("1 failed, 2 passed in 0.1s", "2 passed, 1 error in 0.1s"),
    floor=Floor(
        (*dict(PYTEST_SETTINGS), ".coveragerc"),
        (r"\A(?!.*--no-cov)", r"\A.*--cov|addopts[\s\S]{0,500}?--cov", "fail[-_]under"),
        "FAIL Required test coverage of 90% not reached. Total coverage: 80.00%",
        "Required test coverage",
    ),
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
    command=PytestCommand,
    reports=Reports(request=_request_report, identify=_identify_case, explain=_explain_case),
)
