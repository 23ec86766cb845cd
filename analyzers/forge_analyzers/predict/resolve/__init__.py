"""Which files an import means. One file a family of languages; the rest go by names alone."""

from importlib import import_module
from typing import NamedTuple

from forge_analyzers.predict.index.lookup import Index
from forge_analyzers.predict.paths import family_of
from forge_analyzers.syntax.outline import Import

_RESOLVED = ("python", "javascript", "go", "rust", "java")


class Target(NamedTuple):
    path: str
    name: str  # what is taken from the file: "" for the module itself, "*" for all its names


class Resolver:
    """For a language whose imports are not followed: each file may use any name of any other."""

    qualifies_freely = False  # `a.b.name` needs no import

    def __init__(self, index: Index, family: str, gone: list[str]) -> None:
        """Files that are `gone` still resolve, so that what imported them is found."""
        self.index = index
        self.paths = [path for path in (*index.blobs, *gone) if family_of(path) == family]
        self.gone = gone

    def targets(self, path: str, entry: Import) -> list[Target]:
        return []

    def shares(self, user: str, path: str) -> bool:
        """Whether `user` has the names of `path` without an import."""
        return True

    def loaders(self, path: str) -> list[str]:
        """The files that depend on `path` without an import."""
        return self.paths

    def may_import(self, path: str) -> list[str]:
        """The files whose imports are worth resolving, to find those that import `path`."""
        return self.paths


def resolver_for(index: Index, family: str, gone: list[str]) -> Resolver:
    kind = import_module(f"{__name__}.{family}").Modules if family in _RESOLVED else Resolver
    resolver: Resolver = kind(index, family, gone)
    return resolver
