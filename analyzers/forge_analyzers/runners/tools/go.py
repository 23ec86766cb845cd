"""`go test`, also with `-v` and `-json`, and Go's panics."""

import json
import re

from forge_analyzers.runners.logs.frames import parse_frame
from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader, counts
from forge_analyzers.runners.logs.reading import Frame, TestOutcome
from forge_analyzers.runners.tools import (
    Arguments,
    Command,
    Tool,
    _go_command,
)

_OUTCOMES: dict[str, TestOutcome] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}
_RESULT = LazyPattern(r" *+--- (PASS|FAIL|SKIP): (\S++) \(")
_RUNNING = LazyPattern(r"=== (?:RUN|CONT|NAME) ++(\S++)")
_PACKAGE = LazyPattern(
    r"(ok|FAIL|\?)(?: *+\t| {2,}+(?=\S++ ++(?:\d++\.\d++s|\(cached\)|\[(?:no test|\w++ failed))))"
    r"\S++\s++(.*)"
)
_LOGGED = LazyPattern(r" ++(\S+\.go):(\d{1,9}):(?: (.*))?$")
_COMPLAINT = LazyPattern(r"(?:vet: )?((?:\w:)?[^\s:]+\.go):(\d{1,9}):\d++: (.++)")
_SUM_RESULT = LazyPattern(
    r"(?:=== FAIL: \S++ |(?P<word>PASS|FAIL) \S*?\.(?=Test|Example|Fuzz))(?P<name>\S++)"
    r"(?P<again> \(re-run \d++\))? \((?:[\d.]++s|unknown)\)$"
)
_SUM_TOTALS = LazyPattern(r"DONE (?P<runs>\d++ runs, )?\d{1,9} tests?\b.* in [\d.hm]++s$")
_MAX_RUNNING = 1_000


class Go(LogReader):
    may_be_cut = True

    def __init__(self) -> None:
        super().__init__()
        self._running: dict[str, Problem] = {}  # with -v, a test's output precedes its result
        self._last_failed: Problem | None = None
        self._function: str | None = None
        self._panicking = False
        self._passed_again: set[str] = set()

    def feed(self, line: str) -> None:
        if line.startswith('{"') and '"Action"' in line:
            line = _output(line)
        if result := _RESULT.match(line):
            self._result(result[2], _OUTCOMES[result[1]])
        elif running := _RUNNING.match(line):
            if len(self._running) > _MAX_RUNNING:
                del self._running[next(iter(self._running))]
            self.current = self._running.setdefault(running[1], Problem(None, running[1]))
            self._last_failed, self.recognised, self.ended = None, True, False
        elif package := _PACKAGE.match(line):
            self.totals(None, package[1] == "FAIL")
            self.checked |= package[1] == "ok" and "[no tests to run]" not in package[2]
            self.stopped |= self._panicking or package[2].endswith(" failed]")  # to build
            self._panicking, self._last_failed = False, None
        elif line == "FAIL" and self.ended:  # the last word, on a package that may be out of sight
            self.failed = True
        elif line.startswith(("=== FAIL: ", "PASS ", "FAIL ", "DONE ")):
            self._read_gotestsum(line)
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

    def _result(self, name: str, outcome: TestOutcome) -> None:
        self.recognised, self.current, self._panicking = True, None, False
        self.ended = False
        self.record(None, name, outcome)
        problem = self._running.pop(name, None) or Problem(None, name)
        if outcome == "failed":
            self._last_failed = self.begin(problem)

    def _read_gotestsum(self, line: str) -> None:
        if result := _SUM_RESULT.match(line):
            word, name = result["word"] or "FAIL", result["name"]
            if word == "PASS" and result["again"]:
                self._passed_again.add(name)
            self._result(name, _OUTCOMES[word])
            if not result["word"]:  # the closing list, with each test's output below its name
                self._last_failed = self.current = self.problems[-1]
        elif done := _SUM_TOTALS.match(line):
            found = counts(line)
            for name in self._passed_again:
                self.forgive(None, name)
            failed = found.get("failure", 0) + found.get("error", 0)
            passed = found["test"] - failed - found.get("skipped", 0)
            if done["runs"] and self._passed_again:  # it counts the failures of every attempt
                self.failed, failed = False, [*self.tests.values()].count("failed")
            self.passed, self.may_be_cut = None, False
            self.totals(passed, failed)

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


def _output(event: str) -> str:
    try:
        return str(json.loads(event).get("Output", "")).rstrip()
    except (ValueError, RecursionError):
        return ""


TOOL = Tool(
    kind="runner",
    families=("go",),
    programs=("go",),
    cues=(
        *("--- FAIL", "--- PASS", "=== RUN", "\nok  ", "FAIL\t", "[no test", "goroutine "),
        *("\nFAIL    ", "\nDONE "),
    ),
    reader=Go,
    may_pass_uncounted=True,
    test_signs=("*testing.T)",),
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
    command=Command(
        _go_command.home,
        _go_command.steps,
        spellings=("go test",),
        includes=_go_command.includes,
    ),
)
