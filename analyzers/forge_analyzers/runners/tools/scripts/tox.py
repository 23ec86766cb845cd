"""The commands of tox's base environment.

They are run in the project's own environment, if it has one. tox itself would build one and install
a copy of the project in it, which takes longer than a few tests do.
"""

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any

from forge_analyzers.base.names import as_prefix
from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools import ProjectFiles, on_path
from forge_analyzers.runners.tools._python_environment import has_environment
from forge_analyzers.runners.tools.scripts.shell import UNKNOWN, commands_of, entered, is_unread

_INTO_ITS_FOLDERS = r"(?<!\S)--[\w-]++[= ](?=\S*\{\w++\})\S++"
_THIS_PYTHON = ["tox", "-e", "py"]
_TABLES = ("tox.ini testenv", "tox.toml env_run_base", "pyproject.toml tool tox env_run_base")


def test_call(project: ProjectFiles, folder: str) -> Step | None:
    call = Step(_THIS_PYTHON, folder.rstrip("/"))
    return call if called(project, call) else None


def called(project: ProjectFiles, step: Step) -> list[Step] | None:
    if [*step.argv] not in (["tox"], _THIS_PYTHON):
        return None
    places = (table.split() for table in _TABLES)
    tables = (project.table(as_prefix(step.folder) + file, *keys) for file, *keys in places)
    settings: Mapping[str, Any] = next(filter(None, tables), {})
    folder = _filled(str(settings.get("changedir") or settings.get("change_dir") or "."), ".")
    # From another folder, a relative path would mean something else.
    root = "." if folder == "." else os.path.join(project.root, step.folder).rstrip("/")
    variables = settings.get("setenv") or settings.get("set_env") or ""
    pairs = (line.partition("=") for line in _lines(variables, root))
    env = {name.strip(): value.strip() for name, _, value in pairs if "{" not in value}
    env = {name: value for name, value in env.items() if name.isidentifier()}
    # An option that points into tox's own folders, as `--basetemp={envtmpdir}`, can go.
    lines = _lines(settings.get("commands", ""), root)
    lines = [re.sub(_INTO_ITS_FOLDERS, "", line).removeprefix("- ") for line in lines]
    if not lines or "{" in "".join([folder, *lines]):
        return None
    home = as_prefix(step.folder)
    if on_path("tox") and not has_environment(project, home):
        return commands_of(project, "\n".join([UNKNOWN, *lines]), step)
    if project.has(home + "src") and str(settings.get("skip_install")).lower() != "true":
        env.setdefault("PYTHONPATH", f"{root}/src")  # in place of that copy
    inside = Step([], entered(step.folder, folder), {**step.env, **env})
    commands = [command for line in lines for command in commands_of(project, line, inside)]
    return None if any(map(is_unread, commands)) else commands


def _lines(setting: object, root: str) -> list[str]:
    """Those that apply to every environment, so not `cov: pytest --cov`."""
    if isinstance(setting, dict):
        lines = [f"{name}={value}" for name, value in setting.items()]
    elif isinstance(setting, list):
        lines = [shlex.join(_words(command)) for command in setting if isinstance(command, list)]
    else:
        lines = str(setting).replace("\\\n", " ").split("\n")
    lines = [re.sub(r"^![\w-]+: ", "", line.strip()) for line in lines]
    return [_filled(line, root) for line in lines if line and not re.match(r"[\w!,{}.-]+: ", line)]


def _words(command: list[Any]) -> list[str]:
    """In TOML, `{replace = "posargs", default = [...]}` stands where the arguments go."""
    parts = (word.get("default", []) if isinstance(word, dict) else [word] for word in command)
    return [str(word) for part in parts for word in part]


def _filled(text: str, root: str) -> str:
    text = re.sub(r"\{(?:toxinidir|tox_root)\}", lambda _: root, text)
    text = re.sub(r"\{env_?python\}|\{env_?bin_?dir\}/python", "python", text)
    text = re.sub(r"\{env_?bin_?dir\}/", "", text).replace("{/}", "/").replace("{:}", os.pathsep)
    text = re.sub(r"\{env:\w+:([^{}]*)\}", r"\1", text)
    return re.sub(r"'?\{posargs(?::([^{}]*))?\}'?|\[\]|\{tty:[^{}]*\}", r"\1", text)
