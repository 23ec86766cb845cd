"""node:test with its `spec` reporter, and TAP, which tape, bats and Perl's Test::More print too."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from forge_analyzers.base.names import Names
from forge_analyzers.runners.logs.reader import (
    EXCEPTION,
    MAX_NAME,
    MAX_PROBLEMS,
    MAX_TESTS,
    LazyPattern,
    LogReader,
    Problem,
    SuiteStack,
    indent_of,
    parse_frame,
)
from forge_analyzers.runners.logs.reading import TestOutcome
from forge_analyzers.runners.tools.javascript import ScriptCommand
from forge_analyzers.runners.tools.tool import Arguments, JunitCase, JunitName, Reports, Tool

_TOTAL = LazyPattern(r"[#\N{INFORMATION SOURCE}] (pass|fail|cancelled) ++(\d{1,9})$")
_FILE = LazyPattern(r"(?:/|\w:\\|\S+$).*\.[cm]?[jt]sx?$")


class _Unsettled(NamedTuple):
    names: list[str]  # innermost first
    outcome: TestOutcome
    problem: Problem | None


class NestedReader(LogReader):
    """Names a test by its suites' closing lines, or by their headings if the log ends early."""

    def __init__(self) -> None:
        super().__init__()
        self.outline = SuiteStack()
        self._groups: list[tuple[int, list[_Unsettled]]] = []  # by indent, shallowest first
        self._waiting = self._waiting_problems = 0
        self._printed_error = ""

    def take_total(self, line: str) -> bool:
        if total := _TOTAL.match(line):
            number = int(total[2])
            # Only the count of failures closes it, and `tail` may have cut that off.
            closing = total[1] == "fail" or (total[1] == "cancelled" and self.ended)
            self.totals(*((number, 0) if total[1] == "pass" else (None, number)))
            self.ended = closing
            self.stopped |= total[1] == "cancelled" and number > 0
        return bool(total)

    def take_output(self, text: str) -> None:
        """A file that fails to load has only what it printed to explain it."""
        if EXCEPTION.match(text):
            self._printed_error = text

    def result(self, indent: int, name: str, outcome: TestOutcome) -> None:
        self.outline.above(indent)
        self.current = None
        results = self._take_deeper(indent)
        is_file = bool(_FILE.match(name))
        for inner in results:
            if not is_file and len(inner.names) < 20:
                inner.names.append(name[:MAX_NAME])
        if outcome == "failed" and not any(inner.outcome == "failed" for inner in results):
            self.current = Problem(name if is_file else None)
            if is_file and self._printed_error:
                self.current.add(self._printed_error)
                self.current.end_message()
        if self.current or not (results or is_file):
            if self._waiting < MAX_TESTS and self._waiting_problems < MAX_PROBLEMS:
                results.append(_Unsettled([name[:MAX_NAME]], outcome, self.current))
                self._waiting += 1
                self._waiting_problems += self.current is not None
            else:
                self.complete = False
                self.failed |= outcome == "failed"
        if not indent:
            self._settle(results, [])
        elif self._groups and self._groups[-1][0] == indent:
            self._groups[-1][1].extend(results)
        else:
            self._groups.append((indent, results))

    def finish(self) -> None:
        while self._groups:
            indent, results = self._groups.pop()
            self._settle(results, self.outline.above(indent))

    def _take_deeper(self, indent: int) -> list[_Unsettled]:
        results: list[_Unsettled] = []
        while self._groups and self._groups[-1][0] > indent:
            results = self._groups.pop()[1] + results
        return results

    def _settle(self, results: list[_Unsettled], suites: list[str]) -> None:
        current = self.current
        for names, outcome, problem in results:
            name = " > ".join([*suites, *reversed(names)])
            if problem:
                self.begin(problem).test = None if problem.path else name
            if not (problem and problem.path):
                self.record(None, name, outcome)
        self.current = current
        self._waiting = self._waiting_problems = 0


