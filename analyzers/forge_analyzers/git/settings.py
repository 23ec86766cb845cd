"""The user's git configuration."""

from typing import NamedTuple

from forge_analyzers.git.repo import Repo


class Setting(NamedTuple):
    scope: str  # "system", "global", "local", "worktree" or "command"
    key: str  # its section and name in lower case
    value: str


def read_settings(repo: Repo, pattern: str) -> list[Setting]:
    """Those whose key matches, in git's order, in which the last one wins."""
    fields = (repo.ask("config", "-z", "--show-scope", "--get-regexp", pattern) or "").split("\0")
    return [
        Setting(scope, *entry.partition("\n")[::2])
        for scope, entry in zip(fields[:-1:2], fields[1::2], strict=True)
    ]
