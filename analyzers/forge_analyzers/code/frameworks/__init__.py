"""What frameworks load by name, and from where. One module a framework, with its `FRAMEWORK`.

A module is found by being here, and imported at the first question. One whose name starts with an
underscore holds what several share. Only a path is looked at, so the answer is whether some
framework would load it, not whether the project uses that framework.
"""

import os
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from importlib import import_module
from typing import NamedTuple

from forge_analyzers.base.names import Names
from forge_analyzers.code.frameworks._framework import Convention, Framework
from forge_analyzers.code.languages import family_of


class Load(NamedTuple):
    """One way in which a file is found."""

    framework: Framework
    convention: Convention
    inside: str  # the path from the convention's folder


def loads_file(path: str) -> bool:
    """Whether a framework finds the file by its place or its name."""
    return bool(loads_of(path))


def loads_name(path: str, name: str) -> bool:
    """Whether a framework takes this top-level definition or export of the file by its name."""
    return any(name in load.convention.names for load in loads_of(path))


def route_of(path: str) -> str | None:
    """The URL that a file-based router serves from the file. A parameter is written `[name]`."""
    routes = (
        convention.route(inside) for _, convention, inside in loads_of(path) if convention.route
    )
    return next((route for route in routes if route), None)


def declares_routes(path: str) -> bool:
    return any(load.convention.purpose == "route" for load in loads_of(path))


def templates_among(paths: Iterable[str]) -> list[str]:
    """Those in a folder that a framework takes templates from."""
    folders = [
        f"/{folder}/"
        for framework in all_frameworks().values()
        for convention in framework.conventions
        if convention.purpose == "template" and convention.endings
        for folder in convention.under.split()
    ]
    return [path for path in paths if any(folder in f"/{path}" for folder in folders)]


@cache
def client_terms() -> frozenset[str]:
    return frozenset(" ".join(each.client_terms for each in all_frameworks().values()).split())


@cache
def route_name_calls() -> frozenset[str]:
    return frozenset(" ".join(each.route_name_calls for each in all_frameworks().values()).split())


@cache
def all_frameworks() -> dict[str, Framework]:
    files = sorted(file for folder in __path__ for file in os.listdir(folder))
    names = [file[:-3] for file in files if file.endswith(".py") and not file.startswith("_")]
    return {name: import_module(f"{__name__}.{name}").FRAMEWORK for name in names}


@lru_cache(maxsize=4096)
def loads_of(path: str) -> list[Load]:
    return [
        Load(framework, convention, inside)
        for framework, convention in _conventions_for(family_of(path), path.rpartition(".")[2])
        if (inside := convention.path_inside(path, framework.family))
    ]


@lru_cache(maxsize=256)
def _conventions_for(family: str, ending: str) -> list[tuple[Framework, Convention]]:
    """A search asks about many files of one kind, and few conventions can take those."""
    return [
        (framework, convention)
        for framework in all_frameworks().values()
        for convention in framework.conventions
        if (ending in convention.endings if convention.endings else framework.family == family)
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
