"""Findings that someone has answered for, in a place where a reviewer sees the answer.

A commit trailer:   Forge-Allow: RULE [PATH] -- reason
A comment:          forge: allow RULE -- reason
"""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.report import Hit

_TRAILER = r"(?im)^forge-allow:(.*)"
_COMMENT = r"(?i)forge: ?allow (.*)"
_COMMENT_END = ("*/", "-->")


class Waiver(NamedTuple):
    rule: str
    path: str  # a file, a folder or a glob; "" for anywhere
    reason: str  # without one, it waives nothing

    def covers(self, path: str) -> bool:
        inside = f"{path}/".startswith(self.path.rstrip("/") + "/")
        return not self.path or inside or fnmatchcase(path, self.path)


def trailer_waivers(messages: Iterable[str]) -> list[Waiver]:
    return [_waiver(text) for message in messages for text in re.findall(_TRAILER, message)]


def added_waivers(files: Iterable[ChangedFile]) -> list[Waiver]:
    """Those in the comments that a change adds."""
    places = ((file, range(line, line + 1)) for file in files for line in file.added_lines)
    return [waiver for place in places for waiver in comment_waivers(*place)]


def waiver_for(
    rule: str, hit: Hit, files: dict[str, ChangedFile], trailers: list[Waiver]
) -> Waiver | None:
    """One that gives a reason, if any does."""
    offered = [waiver for waiver in trailers if waiver.covers(hit.path)]
    places = [(files[hit.path], range(hit.line, hit.line + 1))] if hit.path in files else []
    for file, numbers in places + [(segment.file, segment.new) for segment in hit.beyond]:
        offered += comment_waivers(file, numbers)
    return max((w for w in offered if w.rule == rule), key=lambda w: bool(w.reason), default=None)


def comment_waivers(file: ChangedFile, numbers: range) -> Iterable[Waiver]:
    """On those lines, or on a comment line just above them."""
    source = file.new
    for index in range(max(numbers.start - 2, 0), min(numbers.stop - 1, len(source.lines))):
        line, code = source.lines[index], source.code[index]
        above = index + 1 not in numbers
        if found := re.search(_COMMENT, line):
            quoted = source.parsed and code[found.start()] != " "
            if not quoted and not (above and source.parsed and code.strip()):
                yield _waiver(found[1])


def _waiver(text: str) -> Waiver:
    for end in _COMMENT_END:
        text = text.strip().removesuffix(end)
    what, _, reason = f"{text} ".partition(" -- ")
    rule, _, path = what.strip().partition(" ")
    return Waiver(rule, path.strip(), reason.strip())
