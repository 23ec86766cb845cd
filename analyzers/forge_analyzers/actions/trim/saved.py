"""Trims, saved before they are made, and undone newest first.

Each file is replaced in one step, and a record holds both of its versions. So after a kill at any
moment every file is one of the two, and undoing needs no note of how far the work had come.
"""

import json
import os
import shutil
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from forge_analyzers.actions.trim import disk
from forge_analyzers.actions.trim.disk import Content, Rewrite, patch_of, tracks_modes
from forge_analyzers.base.errors import Conflict, ForgeError
from forge_analyzers.base.state import locked, make_folder, replace_file, state_folder
from forge_analyzers.base.text import listed, start_of_file
from forge_analyzers.git.files import merge_contents
from forge_analyzers.git.repo import GitError, Repo, is_inside

FORMAT = 1

_LOCK_SECONDS = 30
_POINTER = "folder"  # a file that names the folder of a linked worktree's trims
_PRIVATE = 0o600  # a record may hold files that only their owner could read


class Undone(NamedTuple):
    files: list[str]
    earlier: int  # trims that are still saved


class _PartlyUndone(ForgeError):
    exit_code = Conflict.exit_code


class _Record(NamedTuple):
    edits: list[Rewrite]
    folders: dict[str, int]  # those that were there before, with their modes
    token: int
    owners: dict[str, tuple[int, int]]  # the user and group of the files that were there

    @property
    def draft(self) -> str:
        return f".forge-trim-{self.token:x}.tmp"


def apply(repo: Repo, edits: list[Rewrite], patch: bytes) -> str:
    """Saves the trim, then makes it. Gives the path of the saved patch."""
    with _locked(repo) as folder:
        modes = tracks_modes(repo)
        if changed := [e.path for e in edits if not _holds(repo, e.path, modes, e.before)]:
            raise Conflict(f"{listed(changed)} changed while forge was reading; run it again")
        folders = disk.folder_modes(repo.root, [edit.path for edit in edits])
        owners = {e.path: disk.owner_of(os.path.join(repo.root, e.path)) for e in edits if e.before}
        record = _Record(edits, folders, int.from_bytes(os.urandom(4)), owners)
        stem = _next_stem(folder)
        _save(stem, record, patch)
        with _resumable():
            for edit in edits:
                _put(repo, record, edit.path, edit.after)
                disk.prune_folders(repo.root, edit.path, spared=())
        return f"{stem}.patch"


def undo(repo: Repo) -> Undone:
    with _locked(repo) as folder:
        numbers = _numbers(folder, ".json")
        if not numbers:
            message = "there is no trim to undo in this working tree; `--apply` makes one"
            raise ForgeError("nothing-to-undo", message + _about_orphans(repo))
        stem = os.path.join(folder, str(max(numbers)))
        record = _load(stem)
        with _resumable():
            stuck = _restore(repo, record)
            restored = [edit.path for edit in record.edits if edit not in stuck]
            if stuck and restored:
                _save(stem, record._replace(edits=stuck), patch_of(repo, stuck))
        if stuck:
            cause = f"{listed([edit.path for edit in stuck])} changed where the trim did"
            remedy = f"take that back and undo again, or carry over what you want from {stem}.patch"
            if restored:
                raise _PartlyUndone("conflict", f"restored {listed(restored)}, but {cause}", remedy)
            raise Conflict(f"{cause}; {remedy}")
        os.remove(f"{stem}.json")
        disk.discard(f"{stem}.patch")
        return Undone(restored, len(numbers) - 1)


def _restore(repo: Repo, record: _Record) -> list[Rewrite]:
    """Puts the files back. Gives the edits that cannot be undone without loss."""
    modes, stuck = tracks_modes(repo), []
    for edit in record.edits:
        content = edit.before
        if not _holds(repo, edit.path, modes, edit.before, edit.after):
            content = _with_later_edits(repo, edit)
            if content is None:
                stuck.append(edit)
                continue
        disk.discard(os.path.join(repo.root, os.path.dirname(edit.path), record.draft))
        if disk.read(repo.root, edit.path) != content:
            _put(repo, record, edit.path, content)
    for edit in record.edits:
        if edit not in stuck:
            disk.prune_folders(repo.root, edit.path, spared=record.folders)
    return stuck


def _with_later_edits(repo: Repo, edit: Rewrite) -> Content | None:
    """The file before the trim, and what was done to it since. None where those two clash."""
    present = disk.read(repo.root, edit.path) if disk.is_plain(repo.root, edit.path) else None
    if not (present and edit.before and edit.after):
        return None
    data = edit.before.data
    if present.data not in (edit.after.data, data):
        try:
            data = merge_contents(repo, present.data, edit.after.data, data)
        except GitError:
            return None
    mode = edit.before.mode if present.mode == edit.after.mode else present.mode
    return Content(data, mode)


def _save(stem: str, record: _Record, patch: bytes) -> None:
    disk.discard(os.path.join(os.path.dirname(stem), record.draft))  # a kill may have left it
    disk.write(f"{stem}.patch", Content(patch, _PRIVATE), record.draft)
    disk.write(f"{stem}.json", Content(_encoded(record), _PRIVATE), record.draft)


