"""Reading a change with git's diff plumbing, which ignores display settings and writes nothing."""

import os
import re
from collections.abc import Iterator

from forge_analyzers.git.base import Base
from forge_analyzers.git.change import Change, FileChange, Hunk, Status
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.scratch_index import with_untracked
from forge_analyzers.text import decode

MAX_PATCH_BYTES = 64 * 1024 * 1024

_COUNTS = ("-z", "--raw", "--numstat", "--no-abbrev", "-M")
_HUNKS = ("-p", "-U0", "--submodule=short")
_STATUS: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}
_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_C_ESCAPES = dict(zip(b'\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))


def read_worktree(repo: Repo, base: Base, *, hunks: bool = True) -> Change:
    """The working tree against `base`, untracked files included."""
    with with_untracked(repo) as view:
        return _read(view, base, ("diff-index",), (), hunks)


def read_index(repo: Repo, base: Base, *, hunks: bool = True) -> Change:
    # `git add -N` entries are in the index, but not in the commit.
    command = ("diff-index", "--cached", "--ita-invisible-in-index")
    return _read(repo, base, command, (), hunks)


def read_tree(repo: Repo, base: Base, tip: str, *, hunks: bool = True) -> Change:
    return _read(repo, base, ("diff-tree", "-r"), (tip,), hunks)


def _read(
    repo: Repo, base: Base, command: tuple[str, ...], tip: tuple[str, ...], hunks: bool
) -> Change:
    assert base.rev is not None
    options = (*_COUNTS, *(_HUNKS if hunks else ()))
    args = ("-c", "core.quotePath=true", *command, *options, base.rev, *tip, "--")
    if not hunks:
        return Change(base, parse_diff(repo.git(*args)))
    output = repo.git_capped(*args, limit=MAX_PATCH_BYTES)
    if output is None:
        limit = f"the patch is over the limit of {MAX_PATCH_BYTES >> 20} MB"
        return _read(repo, base, command, tip, hunks=False)._replace(hunks_missing=limit)
    return Change(base, parse_diff(output))


def parse_diff(output: bytes) -> list[FileChange]:
    """Reads raw records, then numstat records, then after an empty record the patch."""
    listing, _, patch = output.partition(b"\0\0")
    fields = iter(os.fsdecode(listing).removesuffix("\0").split("\0") if listing else ())
    sections = _sections(patch)
    raw: dict[str, list[str]] = {}
    files = []
    for field in fields:
        if field.startswith(":"):
            record = field[1:].split(" ")
            if record[4].startswith("R"):
                next(fields)
            raw[next(fields)] = record
            continue
        # Only numstat tells a changed file from one that was merely touched.
        added, removed, path = field.split("\t", 2)
        old_path = None
        if not path:
            old_path, path = next(fields), next(fields)
        old_mode, new_mode, old_id, new_id, status = raw[path]
        header = f"{_quoted('a/' + (old_path or path))} {_quoted('b/' + path)}".encode()
        files.append(
            FileChange(
                path,
                old_path,
                _STATUS.get(status[0], "modified"),
                None if added == "-" else int(added),
                None if removed == "-" else int(removed),
                [hunk for section in sections.get(header, ()) for hunk in _hunks(section)],
                regular={old_mode[:2], new_mode[:2]} <= {"10", "00"},
                old_id=old_id if old_id.strip("0") else None,
                new_id=new_id if new_id.strip("0") else None,
            )
        )
    return files


def _sections(patch: bytes) -> dict[bytes, list[bytes]]:
    """By header. A file that became a symlink has two sections under one header."""
    sections: dict[bytes, list[bytes]] = {}
    # With no context, content lines start with + or -, so content is never taken for a header.
    for section in (b"\n" + patch).split(b"\ndiff --git ")[1:]:
        sections.setdefault(section.partition(b"\n")[0], []).append(section)
    return sections


def _hunks(section: bytes) -> Iterator[Hunk]:
    for block in decode(section + b"\n").split("\n@@ ")[1:]:
        heading, *lines = block.split("\n")
        if header := _HUNK_HEADER.match("@@ " + heading):
            removed = [line[1:].removeprefix("\ufeff") for line in lines if line[:1] == "-"]
            added = [line[1:].removeprefix("\ufeff") for line in lines if line[:1] == "+"]
            yield Hunk(int(header[1]), int(header[2]), removed, added)


def _quoted(path: str) -> str:
    """The name as git writes it in a patch header."""
    escaped = "".join(
        f"\\{_C_ESCAPES.get(byte, f'{byte:03o}')}"
        if byte in _C_ESCAPES or not 32 <= byte < 127
        else chr(byte)
        for byte in os.fsencode(path)
    )
    return path if escaped == path else f'"{escaped}"'
