"""Which file's definition a name stands for, who imports a file, and which package needs which."""

from collections.abc import Collection
from functools import cache, cached_property

from forge_analyzers.base.names import folder_of, folders_above
from forge_analyzers.base.text import name_parts
from forge_analyzers.code.languages import UNKNOWN, family_of, language_of
from forge_analyzers.code.languages.manifests import read_manifest
from forge_analyzers.code.languages.resolvers import Resolver, Target, resolver_for
from forge_analyzers.code.paths import TEST_FOLDERS
from forge_analyzers.code.syntax.outline import Import
from forge_analyzers.predict.index.lookup import Index

# Work is counted, in units of about a microsecond, and not timed: so results never vary.
_FILE_WORK = 30
_IMPORT_WORK = 6


class TooWide(Exception):
    """The allowance of work is spent."""


class NameTable:
    def __init__(self, index: Index, gone: list[str]) -> None:
        self.index = index
        self.allowance = 0
        self._paid: set[str] = set()  # the files whose imports were charged for
        self._importers: dict[str, list[tuple[str, Import, str]]] = {}
        self._resolver = cache(lambda family: resolver_for(index, family, gone))
        self._bindings = cache(self._read_bindings)
        self.targets = cache(self._resolve)
        self._holders_of = cache(self._find_holders)
        self._through_modules = cache(self._find_through_modules)
        self._modules_of = cache(self._find_modules)
        self._modules_named = cache(self._find_modules_named)

    def spend(self, work: int) -> None:
        self.allowance -= work
        if self.allowance < 0:
            raise TooWide

    def resolver(self, path: str) -> Resolver:
        return self._resolver(family_of(path))

    def bindings(self, path: str, alias: str) -> list[Import]:
        """The imports that bind the name. "*" gives star imports, "" the renamed and unbound."""
        return self._bindings(path).get(alias, [])

    def _read_bindings(self, path: str) -> dict[str, list[Import]]:
        self.spend(_FILE_WORK + len(self.index.imports(path)))
        bindings: dict[str, list[Import]] = {}
        for entry in self.index.imports(path):
            bindings.setdefault("*" if entry.name == "*" else entry.alias, []).append(entry)
            if entry.alias not in ("", entry.name):
                bindings.setdefault("", []).append(entry)
        return bindings

    def importers(self, path: str, resolver: Resolver) -> list[tuple[str, Import, str]]:
        """Each importing file, its statement, and the name that it takes."""
        candidates = resolver.may_import(path)
        if candidates is not resolver.paths:  # reading every file is done once, and is not counted
            self._pay_for(candidates)
        for user in candidates:
            self.targets(user)
        asked = set(candidates)
        return sorted(found for found in self._importers.get(path, ()) if found[0] in asked)

    def sees(self, user: str, path: str, name: str) -> bool:
        """Whether a bare `name` in `user` may be the one that `path` defines."""
        return self.resolver(path).shares(user, path) or path in self._holders_of(user, name)

    def takes(self, user: str, entry: Import, path: str) -> bool:
        """Whether the import gets its name from `path`, through any re-exports."""
        targets = self.resolver(user).targets(user, entry)
        return any(name and path in self._holders_of(file, name) for file, name in targets)

    def takers(self, path: str, name: str) -> list[tuple[str, str]]:
        """The files that import the name from `path`, each with what it calls it."""
        found = [(path, name)]
        for source, wanted in found:
            self.spend(self.index.frequency(f"import {wanted}"))
            for user in self.index.mentions(f"import {wanted}"):
                for entry in self.bindings(user, wanted) + self.bindings(user, ""):
                    is_new = entry.name == wanted and (user, entry.alias) not in found
                    if is_new and self.takes(user, entry, source):
                        found.append((user, entry.alias))
        return found[1:]

    def qualified(self, user: str, units: list[int], path: str, name: str) -> list[int]:
        """Those of the user's units whose `something.name` may be the one that `path` defines."""
        resolver = self.resolver(path)
        if (
            resolver.qualifies_freely
            or (resolver.qualifies_neighbours and (user == path or resolver.shares(user, path)))
            or path in self._through_modules(user, name)
        ):
            return units
        # `package.module.name` or `package.name`, in code or in the string given to `patch`
        words = resolver.dotted_ending(path)
        words = words[-1:] if resolver.hands_on_imports(path) else words
        holders = [self.index.holders(user, f"{word}.", f".{word}.") for word in words]
        return [unit for unit in units if any(unit in holder for holder in holders)]

    def definitions(self, path: str, name: str) -> list[tuple[str, int]]:
        """The units that a name used in `path` may stand for."""
        units = self.index.units(path)
        own = [(path, i) for i, u in enumerate(units) if u.name == name and u.kind != "module"]
        imported = self.bindings(path, name)
        if own and not imported:  # in `class Case(Mixin, Case)`, the base is the import
            return own
        holders = self._holders_of(path, name) | self._through_modules(path, name)
        resolver = self.resolver(path)
        for entry in imported:
            if entry.name not in ("", "default", name):
                name = entry.name
                files = [file for file, _ in resolver.targets(path, entry)]
                holders = {holder for file in files for holder in self._holders_of(file, name)}
        return [
            (other, unit)
            for other, defined in self.index.mentions(f"def {name}").items()
            if other in holders
            or (family_of(other) == family_of(path) and resolver.shares(path, other))
            for unit in defined
        ]

    def _pay_for(self, paths: list[str]) -> None:
        unpaid = set(paths) - self._paid
        self.spend(3 * _FILE_WORK * len(unpaid))
        self._paid |= unpaid

    def _resolve(self, user: str) -> list[Target]:
        resolver, found = self.resolver(user), []
        for entry in self.index.imports(user):
            for target in resolver.targets(user, entry):
                found.append(target)
                self._importers.setdefault(target.path, []).append((user, entry, target.name))
        return found

    def _find_holders(self, path: str, name: str) -> set[str]:
        """The file, and those that its `name` may have come from, through any re-exports."""
        resolver, files = self.resolver(path), [path]
        # `const parse = require("./parse")` is that file's `parse`.
        same = (name, "*", "default", "" if resolver.module_is_its_export else name)
        seen = {path}
        for file in files:
            for entry in self.bindings(file, name) + self.bindings(file, "*"):
                self.spend(_IMPORT_WORK)
                for source, taken in resolver.targets(file, entry):
                    if taken in same and source not in seen:
                        seen.add(source)
                        files.append(source)
        return seen

    def _find_through_modules(self, path: str, name: str) -> set[str]:
        """The files that may define `module.name`, for the modules that `path` imports."""
        modules = self._modules_of(path)
        self.spend(len(modules))
        further = sorted(modules) if self.resolver(path).can_reexport else []
        return modules.union(*(self._holders_of(module, name) for module in further))

    def _find_modules(self, path: str) -> set[str]:
        """The modules that the file holds as values: imported whole, or taken from another."""
        self._pay_for([path])
        modules = {file for file, taken in self.targets(path) if taken in ("", "default")}
        if self.resolver(path).modules_are_values:
            for file, taken in self.targets(path):
                if taken not in ("", "*"):
                    modules |= self._modules_named(file, taken)
            for module in sorted(modules):
                modules |= self._modules_within(module, path)
        return modules

    def _modules_within(self, module: str, user: str) -> set[str]:
        """Those that `user` reaches as `module.alias.name`."""
        aliases = {entry.alias for entry in self.bindings(module, "") if entry.alias}
        used = (alias for alias in sorted(aliases) if self.index.holders(user, f".{alias}."))
        return {file for alias in used for file in self._modules_named(module, alias)}

    def _find_modules_named(self, path: str, name: str) -> set[str]:
        """The modules that the file hands on under this name, through any renaming."""
        pending, modules = [Target(path, name)], set()
        for file, alias in pending:
            for entry in self.bindings(file, alias) + self.bindings(file, "*"):
                self.spend(1)
                for source, taken in self.resolver(file).targets(file, entry):
                    further = Target(source, alias if taken == "*" else taken)
                    if not taken:
                        modules.add(source)
                    elif further not in pending:
                        pending.append(further)
        return modules


