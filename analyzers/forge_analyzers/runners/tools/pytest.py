"""pytest: its output, and the project's own command narrowed to some tests.

pytest runs a file that it is given by name, whatever its settings say of that file. So what the
settings leave out is worked out here.
"""

import os
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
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
    parse_frame,
)
from forge_analyzers.runners.logs.reading import Frame, TestOutcome
from forge_analyzers.runners.tools.options import Options, expanded, is_under, split_words
from forge_analyzers.runners.tools.project import OwnCommand, ProjectFiles, WantedTest, files_of
from forge_analyzers.runners.tools.python import (
    CHAINED,
    PYTEST_SETTINGS,
    PythonTraceback,
    in_environment,
    locate,
    pytest_settings_in,
    without_coverage,
)
from forge_analyzers.runners.tools.tool import (
    Arguments,
    Command,
    JunitCase,
    JunitName,
    Reports,
    Tool,
)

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


_OPTIONS = Options(
    valued="-c -k -m -n -o -p -r -W --cov --cov-report --cov-config --cov-fail-under --rootdir"
    " --ignore --ignore-glob --deselect --doctest-glob --ds --tb --maxfail --basetemp --confcutdir"
    " --config-file --junitxml --junit-xml --durations --timeout",
    switches="-v* -q* -x* -s* -l -r* --verbose --quiet --strict* --doctest-modules --pyargs"
    " --cov-branch --cov-append --no-* --disable-* --exitfirst --reuse-db --showlocals",
)
_TEST_FILES = ["test_*.py", "*_test.py"]
_NOT_ENTERED = ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"]
_STRING = r"""'[^'\n]*'|"[^"\n]*\""""
_NO_TESTS = NoTests(5, is_likely=True)
_SKIPS_A_MODULE = ("importorskip", "allow_module_level")


def _includes(project: ProjectFiles, own: OwnCommand, path: str) -> bool:
    settings, words = _settings(project, own), _all_arguments(project, own)
    targets = [target.partition("::")[0] for target in _OPTIONS.targets(words)]
    if path in map(os.path.normpath, targets):
        return True
    if _OPTIONS.has(words, "--pyargs"):
        targets = [f"**/{target.replace('.', '/')}" for target in targets]
    if not targets and pytest_settings_in(project, own.folder):
        usual = split_words(settings.get("testpaths"))
        # Where none of them exists, pytest looks everywhere.
        targets = usual if any("*" in t or project.has(own.folder + t) for t in usual) else []
    if targets and not any(is_under(path, target) for target in targets):
        return False
    if any(is_under(path, ignored) for ignored in _OPTIONS.values(words, "--ignore")):
        return False
    if _conftest_ignores(project, own.folder + path):
        return False
    folders = [folder.rstrip("/") for folder in folders_above(path)[:-1]]
    globs = [glob.removeprefix("./") for glob in _OPTIONS.values(words, "--ignore-glob")]
    if any(_fits(part, globs) for part in (path, *folders)):
        return False
    # The folders that it is sent to, and those above them, are entered whatever their names.
    sent_to = [f"{os.path.normpath(target)}/" for target in targets]
    entered = [f for f in folders if not any(t.startswith(f"{f}/") for t in sent_to)]
    if any(_fits(f, split_words(settings.get("norecursedirs", _NOT_ENTERED))) for f in entered):
        return False
    # With no settings at all, nothing says that pytest's usual names are the project's.
    return not (settings or own.start) or _fits(path, _test_files(settings))


