"""Raw output to the lines that a person would have seen, in batches of bounded size."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

MAX_LINE = 2_000
_MAX_RAW_LINE = 8 * MAX_LINE  # leaves room for colour codes
_BATCH = 250_000  # characters

_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]_][^\x07\x1b]*+(?:\x07|\x1b\\)|[ -/]*+[0-~])"
)
# As `cat -v`, the `gh` program and web pages write a colour code.
_SPELLED_ESCAPE = re.compile(r"(?:\^\[|\u241b|\ufffd|#x1B)\[[\d;?]*+[A-Kmhl]")
_PREFIX = re.compile(
    r"(?:(?:(?:[^\t]{1,99}+\t){2})?\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,18}+Z(?: \d\d[OE][ +]| |$)"
    # Jenkins, TeamCity
    r"|\[(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.]*+Z?\](?:[ A-Za-z]?:\t*+ \[Step [\d/]++\])?"
    r"(?: |$)"
    r"|\d\d:\d\d:\d\d(?:  | ?$)"
    r"|#\d++ \d++\.\d++(?: |$)"  # docker build
    r"|\[[^\]/]{1,60}+/[^\]]{1,60}+\] {3}\|(?: |$)"  # act
    r"| ++\[(?:junit|testng|javac?|exec|apply|scalatest|phpunit)\](?: |$)"  # Ant
    r"|\[junit(?:launcher|-timeout)\](?: |$)){1,3}"
)
_CLOCK = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d++)?(?:[+-]\d\d:?\d\d)?(?: |$)")


class LineBatch:
    """Lines that are also one text, so that a search need not visit each."""

    def __init__(self, lines: list[str], start: int) -> None:
        self.lines = lines
        self.start = start  # how many lines came before
        self.text = "\n".join(["", *lines, ""])

    def holds(self, cues: Iterable[str]) -> bool:
        return any(cue in self.text for cue in cues)

    def holding(self, cues: Iterable[str]) -> list[int]:
        """The indexes of the lines with any of the cues. A cue may start with a line end."""
        found = set()
        for cue in cues:
            index, counted = -1, 0
            at = self.text.find(cue)
            while at >= 0:
                index += self.text.count("\n", counted, at + 1)
                found.add(index)
                counted = self.text.index("\n", at + 1)
                at = self.text.find(cue, counted)
        return sorted(found)


def batches(pieces: Iterable[str]) -> Iterator[LineBatch]:
    """Where a batch ends depends on the text alone, not on how it arrived."""
    lines: list[str] = []
    size = start = 0
    for raw in _raw_lines(pieces):
        lines.append(line := visible(raw))
        size += len(line) + 10
        if size > _BATCH:
            yield LineBatch(_without_clock(lines), start)
            lines, size, start = [], 0, start + len(lines)
    yield LineBatch(_without_clock(lines), start)


def _without_clock(lines: list[str]) -> list[str]:
    """A program starts its own records so too, but only a service stamps nearly every line."""
    rests = [line[clock.end() :] if (clock := _CLOCK.match(line)) else None for line in lines]
    if rests.count(None) > len(lines) * (0.5 if "" in rests else 0.1):
        return lines
    return [line if rest is None else rest for line, rest in zip(lines, rests, strict=True)]


def visible(line: str) -> str:
    if "\x1b" in line:
        line = _ESCAPE.sub("", line.rpartition("\x1b[1G")[2])  # back to the first column
    if "[" in line:
        line = _SPELLED_ESCAPE.sub("", line)
    if prefix := _PREFIX.match(line):
        line = line[prefix.end() :]
    # A log copied from a web page has no-break spaces.
    return line[:MAX_LINE].replace("\xa0", " ").rstrip()


def _raw_lines(pieces: Iterable[str]) -> Iterator[str]:
    """A lone carriage return ends a line too: what follows it overwrote a progress bar."""
    rest, after_return = "", False
    for piece in pieces:
        for start in range(0, len(piece), _BATCH):
            part = piece[start : start + _BATCH]
            if after_return:
                part = part.removeprefix("\n")
            after_return = part.endswith("\r")
            *lines, rest = (rest + part.replace("\r\n", "\n").replace("\r", "\n")).split("\n")
            rest = rest[:_MAX_RAW_LINE]
            for line in lines:
                yield line[:_MAX_RAW_LINE]
    if rest:
        yield rest


_FAILURE_CUES = (
    *("FAIL", "Failed", "failed", "failing", "(fail)", "not ok", "exit code", "exited with"),
    *("error:", "Error:", "fatal", "panic"),
    *"✗✘✕✖\u00d7❌",
)
_MAX_FROM_THE_MIDDLE = 5_000  # lines
_AROUND = 12  # lines on either side of a cue


class LogExcerpt:
    """The first batch, the last two, and what surrounds the marks of failure between them."""

    def __init__(self) -> None:
        self.complete = True  # it has every line that may mark a test as failed
        self._first: list[str] = []
        self._middle: dict[int, str] = {}
        self._last: deque[LineBatch] = deque()

    def add(self, batch: LineBatch) -> None:
        if not batch.start:
            self._first = batch.lines
            return
        self._last.append(batch)
        if len(self._last) > 2:
            self._skim(self._last.popleft())

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each with its position in the log."""
        yield from enumerate(self._first, 1)
        yield from self._middle.items()
        for batch in self._last:
            yield from enumerate(batch.lines, batch.start + 1)

    def _skim(self, batch: LineBatch) -> None:
        for index in batch.holding(_FAILURE_CUES):
            if len(self._middle) >= _MAX_FROM_THE_MIDDLE:
                self.complete = False
                return
            start = max(index - _AROUND, 0)
            self._middle.update(
                enumerate(batch.lines[start : index + _AROUND], batch.start + start + 1)
            )
