"""What a shell, a runtime or a CI service prints when a process does not end by itself."""

from forge_analyzers.runners.logs.lines import LineBatch
from forge_analyzers.runners.logs.patterns import LazyPattern
from forge_analyzers.runners.logs.problem import Problem
from forge_analyzers.runners.logs.reader import LogReader

_CRASH_CUES = (
    *("Segmentation fault", "Abort", "Bus error", "Illegal instruction", "core dumped", "SIG"),
    *("Fatal Python error", "fatal exception", "FATAL ERROR: ", "[BUG] ", "Sanitizer: "),
    *("terminate called", "\nNode.js v", "A fatal error has been"),
)
_STOP_CUES = (
    *("Killed", "Terminated", "Interrupt", "^C", "imed out", "imeout", "cancel", "exceeded"),
    "\nNo output has",
)
_MAX_LOOKS = 100  # in a batch
_SHELL = r"(?:[^\s:]++: (?:line \d++: )?)? *+(?:\d++ )?"
_CRASH = LazyPattern(
    rf"{_SHELL}(?P<signal>(?i:segmentation fault|bus error|illegal (?:hardware )?instruction)"
    r"|Aborted|Abort trap)(?:$|: \d| \(core|  )|.{0,200}\(core dumped\)"
    r"|Fatal Python error: |Windows fatal exception: |FATAL ERROR: |\S++ \[BUG\] "
    r"|==\d++==ERROR: \w++: |terminate called |Node\.js v\d[\d.]*+$|# A fatal error has been"
    r"|.{0,200}\bsignal\b.{0,12}\bSIG(?:SEGV|ABRT|BUS|ILL)\b"
)
_STOP = LazyPattern(
    rf"{_SHELL}(?:Killed|Terminated)(?:$|: \d|  )|KeyboardInterrupt$|\^C|.{{0,40}}\] Interrupt"
    r"|.{0,200}\bsignal\b.{0,12}\bSIG(?:KILL|TERM|INT)\b|timeout: sending signal|\++ Timeout \++$"
    r"|(?:Error: |ERROR: )?(?:Command|Build|The action .{0,200}) (?:has )?timed out"
    r"|(?:Error: )?The operation was cancell?ed|The job .{0,200}exceeded the maximum"
    r"|No output has been received"
)


class Deaths(LogReader):
    """Tests print such lines too, so only one after the closing summary says something."""

    names_the_run = False

    def __init__(self) -> None:
        super().__init__()
        self.died_at = self.crashed_at = 0

    def search(self, batch: LineBatch) -> None:
        for index in batch.holding((*_CRASH_CUES, *_STOP_CUES))[-_MAX_LOOKS:]:
            self.position = batch.start + index + 1
            self.feed(batch.lines[index])

    def feed(self, line: str) -> None:
        if crash := _CRASH.match(line):
            self.died_at = self.crashed_at = self.position
            self.problems = [Problem(kind="crash")]
            self.problems[0].say(crash["signal"] or line)
        elif _STOP.match(line):
            self.died_at = self.position
