"""Reading a change from a unified diff: git's, a mailed commit, or that of plain `diff -u`."""

import posixpath
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from unidiff import patch as unidiff
from unidiff.errors import UnidiffParseError

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import clip, decode, split_lines
from forge_analyzers.git.change import Change, FileChange, Hunk, Status
from forge_analyzers.git.files import as_text, read_blobs, read_file
from forge_analyzers.git.history import Base
from forge_analyzers.git.repo import Repo, unquoted

MAX_LINE_NUMBER = 2_000_000
MAX_HEADER_CHARACTERS = 2000

# A line of a hunk starts with a space or a sign, so content never matches these.
_GIT_HEADER = re.compile(r"^diff --git ", re.MULTILINE)
_MAIL_START = re.compile(r"^From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001$", re.MULTILINE)
_MERGE_HEADER = re.compile(r"^diff --(?:cc|combined) ", re.MULTILINE)
_LONG_HEADER = re.compile(
    rf"^(?:diff --git|Binary files?) .{{{MAX_HEADER_CHARACTERS}}}", re.MULTILINE
)
_HEADER_FIELD = re.compile(
    r"(index|(?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)"
    r"|(?:dis)?similarity index|---|\+\+\+|Binary files|GIT binary) (.*)\n"
)
_BLOB_IDS = re.compile(r"([0-9a-f]+)\.\.([0-9a-f]+) ?(\d*)")
_EPOCH = ("1970-01-01", "1969-12-31")  # how `diff -N` dates a file that is absent

ABSENT = "/dev/null"

# Asked for a whole id that it lacks, a partial clone would go to the network.
_SHORT_ID = 20

Sides = tuple[list[str], list[str]]


class FilePatch(NamedTuple):
    change: FileChange
    source: str | None  # the path that the patch starts from; None for a new file
    source_id: str | None  # abbreviated, from git's index line
    blocks: list[Hunk]  # with their context on both sides


def read_patch(repo: Repo | None, patch: bytes) -> Change:
    """Whole texts are filled in where the repository has a file that the patch fits."""
    text = decode(patch)
    if _MERGE_HEADER.search(text):
        raise _bad("it is a merge's combined diff", "make it with `git diff A B`")
    if _LONG_HEADER.search(text):
        raise _bad(f"a file's header is over the limit of {MAX_HEADER_CHARACTERS:,} characters")
    patches = [file for mail in _MAIL_START.split(text) for file in _file_patches(mail)]
    if not patches and text.strip():
        raise _bad("it holds no unified diff")
    return Change(Base(None, "a patch file"), _one_per_path(_with_recovered_texts(repo, patches)))


def _file_patches(text: str) -> Iterator[FilePatch]:
    before, *sections = _GIT_HEADER.split(text.removesuffix("\n") + "\n")
    # Prose above git's first header is a commit message, whatever it quotes.
    if not sections or before.startswith(("--- ", "diff ", "Index: ")):
        yield from map(_plain_file, _parse(before))
    for section in sections:
        yield from _git_section(section)


def _git_section(section: str) -> Iterator[FilePatch]:
    """unidiff misreads names with spaces or quotes in git's header, so it gets only the hunks."""
    names, _, rest = section.partition("\n")
    fields, position = {}, 0
    while "+++" not in fields and (field := _HEADER_FIELD.match(rest, position)):
        fields[field[1]], position = field[2], field.end()
    old, new = _header_names(names)
    path = path_of(old, new)
    hunks: list[unidiff.Hunk] = []
    following: list[unidiff.PatchedFile] = []
    if "+++" in fields:
        hunks, *following = _parse(f"--- {old!a}\n+++ {new!a}\n{rest[position:]}", path)
    elif rest.startswith("@@", position) or not _needs_no_hunks(fields):
        raise _bad(f"the part for {path} is incomplete")
    yield _git_file(path, fields, hunks)
    yield from map(_plain_file, following)


def _needs_no_hunks(fields: dict[str, str]) -> bool:
    if "Binary files" in fields or "GIT binary" in fields:
        return True
    empty_file = "new file mode" in fields or "deleted file mode" in fields
    return "---" not in fields and (empty_file or (bool(fields) and "index" not in fields))


def _git_file(path: str, fields: dict[str, str], hunks: list[unidiff.Hunk]) -> FilePatch:
    source = unquoted(fields.get("rename from") or fields.get("copy from") or "") or path
    path = unquoted(fields.get("rename to") or fields.get("copy to") or "") or path
    created = "new file mode" in fields or fields.get("---") == ABSENT
    status: Status = "modified"
    if created or "copy to" in fields:
        status = "added"
    elif "deleted file mode" in fields or fields.get("+++") == ABSENT:
        status = "deleted"
    elif source != path:
        status = "renamed"
    ids = _BLOB_IDS.match(fields.get("index", ""))
    modes = [mode for name, mode in fields.items() if name.endswith("mode")]
    if ids and ids[3]:
        modes.append(ids[3])
    change = _change(path, status, hunks, "Binary files" in fields or "GIT binary" in fields)
    change = change._replace(
        old_path=source if status == "renamed" else None,
        regular=all(mode.startswith("10") for mode in modes),
    )
    return FilePatch(change, None if created else source, ids[1] if ids else None, _blocks(hunks))


