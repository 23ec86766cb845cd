"""Reading `.forge.toml`, or `[tool.forge]` in `pyproject.toml`."""

import os
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from forge_analyzers.errors import ForgeError
from forge_analyzers.footprint.policy import LEVELS, RULES, Policy
from forge_analyzers.text import decode, unknown_name

FILES = (".forge.toml", "pyproject.toml")


class Config(NamedTuple):
    policy: Policy = Policy()
    default_branch: str | None = None


def load_config(root: str) -> Config:
    """The configuration in a working tree."""
    for name in FILES:
        path = os.path.join(root, name)
        if os.path.isfile(path):
            with open(path, "rb") as file:
                config = parse_config(name, file.read())
            if config is not None:
                return config
    return Config()


def parse_config(name: str, content: bytes) -> Config | None:
    """None for a `pyproject.toml` that says nothing about forge."""
    text, embedded = decode(content), name.endswith("pyproject.toml")
    if embedded and "forge" not in text:
        return None
    import tomllib

    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        if embedded and "tool.forge" not in text:
            return None
        raise ForgeError("bad-config", f"{name} is not valid TOML: {error}") from error
    if not embedded:
        return _config(_Table(name, "", values))
    tools = _Table(name, "", values).table("tool")
    return _config(tools.table("forge")) if "forge" in tools.values else None


class _Table(NamedTuple):
    """A TOML table that can name its file and key in a complaint."""

    file: str
    prefix: str
    values: Mapping[str, Any]

    def wrong(self, key: str, expected: str) -> ForgeError:
        where = f"{self.file}: {self.prefix}{key}"
        return ForgeError("bad-config", f"{where} must be {expected}, not {self.values[key]!r:.60}")

    def allow(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                complaint = unknown_name("key", self.prefix + key, [self.prefix + k for k in keys])
                raise ForgeError("bad-config", f"{self.file}: {complaint}")

    def table(self, key: str) -> "_Table":
        value = self.values.get(key, {})
        if not isinstance(value, dict):
            raise self.wrong(key, "a table")
        return _Table(self.file, f"{self.prefix}{key}.", value)

    def string(self, key: str) -> str | None:
        value = self.values.get(key)
        if value is not None and not (isinstance(value, str) and value):
            raise self.wrong(key, "a string with something in it")
        return value

    def strings(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise self.wrong(key, "a list of strings")
        return tuple(value)


def _config(top: _Table) -> Config:
    top.allow(("default_branch", "ignore", "rules"))
    return Config(_policy(top), top.string("default_branch"))


def _policy(top: _Table) -> Policy:
    rules = top.table("rules")
    rules.allow(RULES)
    for rule, level in rules.values.items():
        if level not in LEVELS:
            raise rules.wrong(rule, '"off", "warn" or "block"')
    policy = Policy(rules.values, top.strings("ignore"))
    try:
        policy.ignores()
    except (ValueError, re.error) as error:
        raise top.wrong("ignore", "a list of patterns, as in .gitignore") from error
    return policy
