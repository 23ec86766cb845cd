"""Recovering both whole sides of a patched file from the patch and one side."""

from typing import NamedTuple

from forge_analyzers.base.text import split_lines
from forge_analyzers.git.blobs import as_text, read_blobs, read_file
from forge_analyzers.git.change import FileChange, Hunk
from forge_analyzers.git.repo import Repo

# Asked for a whole id that it lacks, a partial clone would go to the network.
_SHORT_ID = 20

Sides = tuple[list[str], list[str]]


class FilePatch(NamedTuple):
    change: FileChange
    source: str | None  # the path that the patch starts from; None for a new file
    source_id: str | None  # abbreviated, from git's index line
    blocks: list[Hunk]  # with their context on both sides


def with_recovered_texts(repo: Repo | None, patches: list[FilePatch]) -> list[FileChange]:
    ids = [patch.source_id for patch in patches if patch.source and patch.source_id]
    blobs: dict[str | None, bytes | None] = {}
    if repo and ids:
        blobs.update(zip(ids, read_blobs(repo, (id[:_SHORT_ID] for id in ids)), strict=True))
    files = []
    for patch in patches:
        file = patch.change
        is_text = file.regular and file.added is not None
        if is_text and (sides := _sides(repo, patch, blobs.get(patch.source_id))):
            old, new = ("".join(f"{line}\n" for line in side) for side in sides)
            file = file._replace(old_text=old, new_text=new)
        files.append(file)
    return files


def _sides(repo: Repo | None, patch: FilePatch, blob: bytes | None) -> Sides | None:
    forward = patch.blocks
    backward = [Hunk(b.new_start, b.old_start, b.added, b.removed) for b in forward]

    def from_old(content: bytes | None) -> Sides | None:
        return _patched(content, forward)

    def from_new(content: bytes | None) -> Sides | None:
        sides = _patched(content, backward)
        return (sides[1], sides[0]) if sides else None

    if patch.source is None:
        return from_old(b"")
    if patch.change.status == "deleted":
        return from_new(b"")
    if (sides := from_old(blob)) or repo is None:
        return sides
    old_lines = sum(len(block.removed) for block in forward)
    new_lines = sum(len(block.added) for block in forward)
    # A side with no lines in the patch would fit any file.
    before = from_old(read_file(repo, patch.source)) if old_lines or not forward else None
    after = from_new(read_file(repo, patch.change.path)) if new_lines or not forward else None
    # Where lines were added at the end, the patched file fits both sides: the longer one decides.
    return (after or before) if new_lines > old_lines else (before or after)


def _patched(content: bytes | None, blocks: list[Hunk]) -> Sides | None:
    """The lines before and after; None unless each block matches at the very line that it names."""
    text = as_text(content)
    if text is None:
        return None
    old, done = split_lines(text), 0
    new: list[str] = []
    for block in blocks:
        start = block.old_start - bool(block.removed)
        end = start + len(block.removed)
        if not done <= start <= len(old) or old[start:end] != block.removed:
            return None
        new += old[done:start]
        if len(new) != block.new_start - bool(block.added):
            return None
        new += block.added
        done = end
    return old, new + old[done:]