def _plain_file(file: unidiff.PatchedFile) -> FilePatch:
    old, new = unquoted(file.source_file), unquoted(file.target_file)
    path = path_of(old, new)
    status: Status = "modified"
    if old == ABSENT or ((file.source_timestamp or "").startswith(_EPOCH) and file.is_added_file):
        status = "added"
    if new == ABSENT or ((file.target_timestamp or "").startswith(_EPOCH) and file.is_removed_file):
        status = "deleted"
    change = _change(path, status, file, file.is_binary_file)
    return FilePatch(change, None if status == "added" else path, None, _blocks(file))


def _parse(text: str, path: str | None = None) -> list[unidiff.PatchedFile]:
    try:
        files = list(unidiff.PatchSet(text))
    except (UnidiffParseError, ValueError) as error:
        part = f"the part for {path}" if path else "it"
        raise _bad(f"{part} is damaged ({clip(str(error), 80)})") from error
    lines = text.split("\n")
    for file in files:
        name = path or path_of(unquoted(file.source_file), unquoted(file.target_file))
        if not file and not file.is_binary_file:
            raise _bad(f"the part for {name} is incomplete")
        for hunk in file:
            if max(hunk.source_start, hunk.target_start) > MAX_LINE_NUMBER:
                raise _bad(f"a line number in {name} is over the limit of {MAX_LINE_NUMBER:,}")
            if _overruns(hunk, lines):
                raise _bad(f"a hunk in {name} has more lines than its header says")
    return files


def _overruns(hunk: unidiff.Hunk, lines: list[str]) -> bool:
    """unidiff drops such lines without a word."""
    end = max((line.diff_line_no or 0 for line in hunk), default=len(lines))
    after = lines[end] if end < len(lines) else ""
    return after.startswith(("+", "-")) and not after.startswith("--")


def _change(path: str, status: Status, hunks: list[unidiff.Hunk], binary: bool) -> FileChange:
    if not path or "\0" in path:
        raise _bad("a file in it has no usable name")
    runs = [run for hunk in hunks for run in _runs(hunk)]
    added = None if binary else sum(len(run.added) for run in runs)
    removed = None if binary else sum(len(run.removed) for run in runs)
    return FileChange(path, None, status, added, removed, runs)


def _runs(hunk: unidiff.Hunk) -> Iterator[Hunk]:
    old_before = hunk.source_start - bool(hunk.source_length)
    new_before = hunk.target_start - bool(hunk.target_length)
    for is_context, group in groupby(hunk, lambda line: line.is_context):
        lines = list(group)
        removed = [_content(line) for line in lines if line.is_removed or is_context]
        added = [_content(line) for line in lines if line.is_added or is_context]
        if not is_context and (removed or added):
            yield Hunk(old_before + bool(removed), new_before + bool(added), removed, added)
        old_before += len(removed)
        new_before += len(added)


def _blocks(hunks: list[unidiff.Hunk]) -> list[Hunk]:
    return [
        Hunk(
            hunk.source_start,
            hunk.target_start,
            [_content(line) for line in hunk.source_lines()],
            [_content(line) for line in hunk.target_lines()],
        )
        for hunk in hunks
    ]


def _content(line: unidiff.Line) -> str:
    return line.value.removesuffix("\n").removesuffix("\r").removeprefix("\ufeff")


def _one_per_path(files: list[FileChange]) -> list[FileChange]:
    by_path: dict[str, FileChange] = {}
    for file in files:
        if first := by_path.get(file.path):
            # Git writes a change between file and symlink as a deletion and an addition.
            if (first.status, file.status) != ("deleted", "added"):
                cause = f"it changes {file.path} more than once, as a series of commits does"
                raise _bad(cause, "use --range A..B, or make one patch with `git diff A...B`")
            file = file._replace(
                status="modified",
                added=None if first.removed is None else file.added,
                removed=None if file.added is None else first.removed,
                hunks=first.hunks + file.hunks,
                regular=first.regular and file.regular,
                old_text=first.old_text,
            )
        by_path[file.path] = file
    return list(by_path.values())


def _bad(
    cause: str, remedy: str = "make it again with `git diff --no-color` or `diff -u`"
) -> ForgeError:
    return ForgeError("bad-patch", f"cannot read the patch: {cause}; {remedy}")


def _header_names(names: str) -> tuple[str, str]:
    """The two names after `diff --git`, each of which may hold spaces."""
    names = names.strip()
    pairs = [
        (unquoted(names[:at]), unquoted(names[at + 1 :]))
        for at, character in enumerate(names)
        if character == " "
    ]
    alike = (pair for pair in pairs if _tail(pair[0]) == _tail(pair[1]))
    prefixed = (pair for pair in pairs if pair[1].startswith("b/"))
    return next(alike, None) or next(prefixed, None) or (pairs[0] if pairs else (names, names))


def path_of(old: str, new: str) -> str:
    """The one file that a patch's two names stand for."""
    if ABSENT in (old, new):
        path = old.removeprefix("a/") if new == ABSENT else new.removeprefix("b/")
    elif old != new and _tail(old) == _tail(new) and "/" in old and "/" in new:
        path = _tail(new)
    else:
        if old.startswith("a/") and new.startswith("b/"):
            old, new = _tail(old), _tail(new)
        # Of `x.py` and `x.py.new`, or `x.py.orig` and `x.py`, the shorter is the real one.
        path = old if new.startswith(old) else new
    return posixpath.normpath(path) if path else path


def _tail(name: str) -> str:
    return name.split("/", 1)[-1]


def _with_recovered_texts(repo: Repo | None, patches: list[FilePatch]) -> list[FileChange]:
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
