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
from forge_analyzers.lean.segments import Segment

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


class File:
    """`taken` has the numbers of the segments to take back, in this file and others."""

    def __init__(self, repo: Repo, change: FileChange, segments: list[Segment]) -> None:
        self.repo, self.change, self.segments, self.file = repo, change, segments, segments[0].file
        self.old_path = change.old_path or change.path
        self._sources: dict[str, Source] = {}

    def obstacles(self, taken: set[int]) -> Iterator[tuple[int, str]]:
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
            culprits = (
                u for u in chosen[:_MAX_TRIES] if self._parses([o for o in chosen if o is not u])
            )
            culprit = next(culprits, None)
            for segment in [culprit] if culprit else chosen:
                yield segment.number, "the file would not parse without it"

    def idle_imports(self, taken: set[int]) -> Iterator[Segment]:
        """New ones that only taken code used. In Go they would stop the build."""
        if not self._is_part(self._chosen(taken)):
            return
        new, left = self.file.new, self.trimmed(taken).source
        idle = _used(new) - _used(left)
        for segment in self.segments:
            aliases = {
                entry.alias for entry in new.imports if entry.start == segment.start == entry.end
            }
            if (
                segment.size == len(segment.new) == 1
                and aliases
                and aliases <= idle
                and segment.number not in taken
            ):
                yield segment

    def edits(self, taken: set[int], runnable: set[str] | None) -> list[Rewrite]:
        """`runnable` has the base's executable files; None where git does not track modes."""
        chosen, path = self._chosen(taken), self.change.path
        if not chosen:
            return []
        present = self._present
        if self.change.status == "added" and not self._is_part(chosen):
            return [Rewrite(path, present, None)]
        data = splice(*self._lines, chosen) if self._lines else self._old
        mode = present.mode if present else _new_file_mode()
        # A mode goes back only where it is all that changed.
        if self._is_part(chosen) or (self.old_path == path and present and present.data != data):
            return [Rewrite(path, present, Content(data, mode))]
        if runnable is not None and (self.old_path in runnable) != bool(mode & stat.S_IXUSR):
            mode = mode & ~0o111 if mode & stat.S_IXUSR else mode | (mode & 0o444) >> 2
        if self.old_path == path:
            return [Rewrite(path, present, Content(data, mode))]
        return [Rewrite(self.old_path, None, Content(data, mode)), Rewrite(path, present, None)]

    def _chosen(self, taken: set[int]) -> list[Segment]:
        return [segment for segment in self.segments if segment.number in taken]

    def _is_part(self, chosen: list[Segment]) -> bool:
        return 0 < len(chosen) < len(self.segments)

    def _text(self, chosen: list[Segment]) -> str:
        assert self._lines is not None
        return decode(splice(*self._lines, chosen))

    def _source(self, text: str) -> Source:
        if text not in self._sources:
            source = source_of(self.file.path, text) if self.file.new.parsed else Source(text)
            self._sources = {text: source}
        return self._sources[text]

    def _parses(self, chosen: list[Segment]) -> bool:
        """No worse than it does now. Code past the parser's limits cannot be vouched for."""
        text = self._text(chosen)
        if language_of(self.file.path) and not self._source(text).parsed:
            return False
        return faults(self.file.path, text) <= self._faults

    @cached_property
    def _is_filtered_apart(self) -> bool:
        """Whether a filter makes the file differ from git's view outside the changed lines."""
        if self.change.status in ("added", "deleted") or self._lines:
            return False
        return bool(with_attribute(self.repo, [self.change.path], "filter"))

    @cached_property
    def _faults(self) -> int:
        return faults(self.file.path, self._text([]))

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
        return self._present and line_up(self._old, self._present.data, self.segments)


def _used(source: Source) -> set[str]:
    lines = (line for n, line in enumerate(source.code, 1) if n not in source.import_lines)
    return set(identifiers("\n".join(lines)))


def _new_file_mode() -> int:
    umask = os.umask(0o077)  # the only way to read it
    os.umask(umask)
    return 0o666 & ~umask


def faults(path: str, text: str) -> int:
    """A count, since a grammar may not know all the syntax that a sound file uses.

    Source code has to be within the parser's limits, as a text that has an outline is.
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
