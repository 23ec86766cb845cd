"""Python's tracebacks: on their own, and for the runners that print them."""

from forge_analyzers.runners.logs.frames import is_foreign, parse_frame
from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import MAX_FRAMES, Problem
from forge_analyzers.runners.logs.reader import LogReader
from forge_analyzers.runners.logs.reading import Frame
from forge_analyzers.runners.tools import Reports, Tool

HEADER = "Traceback (most recent call last):"
CHAINED = ("The above exception was the direct cause", "During handling of the above exception")
_RAISED = LazyPattern(r"((?:[\w<>]++\.)*+[A-Za-z_]\w*+)(?::(?: (.*))?)?$")
# Explanations that come and go with verbosity, and add nothing to a first line that is whole.
_ADVICE = LazyPattern(r"\? |Use -v|Full diff|\.\.\.Full output|Diff is \d|Omitting \d|Common items")
_SAYS_NOTHING = LazyPattern(r"(?:assert (?:not )?(?:False|True|None))?$")


class PythonTraceback:
    """Fills a problem with the last exception of a chain."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.raised = False
        self._in_stack = False
        self._source = ""
        self._wants_detail = False

    def feed(self, line: str) -> None:
        text = line.strip()
        if text.endswith(HEADER) or text.startswith(CHAINED):
            self.restart()
        elif text.startswith('File "') and not self.raised and (frame := parse_frame(text)):
            self.enter(frame)
            self._in_stack, self._source = True, ""
        elif self.raised:
            self.detail(text)
        elif self._in_stack and line.startswith(" "):
            self._source = self._source or text
        elif self._in_stack and text:
            self.error(text)

    def restart(self) -> None:
        self.raised = self._in_stack = False
        self.problem.frames = []

    def enter(self, frame: Frame) -> None:
        if not is_foreign(frame):
            self.problem.frames = [frame, *self.problem.frames[: MAX_FRAMES - 1]]

    def error(self, text: str) -> None:
        if text.startswith("assert "):
            kind, message = "AssertionError", text
        elif raised := _RAISED.match(text):
            kind, message = raised[1], raised[2] or ""
        else:
            kind, message = "", text
        self.raised = True
        self.problem.kind, self.problem.lines = kind, []
        # A bare `assert` has only its source to tell it from the next one.
        bare = kind == "AssertionError" and self._source.startswith("assert ")
        self.problem.say(message or (self._source if bare else ""))
        elided = "..." in message or " chars]" in message or message.endswith(":")
        self._wants_detail = elided or bool(_SAYS_NOTHING.match(message) and not bare)

    def detail(self, text: str) -> None:
        if self._wants_detail and not _ADVICE.match(text):
            self.problem.say(text)


class Traceback(LogReader):
    circumstantial = True

    def __init__(self) -> None:
        super().__init__()
        self._open: PythonTraceback | None = None

    def feed(self, line: str) -> None:
        if not self._open and line.startswith(('  File "', HEADER)):
            self._open = PythonTraceback(Problem())
        if self._open:
            self._open.feed(line)
            if self._open.raised:
                # Earlier ones were handled or chained: the last is what ended the program.
                if self._open.problem.kind:
                    self.recognised, self.problems = True, []
                    self.begin(self._open.problem)
                self._open = None


def _explain_case(problem: Problem, lines: list[str]) -> bool:
    if HEADER not in lines:
        return False
    traceback = PythonTraceback(problem)
    for line in lines:
        traceback.feed(line)
    return True


TOOL = Tool(
    kind="runtime",
    cues=("Traceback (most recent call last)", '  File "'),
    reader=Traceback,
    reports=Reports(explain=_explain_case),
)
