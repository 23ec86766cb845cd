"""Whether each coding agent's settings call forge, and whether the host will heed them."""

import os
import shutil
import tomllib

from forge_analyzers.errors import ForgeError
from forge_analyzers.git.repo import Repo
from forge_analyzers.text import listed, start_of_file
from forge_hooks.agents import HOSTS
from forge_hooks.agents.hook import load_host
from forge_hooks.agents.settings import Settings, block_for, installed_events, parse_settings
from forge_hooks.doctor import SetupCheck
from forge_hooks.marks import last_run

# What a host reads besides the file that forge writes: the user's come before it, and the
# repository's after. Of two values, the later holds.
_USERS_FILES = {
    "claude": ("settings.json",),
    "codex": ("hooks.json", "config.toml"),
    "gemini": ("settings.json",),
    "cursor": ("hooks.json",),
    "copilot": ("settings.json",),
}
_LOCAL_FILES = {
    "claude": (".claude/settings.local.json",),
    "codex": (".codex/config.toml",),
    "copilot": (".github/copilot/settings.json", ".github/copilot/settings.local.json"),
}
_HOME_VARIABLES = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "copilot": "COPILOT_HOME"}
# The key that turns every hook off, and the value that does so.
_OFF = {
    "claude": ("disableAllHooks", True),
    "codex": ("features.hooks", False),
    "gemini": ("hooksConfig.enabled", False),
    "copilot": ("disableAllHooks", True),
}
_TRUST = {
    "codex": "if Codex has run here since, trust the hooks in its /hooks",
    "copilot": "if Copilot has run here since, check that it trusts this folder",
}


def check_agents(repo: Repo) -> list[SetupCheck]:
    return [_check(repo.root, name, last_run(repo.common_dir, name)) for name in HOSTS]


def _check(root: str, name: str, ran: float | None) -> SetupCheck:
    files: dict[str, Settings] = {}
    unread = None
    for path in _paths(name):
        text = start_of_file(os.path.join(root, os.path.expanduser(path)))
        try:
            files[path] = _parse(text, path, name)
        except ForgeError as error:
            # Gemini CLI allows comments, which forge does not read.
            lost = f"forge hook {name}" in text and name != "gemini"
            fault = SetupCheck(
                name, "broken" if lost else "warning", error.reason, error.remedy, ran
            )
            if f"forge hook {name}" in text or path == load_host(name).SETTINGS:
                return fault
            unread = fault
    check = _judge(name, files)._replace(last_run=ran)
    if unread and check.state == "ok":  # it may turn the hooks off
        return unread
    return check._replace(fix=_TRUST.get(name)) if check.state == "ok" and not ran else check


def _judge(name: str, files: dict[str, Settings]) -> SetupCheck:
    install, wanted = f"run `forge install --agent {name}`", block_for(name)["hooks"]
    events = {path: installed_events(settings, name) for path, settings in files.items()}
    by_plugin = name == "claude" and _last_set(files, "enabledPlugins.forge@forge")[1] is True
    if by_plugin:
        events["the plugin"] = list(wanted)
    places = listed([place for place, found in events.items() if found])
    if not places:
        return SetupCheck(name, "absent", "not installed", install)
    if off := _turned_off(name, files):
        return off
    # A command that was written by hand may give a full path instead.
    by_name = by_plugin or f"'git-forge hook {name}" in str(files)
    if by_name and not shutil.which("git-forge"):
        detail = f"git-forge, which is called by {places}, is not on PATH"
        return SetupCheck(name, "broken", detail, "put its folder on the PATH that the agent has")
    if missing := [event for event in wanted if not any(event in e for e in events.values())]:
        return SetupCheck(name, "warning", f"no hook for {listed(missing)} in {places}", install)
    own = load_host(name).SETTINGS
    if any(wanted[e][0] not in files[own]["hooks"][e] for e in events[own] if e in wanted):
        return SetupCheck(name, "warning", f"{own} differs from what this forge writes", install)
    return SetupCheck(name, "ok", places)


def _turned_off(name: str, files: dict[str, Settings]) -> SetupCheck | None:
    if name in _OFF:
        key, off = _OFF[name]
        path, value = _last_set(files, key)
        if value is off:
            return SetupCheck(
                name, "broken", f"{key} in {path} turns all hooks off", "remove that key"
            )
    for path, settings in files.items():
        if f"forge hook {name}" in str(_at(settings, "hooksConfig.disabled")):
            detail = f"hooksConfig.disabled in {path} lists forge"
            return SetupCheck(name, "broken", detail, "take it off that list")
    return None


def _paths(name: str) -> list[str]:
    home = os.environ.get(_HOME_VARIABLES.get(name, "")) or f"~/.{name}"
    users = [f"{home}/{file}" for file in _USERS_FILES.get(name, ())]
    return [*users, load_host(name).SETTINGS, *_LOCAL_FILES.get(name, ())]


def _parse(text: str, path: str, name: str) -> Settings:
    if not path.endswith(".toml"):
        return parse_settings(text, path, name)
    try:
        return {"features": tomllib.loads(text).get("features")}
    except (ValueError, RecursionError) as error:
        raise ForgeError("bad-input", f"{path} is not valid TOML ({error})", "mend it") from error


def _last_set(files: dict[str, Settings], key: str) -> tuple[str, object]:
    values = [(path, _at(settings, key)) for path, settings in reversed(files.items())]
    return next(((path, value) for path, value in values if value is not None), ("", None))


def _at(value: object, key: str) -> object:
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return value
