"""Karma's progress, dots and mocha reporters."""

from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader, SuiteStack, indent_of
from forge_analyzers.runners.tools import Tool

_BROWSER = r"[A-Z][\w ]{1,30} \d[\d.]*+ \([^()]*+\)"
_PROGRESS = LazyPattern(
    rf"(?:{_BROWSER}: )?Executed (\d{{1,9}}) of (\d{{1,9}})(?: \((\d{{1,9}}) FAILED\))?"
    r"(?: \(skipped (\d{1,9})\))?( SUCCESS| ERROR| DISCONNECTED)? \("
)
_FAILED = LazyPattern(rf"({_BROWSER}) (.+) FAILED$")
_ERROR = LazyPattern(rf"{_BROWSER} ERROR$")
_IN_BROWSER = LazyPattern(rf" ++{_BROWSER}$")
_TOTAL = LazyPattern(r"[✔✖√\u00d7] (\d{1,9}) tests? (completed|failed)$")
_LISTED = LazyPattern(r" ++[✖\u00d7] (.++)")


class Karma(LogReader):
    def __init__(self) -> None:
        super().__init__()
        self._outline: SuiteStack | None = None  # in the mocha reporter's closing list
        self._margin = 0

    def feed(self, line: str) -> None:
        if progress := _PROGRESS.match(line):
            ran, total, failed, skipped = (int(number or 0) for number in progress.groups()[:4])
            self.passed = None  # each such line overwrites the last
            self.totals(ran - failed, failed, closing=ran + skipped >= total)
            self.stopped |= progress[5] == " DISCONNECTED"
            self.failed |= progress[5] in (" ERROR", " DISCONNECTED") and total > 0
        elif failure := _FAILED.match(line):
            self.recognised = True
            self.begin(Problem(None, failure[2]))
        elif _ERROR.match(line):
            self.begin(Problem())
        elif count := _TOTAL.match(line):
            number = int(count[1])
            self.totals(*((number, 0) if count[2] == "completed" else (None, number)))
        elif line == "FAILED TESTS:" and self.recognised:
            self._outline, self.current = SuiteStack(), None
        elif line[:1].strip():  # the list of failures may hold messages of several lines
            self.current = self.current if self._outline else None
        elif self._outline and line:
            self._read_list(self._outline, line)
        elif self.current:
            self.current.add(line)

    def _read_list(self, outline: SuiteStack, line: str) -> None:
        if listed := _LISTED.match(line):
            self._margin = indent_of(line)
            self.begin(Problem(None, " > ".join([*outline.above(self._margin), listed[1]])))
        elif self.current and indent_of(line) >= self._margin:
            if not _IN_BROWSER.match(line):
                self.current.add(line)
        else:
            self.current = None
            outline.enter(indent_of(line), line.strip())


TOOL = Tool(
    kind="runner",
    families=("javascript",),
    cues=("Executed ", "\nSUMMARY:\n", "\nFAILED TESTS:"),
    reader=Karma,
)
