"""Reading a change with git's diff plumbing, which ignores display settings and writes nothing."""

import os
import re
from collections.abc import Iterator, Mapping

from forge_analyzers.base.errors import Unmeasurable
from forge_analyzers.base.text import decode
from forge_analyzers.git.base import Base
from forge_analyzers.git.change import Change, FileChange, Hunk, Status
from forge_analyzers.git.patch_names import quoted
from forge_analyzers.git.repo import GitError, Repo
from forge_analyzers.git.scratch_index import (
    MAX_UNTRACKED_BYTES,
    list_untracked,
    scratch_index,
    with_untracked,
)
from forge_analyzers.git.snapshot_store import OFFLINE
from forge_analyzers.git.uncopied import uncopied_files, unstage, untouched, without_paths

MAX_PATCH_BYTES = 64 * 1024 * 1024

_COUNTS = ("-z", "--raw", "--numstat", "--no-abbrev", "-M")
_HUNKS = ("-p", "-U0", "--submodule=short")
_STATUS: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}
_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


def read_worktree(repo: Repo, base: Base, *, hunks: bool = True) -> Change:
    """The working tree against `base`, untracked files included."""
    untracked, huge = list_untracked(repo)
    with with_untracked(repo, untracked) as view:
        change = _read(view, base, ("diff-index",), (), hunks)
    # Looking for renames, git gives new files ids under which it has stored nothing.
    files = [
        file._replace(new_id=None)
        if file.status != "modified" and os.path.isfile(os.path.join(repo.root, file.path))
        else file
        for file in change.files
    ]
    return change._replace(files=_with_huge(files, huge) if huge else files)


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
    trees = (base.rev, *tip)
    try:
        files, limit = _diff(repo, command, trees, hunks, OFFLINE if base.is_snapshot else None)
    except GitError:
        if not base.is_snapshot:
            raise
        files, limit = _diff_around_uncopied(repo, command, trees, hunks)
    return Change(base, files, limit, tip[0] if tip else "HEAD")


def _diff_around_uncopied(
    repo: Repo, command: tuple[str, ...], trees: tuple[str, ...], hunks: bool
) -> tuple[list[FileChange], str | None]:
    uncopied = uncopied_files(repo, command, trees)
    paths = {file.path for file in uncopied}
    rest = tuple(without_paths(repo, tree, paths) for tree in trees)
    with scratch_index(repo) as view:
        unstage(view, paths)
        files, limit = _diff(view, command, rest, hunks)
    same = untouched(repo, uncopied)
    return _in_order([*files, *(file for file in uncopied if file.path not in same)]), limit


def _diff(
    repo: Repo,
    command: tuple[str, ...],
    trees: tuple[str, ...],
    hunks: bool,
    env: Mapping[str, str] | None = None,
) -> tuple[list[FileChange], str | None]:
    """The files, and the limit for which they have no hunks."""
    options = (*_COUNTS, *(_HUNKS if hunks else ()))
    args = ("-c", "core.quotePath=true", *command, *options, *trees, "--")
    if not hunks:
        return _changed(repo, repo.git(*args, env=env)), None
    output = repo.git_capped(*args, limit=MAX_PATCH_BYTES, env=env)
    if output is None:
        limit = f"the patch is over the limit of {MAX_PATCH_BYTES >> 20} MB"
        return _diff(repo, command, trees, hunks=False, env=env)[0], limit
    return _changed(repo, output), None


def _changed(repo: Repo, output: bytes) -> list[FileChange]:
    """Numstat leaves out a text file that was merely touched, but not a binary one."""
    entries = list(_parse(output))
    touched = untouched(repo, [f for f, in_place in entries if in_place and f.added is None])
    return [file for file, _ in entries if file.path not in touched]


def _with_huge(files: list[FileChange], huge: list[str]) -> list[FileChange]:
    """Git was not shown these, and so takes one that the base has for deleted."""
    old_ids = {file.path: file.old_id for file in files if file.path in huge}
    why = f"it is untracked, and over the limit of {MAX_UNTRACKED_BYTES >> 20} MB"
    files = [file for file in files if file.path not in huge]
    for path in huge:
        status: Status = "modified" if path in old_ids else "added"
        unread = FileChange(path, None, status, None, None, [], unread=why)
        files.append(unread._replace(old_id=old_ids.get(path)))
    return _in_order(files)


def _in_order(files: list[FileChange]) -> list[FileChange]:
    return sorted(files, key=lambda file: os.fsencode(file.path))


def _parse(output: bytes) -> Iterator[tuple[FileChange, bool]]:
    """Each file, and whether it kept its name and mode.

    Git prints raw records, then numstat records, then after an empty record the patch.
    """
    listing, _, patch = output.partition(b"\0\0")
    fields = iter(os.fsdecode(listing).removesuffix("\0").split("\0") if listing else ())
    sections = _sections(patch)
    raw: dict[str, list[str]] = {}
    for field in fields:
        if field.startswith(":"):
            record = field[1:].split(" ")
            if record[4].startswith("R"):
                next(fields)
            raw[next(fields)] = record
            continue
        added, removed, path = field.split("\t", 2)
        old_path = None
        if not path:
            old_path, path = next(fields), next(fields)
        old_mode, new_mode, old_id, new_id, status = raw[path]
        if status == "U":
            raise Unmeasurable(f"{path} has an unresolved conflict", "resolve it and `git add` it")
        header = f"{quoted('a/' + (old_path or path))} {quoted('b/' + path)}".encode()
        file = FileChange(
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
        yield file, status == "M" and old_mode == new_mode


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
