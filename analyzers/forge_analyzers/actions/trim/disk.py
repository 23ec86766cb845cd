"""Files as bytes and modes: read and written in the working tree, and made into a patch."""

import os
import posixpath
import shutil
import stat
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from forge_analyzers.git.files import is_reached_directly
from forge_analyzers.git.repo import (
    Repo,
    nul_joined,
    nul_separated,
    quoted,
    scratch_index,
)
from forge_analyzers.git.snapshot_store import store

_CONVERSIONS = ("filter", "ident", "working-tree-encoding")


class Content(NamedTuple):
    data: bytes
    mode: int  # the permission bits


class Rewrite(NamedTuple):
    path: str
    before: Content | None  # None where there is no file
    after: Content | None


def _folders_of(path: str) -> list[str]:
    """Outermost first."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def is_plain(root: str, path: str) -> bool:
    """Whether it names a regular file of the working tree, or a free place for one."""
    if not is_reached_directly(root, path):
        return False
    location = os.path.join(root, path)
    folders = [os.path.join(root, folder) for folder in _folders_of(path)]
    if any(os.path.lexists(folder) and not os.path.isdir(folder) for folder in folders):
        return False
    return os.path.isfile(location) or not os.path.lexists(location)


def read(root: str, path: str) -> Content | None:
    try:
        with open(os.path.join(root, path), "rb") as file:
            return Content(file.read(), stat.S_IMODE(os.fstat(file.fileno()).st_mode))
    except FileNotFoundError:
        return None


def write(location: str, content: Content, draft_name: str, owner: Sequence[int] = ()) -> None:
    """All or nothing, and on the disk when it returns. `owner` is for a file that is not there.

    The caller names the draft, so that it can clear away one that a kill left behind.
    """
    draft, exists = os.path.join(os.path.dirname(location), draft_name), os.path.exists(location)
    owner = owner_of(location) if exists else owner
    try:
        with open(draft, "xb") as file:
            _give(draft, owner)
            os.chmod(draft, content.mode)
            file.write(content.data)
            file.flush()
            os.fsync(file.fileno())
        if exists and owner_of(draft) != owner:  # another user's file stays theirs only in place
            shutil.copyfile(draft, location)
        else:
            os.replace(draft, location)
    finally:
        discard(draft)


def owner_of(location: str) -> tuple[int, int]:
    status = os.stat(location)
    return status.st_uid, status.st_gid


def _give(location: str, owner: Sequence[int]) -> None:
    if owner and sys.platform != "win32":
        with suppress(OSError):  # only root may give a file away
            os.chown(location, owner[0], owner[1])


def discard(location: str) -> None:
    if os.path.lexists(location):
        os.remove(location)


def folder_modes(root: str, paths: Collection[str]) -> dict[str, int]:
    """The modes of the existing folders around these files."""
    places = {folder: os.path.join(root, folder) for path in paths for folder in _folders_of(path)}
    return {f: stat.S_IMODE(os.stat(at).st_mode) for f, at in places.items() if os.path.isdir(at)}


def make_folders(root: str, path: str, modes: Mapping[str, int]) -> None:
    for folder in _folders_of(path):
        if not os.path.isdir(location := os.path.join(root, folder)):
            os.mkdir(location, modes.get(folder, 0o777))
            _give(location, owner_of(os.path.dirname(location)))
            if folder in modes:  # the umask has had its say
                os.chmod(location, modes[folder])


def prune_folders(root: str, path: str, spared: Collection[str]) -> None:
    """Removes the empty folders around a file, apart from the one that the user is in."""
    while (path := posixpath.dirname(path)) and path not in spared:
        if os.path.isdir(location := os.path.join(root, path)):
            if os.listdir(location) or os.path.samefile(location, os.curdir):
                return
            os.rmdir(location)


def tracks_modes(repo: Repo) -> bool:
    """False on a file system that has no executable bit."""
    return repo.ask("config", "--type=bool", "core.fileMode") != "false"


def executables(repo: Repo, rev: str) -> set[str]:
    entries = nul_separated(repo.git("ls-tree", "-r", "-z", rev))
    return {entry.partition("\t")[2] for entry in entries if entry.startswith("100755")}


def checked_out(repo: Repo, blob: str, path: str) -> bytes:
    return repo.git("cat-file", "--filters", f"--path={path}", blob)


def with_attribute(repo: Repo, paths: list[str], *names: str) -> set[str]:
    listing = nul_joined(paths)
    fields = nul_separated(repo.git("check-attr", "-z", "--stdin", *names, stdin=listing))
    values = zip(fields[::3], fields[2::3], strict=True)
    return {path for path, value in values if value not in ("unspecified", "unset")}


def patch_of(repo: Repo, edits: list[Rewrite]) -> bytes:
    """The patch from the trimmed files to the present ones."""
    if not edits:
        return b""
    # `git apply` runs a file through these conversions first, but it respects a patch's own CRLFs.
    converted = with_attribute(repo, [edit.path for edit in edits], *_CONVERSIONS)
    trimmed = _tree(repo, {edit.path: edit.after for edit in edits if edit.after}, converted)
    present = _tree(repo, {edit.path: edit.before for edit in edits if edit.before}, converted)
    return repo.git("diff-tree", "-p", "--binary", "-M", trimmed, present, "--")


def _tree(repo: Repo, files: dict[str, Content], converted: set[str]) -> str:
    with scratch_index(repo) as view:
        copies = {path: f"{view.index_file}.{number}" for number, path in enumerate(files)}
        for path, copy in copies.items():
            with open(copy, "wb") as file:
                file.write(files[path].data)
        names = "".join(f"{quoted(copy)}\n" for copy in copies.values()).encode()
        raw = store(view, "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names)
        blobs = dict(zip(files, raw.split(), strict=True))
        for path in converted & files.keys():
            blobs[path] = store(view, "hash-object", "-w", f"--path={path}", copies[path])
        entries = "".join(
            f"{100755 if content.mode & stat.S_IXUSR else 100644} {blobs[path]}\t{path}\0"
            for path, content in files.items()
        )
        store(view, "read-tree", "--empty")
        store(view, "update-index", "-z", "--index-info", stdin=os.fsencode(entries))
        return store(view, "write-tree")
