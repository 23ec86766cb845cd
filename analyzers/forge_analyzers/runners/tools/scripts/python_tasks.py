"""The tasks that PDM, Poe, taskipy, Hatch and Pipenv keep in their settings."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from forge_analyzers.base.names import as_prefix
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools import ProjectFiles
from forge_analyzers.runners.tools.scripts.shell import UNKNOWN, commands_of

FAMILY = "python"

# The words before a task's name, and the table that holds the tasks.
_TABLES = {
    "pdm run ": "pyproject.toml tool pdm scripts",
    "poe ": "pyproject.toml tool poe tasks",
    "task ": "pyproject.toml tool taskipy tasks",
    "hatch run ": "pyproject.toml tool hatch envs default scripts",
    "pipenv run ": "Pipfile scripts",
}


def test_call(project: ProjectFiles, folder: str) -> Step | None:
    for start, table in _TABLES.items():
        if "test" in _table(project, folder, table):
            return Step([*start.split(), "test"], folder.rstrip("/"))
    return None


def called(project: ProjectFiles, step: Step) -> list[Step] | None:
    *words, name = step.argv
    start, folder = " ".join([*words, ""]), as_prefix(step.folder)
    tasks = _table(project, folder, _TABLES[start]) if start in _TABLES else {}
    if name not in tasks:
        return None
    task = tasks[name] if isinstance(tasks[name], dict) else {"sequence": tasks[name]}
    shared = _table(project, folder, _TABLES[start].rpartition(" ")[0])  # Poe's and Hatch's
    settings = [shared, tasks.get("_", {}), task]
    tables = [part for part in settings if isinstance(part, dict)]
    variables = [table.get(key) for table in tables for key in ("env", "env-vars")]
    env = {k: str(v) for some in variables if isinstance(some, dict) for k, v in some.items()}
    lines = [f"{start}{line}" if line in tasks and line != name else line for line in _lines(task)]
    if any(table.keys() & {"env_file", "envfile", "cwd", "working_dir"} for table in tables):
        lines.append(UNKNOWN)
    text = re.sub(r"\{args(?::([^{}]*))?\}", r"\1", "\n".join(lines))
    return commands_of(project, text, step._replace(env={**step.env, **env}))


def _table(project: ProjectFiles, folder: str, where: str) -> Mapping[str, Any]:
    file, *keys = where.split()
    return project.table(folder + file, *keys)


def _lines(task: Mapping[str, Any]) -> list[str]:
    command = task.get("cmd") or task.get("shell")
    if command:
        return [shlex.join(map(str, command)) if isinstance(command, list) else str(command)]
    parts = task.get("sequence") or task.get("composite") or []
    return [
        part if isinstance(part, str) else UNKNOWN
        for part in (parts if isinstance(parts, list) else [parts])
    ]
