"""Where forge keeps things: always under the git directory, never in the working tree."""

import os

_NAME = "forge"
_FOR_OTHERS = 0o077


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
    """With its parents. If one of them is forge's store, only its owner may enter that."""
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
