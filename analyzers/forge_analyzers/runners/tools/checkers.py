"""Compilers, type checkers, linters and coverage floors: what fails a run without a test."""

import re

from forge_analyzers.runners.logs.reader import LazyPattern, LogReader, Problem, counts
from forge_analyzers.runners.logs.reading import Frame
from forge_analyzers.runners.tools.tool import Tool

_PATH = r"(?P<path>(?:\w:)?[^\s:(][^:(]*+)"
_LINE = r"(?P<line>\d{1,9})"
_ERRORS = [
    LazyPattern(shape)
    for shape in (
        rf" *+{_PATH}(?::|\(){_LINE}(?:[:,]\d++){{0,3}}\)?(?::| -) (?:fatal )?error"
        r"(?: (?P<code>[A-Z]++\d++))?: (?P<message>.++)",
        rf"\[ERROR\] {_PATH}:\[{_LINE},\d++\] (?:error: )?(?P<message>.++)",  # javac under Maven
        rf"e: (?:file://)?{_PATH}:{_LINE}:\d++:? (?P<message>.++)",  # Kotlin
        rf"(?:vet: )?{_PATH}(?<=\.go):{_LINE}:\d++: (?P<message>.++)",
    )
]
_UNLINKED = LazyPattern(
    r"(?:undefined reference to|multiple definition of) [`'\u2018][^'\u2019]++.?"
)
_TRAILING_CODE = LazyPattern(r" (?:\[(?:-Werror[=,])?([\w=+-]++)\]|\((report\w++)\))$")
_SYMBOL = LazyPattern(r"(?:\[ERROR\])? ++(symbol: .++)")
_COMPILER_TOTALS = LazyPattern(
    r"Found \d++ errors? in |Found \d++ errors?\.$|\d++ errors?(?: generated\.)?$"
)
_TOOLS = (
    (r"\.pyi?$", "mypy"),
    (r"\.[cm]?tsx?$", "tsc"),
    (r"\.java$", "javac"),
    (r"\.go$", "go"),
    (r"\.[ch](?:c|pp|xx)?$", "cc"),
)


class _Checker(LogReader):
    def complain(self, path: str, line: str, kind: str | None, message: str) -> None:
        self.recognised = True
        problem = self.begin(Problem(path or None, kind=kind or ""))
        problem.say(message)
        if path:
            problem.add_frame(Frame(path, int(line), None))


class Compilers(_Checker):
    circumstantial = True

    _wrapped = 0  # how many more lines may continue the message

    def feed(self, line: str) -> None:
        wrapped, self._wrapped = self._wrapped, 0
        if ":" in line and (error := next(filter(None, (e.match(line) for e in _ERRORS)), None)):
            self._read_error(error)
        elif " reference to " in line or "multiple definition" in line:
            if unlinked := _UNLINKED.search(line):
                self.recognised = True
                self.begin(Problem(kind="link")).say(unlinked[0])
        elif line.startswith("Success: no issues found"):
            self.totals(None, 0)
            self.name, self.checked, self.circumstantial = "mypy", True, False
        elif self.problems and _COMPILER_TOTALS.match(line):
            self.totals(None, len(self.problems))
            self.circumstantial = False
        elif self.current and (symbol := _SYMBOL.match(line)):
            self.current.say(" ".join(symbol[1].split()))
        elif self.current and wrapped and line[:1].strip() and not re.match(r"\S+:\d|make", line):
            self._wrapped = wrapped - 1
            self._extend(line)

    def _read_error(self, error: re.Match[str]) -> None:
        path, message = error["path"], re.sub(r" \[[^\[\]]*proj\]$", "", error["message"])
        if re.search(r"\.\w++$", path):
            self.name = next((tool for end, tool in _TOOLS if re.search(end, path)), "compiler")
            self._wrapped = 5 if self.name == "mypy" else 0  # --pretty wraps its messages
            self.complain(path, error["line"], error.groupdict().get("code"), "")
            self._extend(message)

    def _extend(self, text: str) -> None:
        assert self.current
        message = " ".join([*self.current.lines, text])
        if code := _TRAILING_CODE.search(message):
            self.current.kind, self._wrapped = code[1] or code[2], 0
            message = message[: code.start()]
        self.current.lines = [message.strip()]


COMPILER = Tool(
    cues=(
        *(": error", "- error", "fatal error", "\n[ERROR] ", "\ne: ", ".go:"),
        *("undefined reference", "multiple definition", "Success: no issues"),
    ),
    reader=Compilers,
)


MYPY = Tool(kind="linter", programs=("mypy",))


_RUSTC_ERROR = LazyPattern(r"error(?:\[(E\d++)\])?: (.++)")
_RUSTC_PLACE = LazyPattern(r" *+--> (.+\.rs):(\d{1,9}):\d++$")
_RUSTC_LABEL = LazyPattern(r" *+\|[ |_-]*+\^++-*+ (.++)")


