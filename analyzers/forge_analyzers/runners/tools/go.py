"""`go test`, also with `-v` and `-json`, and Go's panics."""

import json
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence

from forge_analyzers.base.names import folder_of
from forge_analyzers.base.steps import Step
from forge_analyzers.code.languages.go import is_built
from forge_analyzers.runners.logs.reader import (
    LazyPattern,
    LogReader,
    Problem,
    counts,
    outcome_of,
    parse_frame,
)
from forge_analyzers.runners.logs.reading import Frame, TestOutcome
from forge_analyzers.runners.tools.command import (
    Command,
    Options,
    WantedTest,
    names_of,
    split_words,
)
from forge_analyzers.runners.tools.project import Copy, ProjectFiles
from forge_analyzers.runners.tools.tool import Arguments, Tool

_RESULT = LazyPattern(r" *+--- (PASS|FAIL|SKIP): (\S++) \(")
_RUNNING = LazyPattern(r"=== (?:RUN|CONT|NAME) ++(\S++)")
_PACKAGE = LazyPattern(
    r"(ok|FAIL|\?)(?: *+\t| {2,}+(?=\S++ ++(?:\d++\.\d++s|\(cached\)|\[(?:no test|\w++ failed))))"
    r"(?P<package>\S++)\s++(?P<rest>.*)"
)
_LOGGED = LazyPattern(r" ++(\S+\.go):(\d{1,9}):(?: (.*))?$")
_COMPLAINT = LazyPattern(r"(?:vet: )?((?:\w:)?[^\s:]+\.go):(\d{1,9}):\d++: (.++)")
_SUM_FAILURE = LazyPattern(r"=== FAIL: (\S++) (\S++) \(")  # gotestsum's, above the test's output
_SUM_RETRY = LazyPattern(r"PASS \S*?\.((?:Test|Example|Fuzz)\S*+) \(re-run \d++\)")
_SUM_TOTALS = LazyPattern(r"DONE (?:\d++ runs, )?\d{1,9} tests?\b.* in [\d.hm]++s$")
_MAX_RUNNING = 1_000


