"""From what the user asked for to the change itself."""

from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.git.attributes import trusted_attributes
from forge_analyzers.git.base import default_base, given_base, head_base, require
from forge_analyzers.git.change import Change
from forge_analyzers.git.diff import read_index, read_tree, read_worktree
from forge_analyzers.git.repo import Repo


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
        from forge_analyzers.git.patch_file import read_patch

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
