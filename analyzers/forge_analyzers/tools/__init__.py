"""One module for each test runner or checker, named as a run's `runner` names it.

A module's `TOOL` is all that forge knows of that tool. A module whose name starts with an
underscore is no tool: it holds what several share. Importing a tool must stay cheap, so its
patterns are `LazyPattern`s.
"""

import os
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from forge_analyzers.tools._project import ProjectFiles, WantedTest
from forge_analyzers.tools._tool import Arguments, Command, JunitCase, JunitName, Reports, Tool

__all__ = [
    "Arguments",
    "Command",
    "JunitCase",
    "JunitName",
    "ProjectFiles",
    "Reports",
    "Tool",
    "WantedTest",
    "all_tools",
    "tool_named",
]

# Where several tools recognise one log, the earliest names the run. A tool need not be here: the
# others follow by name.
_PRECEDENCE = (
    *("pytest", "unittest", "sympy", "jest", "vitest", "mocha", "tap", "node", "go", "cargo"),
    *("junit", "maven", "gradle", "rspec", "minitest", "phpunit"),
    *("rustc", "eslint", "ruff", "compiler", "python"),
)


def all_tools() -> Iterator[Tool]:
    """Each is imported as it is reached, so a search that ends early pays for few."""
    return map(tool_named, _names())


@cache
def tool_named(name: str | None) -> Tool:
    """All defaults for a name that forge does not know, and for none."""
    if name not in _names():
        return Tool()
    tool: Tool = import_module(f"{__name__}.{name}").TOOL
    return tool._replace(name=name)


@cache
def _names() -> tuple[str, ...]:
    files = [file for folder in __path__ for file in os.listdir(folder)]
    found = {file.removesuffix(".py") for file in files if file.endswith(".py") and file[0] != "_"}
    return (*_PRECEDENCE, *sorted(found.difference(_PRECEDENCE)))
