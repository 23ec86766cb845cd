"""Who owns a repository's hooks, and which code git reaches at each of them."""

import os
from typing import Literal

from forge_analyzers.base.text import start_of_file
from forge_analyzers.git.repo import Repo, read_settings

HOOKS = ("pre-commit", "commit-msg", "pre-push")
KEPT_SUFFIX = ".before-forge"
SCRIPT_HEADER = "#!/bin/sh\n# Written by `forge install`; `forge uninstall` removes it. Checksum: "

# "pre-commit" stands for prek too.
# "global" is a folder that serves every repository; "tracked" is one that the team commits.
Owner = Literal["pre-commit", "husky", "lefthook", "global", "tracked"]


def hooks_folder(repo: Repo) -> str:
    answer = repo.git("rev-parse", "--path-format=absolute", "--git-path", "hooks")
    return os.path.realpath(os.fsdecode(answer).removesuffix("\n"))


def path_in_worktree(repo: Repo, path: str) -> str | None:
    """As git spells it; None for a path elsewhere, or in the git directory."""
    root, git_dir = (os.path.join(os.path.realpath(p), "") for p in (repo.root, repo.common_dir))
    inside = os.path.join(path, "")
    if not inside.startswith(root) or inside.startswith(git_dir):
        return None
    return os.path.relpath(path, root).replace(os.sep, "/")


def find_owner(repo: Repo, folder: str) -> Owner | None:
    """None where forge may write its own scripts."""
    if _is_husky(folder) or os.path.isfile(os.path.join(folder, "_", "husky.sh")):
        return "husky"
    for command in manager_commands(repo, folder).values():
        return manager_of(command)
    if inside := path_in_worktree(repo, folder):
        return "tracked" if repo.git("ls-files", "--", f":(literal){inside}") else None
    scopes = [setting.scope for setting in read_settings(repo, r"^core\.hookspath$")]
    own = folder.startswith(os.path.join(os.path.realpath(repo.common_dir), ""))
    return "global" if scopes[-1:] in (["global"], ["system"]) and not own else None


def manager_commands(repo: Repo, folder: str) -> dict[str, str]:
    """For each hook at which git starts pre-commit, prek or lefthook, the code that does so."""
    return {
        hook: command
        for hook in HOOKS
        for command in commands_at(repo, folder, hook)
        if manager_of(command)
    }


def commands_at(repo: Repo, folder: str, hook: str) -> list[str]:
    """The code that git runs at `hook`, and the user's scripts that a manager then starts."""
    commands = [script := _script(folder, hook), *_configured(repo, hook)]
    if script and _is_husky(folder):
        commands.append(code_in(os.path.join(os.path.dirname(folder), hook)))
    elif manager_of(script) == "pre-commit":
        commands.append(_script(folder, f"{hook}.legacy"))
    return commands


def manager_of(command: str) -> Literal["pre-commit", "lefthook"] | None:
    if "hook-impl" in command:  # prek's too
        return "pre-commit"
    return "lefthook" if "call_lefthook" in command or "lefthook run" in command else None


def is_forges(path: str | os.PathLike[str]) -> bool:
    """Whether it is a script that `forge install` wrote, edited since or not."""
    return not os.path.islink(path) and start_of_file(str(path)).startswith(SCRIPT_HEADER)


def _is_husky(folder: str) -> bool:
    parent, name = os.path.split(folder)
    generated = os.path.isfile(os.path.join(folder, "husky.sh"))
    return name == "_" and (generated or os.path.basename(parent) == ".husky")


def _configured(repo: Repo, hook: str) -> list[str]:
    """The commands of `hook.NAME.event`. Git ignores those before 2.54, so ask it which it runs."""
    commands = {s.key: s.value for s in read_settings(repo, r"^hook\..*\.command$")}
    names = (repo.ask("hook", "list", "-z", hook) or "").split("\0") if commands else []
    return [commands[key] for name in names if (key := f"hook.{name}.command") in commands]


def _script(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    return code_in(path) if os.access(path, os.X_OK) else ""


def code_in(*path: str) -> str:
    """A script or a configuration without its comments; empty if it cannot be read."""
    lines = start_of_file(os.path.join(*path)).split("\n")
    return "\n".join(line for line in lines if not line.lstrip().startswith("#"))
