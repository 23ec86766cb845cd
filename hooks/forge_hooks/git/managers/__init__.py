"""Hook managers: programs that own a repository's hooks, and run what their own files list.

Each has a module in which `files` names those files, `additions` gives for each one to be edited a
function from its old text to its new one, and `remove` gives a file's text without forge. Those
that install git hooks of their own also have `wanted_hooks` and `always_runs`.
"""

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.git.repo import Repo
from forge_hooks.git.managers import husky, lefthook, pre_commit
from forge_hooks.git.owners import commands_at, hooks_folder, manager_of

MANAGERS = {"pre-commit": pre_commit, "lefthook": lefthook, "husky": husky}


def runs_forge(repo: Repo, hook: str) -> bool:
    """Whether git is sure to reach forge at `hook`."""
    folder = hooks_folder(repo)
    commands = commands_at(repo, folder, hook)
    if any(f"forge hook {hook}" in command for command in commands):
        return True
    managers = filter(None, map(manager_of, commands))
    try:
        return any(MANAGERS[name].always_runs(repo, folder, hook) for name in managers)
    except (ForgeError, TypeError):  # its settings are broken, as the manager itself will say
        return False