class Rustc(_Checker):
    circumstantial = True

    _error: re.Match[str] | None = None

    def feed(self, line: str) -> None:
        error, self._error = self._error, _RUSTC_ERROR.match(line)
        if line.startswith("error: could not compile"):
            self.circumstantial = False
            self.totals(None, 1)
        elif error and (place := _RUSTC_PLACE.match(line)):
            self.complain(place[1], place[2], error[1], error[2])
        elif self.current and (label := _RUSTC_LABEL.match(line)):
            self.current.say(label[1])  # `mismatched types` alone does not say which
        elif not line or line[0].isalpha():
            self.current = None


RUSTC = Tool(cues=("--> ", "could not compile"), reader=Rustc)


_ESLINT_ERROR = LazyPattern(r" ++(\d{1,9}):\d++ ++(?:error|✖) {2,}+(.++)")
_ESLINT_TOTALS = LazyPattern(r"[✖⚠] \d++ problems? \(")


class Eslint(_Checker):
    _path = ""

    def feed(self, line: str) -> None:
        if error := _ESLINT_ERROR.match(line):
            message, gap, rule = error[2].rpartition("  ")
            self.complain(self._path, error[1], gap and rule, message or rule)
        elif _ESLINT_TOTALS.match(line):
            self.totals(None, counts(line).get("error", 0))
            self.checked = True
        elif line[:1].strip():
            self._path = line if re.search(r"\.\w++$", line) else ""


ESLINT = Tool(
    kind="linter",
    programs=("eslint",),
    cues=("  error  ", " problem (", " problems ("),
    reader=Eslint,
)


_RULE = (
    r"(?P<rule>[A-Z]{1,5}\d{3,4}(?=:? )|[a-z]++(?:-[a-z]++)++(?=:)):? (?:\[\*\] )?(?P<message>.++)"
)
_FILE = r"(?P<path>\S.*?\.(?:pyi?|ipynb))"
_HEADLINE = LazyPattern(_RULE)
_RUFF_PLACE = LazyPattern(rf" *+--> {_FILE}:(?:cell \d++:)?(?P<line>\d{{1,9}}):\d++$")
_CONCISE = LazyPattern(rf"{_FILE}:(?P<line>\d{{1,9}}):\d++: {_RULE}")
_GROUP = LazyPattern(rf"{_FILE}:$")
_GROUPED = LazyPattern(rf" ++(?P<line>\d{{1,9}}):\d++ ++{_RULE}")


class Ruff(_Checker):
    circumstantial = True

    _previous = ""
    _group: str | None = None

    def feed(self, line: str) -> None:
        previous, self._previous = self._previous, line
        if (place := _RUFF_PLACE.match(line)) and (headline := _HEADLINE.match(previous)):
            self.complain(place["path"], place["line"], *headline.group("rule", "message"))
        elif ".py" in line and (concise := _CONCISE.match(line)):
            self.complain(*concise.group("path", "line", "rule", "message"))
        elif line.endswith(":") and (group := _GROUP.match(line)):
            self._group = group["path"]
        elif self._group and (grouped := _GROUPED.match(line)):
            self.complain(self._group, *grouped.group("line", "rule", "message"))
        elif line == "All checks passed!" or (self.problems and re.match(r"Found \d++ err", line)):
            self.totals(None, len(self.problems))
            self.checked, self.circumstantial = True, False


RUFF = Tool(
    kind="linter",
    programs=("ruff", "flake8"),
    cues=("--> ", "\nFound ", "All checks passed!", ".py:"),
    reader=Ruff,
)


_MISSED = LazyPattern(
    r"(?:FAIL |ERROR: |\[ERROR\] |\[ant:jacocoReport\] |> )?("
    r"Required test coverage of \S++ not reached.*"  # pytest-cov
    r"|Coverage failure: total of .*"  # coverage.py
    r"|Jest: (?=.*not me)(?=.*threshold).*|Jest: Uncovered count.*"
    r"|(?:Coverage for|Uncovered) \w++ \(.*\) (?:does not meet|exceeds?) .*threshold.*"  # Istanbul
    r"|(?:\w++ c|C)overage (?:by file )?\(.*\) is below the expected minimum.*"  # SimpleCov
    r"|\w++ coverage has dropped by .*"
    r"|Rule violated for \w++ .*"  # JaCoCo
    r"|Error: [\d.]++% \w++ coverage does not meet threshold.*"  # node:test
    r")"
)
_JACOCO_UNDER_MAVEN = "Coverage checks have not been met"


class CoverageReader(LogReader):
    names_the_run = False

    def feed(self, line: str) -> None:
        missed = _MISSED.match(line.removeprefix("\N{INFORMATION SOURCE}").lstrip())
        # Maven prints the broken rules as warnings, whether or not they fail the build.
        if missed or (line.startswith("[ERROR]") and _JACOCO_UNDER_MAVEN in line):
            self.recognised = True
            self.begin(Problem(kind="coverage")).say(missed[1] if missed else _JACOCO_UNDER_MAVEN)


COVERAGE = Tool(
    cues=(
        *("Required test coverage", "Coverage failure", "threshold", "expected minimum"),
        *("coverage has dropped", "Rule violated", _JACOCO_UNDER_MAVEN),
    ),
    reader=CoverageReader,
)
