"""The part of a log that the fallback reads, as it is ten times slower than a tool's reader."""

from collections import deque
from collections.abc import Iterator

from forge_analyzers.runners.logs.lines import LineBatch

_FAILURE_CUES = (
    *("FAIL", "Failed", "failed", "failing", "(fail)", "not ok", "exit code", "exited with"),
    *"✗✘✕✖\u00d7❌",
)
_OTHER_CUES = ("rror", "ERROR", "Exception", "fatal", "panic", " pass", " tests")
_AROUND = 12  # lines on either side of a cue
# For each kind of cue, the middle of a log earns one line in so many, up to a limit.
_ONE_IN = 50
_MAX_LINES = 20_000
_FIRST_ALLOWANCE = 1_000


class LogExcerpt:
    """The first batch, the last two, and what surrounds the likeliest lines between them."""

    def __init__(self) -> None:
        self.complete = True  # it has every line that may mark a test as failed
        self._kept: list[tuple[int, str]] = []
        self._last: deque[LineBatch] = deque()
        self._spent = dict.fromkeys((_FAILURE_CUES, _OTHER_CUES), 0)

    def add(self, batch: LineBatch) -> None:
        if not batch.start:
            self._kept += enumerate(batch.lines, 1)
            return
        self._last.append(batch)
        if len(self._last) > 2:
            self._skim(self._last.popleft())

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each with its position in the log."""
        yield from self._kept
        for batch in self._last:
            yield from enumerate(batch.lines, batch.start + 1)

    def _skim(self, batch: LineBatch) -> None:
        chosen: set[int] = set()
        self.complete &= self._choose(batch, _FAILURE_CUES, chosen)
        self._choose(batch, _OTHER_CUES, chosen)
        self._kept += [(batch.start + index + 1, batch.lines[index]) for index in sorted(chosen)]

    def _choose(self, batch: LineBatch, cues: tuple[str, ...], chosen: set[int]) -> bool:
        """False if the allowance ran out."""
        allowance = min(_FIRST_ALLOWANCE + batch.start // _ONE_IN, _MAX_LINES)
        if self._spent[cues] >= allowance:
            return not batch.holds(cues)
        for index in batch.holding(cues):
            if self._spent[cues] >= allowance:
                return False
            before = len(chosen)
            chosen.update(range(max(index - _AROUND, 0), min(index + _AROUND, len(batch.lines))))
            self._spent[cues] += len(chosen) - before
        return True