def _steps(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    words = _all_arguments(project, own)
    no_tests = _NO_TESTS._replace(is_likely=_may_run_none(project, own, tests))
    if not tests or any("::" in target for target in _OPTIONS.targets(words)):
        return [own.step(*_whole(project, own), "-xq", no_tests=no_tests)]
    if any(_conftest_ignores(project, own.folder + path) is None for path in dict(tests)):
        files = [*dict.fromkeys(path.rpartition("/")[2] for path, _ in tests)]
        plain = all(re.fullmatch(r"[\w.-]+", file) for file in files)
        by_file = ["-k", " or ".join(files)] if plain and not _OPTIONS.has(words, "-k") else []
        return [own.step(*_whole(project, own), "-xq", *by_file, no_tests=_NO_TESTS)]
    # In a module that skips itself, a test's name is an error.
    whole = {p for p, name in tests if not name or project.says(own.folder + p, *_SKIPS_A_MODULE)}
    ids = [
        files_of([(path, name)])[0] + ("" if path in whole else f"::{name}") for path, name in tests
    ]
    options = _OPTIONS.without(_OPTIONS.options(own.arguments), "--pyargs")
    start = _with_options(project, own, options)
    return [own.step(*start, "-xq", *dict.fromkeys(ids), no_tests=no_tests)]


def _doctests(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    """The project's command without its test files, which leaves its doctests."""
    settings = _settings(project, own)
    wanted = _OPTIONS.has(_all_arguments(project, own), "--doctest-modules --doctest-glob")
    if not wanted:
        return []
    files = [glob for glob in _test_files(settings) if glob != "*.py"]
    rest = [f"--ignore-glob={folder}{glob}" for glob in files for folder in ("", "*/")]
    return [own.step(*_whole(project, own), "-xq", *rest, no_tests=_NO_TESTS)]


def _whole_suite(project: ProjectFiles, own: OwnCommand) -> Step:
    return own.step(*_whole(project, own), "-q", "--maxfail=0", "--continue-on-collection-errors")


def _whole(project: ProjectFiles, own: OwnCommand) -> list[str]:
    targets = expanded(project, own.folder, _OPTIONS.targets(own.arguments))
    return [*_with_options(project, own, _OPTIONS.options(own.arguments)), *targets]


def _with_options(project: ProjectFiles, own: OwnCommand, options: Sequence[str]) -> list[str]:
    """pytest with these options and no coverage, whose floor only the whole suite reaches."""
    start = without_coverage(own.start or ["pytest"])
    if start == ["pytest"]:
        start = ["python", "-m", "pytest"]
    measures = _OPTIONS.has(_added_arguments(project, own), "--cov")
    return [
        *start,
        *_OPTIONS.without(options, "--cov --cov-*"),
        *(["--no-cov"] if measures else []),
    ]


def _may_run_none(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> bool:
    """Whether the project picks among its tests, so that none of these may be left."""
    if _OPTIONS.has(_all_arguments(project, own), "-m* -k* --deselect"):
        return True
    files = [own.folder + path for path in dict(tests)]
    conftests = {folder + "conftest.py" for path in files for folder in folders_above(path)}
    if any(project.says(path, "pytest_collection_modifyitems") for path in conftests):
        return True
    return any(project.says(path, *_SKIPS_A_MODULE, "__test__") for path in files)


def _conftest_ignores(project: ProjectFiles, path: str) -> bool | None:
    """None where code decides which files are collected, so that only pytest can tell."""
    for folder in folders_above(path):
        text = project.text(folder + "conftest.py")
        lists = re.findall(rf"(?m)^collect_ignore(_glob)? = \[((?:{_STRING}|[,\s])*)\]$", text)
        if "pytest_ignore_collect" in text or text.count("collect_ignore") > len(lists):
            return None
        inner = path.removeprefix(folder)
        for are_globs, written in lists:
            for entry in (string[1:-1] for string in re.findall(_STRING, written)):
                if is_under(inner, entry) or (are_globs and fnmatchcase(inner, entry)):
                    return True
    return False


def _all_arguments(project: ProjectFiles, own: OwnCommand) -> list[str]:
    return [*own.arguments, *_added_arguments(project, own)]


def _added_arguments(project: ProjectFiles, own: OwnCommand) -> list[str]:
    settings = _settings(project, own)
    return split_words(settings.get("addopts")) + split_words(own.variable("PYTEST_ADDOPTS"))


def _settings(project: ProjectFiles, own: OwnCommand) -> Mapping[str, Any]:
    for file in _OPTIONS.values(own.arguments, "-c --config-file"):
        tables = (project.table(own.folder + file, *keys.split()) for _, keys in PYTEST_SETTINGS)
        return next(filter(None, tables), {})
    return next(
        filter(None, (pytest_settings_in(project, f) for f in folders_above(own.folder))), {}
    )


def _test_files(settings: Mapping[str, Any]) -> list[str]:
    return split_words(settings.get("python_files")) or _TEST_FILES


def _fits(path: str, globs: Sequence[str]) -> bool:
    """As pytest has it: a glob with no slash is for the last name, and another for the end."""
    name = path.rpartition("/")[2]
    return any(
        fnmatchcase(f"/{path}", f"*/{glob.rstrip('/')}") if "/" in glob else fnmatchcase(name, glob)
        for glob in globs
    )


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
        _steps,
        includes=_includes,
        doctests=_doctests,
        whole_suite=_whole_suite,
        in_environment=in_environment,
        keeps_order=True,
        unknown_test_exit=4,
    ),
    reports=Reports(request=_request_report, identify=_identify_case, explain=_explain_case),
)
