"""Whether each coding agent's settings call forge, and whether the host will heed them."""

import json
import os
import re
import shutil

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import listed, read_toml, start_of_file
from forge_analyzers.git.repo import Repo
from forge_analyzers.session.record import last_run
from forge_hooks.agents import HOSTS
from forge_hooks.agents.host import load_host, text_in
from forge_hooks.agents.settings import Settings, calls_forge, parse_settings, plugin_state
from forge_hooks.cli.doctor import SetupCheck
from forge_hooks.cli.doctor.setup import can_serve_mcp


def check_agents(repo: Repo) -> list[SetupCheck]:
    checks = []
    for name in HOSTS:
        host, ran = load_host(name), last_run(repo.common_dir, name)
        check = _from_here(repo.root, name) if host.matchers else _check_plugin(repo.root, name)
        # The user's own settings and Claude Code's plugin hold in every folder.
        may_go_unheeded = host.if_never_ran and (
            check.detail == host.settings or not host.needs_root
        )
        if check.state == "ok" and not ran and may_go_unheeded:
            check = check._replace(fix=f"if {host.title} has run here since, {host.if_never_ran}")
        checks.append(check._replace(last_run=ran))
    return checks


def _check_plugin(root: str, name: str) -> SetupCheck:
    shown = load_host(name).settings
    path = os.path.join(root, shown)
    state = plugin_state(path)
    if "git-forge" not in start_of_file(path):
        return SetupCheck(name, "absent", "not installed", _install(name))
    if not shutil.which("git-forge"):
        return _not_on_path(name, shown)
    if state == "outdated":
        detail = f"{shown} differs from what this forge writes"
        return SetupCheck(name, "warning", detail, _install(name))
    return SetupCheck(name, "ok", shown if state == "current" else f"your own {shown}")


def _from_here(root: str, name: str) -> SetupCheck:
    """As the host would find things if it were started in the current folder."""
    host, here = load_host(name), os.path.relpath(os.getcwd(), os.path.realpath(root))
    at_root = _check(root, name, host.settings)
    if here == os.curdir or not host.needs_root:
        return at_root
    check = _check(root, name, f"{here}/{host.settings}")
    if check.state != "absent":
        return check
    if at_root.state in ("absent", "broken"):
        return at_root
    detail = f"started in this subfolder, {host.title} does not read {host.settings}"
    fix = f"start it in {root}" + (", or use forge's plugin" if name == "claude" else "")
    return SetupCheck(name, "warning", detail, fix)


def _check(root: str, name: str, shared: str) -> SetupCheck:
    host = load_host(name)
    home = os.environ.get(host.home_variable) or f"~/.{name}"
    files: dict[str, Settings] = {}  # of two values, the later file's holds
    unread = None
    for path in (*(f"{home}/{file}" for file in host.home_files), shared, *host.local_files):
        text = start_of_file(os.path.join(root, os.path.expanduser(path)))
        try:
            files[path] = _parse(text, path, name)
        except ForgeError as error:
            # Gemini CLI allows comments, which forge does not read.
            is_lost = calls_forge(text, name) and name != "gemini"
            unread = SetupCheck(
                name, "broken" if is_lost else "warning", error.reason, error.remedy
            )
            if calls_forge(text, name) or path == shared:
                return unread
    check = _judge(name, files)
    return unread if unread and check.state == "ok" else check  # it may turn the hooks off


def _judge(name: str, files: dict[str, Settings]) -> SetupCheck:
    host = load_host(name)
    calls = [
        (path, event, entry)
        for path, settings in files.items()
        for event in host.matchers
        for entry in settings.get("hooks", {}).get(event, [])
        if calls_forge(entry, name)
    ]
    by_plugin = name == "claude" and _last_set(files, "enabledPlugins.forge@forge")[1] is True
    places = listed([*dict.fromkeys(path for path, _, _ in calls), *["the plugin"] * by_plugin])
    if not places:
        return SetupCheck(name, "absent", "not installed", _install(name))
    if off := _turned_off(name, files):
        return off
    # A command that was written by hand may give a full path instead.
    by_name = by_plugin or re.search(r'"[({ ]*git-forge hook', json.dumps(calls))
    if by_name and not shutil.which("git-forge"):
        return _not_on_path(name, places)
    if by_plugin and not can_serve_mcp():
        detail = "the plugin's hooks work, but its MCP server, `git-forge mcp`, does not start"
        return SetupCheck(name, "warning", detail, "install forge with its `mcp` extra")
    if by_plugin:
        return SetupCheck(name, "ok", places)
    hooked = {event for _, event, _ in calls}
    if missing := [event for event in host.matchers if event not in hooked]:
        detail = f"no hook for {listed(missing)} in {places}"
        return SetupCheck(name, "warning", detail, _install(name))
    for path, event, entry in calls:
        needed, matcher = host.matchers[event], text_in(entry, "matcher")
        if needed and matcher and not set(needed.split("|")) <= set(matcher.split("|")):
            detail = f"the matcher for {event} in {path} differs from what this forge writes"
            return SetupCheck(name, "warning", detail, f'make it "{needed}"')
    return SetupCheck(name, "ok", places)


def _turned_off(name: str, files: dict[str, Settings]) -> SetupCheck | None:
    if switch := load_host(name).off_switch:
        key, off = switch
        path, value = _last_set(files, key)
        if value is off:
            detail = f"{key} in {path} turns all hooks off"
            return SetupCheck(name, "broken", detail, "remove that key")
    for path, settings in files.items():
        if calls_forge(_at(settings, "hooksConfig.disabled"), name):
            detail = f"hooksConfig.disabled in {path} lists forge"
            return SetupCheck(name, "broken", detail, "take it off that list")
    return None


def _install(name: str) -> str:
    return f"run `forge install --agent {name}`"


def _not_on_path(name: str, places: str) -> SetupCheck:
    detail = f"git-forge, which is called by {places}, is not on PATH"
    return SetupCheck(name, "broken", detail, "put its folder on the PATH that the agent has")


def _parse(text: str, path: str, name: str) -> Settings:
    if not path.endswith(".toml"):
        return parse_settings(text, path, name)
    try:
        return {"features": read_toml(text).get("features")}
    except (ValueError, RecursionError) as error:
        raise ForgeError("bad-input", f"{path} is not valid TOML ({error})", "mend it") from error


def _last_set(files: dict[str, Settings], key: str) -> tuple[str, object]:
    values = [(path, _at(settings, key)) for path, settings in reversed(files.items())]
    return next(((path, value) for path, value in values if value is not None), ("", None))


def _at(value: object, key: str) -> object:
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return value
