"""One changed file with some of its segments taken back, and every other byte as it is."""

import codecs
import json
import os
import re
import stat
import warnings
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from forge_analyzers.actions.trim import disk
from forge_analyzers.actions.trim.disk import Content, Rewrite, checked_out, with_attribute
from forge_analyzers.actions.trim.references import Trimmed, source_of
from forge_analyzers.base.text import decode, identifiers, read_toml
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.code.syntax.tree import count_errors
from forge_analyzers.git.change import FileChange
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.segments import Segment, lines_of

_MARKS = {
    codecs.BOM_UTF8: "latin-1",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}

_MAX_TRIES = 20  # at finding the one segment that a file cannot parse without
_WOVEN = "it is woven into the requested code; take it out by hand"


class Lines(NamedTuple):
    mark: bytes
    # Latin-1 gives each byte a character of its own, so it carries any 8-bit encoding unchanged.
    codec: str
    lines: list[str]  # with their ends

    @property
    def ending(self) -> str | None:
        """The line end that all lines have, if they agree."""
        ends = {"\r\n" if line[-2:] == "\r\n" else "\n" for line in self.lines if line[-1] == "\n"}
        return ends.pop() if len(ends) == 1 else None


def _line_up(old: bytes, new: bytes, segments: list[Segment]) -> tuple[Lines, Lines] | None:
    """Both versions as lines; None if they differ outside the segments, so cannot be spliced."""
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


def _splice(old: Lines, new: Lines, segments: Collection[Segment]) -> bytes:
    """`new`, with the old lines of `segments`, which are in the file's order."""
    # With autocrlf, the file on disk need not have the line ends that a checkout would give it.
    some_lines_stay = sum(len(segment.new) for segment in segments) < len(new.lines)
    ending = new.ending if old.ending and some_lines_stay else None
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


