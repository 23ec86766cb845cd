"""Reading a change with git's diff plumbing, which ignores display settings and writes nothing."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError, Unmeasurable
from forge_analyzers.base.text import decode
from forge_analyzers.git.change import Change, FileChange, Hunk, Status
from forge_analyzers.git.history import Base, default_base, given_base, head_base, require
from forge_analyzers.git.repo import (
    MAX_UNTRACKED_BYTES,
    SELF_CONTAINED,
    GitError,
    Repo,
    is_inside,
    list_untracked,
    nul_separated,
    quoted,
    scratch_index,
    with_untracked,
)
from forge_analyzers.git.snapshot_store import OFFLINE, object_sizes, store

MAX_PATCH_BYTES = 64 * 1024 * 1024

_COUNTS = ("-z", "--raw", "--numstat", "--no-abbrev", "-M")
_HUNKS = ("-p", "-U0", "--submodule=short")
_STATUS: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}
_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")

_NO_COPY = "forge keeps no copy of it to compare with"

_NAMES = ("linguist-generated", "linguist-vendored", "linguist-documentation", "filter")


class Selection(NamedTuple):
    """With nothing set: the working tree against the merge base with the default branch."""

    base: str | None = None
    staged: bool = False
    range: str | None = None
    patch: bytes | None = None


def read_change(
    repo: Repo | None, selection: Selection, default_branch: str | None, *, hunks: bool = True
) -> Change:
    """Raises `Unmeasurable` where history is missing. Only a patch needs no repository."""
    if selection.patch is not None:
        from forge_analyzers.git.patches import read_patch

        return read_patch(repo, selection.patch)
    assert repo is not None
    if selection.range is not None:
        start, dots, end = selection.range.replace("...", "..").partition("..")
        if not dots:
            message = f"'{selection.range}' is not a range; write A..B, as in main..HEAD"
            raise ForgeError("bad-revision", message)
        tip = require(repo, end or "HEAD")
        base = given_base(repo, start or "HEAD", tip)._replace(is_pull_request=True)
        with trusted_attributes(repo, base) as view:  # `-diff` would hide a file's lines
            return read_tree(view, base, tip, hunks=hunks)
    if selection.base is not None:
        base = given_base(repo, selection.base)
    else:
        base = head_base(repo) if selection.staged else default_base(repo, default_branch)
    return (read_index if selection.staged else read_worktree)(repo, base, hunks=hunks)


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


def uncopied_files(
    repo: Repo, command: tuple[str, ...], trees: tuple[str, ...]
) -> list[FileChange]:
    """Those that the diff command lists, whether or not it is their content that differs."""
    fields = nul_separated(repo.git(*command, "-z", "--raw", "--no-abbrev", *trees, "--"))
    listed = []
    for record, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, *ids, status = record[1:].split(" ")
        old_id, new_id = (id if id.strip("0") else None for id in ids)
        if "160000" not in (old_mode, new_mode):  # a submodule's commit is never here
            regular = "120000" not in (old_mode, new_mode)
            how = _STATUS.get(status, "modified")
            listed.append(FileChange(path, None, how, None, None, [], regular, old_id, new_id))
    named = {id for file in listed for id in (file.old_id, file.new_id) if id}
    absent = named - object_sizes(repo, named).keys()
    return [f._replace(unread=_NO_COPY) for f in listed if absent & {f.old_id, f.new_id}]


def without_paths(repo: Repo, tree: str, paths: Collection[str]) -> str:
    with scratch_index(repo) as view:
        store(view, "read-tree", tree)
        unstage(view, paths)
        return store(view, "write-tree", "--missing-ok")


def unstage(view: Repo, paths: Collection[str]) -> None:
    """From a scratch index."""
    names = os.fsencode("".join(f"{path}\0" for path in paths))
    view.git(*SELF_CONTAINED, "update-index", "-z", "--force-remove", "--stdin", stdin=names)


def untouched(repo: Repo, files: list[FileChange]) -> set[str]:
    """The paths of those that the working tree has just as the base does."""
    present = [file for file in files if not file.new_id and file.status == "modified"]
    links = [file for file in present if os.path.islink(os.path.join(repo.root, file.path))]
    plain = [file for file in present if file not in links and file.regular]
    paths = "".join(f"{quoted(file.path)}\n" for file in plain).encode()
    ids = repo.git("hash-object", "--stdin-paths", stdin=paths).decode().split() if plain else []
    for file in links:
        target = os.fsencode(os.readlink(os.path.join(repo.root, file.path)))
        ids.append(repo.git("hash-object", "--stdin", stdin=target).decode().strip())
    return {file.path for file, id in zip(plain + links, ids, strict=True) if id == file.old_id}


@contextmanager
def trusted_attributes(repo: Repo, base: Base) -> Iterator[Repo]:
    """For a pull request, a view of the repository that has only its target's attributes.

    Git takes them from the index where the working tree has none. `--attr-source` needs git 2.41.
    """
    if not base.is_pull_request:
        yield repo
        return
    import tempfile

    with tempfile.TemporaryDirectory(prefix="forge-") as empty:
        view = repo._replace(root=empty, index_file=os.path.join(empty, "index"))
        view.git(*SELF_CONTAINED, "read-tree", base.target or base.rev or "HEAD")
        yield view


def read_attributes(repo: Repo, base: Base, paths: list[str]) -> dict[str, dict[str, str]]:
    """By path, the attributes that are specified: "set", "unset" or a value."""
    paths = [path for path in paths if is_inside(path)]
    if not paths:
        return {}
    stdin = os.fsencode("".join(f"{path}\0" for path in paths))
    with trusted_attributes(repo, base) as view:
        fields = nul_separated(view.git("check-attr", "-z", "--stdin", *_NAMES, stdin=stdin))
    found: dict[str, dict[str, str]] = {}
    for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        if value != "unspecified":
            found.setdefault(path, {})[name] = value
    return found