class Packages:
    """The packages of one family of languages: each folder with a manifest, and the root."""

    def __init__(self, names: NameTable, member: str) -> None:
        """`member` is any file of the family."""
        self._index, self._names, self._member = names.index, names, member
        self._language = language_of(member) or UNKNOWN
        self._of_folder = cache(self._package_above)

    @cached_property
    def tests(self) -> list[str]:
        return [test for test in self._index.test_files if family_of(test) == self._language.family]

    def of(self, path: str) -> str:
        return self._of_folder(folder_of(path))

    def _package_above(self, folder: str) -> str:
        return next((above for above in folders_above(folder) if self._manifests_in(above)), "")

    def tests_near(self, path: str) -> list[str]:
        """The tests of the file's package, or if it has none, those further up."""
        for folder in folders_above(self.of(path)):
            if tests := [test for test in self.tests if test.startswith(folder)]:
                return tests
        return []

    def affected(self, edited: Collection[str], paths: Collection[str]) -> list[str]:
        """Those of `paths` whose package holds, lies within, or depends on an edited one."""
        homes = {self.of(path) for path in edited}
        # Elsewhere a file can use another with no import, so nothing shows what depends on what.
        if "" in homes or not self._language.modules.names_need_import:
            return list(paths)
        packages = {self.of(path) for path in paths}
        if apart := {package for package in packages if not _are_nested(package, homes)}:
            homes = self._with_dependents(homes)
            apart = {p for p in apart if not _are_nested(p, homes) and not _tests_others(p)}
        return [path for path in paths if self.of(path) not in apart]

    def _manifests_in(self, folder: str) -> list[str]:
        paths = (folder + name for name in self._language.modules.package_manifests.split())
        return [path for path in paths if path in self._index.inventory]

    def _with_dependents(self, homes: set[str]) -> set[str]:
        found = sorted(homes)
        for package in found:
            # What the root needs says nothing of the packages within it.
            found += sorted(self._dependents.get(package, set()) - {"", *found})
        return set(found)

    @cached_property
    def _dependents(self) -> dict[str, set[str]]:
        """For each package, those that name it in an import, a runner's settings or a manifest."""
        resolver = self._names.resolver(self._member)
        uses = [
            (folder, path) for path, folders in resolver.preloaded.items() for folder in folders
        ]
        uses += [(user, used) for user in resolver.paths for used, _ in self._names.targets(user)]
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
    """A package of end-to-end tests starts or requests the others, and need not say which."""
    return "e2e" in package or not TEST_FOLDERS.isdisjoint(name_parts(package))
