"""What the rest of the repository holds, read only when a rule has a reason to ask."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from forge_analyzers.base.state import cache_folder
from forge_analyzers.code.languages import extensions_of, language_of
from forge_analyzers.code.languages.manifests import Manifest, is_manifest, read_manifest
from forge_analyzers.code.paths import kind_of
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.git.change import Change
from forge_analyzers.git.files import (
    as_text,
    count_files,
    read_blobs,
    read_neighbours,
    search,
    tree_paths,
)
from forge_analyzers.git.repo import Repo

_MAX_MANIFESTS = 500
_MAX_SEARCHES = 12
_MANY = 1000


class BaseTree:
    """The files as they were before the change. For a patch with no base, there are none."""

    def __init__(self, repo: Repo | None, change: Change) -> None:
        self._repo, self._change = repo if change.base.rev else None, change
        self._rev = change.base.rev or ""
        self._counts: dict[tuple[str, ...], int] = {}

    @cached_property
    def neighbours(self) -> frozenset[str]:
        """The files and folders at the root and beside each new path."""
        return read_neighbours(self._repo, self._change)

    @cached_property
    def paths(self) -> list[str]:
        return tree_paths(self._repo, self._rev) if self._repo else []

    @cached_property
    def manifests(self) -> dict[str, Manifest]:
        paths = [path for path in self.paths if is_manifest(path) and kind_of(path) != "generated"]
        paths = sorted(paths, key=lambda path: path.count("/"))[:_MAX_MANIFESTS]
        return {path: m for path, text in self.texts(paths) if (m := read_manifest(path, text))}

    def has_word(self, word: str) -> bool:
        return self._count("-w", "-F", "-e", word) > 0

    def files_with(self, text: str) -> int:
        return self._count("-F", "-e", text)

    def imports(self, package: str, language: Language) -> bool:
        """Whether a file of the language's family may already import it."""
        globs = [f"*{extension}" for extension in extensions_of(language.family)]
        words = ("--and", "(", "-e", "import", "-e", "require", "-e", "from", ")")
        return self._count("-w", "-F", "-e", package, *words, globs=globs) > 0

    def _count(self, *query: str, globs: Sequence[str] = ()) -> int:
        """Of files. A search reads the whole tree, so after some the answer is just "many"."""
        if self._repo and query not in self._counts and len(self._counts) < _MAX_SEARCHES:
            self._counts[query] = count_files(self._repo, self._rev, query, globs)
        return self._counts.get(query, _MANY if self._repo else 0)

    def lines_matching(self, pattern: str, endings: list[str]) -> list[tuple[str, str]]:
        return search(self._repo, self._rev, pattern, endings) if self._repo else []

    def texts(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        if self._repo and paths:
            blobs = read_blobs(self._repo, (f"{self._rev}:{path}" for path in paths))
            for path, blob in zip(paths, blobs, strict=True):
                if text := as_text(blob):
                    yield path, text

    def sources(self, paths: list[str]) -> Iterator[tuple[str, Source]]:
        """Without those that cannot be parsed."""
        cache = cache_folder(self._repo.common_dir) if self._repo else None
        for path, text in self.texts(paths):
            try:
                yield path, Source(text, language_of(path), cache)
            except Unparsed:
                continue
