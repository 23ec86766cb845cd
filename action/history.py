"""Fetching as much of a pull request's history as its merge base needs."""

import os
from base64 import b64encode
from typing import Any

from forge_analyzers.git.repo import Repo

_DEPTHS = ("--depth=50", "--depth=1000", "--unshallow")


def fetch_range(repo: Repo, pull: Any, token: str) -> str:
    """The range to judge. It ends at the head, whose lines annotations count, not at the merge."""
    head, base = pull["head"]["sha"], pull["base"]["sha"]
    wanted = [head, base]
    if pull["state"] == "open":
        # The event's base may be older than what the branch has merged in since.
        base = f"refs/remotes/origin/{pull['base']['ref']}"
        wanted = [head, f"+refs/heads/{pull['base']['ref']}:{base}"]
    for depth in _DEPTHS:
        if _is_complete(repo, base, head):
            break
        # A depth would cut a full clone short, for the job's later steps too.
        is_shallow = repo.ask("rev-parse", "--is-shallow-repository") == "true"
        options = ["--quiet", "--no-tags", "--no-recurse-submodules", *[depth] * is_shallow]
        repo.git("fetch", *options, "origin", *wanted, env=_signed_in(token))
    if repo.ask("merge-base", base, head) == head:  # merged since the event
        base = pull["base"]["sha"]
    return f"{base}..{head}"


def _is_complete(repo: Repo, base: str, head: str) -> bool:
    """Where the clone is cut off on either side, a later merge base may lie behind the cut."""
    return repo.ask("rev-list", "--max-parents=0", f"{base}...{head}", "--") == ""


def _signed_in(token: str) -> dict[str, str]:
    """For a checkout that kept no credentials. The empty value drops any that it did keep."""
    key = f"http.{os.environ['GITHUB_SERVER_URL']}/.extraheader"
    login = b64encode(f"x-access-token:{token}".encode()).decode()
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment = {"GIT_CONFIG_COUNT": str(first + 2), "GIT_TERMINAL_PROMPT": "0"}
    for number, value in enumerate(("", f"Authorization: basic {login}"), first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment
