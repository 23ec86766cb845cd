"""Adding forge to whichever manager owns the hooks, and taking it out of all of them."""

import os
from pathlib import Path
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.git.repo import Repo
from forge_hooks.git.editing.user_file import FileRewrite, apply
from forge_hooks.git.installer import uninstall
from forge_hooks.git.managers import husky, lefthook, pre_commit
from forge_hooks.git.managers.stages import install_stages, program_of, uninstall_stages
from forge_hooks.git.owners import HOOKS
from forge_hooks.git.script import author_of

MANAGERS = {"pre-commit": pre_commit, "lefthook": lefthook, "husky": husky}


class Outcome(NamedTuple):
    edits: list[FileRewrite]
    steps: list[str]  # left for the user


def adopt(repo: Repo, folder: str, owner: str) -> Outcome:
    """Raises before anything is written if a file cannot be edited."""
    plan = MANAGERS[owner].additions
    edits = plan(repo, folder)
    scripts = (os.path.join(folder, hook + ending) for hook in HOOKS for ending in ("", ".legacy"))
    if any(author_of(script).is_forge for script in scripts):  # or forge would run twice
        uninstall(repo, Path(folder))
        edits = plan(repo, folder)
    for edit in edits:
        apply(repo, edit)
        if owner == "husky" and edit.before is None:
            Path(repo.root, edit.name).chmod(0o755)
    displaced = lefthook.would_displace(folder) if owner == "lefthook" else []
    steps = [
        f"lefthook would switch off your own {hook} script, so forge was not added there."
        " Move the script into lefthook, and run `forge install` again."
        for hook in displaced
    ]
    hooks = [] if owner == "husky" else [hook for hook in HOOKS if hook not in displaced]
    steps += filter(None, [install_stages(repo, folder, hooks)])
    return Outcome([edit for edit in edits if edit.changes], steps)


def withdraw(repo: Repo, folder: str) -> Outcome:
    """Whoever owns the hooks: in a fresh clone nobody does, yet the files name forge."""
    edits, steps = [], []
    for manager in MANAGERS.values():
        try:
            edits += manager.removals(repo, folder)
        except ForgeError as error:  # which must not keep the rest of forge installed
            steps.append(f"forge was not taken out: {error}.")
    for edit in edits:
        apply(repo, edit)
    if not steps:
        manager = lefthook if program_of(repo, folder) == "lefthook" else pre_commit
        steps += filter(None, [uninstall_stages(repo, folder, manager.wanted_hooks(repo, folder))])
    return Outcome([edit for edit in edits if edit.changes], steps)
