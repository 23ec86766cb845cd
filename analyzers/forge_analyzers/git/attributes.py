"""What `.gitattributes` says about files."""

import os

from forge_analyzers.git.repo import Repo, is_inside, nul_separated

_NAMES = ("linguist-generated", "linguist-vendored", "linguist-documentation", "filter")


def read_attributes(repo: Repo, paths: list[str]) -> dict[str, dict[str, str]]:
    """By path, the attributes that are specified: "set", "unset" or a value."""
    paths = [path for path in paths if is_inside(path)]
    if not paths:
        return {}
    stdin = os.fsencode("".join(f"{path}\0" for path in paths))
    fields = nul_separated(repo.git("check-attr", "-z", "--stdin", *_NAMES, stdin=stdin))
    found: dict[str, dict[str, str]] = {}
    for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        if value != "unspecified":
            found.setdefault(path, {})[name] = value
    return found
