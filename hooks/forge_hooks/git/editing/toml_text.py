"""TOML, edited in place."""

from typing import Any

import tomlkit

from forge_analyzers.base.text import read_toml

parse = read_toml


def rewritten(text: str, value: Any) -> str:
    document = tomlkit.parse(text)
    _update(document, document.unwrap(), value)
    return document.as_string()


def _update(node: Any, old: Any, new: Any) -> None:
    if isinstance(new, list):
        for position in reversed(range(len(old))):
            if old[position] not in new:
                del node[position]
        for item in new:
            if item not in old:
                node.append(item)
        return
    for key in old.keys() - new.keys():
        del node[key]
    for key, value in new.items():
        if old.get(key) == value:
            continue
        if old.get(key) and value and isinstance(value, dict | list):
            _update(node[key], old[key], value)
        else:
            node[key] = value
