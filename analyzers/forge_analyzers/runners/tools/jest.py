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
    outcome_of,
    untimed,
)
from forge_analyzers.runners.tools.javascript import ScriptCommand
from forge_analyzers.runners.tools.tool import Arguments, Floor, Tool

_FILE = LazyPattern(r" ?(PASS|FAIL) {1,2}(?:\S++ ++)??(\S+\.[cm]?[jt]sx?)(?: \([^()]*+\))?$")
_CONSOLE = tuple(f"  console.{level}" for level in ("log", "info", "warn", "error"))
_SEPARATOR = " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} "


class Jest(LogReader):
    _path: str | None = None
    _outline: SuiteStack | None = None  # while the list under a file's name lasts
    _repeating = False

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
            if text[0] in "✓√✕\u00d7○✎" and text[1:2] == " ":
                title = re.sub(r"^[○✎] (?:skipped|todo) |^. ", "", untimed(text))
                name = " > ".join([*self._outline.above(indent_of(line)), title])
                self.record(self._path, name, outcome_of(text[0]))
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


class JestCommand(ScriptCommand):
    valued = (
        "-c -t -w --config --rootDir --env --testEnvironment --maxWorkers --preset --shard"
        " --testPathPattern --testPathPatterns --testNamePattern --testTimeout"
    )
    lists = "--roots --*rojects --*eporters --testMatch --testRegex --*Patterns --setup* --*Paths"
    switches = "--ci --coverage --verbose --silent --runInBand -i --pass* --force* --detect* --no-*"
    switches += " --watch --watchAll --colors --runTestsByPath"
    usual = ("jest",)
    dropped = "--watch --watchAll --coverage --collectCoverage --shard -o --onlyChanged --bail -b"
    added = ("--bail",)
    before_files = ("--coverage=false", "--passWithNoTests", "--runTestsByPath")
    title_options = "-t --testNamePattern"

    def surely_runs(self, path: str) -> bool:
        return not self.given.has("--testPathPattern*") and super().surely_runs(path)

    def targets(self) -> list[str]:
        return [*self.given.targets, *self.given.values("--testPathPattern*")]

    def program(self) -> Sequence[str]:
        watches = [*self.start[-1:]] == ["test"]  # as `react-scripts test` does
        return [*super().program(), *(["--watchAll=false"] if watches else [])]

    def reporting(self, argv: Sequence[str]) -> Sequence[str]:
        return [*("--bail=0" if word == "--bail" else word for word in argv), "--verbose"]

    def listing(self) -> Step:
        arguments = self.given.without(self.dropped, keep_targets=True)
        return self.step(*self.program(), *arguments, "--listTests")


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
    bad_summaries=(
        "Test Suites: 1 failed, 2 passed, 3 total",
        "Tests:       1 failed, 2 passed, 3 total",
    ),
    floor=Floor(
        ("package.json", *(f"jest.config.{end}" for end in ("js", "ts", "mjs", "cjs", "json"))),
        (r'\A.*cov|collectCoverage\W+true|"test":.*--coverage', "coverageThreshold"),
        'Jest: "global" coverage threshold for lines (90%) not met: 80%',
        "-|-",
    ),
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
    command=JestCommand,
)
