"""Who owns a repository's hooks, and whether git will really reach forge through them."""

import os
import re
from typing import Literal

from forge_analyzers.base.text import decode
from forge_analyzers.git.repo import Repo, read_settings

HOOKS = ("pre-commit", "commit-msg", "pre-push")
KEPT_SUFFIX = ".before-forge"
# The ids in .pre-commit-hooks.yaml.
PRE_COMMIT_IDS = dict(zip(HOOKS, ("forge-staged", "forge-lean", "forge-push"), strict=True))
# The hooks that a manager can add at pre-push, and their ids there.
PUSH_PART_IDS = {
    "push-tests": "forge-tests",
    "push-run": "forge-tests-run",
    "push-gate": "forge-gate",
}
# In the order in which prek looks for them.
PRE_COMMIT_FILES = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
PRE_COMMIT_ID = r"""\bid"?(?:: +| *= *)["']?([\w.-]+)"""

# "pre-commit" stands for prek too.
# "global" is a folder that serves every repository; "tracked" is one that the team commits.
Owner = Literal["pre-commit", "husky", "lefthook", "global", "tracked"]

_MAX_SCRIPT_BYTES = 256 * 1024
LEFTHOOK_FILES = [
    f"{prefix}lefthook{local}.{ending}"
    for prefix in ("", ".", ".config/")
    for local in ("", "-local")
    for ending in ("yml", "yaml", "json", "jsonc", "toml")
]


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
        for command in (_script(folder, hook), *_configured(repo, hook))
        if manager_of(command)
    }


def is_prek(command: str) -> bool:
    return "hook-impl" in command and "prek" in command.lower() and "pre_commit" not in command


def named_config(command: str) -> str | None:
    named = re.search(r"""--config[= ](?:"([^"]+)"|'([^']+)'|([^\s"')]+))""", command)
    return named and next(filter(None, named.groups()))


def pre_commit_file(repo: Repo, command: str) -> str:
    """The settings that pre-commit or prek reads when `command` starts it."""
    names = PRE_COMMIT_FILES if is_prek(command) else ()
    found = (name for name in names if os.path.isfile(os.path.join(repo.root, name)))
    return named_config(command) or next(found, ".pre-commit-config.yaml")


def all_that_runs(repo: Repo, folder: str, hook: str) -> str:
    """The code of every script that git may reach at `hook`, and the settings that those read."""
    commands = [_script(folder, hook), *_configured(repo, hook)]
    paths = [os.path.join(folder, f"{hook}.legacy"), os.path.join(folder + KEPT_SUFFIX, hook)]
    if _is_husky(folder):
        paths.append(os.path.join(os.path.dirname(folder), hook))
    for command in commands:
        if manager_of(command) == "pre-commit":
            paths.append(os.path.join(repo.root, pre_commit_file(repo, command)))
    return "\n".join((*commands, *map(_code, paths)))


def runs_forge(repo: Repo, hook: str) -> bool:
    """In doubt False, which at worst makes pre-commit speak before it has heard the message."""
    folder = hooks_folder(repo)
    script = _script(folder, hook)
    if script and _is_husky(folder):
        script = _code(os.path.join(os.path.dirname(folder), hook))
    elif manager_of(script) == "pre-commit" and _reaches(
        repo, hook, _script(folder, f"{hook}.legacy")
    ):
        return True
    return _reaches(repo, hook, script) or any(
        _reaches(repo, hook, command) for command in _configured(repo, hook)
    )


def _reaches(repo: Repo, hook: str, command: str) -> bool:
    call = f"forge hook {hook}"
    if call in command:
        return True
    manager = manager_of(command)
    if manager == "pre-commit":
        return _pre_commit_lists(repo, hook, command)
    if manager == "lefthook" and not os.environ.get("LEFTHOOK_EXCLUDE"):
        config = "\n".join(_code(os.path.join(repo.root, name)) for name in LEFTHOOK_FILES)
        conditional = re.search(r"\b(?:skip|only|exclude_tags)\"?\s?[:=]", config)
        return call in config and not conditional
    return False


def _pre_commit_lists(repo: Repo, hook: str, command: str) -> bool:
    config = _code(os.path.join(repo.root, pre_commit_file(repo, command)))
    skipped = os.environ.get("SKIP", "").replace(",", " ").split()
    _, *entries = re.split(PRE_COMMIT_ID, config)
    return any(
        (id == PRE_COMMIT_IDS[hook] or f"forge hook {hook}" in entry)
        and id not in skipped
        and ("stages" not in entry or hook in entry.partition("stages")[2])
        for id, entry in zip(entries[::2], entries[1::2], strict=True)
    )


def manager_of(command: str) -> Literal["pre-commit", "lefthook"] | None:
    if "hook-impl" in command:  # prek's too
        return "pre-commit"
    return "lefthook" if "call_lefthook" in command or "lefthook run" in command else None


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
    return _code(path) if os.access(path, os.X_OK) else ""


def _code(path: str) -> str:
    """A script or a configuration without its comments; empty if it cannot be read."""
    try:
        with open(path, "rb") as file:
            lines = decode(file.read(_MAX_SCRIPT_BYTES)).split("\n")
    except OSError:
        return ""
    return "\n".join(line for line in lines if not line.lstrip().startswith("#"))
