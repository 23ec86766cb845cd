"""The git commands that stop midway, with other people's work in the working tree."""

import os

from forge_analyzers.git.repo import Repo

_FILES = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "`git am`",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "SQUASH_MSG": "squash merge",
}
_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}  # not files, with reftable
_LEFT_BY_EITHER = ("sequencer", "MERGE_MSG")  # between two commits, and by --no-commit


def operation_under_way(repo: Repo) -> str | None:
    """Its name, such as "merge"."""

    def exists(name: str) -> bool:
        return os.path.exists(os.path.join(repo.git_dir, name))

    found = [operation for name, operation in _FILES.items() if exists(name)]
    found += [operation for ref, operation in _REFS.items() if repo.resolve(ref)]
    found += ["cherry-pick or revert" for name in _LEFT_BY_EITHER if exists(name)]
    return found[0] if found else None
