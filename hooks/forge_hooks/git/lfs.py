"""Git LFS uploads from a pre-push hook, which it installs only where there is none.

So whatever takes that place for forge's sake has to call it, in case LFS is adopted later.
"""

import glob
import os
from pathlib import Path

from forge_analyzers.git.repo import Repo
from forge_hooks.git.managers import pre_commit
from forge_hooks.git.owners import KEPT_SUFFIX, code_in, commands_at, hooks_folder, manager_of

IN_USE = '[ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] && command -v git-lfs >/dev/null'
NOT_CALLED = "Git LFS is in use, but no pre-push hook calls it, so its files are not uploaded"
REMEDY = (
    "upload them with `git lfs push --all REMOTE`, then run `forge install`,"
    " or `git lfs update --manual` for a script of your own"
)

_STAND_IN = f"""\
#!/bin/sh
# From `forge install`, in case Git LFS is adopted later; `forge uninstall` removes it.
if {IN_USE}; then
    exec git lfs pre-push "$@"
fi
""".encode()


def add_stand_in(folder: str) -> None:
    """pre-commit and prek run a `.legacy` script first, with git's own arguments and lines."""
    legacy = Path(folder, "pre-push.legacy")
    manager = manager_of(code_in(folder, "pre-push"))
    if manager == "pre-commit" and not os.path.lexists(legacy):
        legacy.write_bytes(_STAND_IN)
        legacy.chmod(0o755)


def remove_stand_in(folder: str) -> None:
    legacy = Path(folder, "pre-push.legacy")
    if legacy.is_file() and legacy.read_bytes() == _STAND_IN:
        legacy.unlink()


def hand_back(repo: Repo) -> str | None:
    """Once forge's hook has gone, LFS needs its own. Gives a warning if it cannot have it."""
    if is_left_out(repo):
        repo.ask("lfs", "update")
    return f"{NOT_CALLED}; run `git lfs update --manual`." if is_left_out(repo) else None


def has_files(repo: Repo) -> bool:
    return any(glob.iglob("*/*/*", root_dir=os.path.join(repo.common_dir, "lfs", "objects")))


def is_left_out(repo: Repo) -> bool:
    if not has_files(repo):
        return False
    folder = hooks_folder(repo)
    reached = [*commands_at(repo, folder, "pre-push"), code_in(folder + KEPT_SUFFIX, "pre-push")]
    if "pre-commit" in map(manager_of, reached):
        reached.append(code_in(repo.root, pre_commit.files(repo, folder)[0]))
    # lefthook calls it unasked.
    return not any(call in code for code in reached for call in ("git lfs", "git-lfs", "lefthook"))
