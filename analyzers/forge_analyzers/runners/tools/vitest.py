"""Vitest."""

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
from forge_analyzers.runners.tools.tool import Arguments, Floor, JunitCase, JunitName, Reports, Tool

_POINTER = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"
# A project's name stands between bars, or between spaces if it was in colour.
_PATH = r"(?:\|[^|]++\| | [^>]+?  )?(?P<path>\S+\.[cm]?[jt]sx?)"
_TITLE = LazyPattern(rf" FAIL  {_PATH}(?: > (?P<name>.++)| \[ .*)$")
_FILE = LazyPattern(rf" \S {_PATH} ++\(\d++(?: tests?\b|\))")
_NOTES = LazyPattern(r" \((?:retry|repeat) x\d++\)| \d++ MB heap used$")
_RESULT = LazyPattern(rf" ++(?P<mark>[✓\u00d7↓]) (?:{_PATH} > )?(?P<name>.++)")


class Vitest(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._path: str | None = None
        self._outline = SuiteStack()
        self._sharing: list[Problem] = []  # tests with one error are listed together above it

    def feed(self, line: str) -> None:
        if title := _TITLE.match(line):
            self.recognised = True
            self._sharing = [*self._sharing[-500:], Problem(title["path"], title["name"])]
            self.begin(self._sharing[-1])
        elif line.startswith("⎯"):
            self.current, self._sharing = None, []
            if re.search(r"Unhandled (?:Rejection|Error\b)|Uncaught Exception|Startup Error", line):
                self.begin(Problem())
        elif re.match(r" ++(?:Test Files|Tests|Errors)  (?:\d++ [a-z]|no tests)", line):
            found = counts(line)
            passed = found.get("passed", 0) if "Tests" in line else None
            self.totals(passed, found.get("failed", 0) + found.get("error", 0))
            self.ended = "Test Files" not in line
            if total := re.search(r"\((\d{1,9})\)$", line):
                self.stopped |= sum(found.values()) < int(total[1]) and "expected" not in line
        elif line.startswith("No test files found"):
            self.totals(0, 0)
        elif line.startswith(" RUN  v"):
            self.recognised, self.ended, self.current = True, False, None
        elif self.current:
            self.stopped |= "Worker exited unexpectedly" in line
            self.current.add(line)
            for other in self._sharing:
                other.kind, other.lines = self.current.kind, self.current.lines
                other.frames = self.current.frames
        elif file := _FILE.match(line):
            self._path, self._outline = file["path"], SuiteStack()
        elif self._path and (suite := re.match(rf" ++[{_POINTER}✓↓] (.+) \(\d++\)$", line)):
            self._outline.enter(indent_of(line), suite[1])
        elif (result := _RESULT.match(line)) and (path := result["path"] or self._path):
            name = " > ".join(
                [*self._outline.above(indent_of(line)), untimed(_NOTES.sub("", result["name"]))]
            )
            self.record(path, name.rstrip(), outcome_of(result["mark"]))

    def finish(self) -> None:
        """The list may leave out the suites, which the reports name."""
        reported = {(p.path, p.test.rpartition(" > ")[2]) for p in self.problems if p.test}
        for key in reported & self.tests.keys():
            if self.tests[key] == "failed":
                del self.tests[key]


_SETTINGS = (
    *(f"vitest.config.{ending}" for ending in ("ts", "js", "mts", "mjs")),
    *("vite.config.ts", "vite.config.js", "package.json"),
)


class VitestCommand(ScriptCommand):
    valued = (
        "-c -r -t --config --root --dir --project --exclude --environment --mode --reporter"
        " --pool --workspace --outputFile --shard --testNamePattern --bail"
    )
    switches = "--run --watch -w --coverage --globals --silent --passWithNoTests --ui --dom"
    subcommands = "run watch dev"
    dropped = "--run --watch -w --ui --coverage* --shard --changed --bail --passWithNoTests"
    added = ("--bail=1", "--coverage.enabled=false", "--passWithNoTests=true")
    title_options = "-t --testNamePattern"

    def program(self) -> Sequence[str]:
        return [*(self.start or ["vitest"]), "run"]

    def reporting(self, argv: Sequence[str]) -> Sequence[str]:
        return [*("--bail=0" if w == "--bail=1" else w for w in argv), "--reporter=verbose"]

    def listing(self) -> Step:
        options = self.given.without(self.dropped)
        return self.step(*self.program()[:-1], "list", "--filesOnly", *options)


def _identify_case(case: JunitCase) -> JunitName | None:
    if not re.search(r"\.[cm]?[jt]sx?$", case.owner):
        return None
    return case.owner, None if case.name == case.owner else case.name, ""


VITEST = Tool(
    kind="runner",
    families=("javascript",),
    programs=("vitest",),
    prose_names=("vitest",),
    cues=(" RUN  v", "⎯⎯", " Test Files ", " FAIL  ", "      Tests  ", "No test files"),
    reader=Vitest,
    bad_summaries=(
        " Test Files  1 failed | 2 passed (3)",
        "      Tests  1 failed | 2 passed (3)",
        "     Errors  1 error",
    ),
    floor=Floor(
        _SETTINGS,
        (r'\A.*cov|enabled\W+true|"test":.*--coverage', "thresholds"),
        "ERROR: Coverage for lines (80%) does not meet global threshold (90%)",
    ),
    arguments=Arguments(
        subcommands=("vitest",),
        filters=("-t", "--testNamePattern"),
        excluders=("--exclude",),
        settings=("-c", "--config"),
        fail_fast=("--bail",),
        fail_fast_settings=dict.fromkeys(_SETTINGS, r"\bbail[:= ]+[1-9]"),
        narrowers=("--changed", "--shard", "--project"),
    ),
    command=VitestCommand,
    reports=Reports(identify=_identify_case),
)
