"""What a runner's command is made from: the project's files and its programs."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from forge_analyzers.base.names import folders_above
from forge_analyzers.base.text import read_toml, start_of_file


class Copy(NamedTuple):
    """A scratch copy of the project, in which its tests are run."""

    original: str
    root: str
    folder: str  # where in it they are started
    spare: str  # a folder beside it, for what tools build
    borrows_environment: bool  # it uses the packages of one of the original's Python environments


class ProjectFiles:
    """The working tree, as far as choosing a runner needs it."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._texts: dict[str, str] = {}
        self._tables: dict[str, object] = {}

    def has(self, path: str) -> bool:
        return os.path.exists(os.path.join(self.root, path))

    def names_in(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(os.path.join(self.root, folder)))
        except OSError:
            return []

    def text(self, path: str) -> str:
        if path not in self._texts:
            text = start_of_file(os.path.join(self.root, path))
            self._texts[path] = text.replace("\r\n", "\n")
        return self._texts[path]

    def says(self, path: str, *words: str) -> bool:
        return any(word in self.text(path) for word in words)

    def table(self, path: str, *keys: str) -> Mapping[str, Any]:
        """A table of a JSON, TOML or INI file. Empty if the file is broken: its runner says why."""
        if not self.text(path) or not all(key in self.text(path) for key in keys):
            return {}
        if path not in self._tables:
            self._tables[path] = _parsed(path, self.text(path))
        found = self._tables[path]
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}

    def holding(self, path: str, *names: str) -> Iterator[str]:
        """The folders above a path that hold one of the names, nearest first."""
        return (f for f in folders_above(path) if any(self.has(f + name) for name in names))

    def program(self, folder: str, *names: str) -> str | None:
        """A program that the project brings, as a path from `folder`."""
        for above in folders_above(folder):
            for name in (name for name in names if self.has(above + name)):
                return ("../" * (folder.count("/") - above.count("/")) or "./") + name
        return None


def _parsed(path: str, text: str) -> object:
    """The readers are imported late, as advice before an edit seldom needs more than one."""
    if path.endswith((".ini", ".cfg")):
        import configparser

        parser = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            parser.read_string(text)
        except configparser.Error:
            return None
        return {name: dict(section) for name, section in parser.items()}
    try:
        return (json.loads if path.endswith(".json") else read_toml)(text)
    except (ValueError, RecursionError):
        return None


def without_tool_environments(env: Mapping[str, str]) -> dict[str, str]:
    """pre-commit activates a hook's environment, which has forge but not the project."""
    kept = dict(env)
    if belongs_to_a_tool(env.get("VIRTUAL_ENV", "")):
        del kept["VIRTUAL_ENV"]
    folders = os.get_exec_path(env)
    kept["PATH"] = os.pathsep.join(f for f in folders if not belongs_to_a_tool(os.path.dirname(f)))
    return kept


def belongs_to_a_tool(environment: str) -> bool:
    """Whether pre-commit, prek, pipx or `uv tool` made this virtual environment."""
    if re.search(r"/py_env-[^/]*$|/prek/hooks/[^/]*$", environment.replace(os.sep, "/")):
        return True
    receipts = (os.path.join(environment, n) for n in ("pipx_metadata.json", "uv-receipt.toml"))
    return bool(environment) and any(map(os.path.isfile, receipts))


def on_path(name: str) -> str | None:
    """The folder on PATH that holds a program. `shutil.which` is too slow to import in a hook."""
    files = [f"{name}.exe", f"{name}.cmd"] if os.name == "nt" else [name]
    holding = (f for f in os.get_exec_path() for n in files if os.path.isfile(os.path.join(f, n)))
    return next((f for f in holding if not belongs_to_a_tool(os.path.dirname(f))), None)
