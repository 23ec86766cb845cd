"""Putting forge's plugin into a repository's .opencode folder, and taking it out."""

import hashlib
import os
from pathlib import Path
from typing import Literal

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.state import replace_file
from forge_analyzers.base.text import start_of_file
from forge_analyzers.git.location import path_within
from forge_hooks.agents.opencode import SETTINGS

# "pasted" is the plugin that the manual of forge's first release gave to be saved by hand.
Origin = Literal["absent", "current", "outdated", "edited", "pasted", "users"]

_SHIPPED = Path(__file__).with_name("opencode.js")
_FIRST_WORDS = "// Written by `forge install --agent opencode`"
_PASTED_SHA256 = "7e5577bee98ede473acb057e735d8be13e5b91c4dda577a854f0c05f67611741"
# What earlier releases wrote. A release that changes the plugin adds the one that it replaces.
_EARLIER_SHA256 = ("109c5f53f109fe14d19e3450cda4d430cbe34cfe9e1a27495c11ff4cc0695c46",)


def origin_of(path: str) -> Origin:
    """Git and editors may change line endings, so white space does not count."""
    if not os.path.lexists(path):
        return "absent"
    text = start_of_file(path)
    if text.split() == _SHIPPED.read_text("utf-8").split():
        return "current"
    digest = hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()
    if digest in _EARLIER_SHA256:
        return "outdated"
    if digest == _PASTED_SHA256:
        return "pasted"
    return "edited" if _FIRST_WORDS in text else "users"


def install_plugin(root: str) -> None:
    path = _location(root)
    if path is None:
        raise ForgeError("bad-input", f"{SETTINGS} links to outside the repository")
    origin = origin_of(path)
    if origin == "edited":
        remedy = "move your lines to a plugin of their own, delete it and try again"
        raise ForgeError("bad-input", f"{SETTINGS} was edited", remedy)
    if origin == "users":
        message = f"{SETTINGS} is there already, and forge did not write it"
        raise ForgeError("bad-input", message, "rename or delete it, and try again")
    if origin != "current":
        replace_file(path, _SHIPPED.read_bytes())


def uninstall_plugin(root: str) -> bool:
    """Whether there was one of forge's to take out."""
    path = _location(root)
    if path is None or origin_of(path) not in ("current", "outdated"):
        return False
    os.remove(os.path.join(root, SETTINGS))
    try:
        os.removedirs(os.path.dirname(path))
    except OSError:  # it holds other files
        pass
    return True


def _location(root: str) -> str | None:
    path = os.path.realpath(os.path.join(root, SETTINGS))
    return None if path_within(root, path) is None else path
