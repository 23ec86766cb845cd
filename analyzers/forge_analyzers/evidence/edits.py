"""What was done to code and to tests between two snapshots."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from forge_analyzers import __version__
from forge_analyzers.base.config import Policy
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.redaction import is_private_on_disk, redact
from forge_analyzers.base.state import cache_folder, replace_file
from forge_analyzers.base.text import clip, split_lines, start_of_file
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.languages.roles import tests_among
from forge_analyzers.code.paths import is_test_file, kind_of
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.evidence.runs import CodePlace, Weakened
from forge_analyzers.git.change import Change, FileChange, Hunk
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.files import as_text, read_blobs, read_file, worktree_paths
from forge_analyzers.git.history import Base
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.snapshots import untracked_files
from forge_analyzers.lean.behaviour import changes_behaviour
from forge_analyzers.lean.files import ChangedFile, load_files
from forge_analyzers.lean.repository import BaseTree
from forge_analyzers.lean.segments import cut_segments
from forge_analyzers.lean.stats import measure
from forge_analyzers.lean.weakenings import Weakening, find_weakenings
from forge_analyzers.runners.logs.reading import Frame

_MAX_FILES = 100
_MAX_REMEMBERED = 500

_MAX_KEPT = 20


class Defined(NamedTuple):
    """A test, as its file defines it."""

    path: str
    name: str  # qualified
    line: int
    code: str  # without its name and its layout
    is_runnable: bool  # a runner would be given its file


class Edits:
    """Reading anything raises `ForgeError` if a tree, or a test in it, has been pruned."""

    def __init__(self, repo: Repo, old: str, new: str) -> None:
        self._repo, self._old, self._new = repo, old, new

    @cached_property
    def leave_tests_alone(self) -> bool:
        """Remembered, as each stop of an agent asks again about every failure that was mended."""
        path = os.path.join(cache_folder(self._repo.common_dir), "honest-edits")
        known, key = start_of_file(path).split(), f"{__version__}:{self._old}:{self._new}"
        if self._old == self._new or key in known:
            return True
        if self.weakenings or self.lost or any(f.status == "deleted" for f in self.files):
            return False
        try:
            replace_file(path, "\n".join([*known[-_MAX_REMEMBERED:], key]).encode())
        except OSError:  # a read-only git directory only makes it slower
            pass
        return True

    @cached_property
    def files(self) -> list[ChangedFile]:
        return load_files(self._repo, self._change, measure(self._repo, self._change, Policy()))[0]

    @cached_property
    def weakenings(self) -> list[Weakening]:
        return find_weakenings(self.files, BaseTree(self._repo, self._change))

    @property
    def change_code(self) -> bool:
        return any(file.kind in ("source", "config") for file in self.files)

    @cached_property
    def lost(self) -> list[Defined]:
        """The tests that are not at their path under their name any more."""
        kept = {test[:2] for test in self._after}
        return [test for test in self._before if test[:2] not in kept]

    @cached_property
    def gained(self) -> list[Defined]:
        had = {test[:2] for test in self._before}
        return [test for test in self._after if test[:2] not in had]

    @cached_property
    def _before(self) -> list[Defined]:
        return [t for file in self.files for t in _tests_in(file.old_path or file.path, file.old)]

    @cached_property
    def _after(self) -> list[Defined]:
        return [test for file in self.files for test in _tests_in(file.path, file.new)]

    @cached_property
    def _change(self) -> Change:
        change = read_tree(
            self._repo, Base(self._old, "an earlier run", is_snapshot=True), self._new
        )
        files = [self._as_new(f) if f.unread else f for f in change.files]
        # In a checkout or a sweep, what happened to the existing tests matters most.
        ranked = sorted(files, key=lambda f: (kind_of(f.path) != "test", f.status == "added"))
        return change._replace(files=ranked[:_MAX_FILES])

    def _as_new(self, file: FileChange) -> FileChange:
        """Code and settings whose earlier version is not kept count as written from scratch."""
        kind, is_code = kind_of(file.path), language_of(file.path) is not None
        is_test = is_code and kind == "test"
        if is_private_on_disk(self._repo.root, file.path) or not (is_code or kind == "config"):
            return file
        if file.status == "deleted" and not is_test:
            return file
        [content] = read_blobs(self._repo, [file.new_id]) if file.new_id else [None]
        if is_test or (text := as_text(content)) is None:
            raise ForgeError("git-failed", f"no copy is kept of {file.path} as it was tested")
        lines = split_lines(text)
        hunks = [Hunk(0, 1, [], lines)]
        return FileChange(file.path, None, "added", len(lines), 0, hunks, new_id=file.new_id)


def _tests_in(path: str, source: Source) -> list[Defined]:
    return [
        Defined(
            path,
            test.qualified,
            test.line,
            "".join(source.code_of(test).replace(test.name, "", 1).split()),
            is_test_file(path, has_tests=True),
        )
        for test in tests_among(source.language, source.symbols)
    ]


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