class File:
    """A changed file. `taken` has the numbers of the segments to take back, in any file."""

    def __init__(self, repo: Repo, change: FileChange, segments: list[Segment]) -> None:
        self.repo, self.change, self.segments, self.file = repo, change, segments, segments[0].file
        self.old_path = change.old_path or change.path
        self._sources: dict[str, Source] = {}

    def obstacles(self, taken: set[int]) -> Iterator[tuple[int, str]]:
        """The segments that cannot be taken out of this file safely, and why."""
        chosen = self._chosen(taken)
        if not chosen:
            return
        root, status = self.repo.root, self.change.status
        paths = (self.change.path, self.old_path)
        if not (self.change.regular and all(disk.is_plain(root, path) for path in paths)):
            why = "it is not a regular file, or lies behind a symlink"
        elif self.change.unread:
            why = self.change.unread
        elif self._is_filtered_apart:
            why = "a git filter hides some of its content, which a trim would lose"
        elif not self._is_part(chosen) and status in ("deleted", "renamed"):
            taken_up = os.path.lexists(os.path.join(root, self.old_path))
            why = f"another file is at {self.old_path}" if taken_up else ""
        elif self._is_part(chosen) and not self._lines:
            why = "the file cannot be divided, and part of it stays"
        else:
            why = ""
        yield from ((segment.number, why) for segment in chosen if why)
        yield from ((segment.number, _WOVEN) for segment in chosen if segment.woven and not why)

    def trimmed(self, taken: set[int]) -> Trimmed:
        chosen = self._chosen(taken)
        staying = [segment for segment in self.segments if segment.number not in taken]
        if not (chosen and staying):
            return Trimmed(self.file, staying, chosen, self.file.old if chosen else self.file.new)
        return Trimmed(self.file, staying, chosen, self._source(self._text(chosen)))

    def breakages(self, taken: set[int]) -> Iterator[tuple[int, str]]:
        chosen = self._chosen(taken)
        if self._is_part(chosen) and not self._parses(chosen):
            for segment in self._culprits(chosen):
                yield segment.number, "the file would not parse without it"

    def idle_imports(self, taken: set[int]) -> Iterator[Segment]:
        """The new imports that only taken code used. In Go they would stop the build."""
        if not self._is_part(self._chosen(taken)):
            return
        new, left = self.file.new, self.trimmed(taken).source
        idle = _used(new) - _used(left)
        for segment in self.segments:
            if segment.number in taken or not segment.size == len(segment.new) == 1:
                continue
            bound = {i.alias for i in new.imports if i.start == segment.start == i.end}
            if bound and bound <= idle:
                yield segment

    def idle_blanks(self, taken: set[int]) -> Iterator[Segment]:
        """New blank lines that only set taken code apart, which a reviewer does not name."""
        runs = self._chosen(taken)
        if not self._is_part(runs):
            return
        blanks = [s for s in self.segments if s.new and not s.old and s.number not in taken]
        blanks = [s for s in blanks if not "".join(lines_of(self.file.new.lines, s.new)).strip()]
        above, below = {s.new.stop: s for s in blanks}, {s.new.start: s for s in blanks}
        for run in runs:  # with blank lines on both sides, one lot sets apart what stays
            if run.new and (blank := above.get(run.new.start) or below.get(run.new.stop)):
                yield blank

    def edits(self, taken: set[int], runnable: set[str] | None) -> list[Rewrite]:
        """`runnable` has the base's executable files; None where git does not track modes."""
        chosen, path = self._chosen(taken), self.change.path
        if not chosen:
            return []
        present = self._present
        if self.change.status == "added" and not self._is_part(chosen):
            return [Rewrite(path, present, None)]
        data = _splice(*self._lines, chosen) if self._lines else self._old
        mode = present.mode if present else _new_file_mode()
        # A mode goes back only where it is all that changed.
        if self._is_part(chosen) or (self.old_path == path and present and present.data != data):
            return [Rewrite(path, present, Content(data, mode))]
        if runnable is not None and (self.old_path in runnable) != bool(mode & stat.S_IXUSR):
            mode = mode & ~0o111 if mode & stat.S_IXUSR else mode | (mode & 0o444) >> 2
        if self.old_path == path:
            return [Rewrite(path, present, Content(data, mode))]
        return [Rewrite(self.old_path, None, Content(data, mode)), Rewrite(path, present, None)]

    def _culprits(self, chosen: list[Segment]) -> list[Segment]:
        """The one segment without which the file does not parse, or else all of them."""
        for suspect in chosen[:_MAX_TRIES]:
            if self._parses([segment for segment in chosen if segment is not suspect]):
                return [suspect]
        return chosen

    def _chosen(self, taken: set[int]) -> list[Segment]:
        return [segment for segment in self.segments if segment.number in taken]

    def _is_part(self, chosen: list[Segment]) -> bool:
        return 0 < len(chosen) < len(self.segments)

    def _text(self, chosen: list[Segment]) -> str:
        assert self._lines is not None
        return decode(_splice(*self._lines, chosen))

    def _source(self, text: str) -> Source:
        if text not in self._sources:
            source = source_of(self.file.path, text) if self.file.new.parsed else Source(text)
            self._sources = {text: source}
        return self._sources[text]

    def _parses(self, chosen: list[Segment]) -> bool:
        """Whether the file would parse no worse than now. Past the parser's limits, it does not."""
        text = self._text(chosen)
        if language_of(self.file.path) and not self._source(text).parsed:
            return False
        return _syntax_errors(self.file.path, text) <= self._errors_now

    @cached_property
    def _is_filtered_apart(self) -> bool:
        """Whether a filter makes the file differ from git's view outside the changed lines."""
        if self.change.status in ("added", "deleted") or self._lines:
            return False
        return bool(with_attribute(self.repo, [self.change.path], "filter"))

    @cached_property
    def _errors_now(self) -> int:
        return _syntax_errors(self.file.path, self._text([]))

    @cached_property
    def _present(self) -> Content | None:
        return disk.read(self.repo.root, self.change.path)

    @cached_property
    def _old(self) -> bytes:
        blob = self.change.old_id
        return checked_out(self.repo, blob, self.old_path) if blob else b""

    @cached_property
    def _lines(self) -> tuple[Lines, Lines] | None:
        if self.file.language.source_view:  # its segments are not lines of the stored file
            return None
        return self._present and _line_up(self._old, self._present.data, self.segments)


def _used(source: Source) -> set[str]:
    lines = (line for n, line in enumerate(source.code, 1) if n not in source.import_lines)
    return set(identifiers("\n".join(lines)))


def _new_file_mode() -> int:
    umask = os.umask(0o077)  # the only way to read it
    os.umask(umask)
    return 0o666 & ~umask


def _syntax_errors(path: str, text: str) -> int:
    """How many syntax errors a text has: a grammar may not know all that a sound file uses.

    Source code has to be within the parser's limits.
    """
    language = language_of(path)
    errors = count_errors(text, language) if language else 0
    try:
        if path.endswith((".json", ".toml")):
            (json.loads if path.endswith(".json") else read_toml)(text)
        elif language and language.syntax.strict_parser:
            with warnings.catch_warnings(action="ignore"):
                language.syntax.strict_parser(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        errors += 1
    return errors
