"""The tree of modules under each crate's root, and the crates of a workspace."""

from collections.abc import Container

from forge_analyzers.base.names import folder_of, folders_above, stem_of
from forge_analyzers.code.languages.manifests import read_manifest
from forge_analyzers.code.languages.resolvers import Catalog, Resolver, Target
from forge_analyzers.code.syntax.outline import Import
from forge_analyzers.code.syntax.units import Unit

_ROOTS = ("lib.rs", "main.rs")
_FOLDERS_OF_ROOTS = ("tests", "examples", "benches", "bin")


class RustResolver(Resolver):
    qualifies_freely = True
    has_reflection = False

    def __init__(self, index: Catalog, family: str, gone: list[str]) -> None:
        super().__init__(index, family, gone)
        self._files = {*index.inventory, *gone}
        manifests = [path for path in index.inventory if path.rpartition("/")[2] == "Cargo.toml"]
        self._crates = {
            manifest.name.replace("-", "_"): f"{folder_of(path)}src/"
            for path, text in index.texts(manifests).items()
            if (manifest := read_manifest(path, text))
        }

    def targets(self, path: str, entry: Import) -> list[Target]:
        root, here = _module_path(path, self._files)
        first, *rest = steps = entry.module.split("::")
        inline = any(
            unit.kind == "module" and unit.start < entry.start <= unit.end
            for unit in self.index.units(path)
        )
        if first == "crate":
            module = rest
        elif first in ("self", "super"):
            ups = max(steps.count("super") - inline, 0)
            module = here[: max(len(here) - ups, 0)] + [s for s in rest if s != "super"]
        elif self._file(root, [*here, first]):
            module = here + steps
        elif first in self._crates:
            root, module = self._crates[first], rest
        elif self._file(root, [first]):
            module = steps
        else:
            return []
        found = [Target(file, "") for file in self._file(root, [*module, entry.name])]
        # What is left of the path after the last file is an inline module or an enum.
        name = entry.name
        while module and not self._file(root, module):
            *module, last = module
            name = last if last[:1].isupper() else name
        return (found if entry.name else []) + [Target(f, name) for f in self._file(root, module)]

    def shares(self, user: str, path: str) -> bool:
        return False

    def loaders(self, path: str) -> list[str]:
        root = _module_path(path, self._files)[0]
        if root.endswith("tests/") and self.index.is_test(path):
            return []
        crate = root.removesuffix("src/")
        return [other for other in self.paths if other.startswith((root, f"{crate}tests/"))]

    def is_followed(self, unit: Unit) -> bool:
        """A module's items are followed by their own names."""
        return unit.kind != "module" or bool(unit.owner)

    def test_prefix(self, path: str) -> str:
        return "".join(f"{name}::" for name in _module_path(path, self._files)[1])

    def _file(self, root: str, module: list[str]) -> list[str]:
        base = root + "/".join(module)
        names = (f"{base}.rs", f"{base}/mod.rs") if module else (base + name for name in _ROOTS)
        return [name for name in names if name in self._files]


def _module_path(path: str, files: Container[str]) -> tuple[str, list[str]]:
    """The folder of the crate's root file, and the modules from there to `path`."""
    for folder in folders_above(path):
        inside = path[len(folder) : -len(".rs")].removesuffix("/mod").split("/")
        if any(folder + name in files for name in _ROOTS):
            return folder, [] if path[len(folder) :] in _ROOTS else inside
        outer, _, name = folder[:-1].rpartition("/")
        if name in _FOLDERS_OF_ROOTS and (
            name == "bin" or f"{outer}/Cargo.toml".lstrip("/") in files
        ):
            return folder, [] if folder == folder_of(path) else inside
    return folder_of(path), [] if stem_of(path) == "mod" else [stem_of(path)]