_TAP_RESULT = LazyPattern(r"(not )?ok (\d++)(?: -)?(?: (.*))?$")
_DIRECTIVE = r"(?i)(?:^| )# (skip|todo|time=)"
_FIELD = LazyPattern(r"(\w++):(?: ++(.*))?$")
_MESSAGE_FIELDS = ("error", "message")
_VALUE_FIELDS = ("expected", "actual", "found", "wanted", "got", "diff")


class Tap(NestedReader):
    _block: int | None = None  # the indent of the YAML block that is open
    _key_indent = 0
    _field = ""
    _versioned = False
    _group = ""  # tape names a test in a comment, and numbers its assertions
    _from_node = False
    _planned: int | None = None
    _numbered = 0

    def feed(self, line: str) -> None:
        text, indent = line.lstrip(), indent_of(line)
        if self._block is not None and (indent >= self._block or not text):
            if text == "..." and indent == self._block:
                self._block = self.current = None
            elif self.current and text:
                self._key_indent = self._key_indent or indent
                self._yaml(self.current, text, is_key=indent <= self._key_indent)
            return
        self._block = None
        if result := _TAP_RESULT.match(text):
            self.recognised |= bool(result[1])
            if not indent:
                self._numbered = int(result[2][:9])
                self._check_plan()
            title, *directive = re.split(_DIRECTIVE, result[3] or "", maxsplit=1)
            title = re.sub(r" in \d++ms$", "", title).replace("\\#", "#") or result[2]
            title = f"{self._group} > {title}" if self._group else title
            if directive and directive[0] != "time=":
                self.result(indent, title, "skipped")
            else:
                self.result(indent, title, "failed" if result[1] else "passed")
        elif text == "---" and indent:
            self._block, self._key_indent, self._field, self._from_node = indent, 0, "", False
        elif text.startswith("# Subtest: "):
            self.current, self._group, self._versioned = None, "", False
            self.outline.enter(indent, text.removeprefix("# Subtest: "))
        elif re.match(r"TAP version \d|1\.\.\d++$", line):
            self.recognised, self.current = True, None
            self._versioned |= line.startswith("TAP")
            self._planned = None if line.startswith("TAP") else int(line[3:12])
            self._check_plan()
        elif line.startswith("Bail out!"):
            self.stopped = True
            self.begin(Problem()).say(line)
        elif text.startswith("#") and not self.take_total(line):
            comment = text[1:].strip()
            self.take_output(comment)
            if self._versioned and not self.current:
                self._group = comment
            if self.current and not comment.startswith(("Looks like you", "Failed test")):
                self.current.add(comment)

    def _check_plan(self) -> None:
        """The plan, `1..N`, stands before the results or after them."""
        self.ended = self._planned == self._numbered
        if self.ended:
            self._planned, self._numbered, self.totals_at = None, 0, self.position

    def _yaml(self, problem: Problem, text: str, is_key: bool) -> None:
        label = ""
        if is_key and (field := _FIELD.match(text)):
            self._field, text = field[1], field[2] or ""
            label = f"{self._field}: "
            if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`":
                text = text[1:-1].replace("\\\\", "\\")
            elif text in ("|-", "|", ">-", ">"):
                text = ""
        if self._field == "failureType":
            self._from_node, self.name = True, "node"
        elif self._field == "name" and label:
            problem.kind = text
        elif self._field in _MESSAGE_FIELDS and not (problem.path and problem.lines):
            problem.say(text)
        elif self._field in _VALUE_FIELDS and not self._from_node:  # its message has them
            problem.say(label + text)
        elif self._field in ("stack", "at") and (frame := parse_frame(text)):
            problem.add_frame(frame)


TAP = Tool(
    kind="runner",
    cues=("TAP version", "not ok ", "\n1..", "\n# pass ", "\n# fail ", "# Subtest"),
    reader=Tap,
    bad_summaries=("# fail 1",),
    test_signs=("node:test",),  # only its totals go on after the count of failures
)


_SPEC_RESULT = LazyPattern(r"([✔✖﹣▶⚠]) (.+) \(\d++(?:\.\d++)?ms\)( # .*)?$")
_SCRIPT_PATH = LazyPattern(r"[^\s\\/]*+[\\/].*\.[cm]?[jt]s$")


class NodeSpec(NestedReader):
    _indent = 0
    # The closing list of failures has no suites, and in later versions alone has the errors.
    _listed: dict[str | None, list[Problem]] | None = None

    def feed(self, line: str) -> None:
        text, indent = line.lstrip(), indent_of(line)
        if line == "✖ failing tests:":
            self.finish()
            self.recognised, self.current, self._listed = True, None, {}
            for problem in reversed(self.problems):
                title = problem.test.rpartition(" > ")[2] if problem.test else None
                self._listed.setdefault(title, []).append(problem)
        elif result := _SPEC_RESULT.match(text):
            self._indent = indent
            if self._listed is not None and result[1] == "✖" and not indent:
                self._explain_again(result[2], self._listed)
            elif result[3] or result[1] == "﹣":
                self.result(indent, result[2], "skipped")
            else:
                self.ended = False
                self.recognised |= "." in text.rpartition("(")[2]
                self.result(indent, result[2], "failed" if result[1] == "✖" else "passed")
        elif text.startswith("▶ "):
            self.current = self._listed = None
            self.outline.enter(indent, text[2:])
        elif not line.startswith("#") and self.take_total(line):
            self._listed = None
        elif self.current and (indent > self._indent or not text):
            self.current.add(line)
        else:
            self.current = None
            self.take_output(text)

    def _explain_again(self, title: str, listed: dict[str | None, list[Problem]]) -> None:
        if known := listed.get(title.rpartition(" > ")[2]) or listed.get(None):
            problem = known.pop()
            self.current = None if problem.lines else problem
        else:
            self.begin(Problem(None, title))


class NodeCommand(ScriptCommand):
    """It runs whole files: up to Node 20, a name filter also skips the suites around the test."""

    valued = "-r --require --import --*loader --env-file --test-reporter* --test-*-pattern -C"
    switches = "--experimental-* --no-* --watch --enable-source-maps --test-force-exit --test-only"
    dropped = "--watch --experimental-test-coverage --test-coverage-* --test-shard"
    names_files = False

    def program(self) -> Sequence[str]:
        loader = ["--import=tsx"] if self.says("package.json", '"tsx"') else []
        start = [word for word in self.start if word.partition("=")[0] not in Names(self.dropped)]
        return start or ["node", *loader, "--test"]


def _identify_case(case: JunitCase) -> JunitName | None:
    # Later versions give the suites as the class, and the file by its full path.
    named_by_suites = case.owner == ".".join(case.suites) and _SCRIPT_PATH.match(case.file)
    if case.owner != "test" and not (named_by_suites and re.match(r"/|\w:", case.file)):
        return None
    is_file = _SCRIPT_PATH.match(case.name) or case.file.endswith(f"/{case.name}")
    if is_file and not case.suites:  # it did not load
        return case.name, None, ""
    return None, " > ".join([*case.suites, case.name]), ""


def _explain_case(problem: Problem, lines: list[str]) -> bool:
    """Node wraps an error of its own around the test's."""
    wrapper, _, cause = "\n".join(lines).partition("cause: ")
    if "ERR_TEST_FAILURE" not in wrapper or not cause:
        return False
    for line in cause.split("\n"):
        problem.add(line)
    return True


NODE = Tool(
    kind="runner",
    families=("javascript",),
    programs=("node",),
    cues=("▶ ", "✔ ", "✖ ", "failing tests:", " duration_ms "),
    reader=NodeSpec,
    bad_summaries=("\N{INFORMATION SOURCE} fail 1",),
    test_signs=("node:test",),
    arguments=Arguments(
        filters=("--test-name-pattern",),
        settings=("-r", "--require", "--import"),
        switches=("--test",),
        narrowers=("--test-only", "--test-shard", "--test-skip-pattern"),
    ),
    command=NodeCommand,
    reports=Reports(identify=_identify_case, explain=_explain_case),
)
