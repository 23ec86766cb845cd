"""Whether each coding agent's settings call forge, and whether the host will heed them."""

import os
import shutil
import tomllib

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import listed, start_of_file
from forge_analyzers.git.repo import Repo
from forge_analyzers.session.marks import last_run
from forge_hooks.agents import HOSTS_WITH_SETTINGS
from forge_hooks.agents.hook import load_host
from forge_hooks.agents.settings import Settings, block_for, installed_events, parse_settings
from forge_hooks.cli.doctor import SetupCheck, not_on_path, without_turn
from forge_hooks.cli.doctor.opencode import check_opencode
from forge_hooks.cli.doctor.setup import can_serve_mcp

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
# These hosts look for their shared settings only in the folder where they are started.
_STARTING_FOLDER_ONLY = {"claude": "Claude Code", "gemini": "Gemini CLI"}
_IF_NEVER_RAN = {
    "claude": "if Claude Code has run here since, start it in the root and not in a subfolder",
    "codex": "if Codex has run here since, trust the hooks in its /hooks",
    "gemini": "if Gemini CLI has run here since, start it in the root and not in a subfolder",
    "copilot": "if Copilot has run here since, check that it trusts this folder",
}
# Hooks without `--turn` come from the first release, which wrote these events and no others.
_EVENTS_WITHOUT_TURN = {
    "claude": "UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop",
    "codex": "UserPromptSubmit PreToolUse PostToolUse Stop",
    "gemini": "BeforeAgent AfterTool AfterAgent",
    "cursor": "beforeSubmitPrompt preToolUse postToolUse postToolUseFailure",
    "copilot": "userPromptSubmitted preToolUse postToolUse postToolUseFailure agentStop",
}


def check_agents(repo: Repo) -> list[SetupCheck]:
    checks = [*(_from_here(repo.root, n) for n in HOSTS_WITH_SETTINGS), check_opencode(repo.root)]
    return [_with_last_run(check, last_run(repo.common_dir, check.name)) for check in checks]


def _with_last_run(check: SetupCheck, ran: float | None) -> SetupCheck:
    # The user's own settings and the plugin hold in every folder.
    only_shared = check.detail == load_host(check.name).SETTINGS
    if check.state == "ok" and not ran and (only_shared or check.name not in _STARTING_FOLDER_ONLY):
        return check._replace(fix=check.fix or _IF_NEVER_RAN.get(check.name))
    return check._replace(last_run=ran)


def _from_here(root: str, name: str) -> SetupCheck:
    """As the host would find things if it were started in the current folder."""
    shared, here = load_host(name).SETTINGS, os.path.relpath(os.getcwd(), os.path.realpath(root))
    if here == os.curdir or name not in _STARTING_FOLDER_ONLY:
        return _check(root, name, shared)
    check = _check(root, name, f"{here}/{shared}")
    if check.state != "absent":
        return check
    at_root = _check(root, name, shared)
    if at_root.state in ("absent", "broken"):
        return at_root
    detail = f"started in this subfolder, {_STARTING_FOLDER_ONLY[name]} does not read {shared}"
    fix = f"start it in {root}" + (", or use forge's plugin" if name == "claude" else "")
    return SetupCheck(name, "warning", detail, fix)


def _check(root: str, name: str, shared: str) -> SetupCheck:
    files: dict[str, Settings] = {}
    unread = None
    for path in _paths(name, shared):
        text = start_of_file(os.path.join(root, os.path.expanduser(path)))
        try:
            files[path] = _parse(text, path, name)
        except ForgeError as error:
            # Gemini CLI allows comments, which forge does not read.
            lost = f"forge hook {name}" in text and name != "gemini"
            fault = SetupCheck(name, "broken" if lost else "warning", error.reason, error.remedy)
            if f"forge hook {name}" in text or path == shared:
                return fault
            unread = fault
    check = _judge(name, files, shared)
    return unread if unread and check.state == "ok" else check  # it may turn the hooks off


def _judge(name: str, files: dict[str, Settings], shared: str) -> SetupCheck:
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
    commands = [text for settings in files.values() for text in _commands(settings, name)]
    by_name = by_plugin or any(text.lstrip("({ ").startswith("git-forge") for text in commands)
    if by_name and not shutil.which("git-forge"):
        return not_on_path(name, places)
    has_turn = by_plugin or any("--turn" in text for text in commands)
    expected = list(wanted) if has_turn else _EVENTS_WITHOUT_TURN[name].split()
    if missing := [event for event in expected if not any(event in e for e in events.values())]:
        return SetupCheck(name, "warning", f"no hook for {listed(missing)} in {places}", install)
    if by_plugin and not can_serve_mcp():
        detail = "the plugin's hooks work, but its MCP server, `git-forge mcp`, does not start"
        return SetupCheck(name, "warning", detail, "install forge with its `mcp` extra")
    if not has_turn:
        return without_turn(name, places)
    if any("--turn" in text for text in _commands(files[shared], name)) and any(
        wanted[e][0] not in files[shared]["hooks"][e] for e in events[shared] if e in wanted
    ):
        return SetupCheck(name, "warning", f"{shared} differs from what this forge writes", install)
    return SetupCheck(name, "ok", places)


def _commands(settings: Settings, name: str) -> list[str]:
    """Those that call forge, however deep the host nests them."""

    def texts(value: object) -> list[str]:
        if isinstance(value, dict | list):
            items = value.values() if isinstance(value, dict) else value
            return [text for item in items for text in texts(item)]
        return [str(value)]

    return [text for text in texts(settings.get("hooks")) if f"forge hook {name}" in text]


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


def _paths(name: str, shared: str) -> list[str]:
    home = os.environ.get(_HOME_VARIABLES.get(name, "")) or f"~/.{name}"
    users = [f"{home}/{file}" for file in _USERS_FILES.get(name, ())]
    return [*users, shared, *_LOCAL_FILES.get(name, ())]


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
