"""The one place where a hook judges a commit, made or in the making."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from forge_analyzers.base_policy import policy_for
from forge_analyzers.config import load_config
from forge_analyzers.errors import ForgeError
from forge_analyzers.footprint.report import Finding
from forge_analyzers.git.change import Change
from forge_analyzers.git.repo import Repo
from forge_hooks.git.message import without_trailers


class Verdict(NamedTuple):
    findings: list[Finding]
    unknown: str | None = None  # the limit that kept forge from looking
    error: str | None = None
    commit: str | None = None  # None for the commit that is being made
    subject: str | None = None
    notes: Sequence[str] = ()

    @property
    def blocks(self) -> bool:
        return any(finding.level == "block" for finding in self.findings)


def standing_task() -> str | None:
    """The task that outranks any commit message."""
    return os.environ.get("FORGE_TASK", "").strip() or None


def judge_commit(repo: Repo, read: Callable[[], Change], message: str | None) -> Verdict:
    """Never raises, so that one commit's trouble cannot hide the findings in another."""
    try:
        # Imported late: a pre-commit hook that waits for the message never needs the rules.
        from forge_analyzers.footprint.lean import judge

        task = standing_task() or without_trailers(message or "")
        change = read()
        policy = policy_for(repo, change, load_config(repo.root).policy)
        footprint = judge(repo, change, task, policy, message or "")
    except Exception as error:
        return failure(error)
    if not footprint.examined:
        cause = (footprint.reason or "").partition(";")[0]
        return Verdict([], f"{cause}, so it was not judged")
    return Verdict(footprint.findings, notes=footprint.notes)


def failure(error: Exception) -> Verdict:
    if isinstance(error, ForgeError):
        return Verdict([], error=str(error))
    if os.environ.get("FORGE_DEBUG"):
        raise error
    return Verdict([], error=f"internal error ({error!r}); FORGE_DEBUG=1 shows where")
