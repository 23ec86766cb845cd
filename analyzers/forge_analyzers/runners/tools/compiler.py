"""`file:line: error: message` and its dialects: gcc, clang, javac, tsc, mypy, pyright, MSBuild."""

import re

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader
from forge_analyzers.runners.logs.reading import Frame
from forge_analyzers.runners.tools import Tool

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
_TOTALS = LazyPattern(
    r"Found \d++ errors? in |Found \d++ errors?\.$|\d++ errors?(?: generated\.)?$"
)
_TOOLS = (
    (r"\.pyi?$", "mypy"),
    (r"\.[cm]?tsx?$", "tsc"),
    (r"\.java$", "javac"),
    (r"\.go$", "go"),
    (r"\.[ch](?:c|pp|xx)?$", "cc"),
)


class Compilers(LogReader):
    circumstantial = True

    def __init__(self) -> None:
        super().__init__()
        self._wrapped = 0  # how many more lines may continue the message

    def feed(self, line: str) -> None:
        wrapped, self._wrapped = self._wrapped, 0
        if ":" in line and (error := next(filter(None, (e.match(line) for e in _ERRORS)), None)):
            self._complain(error)
        elif " reference to " in line or "multiple definition" in line:
            if unlinked := _UNLINKED.search(line):
                self.recognised = True
                self.begin(Problem(kind="link")).say(unlinked[0])
        elif line.startswith("Success: no issues found"):
            self.totals(None, 0)
            self.name, self.checked, self.circumstantial = "mypy", True, False
        elif self.problems and _TOTALS.match(line):
            self.totals(None, len(self.problems))
            self.circumstantial = False
        elif self.current and (symbol := _SYMBOL.match(line)):
            self.current.say(" ".join(symbol[1].split()))
        elif self.current and wrapped and line[:1].strip() and not re.match(r"\S+:\d|make", line):
            self._wrapped = wrapped - 1
            self._set_message(self.current, f"{self.current.lines.pop()} {line}")

    def _complain(self, error: re.Match[str]) -> None:
        path = error["path"]
        if not re.search(r"\.\w++$", path):
            return
        self.recognised = True
        self.name = next((tool for ending, tool in _TOOLS if re.search(ending, path)), "compiler")
        problem = self.begin(Problem(path, kind=error.groupdict().get("code") or ""))
        problem.add_frame(Frame(path, int(error["line"]), None))
        self._wrapped = 5 if self.name == "mypy" else 0  # --pretty wraps at the terminal's width
        self._set_message(problem, re.sub(r" \[[^\[\]]*proj\]$", "", error["message"]))

    def _set_message(self, problem: Problem, message: str) -> None:
        if code := _TRAILING_CODE.search(message):
            problem.kind, message, self._wrapped = code[1] or code[2], message[: code.start()], 0
        problem.lines = [message.strip()]


TOOL = Tool(
    cues=(
        *(": error", "- error", "fatal error", "\n[ERROR] ", "\ne: ", ".go:"),
        *("undefined reference", "multiple definition", "Success: no issues"),
    ),
    reader=Compilers,
)
