"""forge's hooks in a host's settings file, with everything else there left as it is."""

import json
import os
import re
from functools import partial
from typing import Any

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import start_of_file
from forge_analyzers.git.repo import Repo
from forge_hooks.agents.hook import load_host
from forge_hooks.git.editing import edit_settings_text, json_text
from forge_hooks.git.editing.user_file import apply, plan_addition, plan_removal

Settings = dict[str, Any]

_MAX_BYTES = 64 * 1024 * 1024
# The file is shared with the team, so it names no path. `git-forge`, because `forge` may be
# Foundry's.
_COMMAND = "git-forge hook {host}"
# The call with nothing around it but brackets, and guards that swallow a failure.
_OURS = (
    r"[({{ ]*(?:git-)?forge hook {host}(?: --turn)?(?: \w+)?(?: --turn)?"
    r"(?:[)}};|& ]|exit 0|true|2>(?:/dev/null|\$null))*"
)
_COMMAND_KEYS = ("command", "bash", "powershell")
# What forge writes, or its manual once gave to be pasted. Any other key is the user's.
_OUR_KEYS = {*_COMMAND_KEYS, "type", "name", "matcher", "hooks", "timeout", "timeoutSec"}


def block_for(name: str) -> Settings:
    host = load_host(name)
    entries = host.hooks(_COMMAND.format(host=name))
    return host.DEFAULTS | {"hooks": {event: [entry] for event, entry in entries.items()}}


def install_agent(repo: Repo, name: str) -> None:
    shown = load_host(name).SETTINGS

    def add(text: str) -> str:
        return edit_settings_text(shown, text, partial(_with_ours, name))

    apply(repo, plan_addition(repo, shown, add, partial(_remove, repo, name)))


def uninstall_agent(repo: Repo, name: str) -> bool:
    """Whether there was anything to take out."""
    shown = load_host(name).SETTINGS
    if f"forge hook {name}" not in start_of_file(os.path.join(repo.root, shown), _MAX_BYTES):
        return False
    edit = plan_removal(repo, shown, partial(_remove, repo, name))
    apply(repo, edit)
    return edit.changes


def installed_events(settings: Settings, name: str) -> list[str]:
    hooks = settings.get("hooks", {})
    return [
        event for event, entries in hooks.items() if f"forge hook {name}" in json.dumps(entries)
    ]


def parse_settings(text: str, shown: str, name: str) -> Settings:
    """`shown` is the file's name, for a complaint."""
    try:
        settings: Settings = json_text.parse(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        message = f"{shown} is not plain JSON ({error})"
        raise ForgeError("bad-input", message, "mend it and try again") from error
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict):
        message = f'{shown} is not an object with an object for "hooks"'
        raise ForgeError("bad-input", message, "mend it and try again")
    for event in block_for(name)["hooks"]:
        if not isinstance(hooks.get(event, []), list):
            raise ForgeError("bad-input", f"{shown}: hooks.{event} is not a list", "make it one")
    return settings


def _with_ours(name: str, settings: Settings) -> Settings:
    block, hooks = block_for(name), dict(_without_ours(settings, name).get("hooks", {}))
    for event, entries in block.pop("hooks").items():
        present = settings.get("hooks", {}).get(event, [])
        # A second call beside one that the user adapted would run forge twice.
        is_adapted = any(_calls_forge(entry, name) for entry in _handlers(hooks.get(event, [])))
        is_adapted = is_adapted or _is_tuned(present, entries[0])
        hooks[event] = present if is_adapted else hooks.get(event, []) + entries
    return block | settings | {"hooks": hooks}


def _remove(repo: Repo, name: str, text: str, original: str | None) -> str:
    host = load_host(name)
    settings = parse_settings(text, host.SETTINGS, name)
    rest = _without_ours(settings, name)
    if rest == settings:
        return text
    if original:
        added = host.DEFAULTS.keys() - parse_settings(original, host.SETTINGS, name).keys()
        rest = {key: value for key, value in rest.items() if key not in added}
    is_link = os.path.islink(os.path.join(repo.root, host.SETTINGS))
    if rest == host.DEFAULTS and not (original or is_link):
        return ""
    return edit_settings_text(host.SETTINGS, text, lambda _: rest)


def _is_tuned(present: list[Any], ours: Settings) -> bool:
    """Whether today's command is there with another time limit, or a matcher that forge lacks."""
    wanted = _handlers([ours])[-1]
    return any(
        any(handler.get(key) != wanted.get(key) for key in ("timeout", "timeoutSec"))
        or ("matcher" in entry and "matcher" not in ours)
        for entry in present
        for handler in _handlers([entry])
        if all(handler.get(key) == wanted.get(key) for key in _COMMAND_KEYS)
    )


def _handlers(entries: list[Any]) -> list[Settings]:
    tables = [entry for entry in entries if isinstance(entry, dict)]
    groups = (table["hooks"] for table in tables if isinstance(table.get("hooks"), list))
    return tables + [handler for group in groups for handler in _handlers(group)]


def _calls_forge(entry: Settings, name: str) -> set[str]:
    """The keys whose command is forge's and nothing more."""
    ours = _OURS.format(host=name)
    return {key for key in _COMMAND_KEYS if re.fullmatch(ours, str(entry.get(key)))}


def _without_ours(settings: Settings, name: str) -> Settings:
    def pruned(entries: list[Any]) -> list[Any]:
        kept = []
        for entry in entries:
            if not isinstance(entry, dict) or entry.keys() - _OUR_KEYS:
                kept.append(entry)
            elif isinstance(entry.get("hooks"), list) and entry["hooks"]:
                kept += [entry | {"hooks": rest}] if (rest := pruned(entry["hooks"])) else []
            elif not (calls := _calls_forge(entry, name)) or calls != entry.keys() & _COMMAND_KEYS:
                kept.append(entry)
        return kept

    before = settings.get("hooks", {})
    after = {e: pruned(found) if isinstance(found, list) else found for e, found in before.items()}
    after = {event: found for event, found in after.items() if found or found == before[event]}
    if before and not after:
        return {key: value for key, value in settings.items() if key != "hooks"}
    return settings | {"hooks": after} if "hooks" in settings else settings
