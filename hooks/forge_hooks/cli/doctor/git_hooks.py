"""Whether git reaches forge at each hook, and if not, what is in the way."""

import glob
import os
import re
import shlex
import shutil
import sys

from forge_analyzers.base.text import start_of_file
from forge_analyzers.git.repo import Repo
from forge_analyzers.session.record import last_run
from forge_hooks.cli.doctor import SetupCheck
from forge_hooks.git import lfs
from forge_hooks.git.managers import lefthook
from forge_hooks.git.owners import (
    HOOKS,
    PRE_COMMIT_ID,
    PRE_COMMIT_IDS,
    PUSH_PART_IDS,
    find_owner,
    hooks_folder,
    manager_commands,
    pre_commit_file,
    runs_forge,
)
from forge_hooks.git.scripts import author_of

# Each with its files, the mark of its script, and the command that writes that script.
_MANAGERS = (
    ("pre-commit", ".pre-commit-config.yaml", "hook-impl", "pre-commit install -t {hook}"),
    ("pre-commit", "prek.toml", "hook-impl", "prek install -t {hook}"),
    ("lefthook", "*lefthook*.*", "lefthook", "lefthook install"),
    ("lefthook", ".config/lefthook*.*", "lefthook", "lefthook install"),
    ("husky", ".husky/{hook}", '/h"', "npx husky"),
)
_SWITCHES = {"husky": "HUSKY", "lefthook": "LEFTHOOK"}


def check_git_hooks(repo: Repo) -> list[SetupCheck]:
    folder, checks = hooks_folder(repo), []
    owner = find_owner(repo, folder)
    for hook in HOOKS:
        ids = {hook: PRE_COMMIT_IDS[hook]} | (PUSH_PART_IDS if hook == "pre-push" else {})
        times = filter(None, (last_run(repo.common_dir, name) for name in ids))
        check = _check(repo, folder, owner, hook, ids)
        checks.append(check._replace(last_run=max(times, default=None)))
    if lfs.is_left_out(repo):
        checks.append(SetupCheck("git-lfs", "broken", lfs.NOT_CALLED, lfs.REMEDY))
    return checks


def _check(
    repo: Repo, folder: str, owner: str | None, hook: str, ids: dict[str, str]
) -> SetupCheck:
    path = os.path.join(folder, hook)
    if _calls_in(path, ids) and not os.access(path, os.X_OK):
        detail = f"{_shown(repo, path)} is not executable, so git ignores it"
        return SetupCheck(hook, "broken", detail, f"run `chmod +x {shlex.quote(path)}`")
    switch = _SWITCHES.get(owner or "", "")
    by_lefthook = owner == "lefthook" and hook in manager_commands(repo, folder)
    if runs_forge(repo, hook) or (by_lefthook and lefthook.always_runs(repo, hook)):
        if os.environ.get(switch) in ("0", "false"):
            return SetupCheck(
                hook, "broken", f"{switch} is set to turn the hooks off", f"unset {switch}"
            )
        config = os.path.join(repo.root, pre_commit_file(repo, start_of_file(path)))
        if author_of(f"{path}.legacy").is_forge and hook in _calls_in(config, ids):
            detail = "forge runs twice, from its own script and through pre-commit"
            return SetupCheck(hook, "warning", detail, "run `forge install` again")
        # A later `pre-commit install` renames forge's script, and goes on running it.
        for script in (path, f"{path}.legacy"):
            if author_of(script).is_forge:
                return _own_script(hook, script, _shown(repo, script))
        return _through(repo, owner, hook, path)
    if listed := _listed_for_manager(repo, path, hook, ids):
        return listed
    usual = os.path.realpath(os.path.join(repo.common_dir, "hooks", hook))
    if usual != path and _calls_in(usual, ids):
        detail = f"it is in {_shown(repo, usual)}, but core.hooksPath is {_shown(repo, folder)}"
        fix = "unset core.hooksPath"
        if os.path.isdir(folder):
            fix += ", or run `forge install` again"
        return SetupCheck(hook, "broken", detail, fix)
    return SetupCheck(hook, "absent", "not installed", "run `forge install`")


