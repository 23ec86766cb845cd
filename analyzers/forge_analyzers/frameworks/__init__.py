"""What frameworks load by name, and from where. One module a framework, with its `FRAMEWORK`.

A module is found by being here, and imported at the first question. One whose name starts with an
underscore holds what several share. Only a path is looked at, so the answer is whether some
framework would load it, not whether the project uses that framework.
"""

import os
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from importlib import import_module

from forge_analyzers.frameworks._framework import Convention, Framework
from forge_analyzers.names import Names


def loads_file(path: str) -> bool:
    """Whether a framework finds the file by its place or its name."""
    return bool(_conventions_of(path))


def loads_name(path: str, name: str) -> bool:
    """Whether a framework takes this top-level definition or export of the file by its name."""
    return any(name in convention.names for convention, _ in _conventions_of(path))


def route_of(path: str) -> str | None:
    """The URL that a file-based router serves from the file. A parameter is written `[name]`."""
    routes = (
        convention.route(inside) for convention, inside in _conventions_of(path) if convention.route
    )
    return next((route for route in routes if route), None)


@cache
def all_frameworks() -> dict[str, Framework]:
    files = sorted(file for folder in __path__ for file in os.listdir(folder))
    names = [file[:-3] for file in files if file.endswith(".py") and not file.startswith("_")]
    return {name: import_module(f"{__name__}.{name}").FRAMEWORK for name in names}


@lru_cache(maxsize=4096)
def _conventions_of(path: str) -> list[tuple[Convention, str]]:
    """Each convention that takes in the file, with the path from that convention's folder."""
    return [
        (convention, inside)
        for framework in all_frameworks().values()
        for convention in framework.conventions
        if (inside := convention.path_inside(path, framework.family))
    ]


class _FromAll(Names):
    """One field of every framework, gathered when it is first asked."""

    def __init__(self, field: Callable[[Framework], str]) -> None:
        self._field, self._parsed = field, None

    @cached_property
    def written(self) -> str:  # type: ignore[override]
        return " ".join(map(self._field, all_frameworks().values()))


# Marks are held against `Annotation.spellings`, and calls against `Call.callee`.
ENDPOINT_MARKS: Names = _FromAll(lambda framework: framework.endpoint_marks)
ENDPOINT_CALLS: Names = _FromAll(lambda framework: framework.endpoint_calls)
COMMAND_MARKS: Names = _FromAll(lambda framework: framework.command_marks)
COMMAND_CALLS: Names = _FromAll(lambda framework: framework.command_calls)
OPTION_CALLS: Names = _FromAll(lambda framework: framework.option_calls)
INJECTION_CALLS: Names = _FromAll(lambda framework: framework.injection_calls)
