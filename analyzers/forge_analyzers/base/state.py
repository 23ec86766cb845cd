"""Where a repository is, and where forge keeps things: always under its git directory."""

import os
import sys
import time
import zlib

from forge_analyzers.base.errors import ForgeError

TYPE_CHECKING = False  # importing `typing` would be a fifth of an idle agent hook's time
if TYPE_CHECKING:
    from contextlib import AbstractContextManager

_NAME = "forge"
_FOR_OTHERS = 0o077
_POLL_SECONDS = 0.01

_opened: list[tuple[str, str]] = []


def find_working_tree(folder: str) -> tuple[str, str] | None:
    """The root and the git directory around a folder, which need not exist yet."""
    root = os.path.realpath(folder)
    while True:
        git_dir = os.path.join(root, ".git")
        if os.path.isfile(git_dir):
            git_dir = os.path.join(root, first_line(git_dir).removeprefix("gitdir: "))
        if os.path.isfile(os.path.join(git_dir, "HEAD")):
            git_dir = os.path.realpath(git_dir)
            note_working_tree(root, git_dir)
            return root, git_dir
        if root == (root := os.path.dirname(root)):
            return None


def note_working_tree(root: str, git_dir: str) -> None:
    """Finding or opening a repository does this, so that its secrets are always redacted."""
    _opened.append((root, git_dir))


def newly_opened_trees() -> dict[str, str]:
    """By root, the git directories of the working trees that were opened since the last call."""
    return dict(_opened.pop() for _ in range(len(_opened)))


def first_line(path: str) -> str:
    """Of one of git's own small files; empty if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).rstrip("\r\n")
    except (OSError, ValueError):
        return ""


def state_folder(git_dir: str) -> str:
    """One worktree's journal and snapshots."""
    return os.path.join(git_dir, _NAME)


def objects_folder(git_dir: str) -> str:
    """Snapshots are kept apart from the repository's own objects."""
    return os.path.join(state_folder(git_dir), "objects")


def cache_folder(common_dir: str) -> str:
    """Shared by all worktrees, and always safe to delete."""
    return os.path.join(state_folder(common_dir), "cache")


def make_folder(path: str) -> None:
    """Makes it with its parents. If one of them is forge's store, only its owner may enter that."""
    os.makedirs(path, exist_ok=True)
    while path != (parent := os.path.dirname(path)):
        if os.path.basename(path) == _NAME and os.path.isfile(os.path.join(parent, "HEAD")):
            keep_private(parent)
            return
        path = parent


def keep_private(git_dir: str) -> None:
    """The mode of the one folder guards all that is in it, whichever program wrote that."""
    try:
        mode = os.stat(state_folder(git_dir)).st_mode
        if mode & _FOR_OTHERS:
            os.chmod(state_folder(git_dir), mode & ~_FOR_OTHERS)
    except OSError:  # there is no store yet, it is another user's, or the disk has no modes
        pass


def unwritable(git_dir: str, cause: str | None) -> ForgeError:
    message = f"cannot write to {state_folder(git_dir)} ({cause})"
    return ForgeError("io", message, "make that folder writable, or run forge as its owner")


def remove_damaged_objects(git_dir: str, only_new: bool = False) -> bool:
    """Says whether it removed any. Git never writes an object again while a file has its name.

    `only_new` passes over the files that nothing has touched since the last check.
    """
    mark, removed = os.path.join(state_folder(git_dir), "checked"), False
    try:
        since = os.stat(mark).st_mtime if only_new and os.path.exists(mark) else 0
        folders = [entry for entry in os.scandir(objects_folder(git_dir)) if len(entry.name) == 2]
        with open(mark, "wb"):
            os.utime(mark)
        for entry in (entry for folder in folders for entry in os.scandir(folder)):
            is_draft = entry.name.startswith("tmp")
            if not is_draft and entry.stat().st_ctime >= since and not _is_whole(entry.path):
                os.chmod(entry, 0o600)  # Windows will not delete a read-only file
                os.remove(entry)
                removed = True
    except OSError:  # there is no store, it is read-only, or another forge is pruning it
        pass
    return removed


def _is_whole(path: str) -> bool:
    stream = zlib.decompressobj()
    try:
        with open(path, "rb") as file:
            stream.decompress(file.read())
    except zlib.error:
        return False
    return stream.eof and not stream.unused_data


def replace_file(path: str, content: bytes) -> None:
    """A reader sees the old content or the new, never a part."""
    make_folder(os.path.dirname(path))
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "wb") as file:
            file.write(content)
        if os.path.exists(path):
            os.chmod(draft, os.stat(path).st_mode)
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.remove(draft)


def locked(path: str, seconds: float) -> "AbstractContextManager[object]":
    """A lock among processes. Raises `TimeoutError` if another holds it for that long."""
    if sys.platform == "win32":
        from filelock import FileLock  # it imports asyncio, which is a third of a hook's time

        return FileLock(path, timeout=seconds, poll_interval=_POLL_SECONDS)
    import fcntl

    file = open(path, "ab")  # noqa: SIM115 (the caller closes it, which lifts the lock)
    for _ in range(int(seconds / _POLL_SECONDS)):
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return file
        except BlockingIOError:
            time.sleep(_POLL_SECONDS)
    file.close()
    raise TimeoutError(path)