class Go(LogReader):
    may_be_cut = True

    def __init__(self) -> None:
        super().__init__()
        self._running: dict[str, Problem] = {}  # with -v, a test's output precedes its result
        self._last_failed: Problem | None = None
        self._function: str | None = None
        self._panicking = False
        self._unplaced: list[tuple[str, TestOutcome]] = []  # a package is named after its tests
        self._passed_again: set[str] = set()

    def feed(self, line: str) -> None:
        owner = ""
        if line.startswith('{"') and '"Action"' in line:
            owner, line = _event(line)
        if result := _RESULT.match(line):
            self._result(owner, result[2], outcome_of(result[1]))
        elif running := _RUNNING.match(line):
            if len(self._running) > _MAX_RUNNING:
                del self._running[next(iter(self._running))]
            self.current = self._running.setdefault(running[1], Problem(None, running[1]))
            self._last_failed, self.recognised, self.ended = None, True, False
        elif package := _PACKAGE.match(line):
            self.totals(None, package[1] == "FAIL")
            self.checked |= package[1] == "ok" and "[no tests to run]" not in package["rest"]
            self.stopped |= self._panicking or package["rest"].endswith(" failed]")  # to build
            for test in self._unplaced:
                self.place(package["package"], *test)
            self._unplaced.clear()
            self._panicking, self._last_failed = False, None
        elif line == "FAIL" and self.ended:  # the last word, on a package that may be out of sight
            self.failed = True
        elif result := _SUM_FAILURE.match(line):
            self._result(result[1], result[2], "failed")
        elif retry := _SUM_RETRY.match(line):
            self._passed_again.add(retry[1])
        elif _SUM_TOTALS.match(line):
            self._sum_up(counts(line))
        elif line.startswith(("signal: ", "*** Test killed")):
            self.stopped = True
        elif line.startswith(("panic: ", "fatal error: ")) and not self._panicking:
            self._panic(line.partition(": ")[2])
        elif self._panicking:
            self._stack(line)
        elif complaint := _COMPLAINT.match(line):
            problem = self.begin(Problem(complaint[1]))
            problem.say(complaint[3])
            problem.add_frame(Frame(complaint[1], int(complaint[2]), None))
        elif self.current and (logged := _LOGGED.match(line)):
            self.current.add_frame(Frame(logged[1], int(logged[2]), None))
            self.current.say(logged[3] or "")
        elif self.current and line.startswith(("    ", "\t")):
            if "Error Trace:" not in line and not parse_frame(line.strip()):
                self.current.say(line)
        elif not self._running:
            self.current = None

    def _sum_up(self, found: dict[str, int]) -> None:
        """gotestsum counts the failures of every attempt."""
        failed = found.get("failure", 0)
        passed = found["test"] - failed - found.get("skipped", 0)
        for name in self._passed_again:
            if sum(test == name for _, test in self.in_packages) < 2:  # or it may be a namesake
                self.forgive(None, name)
        if self._passed_again:
            self.failed, failed = False, [*self.tests.values()].count("failed")
        self.passed, self.may_be_cut = None, False
        self.totals(passed, failed + found.get("error", 0))

    def _result(self, package: str, name: str, outcome: TestOutcome) -> None:
        self.recognised, self.current, self._panicking = True, None, False
        self.ended = False
        self.record(None, name, outcome)
        if package:
            self.place(package, name, outcome)
        elif self.complete:
            self._unplaced.append((name, outcome))
        problem = self._running.pop(name, None) or Problem(None, name)
        if outcome == "failed":
            self._last_failed = self.begin(problem)

    def _panic(self, message: str) -> None:
        self._panicking, self.ended = True, False
        problem = self.current = self._last_failed or self.begin(Problem())
        problem.kind, problem.lines, problem.frames = "panic", [], []
        problem.say(re.sub(r" \[recovered.*", "", message))

    def _stack(self, line: str) -> None:
        if line.startswith("goroutine "):
            self.recognised = True
        elif self.current and line.startswith("\t") and (frame := parse_frame(line.strip())):
            self.current.add_frame(frame._replace(function=self._function))
        else:
            self._function = line.rpartition("(")[0].rpartition(".")[2] or None

    def finish(self) -> None:
        """A test that only groups others is no failure of its own."""
        self.problems = [p for p in self.problems if p.lines or p.frames]
        self.checked &= not self.tests  # they may all have been skipped
        if self.passed is None and "passed" in self.tests.values():
            self.passed = sum(outcome == "passed" for outcome in self.tests.values())


def _event(line: str) -> tuple[str, str]:
    """The package and the output in a line of `-json`."""
    try:
        event = json.loads(line)
    except (ValueError, RecursionError):
        return "", ""
    return str(event.get("Package", "")), str(event.get("Output", "")).rstrip()


def _file_finder(
    project: ProjectFiles, paths: Sequence[str], package: str
) -> Callable[[str], str | None]:
    folder = f"{package}/".removeprefix("./")  # gotestsum leaves the module out
    for path in sorted((path for path in paths if path.endswith("go.mod")), key=len):
        module = re.search(r'(?m)^module\s+"?([^\s"]+)', project.text(path))
        if module and f"{package}/".startswith(f"{module[1]}/"):
            folder = folder_of(path) + f"{package}/".removeprefix(f"{module[1]}/")
    files = [folder + name for name in project.names_in(folder) if name.endswith("_test.go")]
    homes = {name: f for f in files for name in re.findall(r"\nfunc (\w+)", project.text(f))}
    return lambda name: homes.get(name.partition("/")[0])


_SYSTEM = "windows" if os.name == "nt" else sys.platform.rstrip("0123456789")
_PROCESSORS = {"x86_64": "amd64", "aarch64": "arm64", "i686": "386"}


def usual_runner(project: ProjectFiles, path: str) -> tuple[str, str]:
    return "go", next(project.holding(path, "go.mod"), "")


