"""A private copy of the working tree, which borrows the installed packages of the original."""

import glob
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from forge_analyzers.actions.prove import guard
from forge_analyzers.actions.trim.disk import Content, Rewrite
from forge_analyzers.base.names import Names, folders_above
from forge_analyzers.base.state import locked
from forge_analyzers.git.files import worktree_paths
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo, outside_environment
from forge_analyzers.runners.tools import environment_for_copy
from forge_analyzers.runners.tools.project import Copy
from forge_analyzers.runners.tools.python_copy import borrow_environment, is_environment

MAX_IGNORED_BYTES = 200 * 1024 * 1024

_PREFIX = "forge-prove-"
_MIN_FILE_BYTES = 10_000  # what a file counts for, so that a great many small ones pass the limit
_PACKAGES = "node_modules"
_CACHES = Names(
    "__pycache__ .*cache .tox .nox .hypothesis .gradle .turbo .next .vite* .tmp htmlcov"
)


class Scratch:
    def __init__(self, repo: Repo, folder: str, to_guard: int) -> None:
        self._repo, self._folder, self._to_guard = repo, folder, to_guard
        self.root = os.path.join(folder, "copy", os.path.basename(repo.root))
        self.left_out: list[str] = []  # ignored, and past the limit
        self.built: list[str] = []  # the files in ignored folders
        self._stamps: dict[str, tuple[int, int]] = {}  # of all that belongs in the copy
        paths = {path.rstrip("/") for path in worktree_paths(repo)}
        self._listed = paths | {f.rstrip("/") for path in paths for f in folders_above(path)}
        self._edits: Sequence[Rewrite] = ()
        self._groups: list[int] = []
        self._clock, self._borrows_environment = 0, False

    def fill(self) -> None:
        self._clone()
        ignored: dict[str, list[str]] = {}  # by the outermost ignored folder, or the file itself
        for path in self._files_under(""):
            names = [*(folder.rstrip("/") for folder in folders_above(path)[-2::-1]), path]
            if outermost := next((name for name in names if name not in self._listed), None):
                ignored.setdefault(outermost, []).append(path)
            else:
                self._copy(path)
        sizes = {name: sum(map(self._size, paths)) for name, paths in ignored.items()}
        room = MAX_IGNORED_BYTES
        for name in sorted(sizes, key=sizes.__getitem__):
            room -= sizes[name]
            if room < 0:
                self.left_out.append(name)
                continue
            self.built += [path for path in ignored[name] if path != name]
            for path in ignored[name]:
                self._copy(path)
        self._stamps = dict(self._stamps_under(""))

    def lay_out(self, edits: Sequence[Rewrite]) -> None:
        """The files as the change has them, with these edits, and nothing that a run left."""
        present, edited = dict(self._stamps_under("")), {edit.path for edit in self._edits}
        for path in present.keys() - self._stamps.keys():
            guard.delete(os.path.join(self.root, path))
        for path, stamp in self._stamps.items():
            if present.get(path) != stamp and path not in edited:
                self._copy(path)
        contents = {edit.path: edit.before for edit in self._edits}
        contents |= {edit.path: edit.after for edit in edits}
        # Bytecode and builds are trusted while a file's size and second are the same.
        self._clock = max(self._clock, int(time.time())) + 1
        for path, content in contents.items():
            folder = os.path.dirname(os.path.join(self.root, path))
            if path_within(self.root, folder) is not None:  # committed packages are only linked
                self._write(path, content)
        self._edits = edits
        now = dict(self._stamps_under(""))
        self._stamps = {path: now.get(path, stamp) for path, stamp in self._stamps.items()}

    def environment(self, folder: str, env: Mapping[str, str]) -> dict[str, str]:
        moved = {name: self._moved(value) for name, value in env.items()}
        copy = Copy(self._repo.root, self.root, folder, self._folder, self._borrows_environment)
        return environment_for_copy(copy, moved) | {guard.MARK: self._folder}

    def watch(self, group: int) -> None:
        self._groups.append(group)
        os.write(self._to_guard, f"{' '.join(map(str, self._groups))}\n".encode())

    def end_processes(self) -> None:
        guard.end_processes(self._folder, self._groups)
        self._groups.clear()
        os.write(self._to_guard, b"\n")

    def _clone(self) -> None:
        """Tests and builds may ask git. With no remote, nothing leads back to the original."""
        os.makedirs(self.root)
        env = outside_environment(self._repo)
        clone = ("clone", "--shared", "--no-checkout", "--template=", "--origin=origin")
        commands = ((*clone, self._repo.root, "."), ("remote", "rm", "origin"), ("reset", "-q"))
        for words in commands:
            argv = ("git", "-c", f"core.hooksPath={os.devnull}", *words)
            if subprocess.run(argv, cwd=self.root, env=env, capture_output=True).returncode:
                return

    def _files_under(self, folder: str) -> Iterator[str]:
        """The original's files and links. Installed packages are linked on the way."""
        for entry in _entries(os.path.join(self._repo.root, folder)):
            path = folder + entry.name
            if entry.name == _PACKAGES and entry.is_dir():
                self._link_packages(path)
            elif entry.is_dir() and is_environment(entry.path):
                self._borrows_environment = True
                borrow_environment(entry.path, self._cleared(path))
            elif entry.is_symlink() or entry.is_file():
                yield from [] if entry.name.endswith(".pyc") else [path]
            elif entry.is_dir() and entry.path != self._folder:
                if _is_cache(entry) and path not in self._listed:
                    continue
                if not _entries(entry.path):
                    self._copy(path)
                yield from self._files_under(f"{path}/")

    def _stamps_under(self, folder: str) -> Iterator[tuple[str, tuple[int, int]]]:
        """Caches and packages that a run makes in the copy may stay for the next."""
        for entry in _entries(os.path.join(self.root, folder)):
            if entry.name == _PACKAGES or is_environment(entry.path) or _is_cache(entry):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield folder + entry.name, (0, 0)
                yield from self._stamps_under(f"{folder}{entry.name}/")
            else:
                status = entry.stat(follow_symlinks=False)
                yield folder + entry.name, (status.st_size, status.st_ctime_ns)

    def _link_packages(self, folder: str) -> None:
        """A real folder of links, so that caches stay here and workspace packages lead here."""
        for entry in _entries(os.path.join(self._repo.root, folder)):
            path = f"{folder}/{entry.name}"
            if entry.is_dir() and (entry.name[0] == "@" or entry.name == ".bin"):
                self._link_packages(path)
            elif entry.is_symlink() or entry.is_file():
                self._copy(path)
            elif entry.name not in _CACHES:
                self._link(path, entry.path)

    def _copy(self, path: str) -> None:
        source, target = os.path.join(self._repo.root, path), self._cleared(path)
        with suppress(FileNotFoundError, PermissionError):  # its tests could not read it either
            if os.path.islink(source):
                real = os.path.realpath(source)
                inside = path_within(self._repo.root, real)
                is_own = inside is not None and _PACKAGES not in inside.split("/")
                self._link(path, self._moved(real) if is_own else real)
            elif os.path.isdir(source):
                os.makedirs(target, exist_ok=True)
            elif os.path.basename(path).startswith(".env"):  # it may name a database by its path
                Path(target).write_bytes(os.fsencode(self._moved(Path(source).read_bytes())))
            else:
                shutil.copy2(source, target)

    def _link(self, path: str, destination: str) -> None:
        os.symlink(destination, self._cleared(path), os.path.isdir(destination))

    def _write(self, path: str, content: Content | None) -> None:
        target = Path(self._cleared(path))
        if content:
            target.write_bytes(content.data)
            target.chmod(content.mode)
            os.utime(target, (self._clock, self._clock))

    def _cleared(self, path: str) -> str:
        """A free place in the copy, so that nothing is written through a link."""
        target = os.path.join(self.root, path)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if os.path.lexists(target):
            guard.delete(target)
        return target

    def _moved(self, text: str | bytes) -> str:
        """With the copy's path wherever it has the original's."""
        original = rf"(?<![\w.-]){re.escape(self._repo.root)}(?![\w.+@-])"
        return re.sub(original, lambda _: self.root, os.fsdecode(text))

    def _size(self, path: str) -> int:
        try:
            return max(os.lstat(os.path.join(self._repo.root, path)).st_size, _MIN_FILE_BYTES)
        except OSError:
            return 0


