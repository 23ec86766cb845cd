"""A folder is a package, and `go.mod` gives its import path."""

from forge_analyzers.base.names import folder_of, folders_above
from forge_analyzers.code.languages.manifests import read_go_module
from forge_analyzers.code.languages.resolvers import Catalog, Resolver, Target
from forge_analyzers.code.syntax.outline import Import


class GoResolver(Resolver):
    qualifies_neighbours = False
    has_reflection = False
    can_reexport = False

    def __init__(self, index: Catalog, family: str, gone: list[str]) -> None:
        super().__init__(index, family, gone)
        manifests = [path for path in index.inventory if path.rpartition("/")[2] == "go.mod"]
        texts = index.texts(manifests)
        modules = {folder_of(path): read_go_module(text).name for path, text in texts.items()}
        self._folders: dict[str, list[str]] = {}
        for path in self.paths:
            self._folders.setdefault(folder_of(path), []).append(path)
        self._packages: dict[str, str] = {}
        for folder in self._folders:
            if (root := next((f for f in folders_above(folder) if f in modules), None)) is not None:
                self._packages[f"{modules[root]}/{folder[len(root) :]}"] = folder

    def targets(self, path: str, entry: Import) -> list[Target]:
        folder = self._packages.get(f"{entry.module}/")
        if not self._packages and "." in entry.module:  # GOPATH: the folder ends the path
            endings = (f for f in self._folders if f"{entry.module}/".endswith(f"/{f}"))
            folder = max(endings, key=len, default=None)
        files = self._folders[folder] if folder is not None else []
        return [Target(file, entry.name) for file in files if not file.endswith("_test.go")]

    def shares(self, user: str, path: str) -> bool:
        return folder_of(user) == folder_of(path)

    def loaders(self, path: str) -> list[str]:
        files = self._folders.get(folder_of(path), [])
        return [f for f in files if f.endswith("_test.go")] if path.endswith("_test.go") else files
