"""A folder is a package, and `go.mod` gives its import path."""

import re

from forge_analyzers.predict.index.lookup import Index
from forge_analyzers.predict.paths import folder_of, folders_above
from forge_analyzers.predict.resolve import Resolver, Target
from forge_analyzers.syntax.outline import Import


class Modules(Resolver):
    def __init__(self, index: Index, family: str, gone: list[str]) -> None:
        super().__init__(index, family, gone)
        manifests = [path for path in index.inventory if path.rpartition("/")[2] == "go.mod"]
        modules = {
            folder_of(path): named[1]
            for path, text in index.texts(manifests).items()
            if (named := re.search(r'(?m)^module[ \t]++"?([^\s"]++)', text))
        }
        self._folders: dict[str, list[str]] = {}
        for path in self.paths:
            self._folders.setdefault(folder_of(path), []).append(path)
        self._packages: dict[str, str] = {}
        for folder in self._folders:
            if (root := next((f for f in folders_above(folder) if f in modules), None)) is not None:
                self._packages[f"{modules[root]}/{folder[len(root) :]}"] = folder
        self._has_modules = bool(modules)

    def targets(self, path: str, entry: Import) -> list[Target]:
        folder = self._packages.get(f"{entry.module}/")
        if not self._has_modules and "." in entry.module:  # GOPATH: the folder ends the path
            endings = (f for f in self._folders if f"{entry.module}/".endswith(f"/{f}"))
            folder = max(endings, key=len, default=None)
        files = self._folders[folder] if folder is not None else []
        return [Target(file, entry.name) for file in files if not file.endswith("_test.go")]

    def shares(self, user: str, path: str) -> bool:
        return folder_of(user) == folder_of(path)

    def loaders(self, path: str) -> list[str]:
        files = self._folders.get(folder_of(path), [])
        return [f for f in files if f.endswith("_test.go")] if path.endswith("_test.go") else files
