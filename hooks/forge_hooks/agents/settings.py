"""Putting forge's hooks into a host's settings and taking them out. What a user wrote stays."""

import hashlib
import json
import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.state import replace_file
from forge_analyzers.base.text import start_of_file
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo
from forge_hooks.agents.host import load_host
from forge_hooks.git.editing import edit_settings_text, json_text
from forge_hooks.git.editing.user_file import apply, plan_addition, plan_removal

Settings = dict[str, Any]
PluginState = Literal["absent", "current", "outdated", "edited", "users"]

_MAX_BYTES = 64 * 1024 * 1024
_COMMAND_KEYS = ("command", "bash", "powershell")
# A call with nothing around it but its own words, brackets, and guards that swallow a failure.
_PLAIN_CALL = (
    r"[({ ]*(?:git-)?forge hook(?: [\w-]+)+(?:[)};|& ]|exit 0|true|2>(?:/dev/null|\$null))*"
)
_PLUGIN = Path(__file__).with_name("opencode.js")
_PLUGIN_HEADING = "// Written by `forge install --agent opencode`"
# What earlier releases wrote. A release that changes the plugin adds the one that it replaces.
_FORMER_PLUGINS = ("109c5f53f109fe14d19e3450cda4d430cbe34cfe9e1a27495c11ff4cc0695c46",)


def install_agent(repo: Repo, name: str) -> None:
    host = load_host(name)
    if not host.matchers:
        _install_plugin(repo.root, host.settings)
        return

    def add(text: str) -> str:
        parse_settings(text, host.settings, name)
        return edit_settings_text(host.settings, text, partial(_with_forge, name))

    apply(repo, plan_addition(repo, host.settings, add, partial(_remove, repo, name)))


def uninstall_agent(repo: Repo, name: str) -> bool:
    """Whether there was anything to take out."""
    host = load_host(name)
    if not host.matchers:
        return _uninstall_plugin(repo.root, host.settings)
    if not calls_forge(start_of_file(os.path.join(repo.root, host.settings), _MAX_BYTES), name):
        return False
    edit = plan_removal(repo, host.settings, partial(_remove, repo, name))
    apply(repo, edit)
    return edit.changes


def calls_forge(value: object, name: str) -> bool:
    """Of a text, or of any part of the settings."""
    return f"forge hook {name}" in json.dumps(value)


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
    for event in load_host(name).matchers:
        if not isinstance(hooks.get(event, []), list):
            raise ForgeError("bad-input", f"{shown}: hooks.{event} is not a list", "make it one")
    return settings


def _entry_for(name: str, event: str) -> Settings:
    host = load_host(name)
    # The file is shared with the team, so it names no path. A bare `forge` may be Foundry's.
    words = {"command": f"git-forge hook {name}", "event": event}
    handler = {k: v.format(**words) if isinstance(v, str) else v for k, v in host.handler.items()}
    entry: Settings = {"hooks": [handler]} if host.nests_handlers else handler
    return {"matcher": host.matchers[event], **entry} if host.matchers[event] else entry


def _with_forge(name: str, settings: Settings) -> Settings:
    host, hooks = load_host(name), dict(settings.get("hooks", {}))
    for event in host.matchers:
        present, ours = hooks.get(event, []), _entry_for(name, event)
        if ours not in present:
            others = _pruned(name, present, ours)
            hooks[event] = others if calls_forge(others, name) else [*others, ours]
    return {**host.defaults, **settings, "hooks": hooks}


def _is_forges(name: str, key: str, value: object, ours: Settings) -> bool:
    """Whether forge wrote this value of an entry, as against the user."""
    if key not in ours:
        return False
    if key == "hooks":  # each of which is asked about by itself
        return isinstance(value, list)
    if key in _COMMAND_KEYS:
        return calls_forge(value, name) and bool(re.fullmatch(_PLAIN_CALL, str(value)))
    return value == ours[key] or (key == "matcher" and value in load_host(name).former_matchers)


def _pruned(name: str, entries: list[Any], ours: Settings) -> list[Any]:
    """Without the entries of which forge wrote every value."""
    kept = []
    for entry in entries:
        is_forges = isinstance(entry, dict) and calls_forge(entry, name)
        if not (is_forges and all(_is_forges(name, k, v, ours) for k, v in entry.items())):
            kept.append(entry)
        elif "hooks" in entry and (handlers := _pruned(name, entry["hooks"], ours["hooks"][0])):
            kept.append(entry | {"hooks": handlers})
    return kept


def _remove(repo: Repo, name: str, text: str, original: str | None) -> str:
    """The file's text without forge. `original` is its text before forge was installed."""
    host = load_host(name)
    settings = parse_settings(text, host.settings, name)
    hooks = dict(settings.get("hooks", {}))
    for event in host.matchers:
        if calls_forge(hooks.get(event), name):
            hooks[event] = _pruned(name, hooks[event], _entry_for(name, event))
            if not hooks[event]:
                del hooks[event]
    if hooks == settings.get("hooks", {}):
        return text
    rest = settings | {"hooks": hooks}
    if not hooks:
        del rest["hooks"]
    if original:
        added = host.defaults.keys() - parse_settings(original, host.settings, name).keys()
        rest = {key: value for key, value in rest.items() if key not in added}
    is_link = os.path.islink(os.path.join(repo.root, host.settings))
    if rest == host.defaults and not (original or is_link):
        return ""
    return edit_settings_text(host.settings, text, lambda _: rest)


def plugin_state(path: str) -> PluginState:
    """Of opencode's plugin. Git and editors may change line endings, so white space is ignored."""
    if not os.path.lexists(path):
        return "absent"
    text = start_of_file(path)
    if text.split() == _PLUGIN.read_text("utf-8").split():
        return "current"
    if hashlib.sha256("".join(text.split()).encode()).hexdigest() in _FORMER_PLUGINS:
        return "outdated"
    return "edited" if _PLUGIN_HEADING in text else "users"


def _install_plugin(root: str, shown: str) -> None:
    path = os.path.realpath(os.path.join(root, shown))
    if path_within(root, path) is None:
        raise ForgeError("bad-input", f"{shown} links to outside the repository")
    state = plugin_state(path)
    if state in ("edited", "users"):
        problem = "was edited" if state == "edited" else "is there, and forge did not write it"
        raise ForgeError("bad-input", f"{shown} {problem}", "rename or delete it, and try again")
    if state != "current":
        replace_file(path, _PLUGIN.read_bytes())


def _uninstall_plugin(root: str, shown: str) -> bool:
    path = os.path.join(root, shown)
    if path_within(root, path) is None or plugin_state(path) not in ("current", "outdated"):
        return False
    os.remove(path)
    with suppress(OSError):  # it holds other files
        os.removedirs(os.path.dirname(path))
    return True
