"""Whether git reaches forge at each hook, and if not, what is in the way."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from forge_analyzers.git.repo import Repo
from forge_analyzers.session.record import last_run
from forge_hooks.cli.doctor import SetupCheck
from forge_hooks.git import lfs
from forge_hooks.git.managers import MANAGERS, runs_forge
from forge_hooks.git.managers.pre_commit import IDS
from forge_hooks.git.owners import HOOKS, code_in, commands_at, find_owner, hooks_folder, manager_of
from forge_hooks.git.scripts import own_script

_AGAIN = "run `forge install` again"
_INSTALLS = {
    "pre-commit": "run `pre-commit install -t {hook}`, or the same with prek",
    "lefthook": "run `lefthook install`",
    "husky": "run `npx husky`",
}


def check_git_hooks(repo: Repo) -> list[SetupCheck]:
    folder = hooks_folder(repo)
    checks = [
        _check(repo, folder, hook)._replace(last_run=last_run(repo.common_dir, hook))
        for hook in HOOKS
    ]
    if lfs.is_left_out(repo):
        checks.append(SetupCheck("git-lfs", "broken", lfs.NOT_CALLED, lfs.REMEDY))
    return checks


def _check(repo: Repo, folder: str, hook: str) -> SetupCheck:
    path, call = os.path.join(folder, hook), f"forge hook {hook}"
    if call in code_in(path) and not os.access(path, os.X_OK):
        detail = f"{_shown(repo, path)} is not executable, so git ignores it"
        return SetupCheck(hook, "broken", detail, f"run `chmod +x {shlex.quote(path)}`")
    owner, commands = find_owner(repo, folder), commands_at(repo, folder, hook)
    listings = {
        manager: name
        for manager, module in MANAGERS.items()
        for name in module.files(repo, folder)
        if re.search(rf"{call}|\b{IDS[hook]}\b", code_in(repo.root, name))
    }
    if script := own_script(folder, hook):
        if script.suffix and owner in listings:
            detail = f"forge runs twice, from its own script and through {owner}"
            return SetupCheck(hook, "warning", detail, _AGAIN)
        return _check_script(hook, script, _shown(repo, str(script)))
    if runs_forge(repo, hook):
        code = "\n".join([*commands, *(code_in(repo.root, name) for name in listings.values())])
        return _check_caller(hook, owner if owner and owner in MANAGERS else "your own hook", code)
    for manager, name in listings.items():
        if any(manager_of(command) == manager for command in commands):
            fix = f"check that SKIP, and `stages`, `skip` or `only` there, do not leave out {hook}"
            return SetupCheck(hook, "warning", f"{name} lists it, but {manager} may skip it", fix)
        detail = f"{name} lists it, but {manager} is not installed for this stage"
        return SetupCheck(hook, "broken", detail, _INSTALLS[manager].format(hook=hook))
    if call in code_in(repo.common_dir, "hooks", hook):
        detail = f"it is in git's own hooks folder, but core.hooksPath is {_shown(repo, folder)}"
        return SetupCheck(hook, "broken", detail, f"unset core.hooksPath, or {_AGAIN}")
    return SetupCheck(hook, "absent", "not installed", "run `forge install`")


def _check_caller(hook: str, caller: str, code: str) -> SetupCheck:
    switch = caller.upper()
    if caller in ("husky", "lefthook") and os.environ.get(switch) in ("0", "false"):
        return SetupCheck(hook, "broken", f"{switch} turns the hooks off", f"unset {switch}")
    # pre-commit can build a copy of its own, and a script can give a full path.
    if re.search(rf"(?<![/\\])git-forge hook {hook}", code) and not shutil.which("git-forge"):
        fix = "put its folder on the PATH that git has"
        return SetupCheck(hook, "broken", f"through {caller}, but git-forge is not on PATH", fix)
    return SetupCheck(hook, "ok", f"through {caller}")


def _check_script(hook: str, script: Path, shown: str) -> SetupCheck:
    named = re.search(r"^python='?(.*?)'?$", code_in(str(script)), re.MULTILINE)
    python = named[1].replace("'\"'\"'", "'") if named else "a Python"
    if python == sys.executable.replace(os.sep, "/"):
        return SetupCheck(hook, "ok", shown)
    if os.access(python, os.X_OK):
        return SetupCheck(hook, "ok", f"{shown}, with the forge of {python}")
    detail = f"{shown} calls {python}, which is gone, so it needs git-forge on PATH"
    return SetupCheck(hook, "warning" if shutil.which("git-forge") else "broken", detail, _AGAIN)


def _shown(repo: Repo, path: str) -> str:
    return path.removeprefix(os.path.join(os.path.realpath(repo.root), ""))