def _through(repo: Repo, owner: str | None, hook: str, path: str) -> SetupCheck:
    detail = f"through {owner if owner in ('pre-commit', *_SWITCHES) else 'your own hook'}"
    patterns = [pattern.format(hook=hook) for name, pattern, *_ in _MANAGERS if name == owner]
    files = [path, *(os.path.join(repo.root, f) for p in patterns for f in _matching(repo, p))]
    # pre-commit can build a copy of its own, and a script can give a full path.
    by_name = rf"(?<![/\\])git-forge hook {hook}"
    if not shutil.which("git-forge") and any(re.search(by_name, start_of_file(f)) for f in files):
        fix = "put its folder on the PATH that git has"
        return SetupCheck(hook, "broken", f"{detail}, but git-forge is not on PATH", fix)
    return SetupCheck(hook, "ok", detail)


def _own_script(hook: str, path: str, shown: str) -> SetupCheck:
    named = re.search(r"^python=(.*)", start_of_file(path), re.MULTILINE)
    try:
        python = shlex.split(named[1] if named else "")[0]
    except (ValueError, IndexError):
        return SetupCheck(
            hook, "warning", f"{shown} was edited", "delete it, and run `forge install`"
        )
    if python == sys.executable.replace(os.sep, "/"):
        return SetupCheck(hook, "ok", shown)
    if os.access(python, os.X_OK):
        return SetupCheck(hook, "ok", f"{shown}, with the forge of {python}")
    detail, fix = f"{shown} calls {python}, which is gone", "run `forge install` again"
    if shutil.which("git-forge"):
        return SetupCheck(
            hook, "warning", f"{detail}; it works only where git-forge is on PATH", fix
        )
    return SetupCheck(hook, "broken", detail, fix)


def _listed_for_manager(repo: Repo, path: str, hook: str, ids: dict[str, str]) -> SetupCheck | None:
    """For a hook that a manager's configuration asks for, but that is not sure to run."""
    for manager, pattern, mark, install in _MANAGERS:
        for name in _matching(repo, pattern.format(hook=hook)):
            if not (calls := _calls_in(os.path.join(repo.root, name), ids)):
                continue
            if mark not in start_of_file(path) or not os.access(path, os.X_OK):
                detail = f"{name} lists it, but {manager} is not installed for this stage"
                return SetupCheck(hook, "broken", detail, f"run `{install.format(hook=hook)}`")
            skipped = os.environ.get("SKIP", "").replace(",", " ").split()
            if manager == "pre-commit" and (off := [ids[c] for c in calls if ids[c] in skipped]):
                return SetupCheck(hook, "broken", f"SKIP turns {off[0]} off", "take it out of SKIP")
            if hook not in calls:
                return SetupCheck(hook, "ok", f"through {manager}, only {', '.join(calls)}")
            fix = f"check that no stage, skip or only setting there leaves out {hook}"
            return SetupCheck(hook, "warning", f"{name} lists it, but {manager} may skip it", fix)
    return None


def _calls_in(path: str, ids: dict[str, str]) -> list[str]:
    """Those of forge's hooks that a script or a configuration names outside its comments."""
    lines = start_of_file(path).split("\n")
    code = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
    listed = re.findall(PRE_COMMIT_ID, code)
    return [name for name, id in ids.items() if f"forge hook {name}" in code or id in listed]


def _matching(repo: Repo, pattern: str) -> list[str]:
    return sorted(glob.glob(pattern, root_dir=repo.root, include_hidden=True))


def _shown(repo: Repo, path: str) -> str:
    return path.removeprefix(os.path.join(os.path.realpath(repo.root), ""))
