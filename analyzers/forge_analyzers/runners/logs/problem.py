"""One failure while it is being read: its error and frames are picked out line by line."""

from forge_analyzers.runners.logs.frames import is_foreign, is_frame_without_source, parse_frame
from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.reading import Frame

MAX_FRAMES = 20
_MAX_MESSAGE = 4_000  # characters

EXCEPTION = LazyPattern(
    r"(?:Uncaught )?(?P<kind>(?:[\w$]++(?:\.|::|\\))*+(?=[A-Z_]|error\b)[\w$]++"
    r"(?:(?<=Error)|(?<=Exception)|(?<=Failure)|(?<=Warning)|(?<=Exit)|(?<=Interrupt)))"
    r"(?: \[\w++\])?(?: ?: ?(?P<message>.*)|$)"
)
QUOTED_SOURCE = LazyPattern(r"(?:> *+)?\d++ *+[|│]|[|│](?: |$)")
UNDERLINE = LazyPattern(r"~*+\^[~^]*+$|~{3,}+$")
_RULE = LazyPattern(r"[-=_⎯─]{4,}")


class Problem:
    def __init__(
        self, path: str | None = None, test: str | None = None, case: str = "", kind: str = ""
    ) -> None:
        self.path = path
        self.test = test
        self.case = case  # the parameters, which tell failures apart but not tests
        self.kind = kind
        self.lines: list[str] = []
        self.frames: list[Frame] = []
        self.position = 0  # in the log
        self._size = 0
        self._in_stack = False

    def add(self, line: str) -> None:
        """A line of a report in the usual order: the error, quoted source, then the stack."""
        text = line.strip()
        if not text or QUOTED_SOURCE.match(text) or _RULE.match(text):
            return
        if frame := parse_frame(text):
            self.add_frame(frame)
            self._in_stack = bool(self.kind or self.lines)  # some tools give the place first
        elif is_frame_without_source(text):
            self._in_stack = True
        elif text.startswith("Caused by: "):
            self.say(text)
        elif self._in_stack:
            return
        elif UNDERLINE.match(text):
            del self.lines[max(len(self.lines) - 1, 1) :]  # the line above it was source
        elif not (self.kind or self.lines) and (error := EXCEPTION.match(text)):
            self.kind = error["kind"]
            self.say(error["message"] or "")
        else:
            self.say(text)

    def end_message(self) -> None:
        """From here on only frames are taken."""
        self._in_stack = True

    def say(self, text: str) -> None:
        """A line of the message, taken as it is."""
        if (text := text.strip()) and self._size < _MAX_MESSAGE:
            self.lines.append(text)
            self._size += len(text) + 10

    def add_frame(self, frame: Frame) -> None:
        """The next one outwards."""
        if len(self.frames) < MAX_FRAMES and not is_foreign(frame):
            self.frames.append(frame)
