"""What was edited between two runs, and where in the repository a failure was raised."""

import os
from collections.abc import Iterable, Sequence

from forge_analyzers.base.config import Policy
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.state import cache_folder
from forge_analyzers.base.text import clip
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.evidence.runs.history import CodePlace, Weakened
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.files import as_text, read_file, worktree_paths
from forge_analyzers.git.history import Base
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.snapshots import untracked_files
from forge_analyzers.lean.behaviour import changes_behaviour
from forge_analyzers.lean.files import load_files
from forge_analyzers.lean.repository import BaseTree
from forge_analyzers.lean.segments import cut_segments
from forge_analyzers.lean.stats import measure
from forge_analyzers.lean.weakenings import find_weakenings
from forge_analyzers.runners.logs.reading import Frame

_MAX_FILES = 100
_MAX_KEPT = 20


def compare_trees(repo: Repo, old: str, new: str) -> tuple[list[CodePlace], list[Weakened]]:
    """The places where code was edited, and the ways in which tests were weakened."""
    change = read_tree(repo, Base(old, "the run before", is_snapshot=True), new)
    # In a checkout or a sweep, what happened to the existing tests matters most.
    ranked = sorted(change.files, key=lambda f: (f.status == "added", kind_of(f.path) != "test"))
    change = change._replace(files=ranked[:_MAX_FILES]) if len(ranked) > _MAX_FILES else change
    files, _ = load_files(repo, change, measure(repo, change, Policy()))
    # Untracked data is more often something that the tests wrote than an attempt to mend them.
    data = {file.path for file in files if language_of(file.path) is None}
    data = data & set(untracked_files(repo)) if data else data
    places = {}
    for segment in filter(
        changes_behaviour, cut_segments([f for f in files if f.path not in data])
    ):
        symbol = clip(segment.symbol.qualified, 120) if segment.symbol else None
        places[segment.file.path, symbol] = CodePlace(
            segment.file.path, max(segment.start, 1), symbol
        )
    weakened = [
        Weakened(
            # With no test's name, only the file that a runner knew tells which tests are meant.
            found.path if found.test else found.test_path or found.path,
            found.line,
            found.test,
            found.sort,
            redact(found.evidence),
        )
        for found in find_weakenings(files, BaseTree(repo, change))
    ]
    return [*places.values()][:_MAX_KEPT], weakened[:_MAX_KEPT]


class OwnFiles:
    """Turns the paths that a runner prints into paths from the repository's root."""

    def __init__(self, repo: Repo, folder: str) -> None:
        self._repo, self._folder = repo, folder
        self._by_name: dict[str, list[str]] | None = None
        self._known: dict[str, str | None] = {}

    def find(self, printed: str) -> str | None:
        if printed not in self._known:
            path = self._find(printed.removeprefix("file://").replace("\\", "/"))
            self._known[printed] = path if path and kind_of(path) != "generated" else None
        return self._known[printed]

    def deepest(self, frames: Iterable[Frame]) -> CodePlace | None:
        for frame in frames:
            if path := self.find(frame.path):
                symbol = self._symbol_at(path, frame.line) or frame.function
                return CodePlace(path, frame.line, symbol and clip(symbol, 120))
        return None

    def _find(self, printed: str) -> str | None:
        root = self._repo.root
        for location in (os.path.join(root, self._folder, printed), os.path.join(root, printed)):
            if os.path.isfile(location):
                return path_within(root, location)
        # Go and Java print a file's name without its folder.
        alike = [p for p in self._named(printed.rpartition("/")[2]) if p.endswith("/" + printed)]
        return alike[0] if len(alike) == 1 else None

    def _named(self, name: str) -> Sequence[str]:
        if self._by_name is None:
            self._by_name = {}
            for path in worktree_paths(self._repo):
                self._by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return self._by_name.get(name, ())

    def _symbol_at(self, path: str, line: int) -> str | None:
        language, text = language_of(path), as_text(read_file(self._repo, path))
        if language is None or text is None:
            return None
        try:
            symbol = Source(text, language, cache_folder(self._repo.common_dir)).symbol_at(line)
        except Unparsed:
            return None
        return symbol.qualified if symbol else None
