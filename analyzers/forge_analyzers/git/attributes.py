"""What `.gitattributes` says about files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from forge_analyzers.git.base import Base
from forge_analyzers.git.repo import Repo, is_inside, nul_separated
from forge_analyzers.git.scratch_index import SELF_CONTAINED

_NAMES = ("linguist-generated", "linguist-vendored", "linguist-documentation", "filter")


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
