"""Which Python a project's tests run in. It is found from files alone: no program is asked."""

import os
import re
from collections.abc import Sequence

from forge_analyzers.base.names import as_prefix, folders_above
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools._programs import belongs_to_a_tool, on_path
from forge_analyzers.runners.tools._project import ProjectFiles

_INTERPRETERS = [
    f"{name}/{program}"
    for name in (".venv", "venv", "env", ".env")
    for program in ("bin/python", "Scripts/python.exe")
]
# A manager that keeps or makes the environment, by a file of its own. `--frozen` leaves the lock.
_MANAGERS = {
    "uv.lock": ("uv", "run", "--frozen"),
    "poetry.lock": ("poetry", "run"),
    "pdm.lock": ("pdm", "run"),
    "Pipfile": ("pipenv", "run"),
    "pixi.lock": ("pixi", "run", "--frozen"),
}
OWN_ENVIRONMENT = (".venv", "venv", *_MANAGERS)  # a folder that holds one is a project by itself
_PYTHON = r"python[\d.]*|py"


def in_environment(project: ProjectFiles, step: Step) -> Step:
    folder, (program, *arguments) = as_prefix(step.folder), step.argv
    is_python = re.fullmatch(_PYTHON, program)
    if "/" in program or program in {"hatch", *(words[0] for words in _MANAGERS.values())}:
        return step
    active = _active_environment()
    if not (active and _is_in(project.root, active)) and (own := _own_python(project, folder)):
        programs = own.rpartition("/")[0]
        if is_python or project.has(f"{folder}{programs}/{program}"):
            program = own if is_python else f"{programs}/{program}"
        return step._replace(argv=[program, *arguments], programs=[programs])
    if not active and (manager := _manager(project, folder)):
        return step._replace(argv=[*manager, "python" if is_python else program, *arguments])
    if program != "python":
        return step
    python = "python" if on_path("python") else "python3"
    if arguments[:2] == ["-m", "pytest"] and on_path("pytest") not in (None, on_path(python)):
        return step._replace(argv=arguments[1:])  # it is installed apart
    return step._replace(argv=[python, *arguments])


def has_environment(project: ProjectFiles, folder: str) -> bool:
    """Whether there is one in which the project's tests are likely to find what they need."""
    own = _own_python(project, folder) or _manager(project, folder)
    return bool(own or _active_environment() or on_path("pytest"))


def _active_environment() -> str | None:
    """Conda's base is active in every shell, and so says nothing of this project."""
    virtual = os.environ.get("VIRTUAL_ENV")
    if virtual and not belongs_to_a_tool(virtual):
        return virtual
    return None if os.environ.get("CONDA_DEFAULT_ENV") == "base" else os.environ.get("CONDA_PREFIX")


def _is_in(root: str, path: str) -> bool:
    return os.path.realpath(path).startswith(os.path.join(os.path.realpath(root), ""))


def _own_python(project: ProjectFiles, folder: str) -> str | None:
    """The nearest, unless a nearer lock file says that its folder has another."""
    python = project.program(folder, *_INTERPRETERS)
    locked = next(project.holding(folder, *_MANAGERS), None)
    if python and locked is not None and _manager(project, folder):
        return python if python.count("../") <= folder.count("/") - locked.count("/") else None
    return python


def _manager(project: ProjectFiles, folder: str) -> Sequence[str] | None:
    for above in folders_above(folder):
        files = [name for name in _MANAGERS if project.has(above + name)]
        if project.says(above + "pyproject.toml", "[tool.poetry"):  # libraries commit no lock
            files.append("poetry.lock")
        managers: list[Sequence[str]] = [_MANAGERS[name] for name in files]
        if project.says(above + "pyproject.toml", "[tool.hatch.envs.default"):
            managers.append(("hatch", "run"))
        if found := next((words for words in managers if on_path(words[0])), None):
            return found
    return None
