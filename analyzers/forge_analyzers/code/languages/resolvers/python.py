"""Packages under any source root, relative imports, and conftest files."""

import posixpath
import re
from functools import cached_property

from forge_analyzers.base.names import folder_of, folders_above
from forge_analyzers.code.languages.python_skim import MAIN_BLOCK
from forge_analyzers.code.languages.resolvers import Catalog, Resolver, Target
from forge_analyzers.code.syntax.outline import Import
from forge_analyzers.code.syntax.units import Unit

_ROOTS_DESPITE_AN_INIT = ("src/", "lib/", "tests/", "test/")
_SETTINGS = ("pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini")
# A plugin, a plugin's entry point, or Django's settings. The files are INI or TOML.
_PRELOADED = (
    r"""(?:(?<![\w-])-p(?:["'],\s*+["']| )?|--ds[= ]|DJANGO_SETTINGS_MODULE\s*+=\s*+["']?"""
    r"""|pytest11["']?\]?[\s=]++["']?[\w-]++["']?\s*+=\s*+["']?)([\w.]++)"""
)
_IMPORT_PATH = r"(?m)^pythonpath\s*+=\s*+(\[[^\]]*+\]|.*+(?:\n[ \t].*+)*+)"


class PythonResolver(Resolver):
    qualifies_neighbours = False
    modules_are_values = True
    module_is_its_export = False
    runs_imported_tests = True

    def __init__(self, index: Catalog, family: str, gone: list[str]) -> None:
        super().__init__(index, family, gone)
        self._files = {_module(path): path for path in self.paths if path.endswith(".py")}
        self._by_name: dict[str, list[str]] = {}
        for module in self._files:
            self._by_name.setdefault(module.rpartition("/")[2], []).append(module)
        self._rooted: dict[str, dict[str, str]] = {}

    def targets(self, path: str, entry: Import) -> list[Target]:
        found = [Target(file, entry.name) for file in self._find(path, entry.module)]
        if entry.name not in ("", "*"):
            dotted = entry.module + ("" if entry.module.endswith(".") else ".") + entry.name
            found += [Target(file, "") for file in self._find(path, dotted)]
        elif not entry.name and entry.module.startswith(f"{entry.alias}."):
            found += [Target(file, "") for file in self._find(path, entry.alias)]
        return found

    def shares(self, user: str, path: str) -> bool:
        return path.rpartition("/")[2] == "conftest.py" and user.startswith(folder_of(path))

    def loaders(self, path: str) -> list[str]:
        if path.rpartition("/")[2] in ("conftest.py", "__init__.py"):
            folder = folder_of(path)
            return [other for other in self.paths if other.startswith(folder)]
        is_plugin = not self.index.is_test(path) and any(
            unit.role == "hook" and unit.name.startswith("pytest_")
            for unit in self.index.units(path)
        )
        return [other for other in self.paths if self.index.is_test(other)] if is_plugin else []

    @cached_property
    def preloaded(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, text in self._settings.items():
            for module in re.findall(_PRELOADED, text):
                for file in self._find(path, module):
                    found.setdefault(file, []).append(folder_of(path))
        return found

    def may_import(self, path: str) -> list[str]:
        # `from . import name` ends in no word, and `import a.b` also imports `a`.
        name = _module(path).rpartition("/")[2]
        found = list(self.index.mentions(f"import {name}"))
        if path.endswith("__init__.py"):
            folder = folder_of(path)
            found += [other for other in self.index.mentions("import ") if other.startswith(folder)]
        return list(dict.fromkeys(found))

    def is_followed(self, unit: Unit) -> bool:
        return unit.name != MAIN_BLOCK

    def hands_on_imports(self, path: str) -> bool:
        return path.endswith("__init__.py")

    def dotted_ending(self, path: str) -> list[str]:
        return _module(path).split("/")[-2:] if path.endswith(".py") else []

    @cached_property
    def _settings(self) -> dict[str, str]:
        alike = [path for path in self.index.inventory if path.endswith(_SETTINGS)]
        return self.index.texts([path for path in alike if path.rpartition("/")[2] in _SETTINGS])

    @cached_property
    def _named_roots(self) -> set[str]:
        named = {
            posixpath.normpath(folder_of(path) + word) + "/"
            for path, text in self._settings.items()
            for value in re.findall(_IMPORT_PATH, text)
            for word in re.findall(r"[\w./-]+", value)
        }
        return named.union(_ROOTS_DESPITE_AN_INIT)

    def _find(self, path: str, dotted: str) -> list[str]:
        if dotted[:1] == ".":
            written = dotted.lstrip(".")
            level, relative = len(dotted) - len(written), written.replace(".", "/")
            folders = folders_above(path)
            module = (folders[min(level, len(folders)) - 1] + relative).rstrip("/")
            return [self._files[module]] if module in self._files else []
        if (by_root := self._rooted.get(dotted)) is None:
            by_root = self._rooted[dotted] = self._under_roots(dotted.replace(".", "/"))
        if len(by_root) > 1 and (near := [root for root in by_root if path.startswith(root)]):
            return [by_root[root] for root in near]
        return list(by_root.values())

    def _under_roots(self, relative: str) -> dict[str, str]:
        """Any folder that is not a package may be on the import path."""
        found = {}
        for module in self._by_name.get(relative.rpartition("/")[2], ()):
            if module.endswith(relative):
                root = module[: -len(relative)]
                is_root = root[:-1] not in self._files or root in self._named_roots
                if not root or (root[-1] == "/" and is_root):
                    found[root] = self._files[module]
        return found


def _module(path: str) -> str:
    return path.removesuffix(".py").removesuffix("__init__").rstrip("/")
