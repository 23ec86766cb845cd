"""The rules' policy and the other settings, from `.forge.toml` or `pyproject.toml`."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.steps import Profile as Profile
from forge_analyzers.base.text import clip, decode, read_toml, unknown_name

Level = Literal["off", "warn", "block"]
LEVELS: tuple[Level, ...] = ("off", "warn", "block")

# A fact is shown by git, a syntax tree or a recorded run. A guess rests on matching words, so it
# never sends an agent back, and never removes code by itself. A judgement is that of a
# reviewer whom the user has named, and counts as a fact does.
Basis = Literal["fact", "guess", "judgement"]

# Worst first, which is the order of findings. Each has a module of its name in `lean/rules`.
RULES: Mapping[str, Basis] = {
    "special-cased-test": "fact",
    "weakened-test": "fact",
    "idle-test": "fact",
    "broken-import": "fact",
    "lost-code": "fact",
    "outside-stated-scope": "fact",
    "missing-edit": "fact",
    "edited-generated-file": "fact",
    "untrue-claim": "judgement",
    "left-undone": "judgement",
    "beyond-task": "judgement",
    "swallowed-error": "fact",
    "off-task-change": "guess",
    "new-dependency": "guess",
    "unrequested-abstraction": "fact",
    "unasked-addition": "fact",
    "reinvented-helper": "fact",
    "large-diff": "guess",
    "format-churn": "fact",
    "stray-file": "fact",
    "scratch-file": "fact",
    "debug-leftover": "fact",
}

FILES = (".forge.toml", "pyproject.toml")


class Policy(NamedTuple):
    levels: Mapping[str, Level] = {}
    ignore: tuple[str, ...] = ()  # patterns, as in .gitignore
    note: str | None = None  # what the change being judged does to the policy

    def level(self, rule: str) -> Level:
        return self.levels.get(rule, "warn")

    def narrowed(self, select: Iterable[str] | None, ignore: Iterable[str] = ()) -> "Policy":
        """Selecting a rule also switches it on, so that it can be tried."""
        levels: dict[str, Level] = (
            dict(self.levels) if select is None else dict.fromkeys(RULES, "off")
        )
        for rule in select or ():
            levels[rule] = "block" if self.level(rule) == "block" else "warn"
        for rule in ignore:
            levels[rule] = "off"
        return self._replace(levels=levels)

    def ignores(self) -> Callable[[str], bool]:
        if not self.ignore:
            return lambda _path: False
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(self.ignore).match_file


class Config(NamedTuple):
    policy: Policy = Policy()
    default_branch: str | None = None
    loop_threshold: int = 3
    budget: int | None = None  # reviewable lines, for a task that has no estimate
    profiles: Mapping[str, Profile] = {}
    stop_turn: bool = True  # whether an agent that stops gets a turn to answer the findings

    def profile(self, name: str) -> Profile:
        if name in self.profiles:
            return self.profiles[name]
        if self.profiles:
            raise ForgeError("usage", unknown_name("profile", name, self.profiles))
        remedy = "define it under [profiles] in .forge.toml, or put -- before a command"
        raise ForgeError("usage", f"there is no profile '{clip(name, 100)}'; {remedy}")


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
    try:
        values = read_toml(text)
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

    def whole(self, key: str, least: int) -> int | None:
        value = self.values.get(key)
        if value is not None and not (type(value) is int and value >= least):
            raise self.wrong(key, f"a whole number of {least} or more")
        return value

    def switch(self, key: str, default: bool) -> bool:
        value = self.values.get(key, default)
        if not isinstance(value, bool):
            raise self.wrong(key, "true or false")
        return value

    def commands(self, key: str) -> list[list[str]]:
        value = self.values.get(key, [])
        commands = [value] if _is_argv(value) else value
        if not isinstance(commands, list) or not all(map(_is_argv, commands)):
            raise self.wrong(key, 'a list such as ["make", "db"], or a list of such lists')
        return commands


def _is_argv(value: object) -> bool:
    words = value if isinstance(value, list) else []
    return bool(words) and all(isinstance(word, str) and "\0" not in word for word in words)


def _config(top: _Table) -> Config:
    top.allow(("agent", "budget", "default_branch", "ignore", "loop", "profiles", "rules"))
    agent, loop, profiles = top.table("agent"), top.table("loop"), top.table("profiles")
    agent.allow(("stop_turn",))
    loop.allow(("threshold",))
    return Config(
        _policy(top),
        top.string("default_branch"),
        loop.whole("threshold", 2) or Config().loop_threshold,
        top.whole("budget", 1),
        {name: _profile(profiles.table(name)) for name in profiles.values},
        agent.switch("stop_turn", Config().stop_turn),
    )


def _profile(table: _Table) -> Profile:
    table.allow(Profile._fields)
    if "command" not in table.values:
        message = f'{table.file}: {table.prefix}command is missing; add one, as ["pytest", "-q"]'
        raise ForgeError("bad-config", message)
    if not _is_argv(table.values["command"]):
        raise table.wrong("command", 'a list such as ["pytest", "-q"], as no shell reads it')
    timeout, codes = table.values.get("timeout"), table.values.get("exit_codes", [0])
    if timeout is not None and not (type(timeout) in (int, float) and 0 < timeout < 1e9):
        raise table.wrong("timeout", "a number of seconds above 0")
    if not (isinstance(codes, list) and codes and all(type(code) is int for code in codes)):
        raise table.wrong("exit_codes", "a list of whole numbers")
    steps = (table.commands("setup"), table.commands("teardown"))
    return Profile(table.values["command"], *steps, timeout, table.whole("max_output", 1), codes)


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
