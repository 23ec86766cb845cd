"""Running a scratch copy of a Python project with the packages that the original has installed."""

import glob
import os
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from forge_analyzers.base.names import as_prefix
from forge_analyzers.runners.tools.project import Copy, ProjectFiles
from forge_analyzers.runners.tools.python import active_environment, manager_of

_MAX_SCRIPT_BYTES = 100_000
_ASKING_SECONDS = 60
# These managers name an environment after the project's path, so they would make one for the copy.
_WHERE_IS_IT = {"poetry": ("poetry", "env", "info", "--path"), "pipenv": ("pipenv", "--venv")}


def is_environment(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, mark)) for mark in ("pyvenv.cfg", "conda-meta"))


def borrow_environment(original: str, new: str) -> None:
    """An empty environment that reads the original's packages.

    With a mere link, a test command that installs the project would make the original's
    environment import the copy.
    """
    sites = glob.glob("lib/*/site-packages", root_dir=original)
    if not (sites and os.path.isfile(os.path.join(original, "pyvenv.cfg"))):
        os.symlink(original, new, target_is_directory=True)
        return
    for site in sites:
        os.makedirs(os.path.join(new, site))
        line = f"import site; site.addsitedir({os.path.join(original, site)!a})\n"
        Path(new, site, "_original.pth").write_text(line, encoding="ascii")
    os.mkdir(os.path.join(new, "bin"))
    for source in (*Path(original).iterdir(), *Path(original, "bin").iterdir()):
        target = Path(new, source.relative_to(original))
        if source.name == "lib64":
            target.symlink_to("lib")
        elif _is_script(source):
            target.write_bytes(source.read_bytes().replace(os.fsencode(original), os.fsencode(new)))
            shutil.copymode(source, target)
        elif not target.exists():
            target.symlink_to(source.resolve())


def _is_script(file: Path) -> bool:
    is_small = file.is_file() and not file.is_symlink() and file.stat().st_size < _MAX_SCRIPT_BYTES
    return is_small and b"\0" not in file.read_bytes()


def variables_for_copy(copy: Copy, env: Mapping[str, str]) -> dict[str, str]:
    """Imports lead into the copy, and nothing is written into the original's environment."""
    folder = os.path.join(copy.spare, "python")
    if not os.path.isdir(folder):
        os.mkdir(folder)
        redirect = os.path.join(os.path.dirname(__file__), "_python_redirect.py")
        shutil.copyfile(redirect, os.path.join(folder, "sitecustomize.py"))
    variables = {
        "PYTHONPATH": os.pathsep.join(filter(None, (folder, env.get("PYTHONPATH")))),
        "PYTHONPYCACHEPREFIX": os.path.join(copy.spare, "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONUNBUFFERED": "1",
        "HATCH_DATA_DIR": os.path.join(copy.spare, "hatch"),
        "FORGE_ORIGINAL": copy.original,
        "FORGE_COPY": copy.root,
    }
    if copy.borrows_environment or "UV_PROJECT_ENVIRONMENT" in env:
        return variables | {"UV_NO_SYNC": "1"}
    kept = None if active_environment() else _kept_by_manager(copy.original, copy.folder)
    return variables | ({"VIRTUAL_ENV": kept} if kept else {})


@cache
def _kept_by_manager(root: str, folder: str) -> str | None:
    manager = manager_of(ProjectFiles(root), as_prefix(folder))
    if not (manager and (question := _WHERE_IS_IT.get(manager[0]))):
        return None
    try:
        answer = subprocess.check_output(
            question, cwd=Path(root, folder), stderr=subprocess.DEVNULL, timeout=_ASKING_SECONDS
        )
    except (OSError, subprocess.SubprocessError):  # it has made none yet
        return None
    return os.fsdecode(answer).strip()
