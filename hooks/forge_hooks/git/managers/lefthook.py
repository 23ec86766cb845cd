"""lefthook: a command under each hook in its settings."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from forge_analyzers.git.repo import Repo
from forge_hooks.git.editing import Settings, Uneditable, edit_settings_text, read_settings_file
from forge_hooks.git.owners import HOOKS, code_in, is_forges, manager_of
from forge_hooks.git.snippets import is_only_forge, whole_command

_CONDITIONS = {"skip", "only", "exclude_tags"}
_FILES = [  # those that the team shares come first
    f"{prefix}lefthook{local}.{ending}"
    for local in ("", "-local")
    for prefix in ("", ".", ".config/")
    for ending in ("yml", "yaml", "json", "jsonc", "toml")
]


def files(repo: Repo, _folder: str) -> list[str]:
    return [name for name in _FILES if os.path.isfile(os.path.join(repo.root, name))]


def additions(repo: Repo, folder: str) -> dict[str, Callable[[str], str]]:
    name, *others = files(repo, folder) or _FILES[:1]
    elsewhere = "".join(code_in(repo.root, other) for other in others)
    displaced = would_displace(folder)
    hooks = [h for h in HOOKS if h not in displaced and f"forge hook {h}" not in elsewhere]
    return {name: partial(edit_settings_text, name, edit=partial(_with_forge, name, hooks))}


def remove(name: str, text: str, _original: str | None) -> str:
    return edit_settings_text(name, text, partial(_without_forge, name))


def would_displace(folder: str) -> list[str]:
    """The user's own scripts, which lefthook would rename and stop running. It runs Git LFS's."""
    scripts = {h: code_in(folder, h) for h in HOOKS if os.access(os.path.join(folder, h), os.X_OK)}
    return [
        hook
        for hook, code in scripts.items()
        if not (manager_of(code) or is_forges(os.path.join(folder, hook)))
        and any(line and "lfs" not in line for line in code.split("\n"))
    ]


def wanted_hooks(repo: Repo, folder: str) -> list[str]:
    return [key for name in files(repo, folder) for key in read_settings_file(repo.root, name)]


def always_runs(repo: Repo, folder: str, hook: str) -> bool:
    """Whether forge is listed under `hook` with no condition on it."""
    is_listed = False
    for name in files(repo, folder):
        section = _table(read_settings_file(repo.root, name).get(hook))
        jobs = [*_table(section.get("commands")).items(), *enumerate(section.get("jobs") or ())]
        ours = [_table(job) for key, job in jobs if "forge" in f"{key} {job}"]
        if any(_CONDITIONS & table.keys() for table in (section, *ours)):
            return False
        is_listed |= f"forge hook {hook}" in str(ours)
    return is_listed and not os.environ.get("LEFTHOOK_EXCLUDE")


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
