"""Adding forge to whichever manager owns the hooks, and taking it out of all of them.

The manager's files are edited first. Then the manager itself installs the git hooks that they need.
"""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.state import replace_file, state_folder
from forge_analyzers.base.text import clip, decode, start_of_file
from forge_analyzers.git.repo import Repo
from forge_hooks.git import lfs
from forge_hooks.git.editing.user_file import FileRewrite, apply
from forge_hooks.git.managers import husky, lefthook, pre_commit
from forge_hooks.git.owners import HOOKS, is_prek, manager_commands, manager_of, named_config
from forge_hooks.git.scripts import author_of, uninstall

MANAGERS = {"pre-commit": pre_commit, "lefthook": lefthook, "husky": husky}
_SECONDS_TO_INSTALL = 60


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


def program_of(repo: Repo, folder: str) -> str:
    command = next(iter(manager_commands(repo, folder).values()), "")
    return "prek" if is_prek(command) else manager_of(command) or "pre-commit"


def install_stages(repo: Repo, folder: str, hooks: list[str]) -> str | None:
    """Gives what is left for the user to do."""
    commands, program = manager_commands(repo, folder), program_of(repo, folder)
    missing = [hook for hook in hooks if hook not in commands]
    trouble = None
    if missing:
        record = str(_record(repo))
        replace_file(record, " ".join({*missing, *start_of_file(record).split()}).encode())
        config = named_config(next(iter(commands.values()), ""))
        options = [*_types(missing), *(["--config", config] if config else [])]
        trouble = _run(repo, program, ["install", *([] if program == "lefthook" else options)])
    lfs.add_stand_in(folder)
    return trouble


def uninstall_stages(repo: Repo, folder: str, still_wanted: list[str]) -> str | None:
    """Those that forge asked for, unless the manager's settings have come to name them."""
    commands, program = manager_commands(repo, folder), program_of(repo, folder)
    asked = start_of_file(str(_record(repo))).split()
    spare = [h for h in HOOKS if h in asked and h in commands and h not in still_wanted]
    with suppress(FileNotFoundError):
        _record(repo).unlink()
    if "pre-push" in spare or not lfs.has_files(repo):
        lfs.remove_stand_in(folder)
    if not spare:
        return None
    if program != "lefthook":
        return _run(repo, program, ["uninstall", *_types(spare)])
    for hook in spare:  # `lefthook uninstall` knows only all or none
        Path(folder, hook).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            Path(folder, f"{hook}.old").rename(Path(folder, hook))
    return None


def _record(repo: Repo) -> Path:
    return Path(state_folder(repo.common_dir), "stages")


def _types(hooks: list[str]) -> list[str]:
    return [word for hook in hooks for word in ("-t", hook)]


def _run(repo: Repo, program: str, arguments: list[str]) -> str | None:
    step = f"Run `{' '.join((program, *arguments))}` to finish"
    path = shutil.which(program) or ""
    if not os.path.isabs(path):  # a relative one is the repository's own file
        return f"{step}; {program} is not on PATH."
    try:
        done = subprocess.run(
            [path, *arguments],
            cwd=repo.root,
            input=b"",
            capture_output=True,
            timeout=_SECONDS_TO_INSTALL,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"{step}; it failed here: {error}"
    said = clip(decode(done.stdout + done.stderr), 200)
    return f"{step}; it failed here: {said}" if done.returncode else None
