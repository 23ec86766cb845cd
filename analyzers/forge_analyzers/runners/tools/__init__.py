"""The test runners and checkers that forge knows, in tables that cost no import.

To add a tool, give a module of this package a `Tool` under the tool's name in capitals, and list
it here. Importing a tool must stay cheap, so its patterns are `LazyPattern`s.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple

from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools.command import Command
from forge_analyzers.runners.tools.project import Copy, ProjectFiles
from forge_analyzers.runners.tools.tool import Tool

# Each tool's module. Where several tools recognise one log, the earliest names the run.
_MODULES = {
    "pytest": "pytest",
    "unittest": "unittest",
    "sympy": "sympy",
    "jest": "jest",
    "vitest": "vitest",
    "mocha": "mocha",
    "tap": "node",
    "node": "node",
    "go": "go",
    "cargo": "cargo",
    "maven": "jvm",
    "gradle": "jvm",
    "rspec": "ruby",
    "minitest": "ruby",
    "phpunit": "phpunit",
    "rustc": "checkers",
    "eslint": "checkers",
    "ruff": "checkers",
    "compiler": "checkers",
    "python": "python",
    "coverage": "checkers",
    "deno": "javascript",
    "dotnet": "dotnet",
    "mypy": "checkers",
    "npm": "javascript",
    "playwright": "playwright",
}
# For each family of languages, the module whose `usual_runner` picks a test file's runner.
_FAMILY_MODULES = {
    "python": "python",
    "javascript": "javascript",
    "go": "go",
    "rust": "cargo",
    "jvm": "jvm",
    "ruby": "ruby",
    "php": "phpunit",
}
# For each family, the words by which a project's script starts a runner that forge can narrow.
SPELLINGS: dict[str, dict[str, tuple[str, ...]]] = {
    "python": {
        "pytest": ("pytest", "py.test"),
        "unittest": ("unittest", "manage.py test", "django-admin test", "django test"),
    },
    "javascript": {
        "jest": ("jest", "react-scripts test", "craco test", "react-app-rewired test"),
        "vitest": ("vitest",),
        "mocha": ("mocha", "_mocha", "ts-mocha"),
        "node": ("node --test", "tsx --test"),
    },
    "go": {"go": ("go test",)},
    "rust": {"cargo": ("cargo test", "cargo nextest run")},
    "ruby": {"rspec": ("rspec",)},
    "php": {"phpunit": ("phpunit", "simple-phpunit", "pest", "artisan test")},
}


class OwnOptions(NamedTuple):
    """Those that take a value, of a program that starts the tests for a project."""

    folder: str = ""  # where to start them
    picking: str = ""  # packages or environments
    others: str = ""
    end_at_script: bool = False  # options after the script's name are handed on, with no `--`


TASK_RUNNERS = {
    "tox": OwnOptions(picking="-e -f -m", others="-c --conf --workdir"),
    "nox": OwnOptions(picking="-s -e -t -k --session --sessions", others="-f -p --python"),
    "make": OwnOptions("-C --directory", others="-f"),
    "just": OwnOptions(others="-f -d --justfile", end_at_script=True),
    "turbo": OwnOptions(picking="-F --filter"),
    "nx": OwnOptions(picking="-p --projects", others="-t -c --target --targets"),
    "lerna": OwnOptions(picking="--scope"),
    "npm": OwnOptions("--prefix", "-w --workspace"),
    "pnpm": OwnOptions("-C --dir", "-F --filter", end_at_script=True),
    "yarn": OwnOptions("--cwd", "workspace --include --exclude --from", end_at_script=True),
    "bun": OwnOptions("--cwd", "-F --filter", end_at_script=True),
    "uv": OwnOptions("--directory"),
    "poetry": OwnOptions("-C --directory"),
    "env": OwnOptions("-C --chdir"),
}


@cache
def all_tools() -> Sequence[Tool]:
    return [tool_named(name) for name in _MODULES]


@cache
def tool_named(name: str | None) -> Tool:
    """All defaults for a name that forge does not know, and for none."""
    if name is None or name not in _MODULES:
        return Tool()
    tool: Tool = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name.upper())
    return tool._replace(name=name)


def command_of(runner: str) -> type[Command]:
    return tool_named(runner).command or Command


def in_environment(project: ProjectFiles, family: str, step: Step) -> Step:
    """The same step, with the programs of the project's own environment."""
    module = family in _FAMILY_MODULES and import_module(f"{__name__}.{_FAMILY_MODULES[family]}")
    place = getattr(module, "in_environment", None)
    return place(project, step) if place else step


def environment_for_copy(copy: Copy, env: Mapping[str, str]) -> dict[str, str]:
    """With what each language's tools need to run a copy's code. A test may start any of them."""
    found = dict(env)
    for name in ("python_copy", "javascript", "go", "cargo"):
        found |= import_module(f"{__name__}.{name}").variables_for_copy(copy, env)
    return found


def usual_runner(project: ProjectFiles, family: str, path: str) -> tuple[str, str] | None:
    """A test file's runner, judged by the files around it, and the folder to start it in."""
    if family not in _FAMILY_MODULES:
        return None
    module = import_module(f"{__name__}.{_FAMILY_MODULES[family]}")
    found: tuple[str, str] | None = module.usual_runner(project, path)
    return found
