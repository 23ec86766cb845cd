"""Where forge keeps things: always under the git directory, never in the working tree."""

import os


def state_folder(git_dir: str) -> str:
    """One worktree's journal and snapshots."""
    return os.path.join(git_dir, "forge")


def objects_folder(git_dir: str) -> str:
    """Snapshots are kept apart from the repository's own objects."""
    return os.path.join(state_folder(git_dir), "objects")


def cache_folder(common_dir: str) -> str:
    """Shared by all worktrees, and always safe to delete."""
    return os.path.join(common_dir, "forge", "cache")


def replace_file(path: str, content: bytes) -> None:
    """A reader sees the old content or the new, never a part."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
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