@contextmanager
def scratch_copy(repo: Repo) -> Iterator[Scratch]:
    _sweep()
    folder = os.path.realpath(tempfile.mkdtemp(prefix=_PREFIX))  # only its owner may enter
    argv, nowhere = (sys.executable, "-I", "-S", guard.__file__, folder), subprocess.DEVNULL
    with (
        subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, start_new_session=True
        ) as process,
        locked(os.path.join(folder, "lock"), 1),
    ):
        assert process.stdin is not None
        scratch = Scratch(repo, folder, process.stdin.fileno())
        scratch.fill()
        yield scratch


def _sweep() -> None:
    """Deletes the copies whose guard was killed too, as by a power cut."""
    temporary = glob.escape(os.path.realpath(tempfile.gettempdir()))
    for folder in map(os.path.dirname, glob.glob(os.path.join(temporary, f"{_PREFIX}*", "copy"))):
        with suppress(OSError):  # it is in use, or another user's
            if not os.path.islink(folder):
                with locked(os.path.join(folder, "lock"), 0.01):
                    guard.end_processes(folder, ())
                guard.delete(folder)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return [entry for entry in os.scandir(folder) if entry.name != ".git"]
    except OSError:
        return []


def _is_cache(entry: os.DirEntry[str]) -> bool:
    tag = os.path.join(entry.path, "CACHEDIR.TAG")
    return entry.is_dir() and (entry.name in _CACHES or os.path.exists(tag))
