"""A change as plain data, whatever it was read from."""

from typing import Literal, NamedTuple

from forge_analyzers.git.history import Base

Status = Literal["added", "deleted", "modified", "renamed"]


class Hunk(NamedTuple):
    """A run of changed lines, without context. A side that is empty starts at the line before."""

    old_start: int
    new_start: int
    removed: list[str]
    added: list[str]


class FileChange(NamedTuple):
    path: str  # of a deleted file, the name that it had
    old_path: str | None  # only for a rename
    status: Status
    added: int | None  # None for a binary file, as git's "-"
    removed: int | None
    hunks: list[Hunk]
    regular: bool = True  # False for a symlink or a submodule
    old_id: str | None = None  # None where the side is absent, or only in the working tree
    new_id: str | None = None
    # Whole texts, once loaded: "" for an absent side, None for one that could not be read.
    old_text: str | None = None
    new_text: str | None = None
    unread: str | None = None  # why its lines were not compared; it then counts as binary
    has_new_mode: bool = False  # it became executable, or ceased to be


class Change(NamedTuple):
    base: Base
    files: list[FileChange]
    hunks_missing: str | None = None  # the limit that the change passed; its counts still hold
    tip: str | None = None  # the newest commit that it includes; None for a patch file