@contextmanager
def _locked(repo: Repo) -> Iterator[str]:
    shared = _trims_in(repo.common_dir)
    make_folder(shared)
    try:
        with locked(os.path.join(shared, "lock"), _LOCK_SECONDS):
            is_linked = not os.path.samefile(repo.git_dir, repo.common_dir)
            yield _linked_folder(repo) if is_linked else shared
    except TimeoutError as error:
        message = "another `forge trim` is at work in this repository; try again after it"
        raise Conflict(message) from error


def _trims_in(git_dir: str) -> str:
    return os.path.join(state_folder(git_dir), "trims")


def _linked_folder(repo: Repo) -> str:
    """A linked worktree's trims lie outside its git directory, which git deletes with it.

    Git gives a removed worktree's name out again, so the folder's name has a random part.
    """
    own = _trims_in(repo.git_dir)
    if not (name := _folder_name(repo.git_dir)):
        name = f"{os.path.basename(repo.git_dir)}-{os.urandom(4).hex()}"
        replace_file(os.path.join(own, _POINTER), name.encode(errors="replace"))
    folder = os.path.join(_trims_in(repo.common_dir), "worktrees", _folder_name(repo.git_dir))
    make_folder(folder)
    for number in sorted(_numbers(own, ".json")):  # version 0.1 saved them there
        old, new = os.path.join(own, str(number)), _next_stem(folder)
        with suppress(FileNotFoundError):  # copied, since the user was given its path
            shutil.copy(f"{old}.patch", f"{new}.patch")
        os.replace(f"{old}.json", f"{new}.json")
    return folder


def _folder_name(git_dir: str) -> str:
    return start_of_file(os.path.join(_trims_in(git_dir), _POINTER))


def _about_orphans(repo: Repo) -> str:
    in_use = {_folder_name(str(git_dir)) for git_dir in Path(repo.common_dir).glob("worktrees/*")}
    patches = sorted(Path(_trims_in(repo.common_dir)).glob("worktrees/*/*.patch"))
    orphans = [str(patch) for patch in patches if patch.parent.name not in in_use]
    return f". Removed worktrees left {listed(orphans)}, for `git apply`" if orphans else ""


def _next_stem(folder: str) -> str:
    return os.path.join(folder, str(max(_numbers(folder, ".json", ".patch"), default=0) + 1))


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"stopped midway at {error.filename or 'a file'} ({error.strerror})"
        message = f"{cause}; nothing is lost: mend that, then run `forge trim --undo`"
        raise ForgeError("io", message) from error


def _numbers(folder: str, *endings: str) -> list[int]:
    names = map(os.path.splitext, os.listdir(folder))
    return [int(stem) for stem, ending in names if stem.isdecimal() and ending in endings]


def _holds(repo: Repo, path: str, modes: bool, *versions: Content | None) -> bool:
    """Whether the file is one of the versions. `modes` says whether its mode counts."""
    if not disk.is_plain(repo.root, path):
        return False
    found = disk.read(repo.root, path)
    if found is None or modes:
        return found in versions
    return any(version and version.data == found.data for version in versions)


def _put(repo: Repo, record: _Record, path: str, content: Content | None) -> None:
    if content is None:
        os.remove(os.path.join(repo.root, path))
    else:
        disk.make_folders(repo.root, path, record.folders)
        location = os.path.join(repo.root, path)
        owner = record.owners.get(path) or disk.owner_of(os.path.dirname(location))
        disk.write(location, content, record.draft, owner)


def _encoded(record: _Record) -> bytes:
    def side(content: Content | None) -> dict[str, object] | None:
        return content and {"base64": b64encode(content.data).decode(), "mode": content.mode}

    files = [{"path": path, "before": side(b), "after": side(a)} for path, b, a in record.edits]
    fields = {"format": FORMAT, "token": record.token, "folders": record.folders, "files": files}
    return json.dumps(fields | {"owners": record.owners}).encode()


def _load(stem: str) -> _Record:
    try:
        with open(f"{stem}.json", "rb") as file:
            fields = json.load(file)
        if fields["format"] != FORMAT:
            raise ValueError(f"its format is {fields['format']}, and this forge reads {FORMAT}")
        edits = []
        for entry in fields["files"]:
            if not is_inside(entry["path"]):
                raise ValueError("it names a file outside the working tree")
            before, after = (
                side and Content(b64decode(side["base64"], validate=True), int(side["mode"]))
                for side in (entry["before"], entry["after"])
            )
            edits.append(Rewrite(entry["path"], before, after))
        owners = {
            p: (int(user), int(group)) for p, (user, group) in fields.get("owners", {}).items()
        }
        return _Record(edits, dict(fields["folders"]), int(fields["token"]), owners)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        message = f"cannot read {stem}.json ({error}); `git apply` {stem}.patch instead"
        raise ForgeError("bad-saved-trim", message) from error