def variables_for_copy(copy: Copy, env: Mapping[str, str]) -> dict[str, str]:
    """Go would answer for a test from its cache."""
    return {"GOFLAGS": f"{env.get('GOFLAGS', '')} -count=1".strip()}


class GoCommand(Command):
    valued = "-tags --tags -run -skip -coverprofile -covermode -coverpkg -bench -exec"
    switches = "-v -race -short -cover -failfast -json -trimpath -benchmem"
    names_passes = True

    def includes(self, path: str) -> bool:
        in_another_module = usual_runner(self.project, self.folder + path)[1] > self.folder
        if in_another_module or re.search(r"(?:^|/)(?:[_.]|(?:testdata|vendor)/)", path):
            return False
        patterns = self.given.targets or ["." if self.start else "./..."]
        is_named = any(_names_package(pattern, folder_of(path)) for pattern in patterns)
        return is_named and is_built(path, self.project.text(self.folder + path), self._tags())

    def steps(self, tests: Sequence[WantedTest]) -> list[Step]:
        packages = [*dict.fromkeys(f"./{folder_of(path)}".rstrip("/") for path, _ in tests)]
        options = self.given.without("-cover* -failfast")
        names = dict.fromkeys(name.partition("/")[0] for name in names_of(tests))
        # A suite's method is run by a test function of another name.
        if names and all(name.isidentifier() for name in names) and not self.given.has("-run"):
            options += ["-run", f"^({'|'.join(names)})$"]
        # Without -v, a package whose tests all skipped is "ok" like any other.
        if any(self.says(path, ".Skip") for path in dict(tests)) and not self.given.has("-v -json"):
            options.append("-v")
        packages = packages or self.given.targets or ["./..."]
        return [self.step(*(self.start or ("go", "test")), "-failfast", *options, *packages)]

    def reporting(self, argv: Sequence[str]) -> Sequence[str]:
        return [*(word for word in argv if word != "-failfast"), "-v", "-vet=off"]

    def _tags(self) -> set[str]:
        flags = Options(self, [*split_words(self.variable("GOFLAGS")), *self.arguments])
        tags = {*" ".join(flags.values("-tags --tags")).replace(",", " ").split(), "gc"}
        system = self.variable("GOOS") or sys.platform.replace("win32", "windows").rstrip(
            "0123456789"
        )
        machine = os.uname().machine if hasattr(os, "uname") else "amd64"
        tags |= {system, self.variable("GOARCH") or _PROCESSORS.get(machine, machine)}
        tags |= set() if system == "windows" else {"unix"}
        tags |= set() if self.variable("CGO_ENABLED") == "0" else {"cgo"}
        return tags | ({"race"} if flags.has("-race") else set())


def _names_package(pattern: str, package: str) -> bool:
    if not pattern.startswith("."):
        return True  # by its import path
    folder = f"{pattern.removesuffix('...').rstrip('/')}/".removeprefix("./")
    return package.startswith(folder) if pattern.endswith("...") else package == folder


GO = Tool(
    kind="runner",
    families=("go",),
    programs=("go",),
    cues=(
        *("--- FAIL", "--- PASS", "=== RUN", "\nok  ", "FAIL\t", "[no test", "goroutine "),
        *("\nFAIL    ", "\nDONE "),
    ),
    reader=Go,
    bad_summaries=("FAIL\texample.com/shop\t0.1s",),
    test_conditions=("//go:build",),
    may_pass_uncounted=True,
    test_signs=("*testing.T)",),
    file_finder=_file_finder,
    arguments=Arguments(
        filters=("-run",),
        excluders=("-skip",),
        fail_fast=("-failfast",),
        dry_runs=("--?list(?:=.*)?", r"(?:--?run=)?\^\$"),
        variables=("GOFLAGS",),
        narrowers=("-short",),
        switches=("-short", "-race", "-cover", "-json", "-failfast"),
        subfolders="/...",
    ),
    command=GoCommand,
)
