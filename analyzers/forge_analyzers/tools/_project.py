"""What a runner's command is made from: the project's files, and the tests that are wanted."""

import os
from collections.abc import Iterator, Sequence

from forge_analyzers.path_parts import folders_above
from forge_analyzers.text import start_of_file

WantedTest = tuple[str, str | None]  # a path from the runner's folder, and a name or the whole file


class ProjectFiles:
    """The working tree, as far as choosing a runner needs it."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._texts: dict[str, str] = {}

    def has(self, path: str) -> bool:
        return os.path.exists(os.path.join(self.root, path))

    def says(self, path: str, *words: str) -> bool:
        if path not in self._texts:
            self._texts[path] = start_of_file(os.path.join(self.root, path), 100_000)
        return any(word in self._texts[path] for word in words)

    def holding(self, path: str, *names: str) -> Iterator[str]:
        """The folders above a path that hold one of the names, nearest first."""
        return (f for f in folders_above(path) if any(self.has(f + name) for name in names))

    def program(self, folder: str, *names: str) -> str | None:
        """A program that the project brings, as a path from `folder`."""
        for above in folders_above(folder):
            for name in (name for name in names if self.has(above + name)):
                return ("../" * (folder.count("/") - above.count("/")) or "./") + name
        return None


def files_of(tests: Sequence[WantedTest]) -> list[str]:
    """As arguments, which no runner may take for options."""
    return [f"./{path}" if path[0] in "-@" else path for path in dict(tests)]


def names_of(tests: Sequence[WantedTest]) -> list[str]:
    """None at all if a whole file is wanted, as a filter would leave its tests out."""
    names = [name for _, name in tests if name]
    return [*dict.fromkeys(names)] if len(names) == len(tests) else []
