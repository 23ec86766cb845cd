"""Editing other programs' settings, so that everything else in the file stays as it was written.

Each format has a module with `parse(text)` and `rewritten(text, value)`. The second gives a text
that holds `value` and differs from the old one only where the values differ.
"""

import os
from collections.abc import Callable
from importlib import import_module
from typing import Any

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import start_of_file

Settings = dict[str, Any]

_MODULES = {"yml": "yaml_text", "yaml": "yaml_text", "toml": "toml_text"}


class Uneditable(ForgeError):
    """The file may be sound, but is written in a way that an edit would damage."""

    def __init__(self, name: str, why: str) -> None:
        super().__init__("bad-input", f"{name} {why}", "edit it by hand")


def read_settings_file(root: str, name: str) -> Settings:
    return read_settings(name, start_of_file(os.path.join(root, name)))


def read_settings(name: str, text: str) -> Settings:
    try:
        settings = _format_of(name).parse(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        if name.endswith(".jsonc"):
            raise Uneditable(name, "is not plain JSON") from error
        message = f"{name} cannot be read ({' '.join(str(error).split())})"
        raise ForgeError("bad-input", message, "mend it and try again") from error
    if not isinstance(settings, dict):
        raise ForgeError("bad-input", f"{name} holds no settings", "mend it and try again")
    return settings


def edit_settings_text(name: str, text: str, edit: Callable[[Settings], Settings]) -> str:
    """`edit` must leave its argument alone. The result is read back before it is trusted."""
    body = text.rstrip("\n")
    ended = text if text.endswith("\n") or not text else f"{text}\n"
    before = read_settings(name, ended)
    after = edit(before)
    if after == before:
        return text
    try:
        edited: str = _format_of(name).rewritten(ended, after)
        is_right = read_settings(name, edited) == after
    except (ValueError, ForgeError):
        is_right = False
    if not is_right:
        raise Uneditable(name, "cannot be edited without changing its other settings")
    return edited.rstrip("\n") + (text[len(body) :] if body else "\n")


def _format_of(name: str) -> Any:
    module = _MODULES.get(name.rpartition(".")[2], "json_text")
    return import_module(f"{__name__}.{module}")
