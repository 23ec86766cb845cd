"""One module for each test runner or checker, named as a run's `runner` names it.

A module's `TOOL` is all that forge knows of that tool. A module whose name starts with an
underscore is no tool: it holds what several share, and `scripts/` reads a project's own test
scripts. Importing a tool must stay cheap, so its patterns are `LazyPattern`s.
"""

import os
from functools import cache
from importlib import import_module

from forge_analyzers.runners.tools._programs import on_path, without_tool_environments
from forge_analyzers.runners.tools._project import OwnCommand, ProjectFiles, WantedTest
from forge_analyzers.runners.tools._tool import (
    Arguments,
    Command,
    JunitCase,
    JunitName,
    Reports,
    Tool,
)

__all__ = [
    "Arguments",
    "Command",
    "JunitCase",
    "JunitName",
    "OwnCommand",
    "ProjectFiles",
    "Reports",
    "Tool",
    "WantedTest",
    "all_tools",
    "on_path",
    "runners_for",
    "tool_named",
    "without_tool_environments",
]

# Where several tools recognise one log, the earliest names the run. A tool need not be here: the
# others follow by name.
_PRECEDENCE = (
    *("pytest", "unittest", "sympy", "jest", "vitest", "mocha", "tap", "node", "go", "cargo"),
    *("junit", "maven", "gradle", "rspec", "minitest", "phpunit"),
    *("rustc", "eslint", "ruff", "compiler", "python"),
)


def all_tools() -> list[Tool]:
    return [tool_named(name) for name in _files()]


@cache
def tool_named(name: str | None) -> Tool:
    """All defaults for a name that forge does not know, and for none."""
    if name is None or name not in _files():
        return Tool()
    tool: Tool = import_module(f"{__name__}.{name}").TOOL
    return tool._replace(name=name)


@cache
def runners_for(family: str) -> dict[str, Command]:
    """By name, the tools that forge can start for the tests of a family of languages.

    Advice before an edit asks this, and importing every tool would make it a fifth slower. So a
    module is imported only if its text has a command and spells the family.
    """
    runners = {}
    for name, path in _files().items():
        with open(path, "rb") as file:
            source = file.read()
        if b"Command(" in source and f'"{family}"'.encode() in source:
            tool = tool_named(name)
            if tool.command and family in tool.families:
                runners[name] = tool.command
    return runners


@cache
def _files() -> dict[str, str]:
    """Each tool's source by its name, in order of precedence."""
    found = {
        file.removesuffix(".py"): os.path.join(folder, file)
        for folder in __path__
        for file in sorted(os.listdir(folder))
        if file.endswith(".py") and not file.startswith("_")
    }
    return {name: found[name] for name in (*_PRECEDENCE, *found)}
