"""Where a repository is, read from its files: a pre-edit hook has no time to start git."""

import os

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.state import find_working_tree, first_line


class Location:
    """A plain class: importing `typing` would be a fifth of an idle agent hook's time."""

    def __init__(self, root: str, git_dir: str, common_dir: str) -> None:
        self.root, self.git_dir, self.common_dir = root, git_dir, common_dir


def locate(folder: str) -> Location | None:
    """The working tree around a folder, which need not exist yet."""
    if not (found := find_working_tree(folder)):
        return None
    root, git_dir = found
    common_dir = os.path.join(git_dir, first_line(os.path.join(git_dir, "commondir")))
    return Location(root, git_dir, os.path.realpath(common_dir))


def require_location(folder: str) -> Location:
    if where := locate(folder):
        return where
    message = (
        f"{os.path.abspath(folder)} is not in a git working tree; go to one, or run `git init`"
    )
    raise ForgeError("not-a-repository", message)


def resolve_target(root: str, folder: str, written: str) -> str:
    """A path that was written from `folder` or from the root. The file need not exist yet."""
    here, from_root = os.path.join(folder, written), os.path.join(root, written)
    at_root = os.path.exists(from_root) and not os.path.exists(here)
    if path := path_within(root, from_root if at_root else here):
        return path
    raise ForgeError("bad-target", f"'{written}' is no file of this repository; check the path")


def path_within(root: str, path: str) -> str | None:
    """As git spells it; None for a path elsewhere."""
    full, prefix = os.path.realpath(path), os.path.join(os.path.realpath(root), "")
    if not os.path.normcase(os.path.join(full, "")).startswith(os.path.normcase(prefix)):
        return None
    return full[len(prefix) :].replace(os.sep, "/")


def current_branch(root: str, git_dir: str) -> str | None:
    """None when HEAD is detached, as it is during a rebase."""
    head = first_line(os.path.join(git_dir, "HEAD"))
    if head.endswith("/.invalid"):  # reftable, which only git can read
        from forge_analyzers.git.repo import open_repo

        head = open_repo(root).ask("symbolic-ref", "-q", "HEAD") or ""
    return head.partition("refs/heads/")[2] or None
