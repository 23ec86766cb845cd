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
from forge_hooks.agents.host import load_host
from forge_hooks.agents.settings import Settings, calls_forge, parse_settings, plugin_state
from forge_hooks.cli.doctor import SetupCheck
from forge_hooks.cli.doctor.setup import ask_program


def check_agents(repo: Repo) -> list[SetupCheck]:
    checks = []
    for name in HOSTS:
        host, ran = load_host(name), last_run(repo.common_dir, name)
        check = _from_here(repo.root, name) if host.matchers else _check_plugin(repo.root, name)
        if check.state == "ok" and not ran and host.if_never_ran and check.detail == host.settings:
            check = check._replace(fix=f"if {host.title} has run here since, {host.if_never_ran}")
        is_mended_by_install = check.state != "ok" and not check.fix
        fix = f"run `forge install --agent {name}`" if is_mended_by_install else check.fix
        checks.append(check._replace(fix=fix, last_run=ran))
    return checks


def _check_plugin(root: str, name: str) -> SetupCheck:
    shown = load_host(name).settings
    state = plugin_state(path := os.path.join(root, shown))
    if "git-forge" not in start_of_file(path):
        return SetupCheck(name, "absent", "not installed")
    if not shutil.which("git-forge"):
        return _not_on_path(name, shown)
    if state == "outdated":
        return SetupCheck(name, "warning", f"{shown} differs from what this forge writes")
    return SetupCheck(name, "ok", shown if state == "current" else f"your own {shown}")


def _from_here(root: str, name: str) -> SetupCheck:
    """As the host would find things if it were started in the current folder."""
    host, here = load_host(name), os.path.relpath(os.getcwd(), os.path.realpath(root))
    shared = f"{here}/{host.settings}" if host.needs_root and here != os.curdir else host.settings
    check = _check(root, name, shared)
    if check.state == "absent" and _check(root, name, host.settings).state != "absent":
        detail = f"started in this subfolder, {host.title} does not read {host.settings}"
        return SetupCheck(name, "warning", detail, f"start it in {root}")
    return check


def _check(root: str, name: str, shared: str) -> SetupCheck:
    host = load_host(name)
    home = os.environ.get(host.home_variable) or f"~/.{name}"
    files: dict[str, Settings] = {}  # of two values, the later file's holds
    unread = None
    for path in (*(f"{home}/{file}" for file in host.home_files), shared, *host.local_files):
        text = start_of_file(os.path.join(root, os.path.expanduser(path)))
        try:
            files[path] = _parse(text, path, name)
        except ForgeError as error:  # only a warning, as some hosts allow comments
            unread = SetupCheck(name, "warning", error.reason, error.remedy)
            if calls_forge(text, name) or path == shared:
                return unread
    check = _judge(name, files)
    return unread if unread and check.state == "ok" else check  # it may turn the hooks off


def _judge(name: str, files: dict[str, Settings]) -> SetupCheck:
    host = load_host(name)
    hooks = {p: s["hooks"] for p, s in files.items() if calls_forge(s.get("hooks"), name)}
    by_plugin = _last_set(files, host.plugin_switch)[1] is True
    if not (places := listed([*hooks, *["the plugin"] * by_plugin])):
        return SetupCheck(name, "absent", "not installed")
    key, off = host.off_switch or ("", False)
    path, value = _last_set(files, key)
    if value is off:
        return SetupCheck(name, "broken", f"{key} in {path} turns all hooks off", "remove that key")
    # A command that was written by hand may give a full path instead.
    by_name = by_plugin or re.search(r'"[({ ]*git-forge hook', json.dumps(hooks))
    if by_name and not shutil.which("git-forge"):
        return _not_on_path(name, places)
    # The server exits when its input ends.
    if by_plugin and (answer := ask_program("git-forge", "mcp")) and answer.returncode:
        detail = "the plugin's hooks work, but its MCP server, `git-forge mcp`, does not start"
        return SetupCheck(name, "warning", detail, "install forge with its `mcp` extra")
    missing = [
        e for e in host.matchers if not calls_forge([h.get(e) for h in hooks.values()], name)
    ]
    if missing and not by_plugin:
        return SetupCheck(name, "warning", f"no hook for {listed(missing)} in {places}")
    return SetupCheck(name, "ok", places)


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


def _last_set(files: dict[str, Settings], dotted_key: str) -> tuple[str, object]:
    for path in reversed(files):
        value: object = files[path]
        for key in dotted_key.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            return path, value
    return "", None
