"""Whether opencode has a plugin that calls forge."""

import os
import shutil

from forge_analyzers.base.text import start_of_file
from forge_hooks.agents.opencode import SETTINGS
from forge_hooks.agents.opencode_plugin import origin_of
from forge_hooks.cli.doctor import SetupCheck, not_on_path, without_turn

_INSTALL = "run `forge install --agent opencode`"


def check_opencode(root: str) -> SetupCheck:
    path = os.path.join(root, SETTINGS)
    origin = origin_of(path)
    if origin == "absent" or (origin == "users" and "git-forge" not in start_of_file(path)):
        return SetupCheck("opencode", "absent", "not installed", _INSTALL)
    if not shutil.which("git-forge"):
        return not_on_path("opencode", SETTINGS)
    if origin == "pasted":
        return without_turn("opencode", SETTINGS)
    if origin == "outdated":
        detail = f"{SETTINGS} differs from what this forge writes"
        return SetupCheck("opencode", "warning", detail, _INSTALL)
    return SetupCheck("opencode", "ok", SETTINGS if origin == "current" else f"your own {SETTINGS}")
