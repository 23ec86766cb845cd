import os

from forge_analyzers.predict.runners import Tree

PROJECT_FILES = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "setup.py", "manage.py")


def on_path(name: str) -> str | None:
    """Its folder. `shutil.which` would cost a pre-edit hook more to import than all the rest."""
    ending = ".exe" if os.name == "nt" else ""
    found = (f for f in os.get_exec_path() if os.path.isfile(os.path.join(f, name + ending)))
    return next(found, None)


def interpreter(tree: Tree, folder: str) -> str:
    """The active environment's, or else the project's own."""
    places = [
        f"{env}/{exe}" for env in (".venv", "venv") for exe in ("bin/python", "Scripts/python.exe")
    ]
    own = None if "VIRTUAL_ENV" in os.environ else tree.program(folder, *places)
    return own or ("python" if on_path("python") else "python3")
