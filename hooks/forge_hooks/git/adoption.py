"""Adding forge to whichever manager owns the hooks, and taking it out of all of them.

The manager's files are edited first. Then the manager itself installs the git hooks that they need.
"""

import os
import re
import shutil
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.state import replace_file, state_folder
from forge_analyzers.base.text import clip, decode
from forge_analyzers.git.repo import Repo
from forge_hooks.git import lfs
from forge_hooks.git.editing.user_file import FileRewrite, apply, plan_addition, plan_removal
from forge_hooks.git.managers import MANAGERS, lefthook
from forge_hooks.git.managers.pre_commit import is_prek, named_config
from forge_hooks.git.owners import HOOKS, code_in, manager_commands, manager_of
from forge_hooks.git.scripts import own_script, uninstall

_MAX_SECONDS = 60


def adopt(repo: Repo, folder: str, owner: str) -> tuple[list[FileRewrite], list[str]]:
    """Gives the edits, and the steps left for the user. An error leaves everything as it was."""
    manager = MANAGERS[owner]
    edits = [
        plan_addition(repo, name, add, partial(manager.remove, name))
        for name, add in manager.additions(repo, folder).items()
    ]
    if any(own_script(folder, hook) for hook in HOOKS):  # or forge would run twice
        uninstall(repo, Path(folder))
        return adopt(repo, folder, owner)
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
    if owner != "husky":
        steps += _install_stages(repo, folder, [hook for hook in HOOKS if hook not in displaced])
    return [edit for edit in edits if edit.changes], steps


def withdraw(repo: Repo, folder: str) -> tuple[list[FileRewrite], list[str]]:
    """From every manager: in a fresh clone none owns the hooks, yet their files name forge."""
    edits, steps = [], []
    for manager in MANAGERS.values():
        for name in manager.files(repo, folder):
            try:
                if re.search("forge(-| hook)", code_in(repo.root, name)):
                    edits.append(plan_removal(repo, name, partial(manager.remove, name)))
            except ForgeError as error:  # which must not keep the rest of forge installed
                steps.append(f"forge was not taken out: {error}.")
    for edit in edits:
        apply(repo, edit)
    return [edit for edit in edits if edit.changes], steps or _uninstall_stages(repo, folder)


def _install_stages(repo: Repo, folder: str, hooks: list[str]) -> list[str]:
    commands, steps = manager_commands(repo, folder), []
    if missing := [hook for hook in hooks if hook not in commands]:
        replace_file(_record(repo), " ".join({*missing, *code_in(_record(repo)).split()}).encode())
        steps = _tell_manager(repo, next(iter(commands.values()), ""), "install", missing)
    lfs.add_stand_in(folder)
    return steps


def _uninstall_stages(repo: Repo, folder: str) -> list[str]:
    """Those that forge asked for, unless the manager's settings have come to name them."""
    asked, commands = code_in(_record(repo)).split(), manager_commands(repo, folder)
    Path(_record(repo)).unlink(missing_ok=True)
    command = next(iter(commands.values()), "")
    manager = MANAGERS[manager_of(command) or "pre-commit"]
    try:
        wanted = manager.wanted_hooks(repo, folder)
    except ForgeError:
        wanted = HOOKS
    spare = [hook for hook in commands if hook in asked and hook not in wanted]
    if "pre-push" in spare or not lfs.has_files(repo):
        lfs.remove_stand_in(folder)
    if manager is not lefthook:
        return _tell_manager(repo, command, "uninstall", spare) if spare else []
    for hook in spare:  # `lefthook uninstall` knows only all or none
        Path(folder, hook).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            Path(folder, f"{hook}.old").rename(Path(folder, hook))
    return []


def _record(repo: Repo) -> str:
    """Names the git hooks that the manager installed for forge's sake."""
    return os.path.join(state_folder(repo.common_dir), "stages")


def _tell_manager(repo: Repo, command: str, verb: str, hooks: list[str]) -> list[str]:
    """Runs the manager that `command` starts. If that fails, gives the step left for the user."""
    program, words = "prek" if is_prek(command) else manager_of(command) or "pre-commit", [verb]
    if program != "lefthook":
        words += [word for hook in hooks for word in ("-t", hook)]
    if verb == "install" and (config := named_config(command)):
        words += ["--config", config]
    step = f"Run `{program} {' '.join(words)}` to finish"
    path = shutil.which(program) or ""
    if not os.path.isabs(path):  # a relative one is the repository's own file
        return [f"{step}; {program} is not on PATH."]
    try:
        done = subprocess.run(
            [path, *words], cwd=repo.root, input=b"", capture_output=True, timeout=_MAX_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return [f"{step}; it failed here: {error}"]
    said = clip(decode(done.stdout + done.stderr), 200)
    return [f"{step}; it failed here: {said}"] if done.returncode else []
