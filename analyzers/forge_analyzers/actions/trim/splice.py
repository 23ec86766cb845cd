"""A file with some of its segments taken back, and every other byte as it is."""

import codecs
import re
from collections.abc import Collection
from typing import NamedTuple

from forge_analyzers.lean.segments import Segment

_MARKS = {
    codecs.BOM_UTF8: "latin-1",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Lines(NamedTuple):
    mark: bytes
    # Latin-1 gives each byte a character of its own, so it carries any 8-bit encoding unchanged.
    codec: str
    lines: list[str]  # with their ends

    @property
    def ending(self) -> str | None:
        """None unless all lines agree."""
        ends = {"\r\n" if line[-2:] == "\r\n" else "\n" for line in self.lines if line[-1] == "\n"}
        return ends.pop() if len(ends) == 1 else None


def line_up(old: bytes, new: bytes, segments: list[Segment]) -> tuple[Lines, Lines] | None:
    """None where the segments do not map one to the other, so the file cannot be divided."""
    try:
        sides = _lines(old), _lines(new)
    except UnicodeDecodeError:
        return None
    removed = {number for segment in segments for number in segment.old}
    added = {number for segment in segments for number in segment.new}
    untouched = [
        [line.rstrip("\r\n") for number, line in enumerate(side.lines, 1) if number not in changed]
        for side, changed in zip(sides, (removed, added), strict=True)
    ]
    same_codec = not old or sides[0].codec == sides[1].codec
    return sides if same_codec and untouched[0] == untouched[1] else None


def splice(old: Lines, new: Lines, segments: Collection[Segment]) -> bytes:
    """`new`, with the old lines of `segments`, which are in the file's order."""
    # With autocrlf, the file on disk need not have the line ends that a checkout would give it.
    ending = (
        new.ending if old.ending and sum(len(u.new) for u in segments) < len(new.lines) else None
    )
    lines: list[str] = []
    position = 0
    for segment in segments:
        restored = old.lines[segment.old.start - 1 : segment.old.stop - 1]
        lines += new.lines[position : segment.new.start - 1]
        lines += [re.sub(r"\r?\n", ending, line) for line in restored] if ending else restored
        position = segment.new.stop - 1
    lines += new.lines[position:]
    # A last line that had no end may no longer be the last.
    ended = [line if line[-1] == "\n" else line + (new.ending or "\n") for line in lines[:-1]]
    mark = old.mark if any(1 in segment.old for segment in segments) else new.mark
    return mark + "".join(ended + lines[-1:]).encode(new.codec, "surrogatepass")


def _lines(data: bytes) -> Lines:
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    codec = _MARKS.get(mark, "latin-1")
    text = data[len(mark) :].decode(codec, "surrogatepass")
    return Lines(mark, codec, re.findall(r"[^\n]++\n?|\n", text))
