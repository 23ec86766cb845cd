"""On the JVM a file belongs to the package that it declares, wherever it is kept."""

from functools import cached_property

from forge_analyzers.base.names import folder_of
from forge_analyzers.code.languages.resolvers import Resolver, Target
from forge_analyzers.code.syntax.outline import Import


class JvmResolver(Resolver):
    qualifies_freely = True

    def targets(self, path: str, entry: Import) -> list[Target]:
        # `import a.B.member` takes from the class B, so the package is a shorter prefix.
        module, name = entry.module, entry.name
        while module and module not in self._members:
            module, _, name = module.rpartition(".")
        files = self._members[module] if module else []
        if name != "*":
            definers = self.index.mentions(f"def {name}")
            files = [file for file in files if file in definers or file in self.gone]
        return [Target(file, name) for file in files]

    def shares(self, user: str, path: str) -> bool:
        return self._packages.get(user) == self._packages.get(path)

    def loaders(self, path: str) -> list[str]:
        return self._members.get(self._packages.get(path, ""), [])

    @cached_property
    def _packages(self) -> dict[str, str]:
        declared = self.index.packages()
        for path in self.gone:  # it can no longer be read, but its folder nearly always tells
            dotted = "." + folder_of(path).replace("/", ".")
            endings = (name for name in set(declared.values()) if dotted.endswith(f".{name}."))
            fallback = dotted.rpartition(".java.")[2].rpartition(".kotlin.")[2].strip(".")
            declared[path] = max(endings, key=len, default=fallback)
        return {path: declared.get(path, "") for path in self.paths}

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        members: dict[str, list[str]] = {}
        for path, package in self._packages.items():
            members.setdefault(package, []).append(path)
        return members
