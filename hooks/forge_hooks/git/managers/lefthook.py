"""lefthook: a command under each hook in its settings."""

import os
from functools import partial
from typing import Any

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import start_of_file
from forge_analyzers.git.repo import Repo
from forge_hooks.git.editing import Settings, Uneditable, edit_settings_text, read_settings_file
from forge_hooks.git.editing.user_file import FileRewrite, plan_addition, plan_removal
from forge_hooks.git.owners import HOOKS, LEFTHOOK_FILES, manager_of
from forge_hooks.git.scripts import Author, author_of
from forge_hooks.git.snippets import is_only_forge, whole_command

_CONDITIONS = {"skip", "only", "exclude_tags"}


def additions(repo: Repo, folder: str) -> list[FileRewrite]:
    name, *others = _files(repo) or ["lefthook.yml"]
    elsewhere = "".join(start_of_file(os.path.join(repo.root, other)) for other in others)
    displaced = would_displace(folder)
    hooks = [h for h in HOOKS if h not in displaced and f"forge hook {h}" not in elsewhere]

    def add(text: str) -> str:
        return edit_settings_text(name, text, partial(_with_forge, name, hooks))

    return [plan_addition(repo, name, add, partial(_remove, name))]


def removals(repo: Repo, _folder: str) -> list[FileRewrite]:
    return [
        plan_removal(repo, name, partial(_remove, name))
        for name in _files(repo)
        if "forge hook" in start_of_file(os.path.join(repo.root, name))
    ]


def snippet(repo: Repo, _folder: str) -> str:
    name, *_ = _files(repo) or ["lefthook.yml"]
    return edit_settings_text(name, "", partial(_with_forge, name, list(HOOKS))).rstrip()


def wanted_hooks(repo: Repo, _folder: str) -> list[str]:
    """Those that the settings use; all of them if that cannot be told."""
    try:
        return [key for name in _files(repo) for key in read_settings_file(repo.root, name)]
    except ForgeError:
        return list(HOOKS)


def would_displace(folder: str) -> list[str]:
    """The user's own scripts, which lefthook would rename and stop running. It runs Git LFS's."""
    scripts = {hook: os.path.join(folder, hook) for hook in HOOKS}
    return [
        hook
        for hook, path in scripts.items()
        if author_of(path) is Author.OTHER
        and os.access(path, os.X_OK)
        and not manager_of(start_of_file(path))
        and not _is_only_lfs(start_of_file(path))
    ]


def always_runs(repo: Repo, hook: str) -> bool:
    """Whether forge is listed under `hook` with no condition on it."""
    listed = False
    for name in _files(repo):
        try:
            settings = read_settings_file(repo.root, name)
        except ForgeError:
            return False
        section = _table(settings.get(hook))
        commands = _table(section.get("commands"))
        ours = [_table(c) for key, c in commands.items() if "forge" in f"{key} {c}"]
        if any(_CONDITIONS & table.keys() for table in (section, *ours)):
            return False
        listed |= f"forge hook {hook}" in str(ours)
    return listed and not os.environ.get("LEFTHOOK_EXCLUDE")


def _is_only_lfs(script: str) -> bool:
    return all("lfs" in line or line[:1] in ("", "#") for line in script.split("\n"))


def _files(repo: Repo) -> list[str]:
    """The one that the team shares comes first."""
    found = [name for name in LEFTHOOK_FILES if os.path.isfile(os.path.join(repo.root, name))]
    return sorted(found, key=lambda name: "-local" in name)


def _command(name: str, hook: str) -> Settings:
    run = whole_command(hook, "'{1}'")
    if hook != "pre-push":
        return {"run": run}
    # lefthook skips a command when the checked-out branch has nothing to push, even if another
    # branch is pushed. It does not skip one that is given a file, so this one is given its own.
    return {"run": f"true {{files}}; {run}", "files": f"echo {name}", "use_stdin": True}


def _with_forge(name: str, hooks: list[str], settings: Settings) -> Settings:
    for hook in hooks:
        section = settings.get(hook) or {}
        commands = (section.get("commands") or {}) if isinstance(section, dict) else None
        if not isinstance(commands, dict):
            raise Uneditable(name, f"has no table of commands under {hook}")
        if f"forge hook {hook}" in str(section):
            continue
        key, command = "git-forge" if "forge" in commands else "forge", _command(name, hook)
        settings = settings | {hook: section | {"commands": commands | {key: command}}}
    return settings


def _remove(name: str, text: str, _original: str | None) -> str:
    return edit_settings_text(name, text, partial(_without_forge, name))


def _without_forge(name: str, settings: Settings) -> Settings:
    for hook in HOOKS:
        section = _table(settings.get(hook))
        commands = _table(section.get("commands"))
        rest = {key: c for key, c in commands.items() if not _is_ours(name, hook, _table(c))}
        if rest != commands:
            settings = _replaced(settings, hook, _replaced(section, "commands", rest))
    return settings


def _is_ours(name: str, hook: str, command: Settings) -> bool:
    """A command with a key of the user's own is theirs to remove."""
    run, own = str(command.get("run")).strip(), _command(name, hook)
    return command.keys() <= own.keys() and (run == own["run"] or is_only_forge(run, hook))


def _replaced(table: Settings, key: str, value: Settings) -> Settings:
    """An empty table goes with its key."""
    return table | {key: value} if value else {k: v for k, v in table.items() if k != key}


def _table(value: Any) -> Settings:
    return value if isinstance(value, dict) else {}
