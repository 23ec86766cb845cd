"""One changed file, with any choice of its segments taken back."""

import os
import stat
from collections.abc import Iterator
from functools import cached_property

from forge_analyzers.actions.trim import disk
from forge_analyzers.actions.trim.disk import Content, Rewrite
from forge_analyzers.actions.trim.missing import Trimmed
from forge_analyzers.actions.trim.plumbing import checked_out, with_attribute
from forge_analyzers.actions.trim.splice import Lines, line_up, splice
from forge_analyzers.actions.trim.users import source_of
from forge_analyzers.actions.trim.validity import faults
from forge_analyzers.base.text import decode, identifiers
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.git.change import FileChange
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.segments import Segment

_MAX_TRIES = 20  # at finding the one segment that a file cannot parse without
_WOVEN = "it is woven into the requested code; take it out by hand"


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
