"""What a runner's command is made from: the project's files, its programs and the wanted tests."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from forge_analyzers.base.names import folders_above
from forge_analyzers.base.steps import NoTests, Step
from forge_analyzers.base.text import read_toml, start_of_file

WantedTest = tuple[str, str | None]  # a path from the runner's folder, and a name or the whole file


class OwnCommand(NamedTuple):
    """How the project starts a runner. With only a folder, it is the runner's usual way."""

    folder: str  # with its slash
    start: tuple[str, ...] = ()  # up to and with the runner's name, as `cross-env A=1 jest`
    arguments: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()

    def step(self, *argv: str, no_tests: NoTests | None = None) -> Step:
        return Step(argv, self.folder.rstrip("/"), dict(self.env), no_tests=no_tests)

    def variable(self, name: str) -> str:
        return dict(self.env).get(name, os.environ.get(name, ""))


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


def files_of(tests: Sequence[WantedTest]) -> list[str]:
    """The tests' files, spelled so that no runner takes one for an option."""
    return [f"./{path}" if path[0] in "-@" else path for path in dict(tests)]


def names_of(tests: Sequence[WantedTest]) -> list[str]:
    """The tests' names. Empty if a whole file is wanted, as a filter would leave its tests out."""
    names = [name for _, name in tests if name]
    return [*dict.fromkeys(names)] if len(names) == len(tests) else []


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
