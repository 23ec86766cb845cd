"""Jest."""

import re
from collections.abc import Sequence

from forge_analyzers.base.steps import Step
from forge_analyzers.runners.logs.reader import (
    LazyPattern,
    LogReader,
    Problem,
    SuiteStack,
    counts,
    indent_of,
    untimed,
)
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools.javascript import (
    in_environment,
    is_built,
    is_for_a_browser,
    start_of,
    title_filter,
)
from forge_analyzers.runners.tools.options import Options, is_under
from forge_analyzers.runners.tools.project import OwnCommand, ProjectFiles, WantedTest, files_of
from forge_analyzers.runners.tools.tool import Arguments, Command, Tool

_FILE = LazyPattern(r" ?(PASS|FAIL) {1,2}(?:\S++ ++)??(\S+\.[cm]?[jt]sx?)(?: \([^()]*+\))?$")
_MARKS: dict[str, TestOutcome] = {
    **dict.fromkeys("✓√", "passed"),
    **dict.fromkeys("✕\N{MULTIPLICATION SIGN}", "failed"),
    **dict.fromkeys("○✎", "skipped"),
}
_CONSOLE = tuple(f"  console.{level}" for level in ("log", "info", "warn", "error"))
_SEPARATOR = " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} "


class Jest(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._path: str | None = None
        self._outline: SuiteStack | None = None  # while the list under a file's name lasts
        self._repeating = False

    def feed(self, line: str) -> None:
        text = line.lstrip()
        if file := _FILE.match(line):
            self._path, self._outline, self.current = file[2], SuiteStack(), None
            self.recognised |= not line.startswith(" FAIL")  # vitest prints that too
            self.failed |= file[1] == "FAIL"
            self.ended = False
            self.checked |= file[1] == "PASS" and self.passed is None
        elif re.match(r"Test(?: Suite)?s: .*\d total$", line):
            found = counts(line)
            passed = found.get("passed", 0) if line.startswith("Tests") else None
            self.totals(passed, found.get("failed", 0), closing=passed is not None)
            self.stopped |= _left_files_unrun(line, found)
            self.checked = self._repeating = False
        elif line.startswith("No tests found, exiting"):
            self.totals(0, 0)
        elif line.startswith("Test run was interrupted"):
            self.stopped = True
        elif line in _CONSOLE:  # it may come before any file's name
            self.recognised, self.current = True, None
        elif line == "Summary of all failing tests":
            self._repeating, self.current = bool(self.problems), None
        elif line.startswith("  ● "):
            self._start(text[2:])
        elif text and not line.startswith("  "):
            self.current = self._outline = None
        elif self.current:
            if text.startswith("Require stack:"):
                self.current.end_message()
            elif line.startswith("    "):
                self.current.add(line)
        elif self._outline and text:
            if text[0] in _MARKS and text[1:2] == " ":
                title = re.sub(r"^[○✎] (?:skipped|todo) |^. ", "", untimed(text))
                name = " > ".join([*self._outline.above(indent_of(line)), title])
                self.record(self._path, name, _MARKS[text[0]])
            else:
                self._outline.enter(indent_of(line), text)

    def _start(self, title: str) -> None:
        self._outline = self.current = None
        if title.startswith(" ") or title.endswith(" Warning:"):  # an open handle, a late log
            return
        if title.startswith("process.exit called"):
            self.stopped = True
            self.begin(Problem(self._path)).say(title)
        elif title != "Console" and not self._repeating:
            self.recognised = True
            test = None if title == "Test suite failed to run" else title.replace(_SEPARATOR, " > ")
            self.begin(Problem(self._path, test))


def _left_files_unrun(line: str, found: dict[str, int]) -> bool:
    """`1 failed, 1 of 3 total`. A file whose tests were all skipped is not in the first number."""
    ran = re.search(r"\b(\d++) of \d++ total$", line)
    return bool(ran and int(ran[1]) + found.get("skipped", 0) < found["total"])


_OPTIONS = Options(
    valued="-c -t -w --config --rootDir --env --testEnvironment --maxWorkers --preset --shard"
    " --testPathPattern --testPathPatterns --testNamePattern --testTimeout",
    lists="--roots --projects --selectProjects --ignoreProjects --reporters --testMatch"
    " --testRegex --testPathIgnorePatterns --modulePathIgnorePatterns --setupFiles"
    " --setupFilesAfterEnv --coverageReporters --collectCoverageFrom --modulePaths",
    switches="--ci --coverage --verbose --silent --runInBand -i --passWithNoTests --forceExit"
    " --detectOpenHandles --no-cache --watch --watchAll --colors --runTestsByPath",
)
_PATTERNS = "--testPathPattern --testPathPatterns"
_WHOLE_SUITE_OPTIONS = "--watch --watchAll --coverage --collectCoverage --shard -o --onlyChanged"
_WATCHING = ("react-scripts test", "craco test", "react-app-rewired test")


def _patterns(own: OwnCommand) -> list[str]:
    return [*_OPTIONS.targets(own.arguments), *_OPTIONS.values(own.arguments, _PATTERNS)]


def _includes(project: ProjectFiles, own: OwnCommand, path: str) -> bool:
    patterns = _patterns(own)
    if is_for_a_browser(project, own.folder + path):
        return False
    try:
        named = any(re.search(p.removeprefix("./"), f"/{path}", re.I) for p in patterns)
    except re.error:  # a glob for the shell, or JavaScript's own syntax
        named = any(is_under(path, pattern) for pattern in patterns)
    return named or not patterns or is_built(path, patterns)


def _own_words(own: OwnCommand, arguments: Sequence[str]) -> list[str]:
    watches = " ".join(own.start).endswith(_WATCHING)
    once = ["--watchAll=false"] if watches else []
    return [*start_of(own, "jest"), *_OPTIONS.without(arguments, _WHOLE_SUITE_OPTIONS), *once]


def _listing(own: OwnCommand) -> Step:
    return own.step(*_own_words(own, own.arguments), "--listTests")


def _steps(project: ProjectFiles, own: OwnCommand, tests: Sequence[WantedTest]) -> list[Step]:
    if not tests or any(is_built(path, _patterns(own)) for path, _ in tests):
        return [own.step(*_own_words(own, own.arguments), "--bail")]
    arguments = _OPTIONS.without(_OPTIONS.options(own.arguments), _PATTERNS)
    options = [] if _OPTIONS.has(arguments, "--bail -b") else ["--bail"]
    if not _OPTIONS.has(arguments, "-t --testNamePattern"):
        options += title_filter("-t", tests)
    options += ["--coverage=false", "--passWithNoTests", "--runTestsByPath"]
    return [own.step(*_own_words(own, arguments), *options, *files_of(tests))]


JEST = Tool(
    kind="runner",
    families=("javascript",),
    programs=("jest",),
    prose_names=("jest",),
    cues=(
        *("●", "Test Suites:", "\nTests: ", "No tests found", "\n  console."),
        *("\nPASS ", "\nFAIL ", "\n PASS ", "\n FAIL "),
    ),
    reader=Jest,
    may_pass_uncounted=True,
    arguments=Arguments(
        subcommands=("jest",),
        filters=("-t", "--testNamePattern", "--testPathPattern", "--testPathPatterns"),
        settings=("-c", "--config"),
        fail_fast=("--bail", "-b"),
        narrowers=(
            *("-o", "--onlyChanged", "--changedSince", "--findRelatedTests"),
            *("--shard", "--selectProjects", "--testPathIgnorePatterns"),
        ),
        reruns=("--onlyFailures",),
    ),
    command=Command(_steps, includes=_includes, listing=_listing, in_environment=in_environment),
)
