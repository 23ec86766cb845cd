"""forge's hooks in a host's settings file, with everything else there left as it is."""

import json
import os
import re
from typing import Any

from forge_analyzers.errors import ForgeError
from forge_analyzers.git.location import path_within
from forge_analyzers.state import replace_file
from forge_analyzers.text import decode
from forge_hooks.agents.hook import load_host

Settings = dict[str, Any]

# The file is shared with the team, so it names no path. `git-forge`, because `forge` may be
# Foundry's.
_COMMAND = "git-forge hook {host}"
# The call with nothing around it but brackets, and guards that swallow a failure.
_OURS = (
    r"[({{ ]*(?:git-)?forge hook {host}(?: --turn)?(?: \w+)?(?: --turn)?"
    r"(?:[)}};|& ]|exit 0|true|2>(?:/dev/null|\$null))*"
)


def block_for(name: str) -> Settings:
    host = load_host(name)
    entries = host.hooks(_COMMAND.format(host=name))
    return host.DEFAULTS | {"hooks": {event: [entry] for event, entry in entries.items()}}


def install_agent(root: str, name: str) -> None:
    path, text, settings = _read(root, name)
    block, hooks = block_for(name), _without_ours(settings, name).get("hooks", {})
    for event, entries in block.pop("hooks").items():
        hooks[event] = hooks.get(event, []) + entries
    merged = block | settings | {"hooks": hooks}
    if merged != settings:
        _write(path, text, merged)


def uninstall_agent(root: str, name: str) -> bool:
    """Whether there was anything to take out."""
    location = os.path.join(root, load_host(name).SETTINGS)
    if not os.path.isfile(location) or f"forge hook {name}" not in _text(location):
        return False
    path, text, settings = _read(root, name)
    rest = _without_ours(settings, name)
    if rest == settings:
        return False
    if rest != load_host(name).DEFAULTS or os.path.islink(location):
        _write(path, text, rest)
        return True
    os.remove(path)
    try:
        os.removedirs(os.path.dirname(path))
    except OSError:  # it holds other files
        pass
    return True


def installed_events(settings: Settings, name: str) -> list[str]:
    hooks = settings.get("hooks", {})
    return [
        event for event, entries in hooks.items() if f"forge hook {name}" in json.dumps(entries)
    ]


def parse_settings(text: str, shown: str, name: str) -> Settings:
    """`shown` is the file's name, for a complaint."""
    try:
        settings: Settings = json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats)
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


def _read(root: str, name: str) -> tuple[str, str, Settings]:
    shown = load_host(name).SETTINGS
    path = os.path.realpath(os.path.join(root, shown))
    if path_within(root, path) is None:
        raise ForgeError("bad-input", f"{shown} links to outside the repository; edit it by hand")
    text = _text(path) if os.path.exists(path) else ""
    return path, text, parse_settings(text, shown, name)


def _text(path: str) -> str:
    with open(path, "rb") as file:
        return decode(file.read())


def _without_repeats(pairs: list[tuple[str, object]]) -> Settings:
    """Writing the file back would lose one of two equal keys."""
    if len(dict(pairs)) < len(pairs):
        raise ValueError("an object has one key twice")
    return dict(pairs)


def _without_ours(settings: Settings, name: str) -> Settings:
    def pruned(entries: list[Any]) -> list[Any]:
        kept = []
        for entry in entries:
            if isinstance(entry, dict) and isinstance(entry.get("hooks"), list) and entry["hooks"]:
                kept += [entry | {"hooks": rest}] if (rest := pruned(entry["hooks"])) else []
                continue
            command = entry.get("command", entry.get("bash")) if isinstance(entry, dict) else None
            kept += [] if re.fullmatch(_OURS.format(host=name), str(command)) else [entry]
        return kept

    before = settings.get("hooks", {})
    after = {e: pruned(found) if isinstance(found, list) else found for e, found in before.items()}
    after = {event: found for event, found in after.items() if found or found == before[event]}
    if before and not after:
        return {key: value for key, value in settings.items() if key != "hooks"}
    return settings | {"hooks": after} if "hooks" in settings else settings


def _write(path: str, old_text: str, settings: Settings) -> None:
    indent = re.search(r"\n([ \t]+)\S", old_text)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False)
    replace_file(path, f"{text}\n".encode(errors="backslashreplace"))
