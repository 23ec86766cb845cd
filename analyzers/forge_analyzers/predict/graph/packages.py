"""The packages of a repository, and which of them an edit in one can affect."""

from collections.abc import Collection
from functools import cached_property

from forge_analyzers.base.names import folder_of, folders_above
from forge_analyzers.base.text import name_parts
from forge_analyzers.code.languages import UNKNOWN, family_of, language_of
from forge_analyzers.code.paths import TEST_FOLDERS
from forge_analyzers.predict.graph.names import NameTable


class Packages:
    """Those of one family of languages. A package is a folder with a manifest, or the root."""

    def __init__(self, names: NameTable, member: str) -> None:
        """`member` is any file of the family."""
        self._index, self._names, self._member = names.index, names, member
        self._language = language_of(member) or UNKNOWN
        self._of_folder: dict[str, str] = {}

    @cached_property
    def tests(self) -> list[str]:
        return [test for test in self._index.test_files if family_of(test) == self._language.family]

    def of(self, path: str) -> str:
        folder = folder_of(path)
        if folder not in self._of_folder:
            above = folders_above(folder)
            self._of_folder[folder] = next((f for f in above if self._manifests_in(f)), "")
        return self._of_folder[folder]

    def tests_near(self, path: str) -> list[str]:
        """Those of the file's package. One without tests of its own is tested from further up."""
        for folder in folders_above(self.of(path)):
            if tests := [test for test in self.tests if test.startswith(folder)]:
                return tests
        return []

    def affected(self, edited: Collection[str], paths: Collection[str]) -> list[str]:
        """Those of `paths` whose package holds, lies within, or depends on an edited one."""
        homes = {self.of(path) for path in edited}
        # Elsewhere a file can use another with no import, so nothing shows what depends on what.
        if "" in homes or not self._language.names_need_import:
            return list(paths)
        packages = {self.of(path) for path in paths}
        if apart := {package for package in packages if not _are_nested(package, homes)}:
            homes = self._with_dependents(homes)
            apart = {p for p in apart if not _are_nested(p, homes) and not _tests_others(p)}
        return [path for path in paths if self.of(path) not in apart]

    def _manifests_in(self, folder: str) -> list[str]:
        paths = (folder + name for name in self._language.package_manifests.split())
        return [path for path in paths if path in self._index.inventory]

    def _with_dependents(self, homes: set[str]) -> set[str]:
        found = sorted(homes)
        for package in found:
            # What the root needs says nothing of the packages within it.
            found += sorted(self._dependents.get(package, set()) - {"", *found})
        return set(found)

    @cached_property
    def _dependents(self) -> dict[str, set[str]]:
        """By its imports, its runner's settings, or a name in its manifest."""
        from forge_analyzers.code.languages.manifests import read_manifest

        resolver = self._names.resolver(self._member)
        uses = [
            (folder, path) for path, folders in resolver.preloaded.items() for folder in folders
        ]
        for user in resolver.paths:
            for entry in self._index.imports(user):
                uses += [(user, target.path) for target in resolver.targets(user, entry)]
        packages = sorted({self.of(path) for path in resolver.paths})
        texts = self._index.texts([path for p in packages for path in self._manifests_in(p)])
        for path, text in texts.items():
            if (manifest := read_manifest(path, text)) and manifest.name:
                quoted = (f'"{manifest.name}', f"'{manifest.name}", f"\n{manifest.name} ")
                naming = (user for user in texts if any(name in texts[user] for name in quoted))
                uses += [(user, path) for user in naming]
        dependents: dict[str, set[str]] = {}
        for user, used in uses:
            dependents.setdefault(self.of(used), set()).add(self.of(user))
        return dependents


def _are_nested(package: str, others: set[str]) -> bool:
    return any(package.startswith(other) or other.startswith(package) for other in others)


def _tests_others(package: str) -> bool:
    """Such a package starts or requests the others, and need not say which."""
    return "e2e" in package or not TEST_FOLDERS.isdisjoint(name_parts(package))
