"""What Python's runners share."""

import os

from forge_analyzers.tools import ProjectFiles

PROJECT_FILES = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "setup.py", "manage.py")


def on_path(name: str) -> str | None:
    """Its folder. `shutil.which` would cost a pre-edit hook more to import than all the rest."""
    ending = ".exe" if os.name == "nt" else ""
    found = (f for f in os.get_exec_path() if os.path.isfile(os.path.join(f, name + ending)))
    return next(found, None)


def interpreter(project: ProjectFiles, folder: str) -> str:
    """The active environment's, or else the project's own."""
    places = [
        f"{env}/{exe}" for env in (".venv", "venv") for exe in ("bin/python", "Scripts/python.exe")
    ]
    own = None if "VIRTUAL_ENV" in os.environ else project.program(folder, *places)
    return own or ("python" if on_path("python") else "python3")


def locate(dotted: str) -> tuple[str | None, str]:
    """`tests.test_a.TestX.test_y` gives `tests/test_a.py` and `TestX::test_y`."""
    parts = dotted.split(".")
    start = len(parts) - 1
    while start > 1 and parts[start - 1].lstrip("_")[:1].isupper():
        start -= 1
    module = "/".join(parts[:start])
    return None if module in ("", "__main__") else f"{module}.py", "::".join(parts[start:])
