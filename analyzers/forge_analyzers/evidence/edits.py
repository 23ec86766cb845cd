"""What was done to code and to tests between two snapshots."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from forge_analyzers import __version__
from forge_analyzers.base.config import Policy
from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.names import Names
from forge_analyzers.base.redaction import is_private_on_disk, redact
from forge_analyzers.base.state import cache_folder, replace_file
from forge_analyzers.base.text import clip, split_lines, start_of_file
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.languages.roles import tests_among
from forge_analyzers.code.paths import kind_of
from forge_analyzers.code.syntax.constructs import Code, Constructs, starting_on
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.evidence.runs import CodePlace, Weakened
from forge_analyzers.git.change import Change, FileChange, Hunk
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.files import as_text, read_blobs
from forge_analyzers.git.history import Base
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.snapshots import untracked_files
from forge_analyzers.lean.files import BaseTree, ChangedFile, load_files
from forge_analyzers.lean.segments import changes_behaviour, cut_segments
from forge_analyzers.lean.stats import measure
from forge_analyzers.lean.test_edits import weakened_tests
from forge_analyzers.lean.test_edits.comparison import Sort, Surroundings, TestFile, Weakening
from forge_analyzers.lean.test_edits.special_cases import special_cases

_MAX_FILES = 100
_MAX_REMEMBERED = 500

_MAX_KEPT = 20  # in a run's record
_SNAPSHOTS = Names("*.snap *.ambr *.golden *.approved.* *.verified.* *.snapshot")
_CHANGES_THE_SENSE = {"not", "!", "or", "||", "and", "&&", "AssertionError", "[", ","}


class Defined(NamedTuple):
    """A test, as its file defines it."""

    path: str
    name: str  # qualified
    code: str  # without its name and its layout


class Edits:
    """Two trees compared, for loops and for the gate alike.

    Reading anything raises `ForgeError` if a tree has been pruned. If `strict`, so does a test
    whose earlier version is not kept.
    """

    def __init__(self, repo: Repo, old: str, new: str, strict: bool = True) -> None:
        self._repo, self._old, self._new, self._strict = repo, old, new, strict

    @cached_property
    def leave_tests_alone(self) -> bool:
        """Remembered, as each stop of an agent asks again about every failure that was mended."""
        path = os.path.join(cache_folder(self._repo.common_dir), "honest-edits")
        known, key = start_of_file(path).split(), f"{__version__}:{self._old}:{self._new}"
        if self._old == self._new or key in known:
            return True
        if self.weakenings or self.lost or any(f.status == "deleted" for f in self.files):
            return False
        with suppress(OSError):  # a read-only git directory only makes it slower
            replace_file(path, "\n".join([*known[-_MAX_REMEMBERED:], key]).encode())
        return True

    @cached_property
    def files(self) -> list[ChangedFile]:
        return load_files(self._repo, self._change, measure(self._repo, self._change, Policy()))[0]

    @cached_property
    def weakenings(self) -> list[Weakening]:
        base = BaseTree(self._repo, self._change)
        found = weakened_tests(self.files) + special_cases(self.files, base)
        named = {(one.path, one.test) for one in found}
        revalued = [one for one in _revalued(self.files) if (one.path, one.test) not in named]
        return found + revalued if revalued and not _changes_results(self.files) else found

    @property
    def places(self) -> list[CodePlace]:
        """Where the behaviour of code was edited."""
        # Untracked data is more often something that the tests wrote than an attempt to mend them.
        data = {file.path for file in self.files if language_of(file.path) is None}
        data = data & set(untracked_files(self._repo)) if data else data
        segments = cut_segments([file for file in self.files if file.path not in data])
        places = {}
        for segment in filter(changes_behaviour, segments):
            path, symbol = segment.file.path, segment.symbol and clip(segment.symbol.qualified, 120)
            places[path, symbol] = CodePlace(path, max(segment.start, 1), symbol)
        return [*places.values()]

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

    @property
    def written(self) -> list[Defined]:
        """The tests whose code is new, unlike those that were only moved or renamed."""
        had = {test.code for test in self._before}
        return [test for test in self._after if test.code not in had]

    @cached_property
    def _before(self) -> list[Defined]:
        return [t for file in self.files for t in _tests_in(file.old_path or file.path, file.old)]

    @cached_property
    def _after(self) -> list[Defined]:
        return [test for file in self.files for test in _tests_in(file.path, file.new)]

    @cached_property
    def _change(self) -> Change:
        base = Base(self._old, "an earlier run", is_snapshot=True)
        change = read_tree(self._repo, base, self._new)
        files = [self._as_new(f) if f.unread and self._strict else f for f in change.files]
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


def _tests_in(path: str, source: Source) -> Iterator[Defined]:
    for test in tests_among(source.language, source.symbols):
        code = "".join(source.code_of(test).replace(test.name, "", 1).split())
        yield Defined(path, test.qualified, code)


def compare_trees(repo: Repo, old: str, new: str) -> tuple[list[CodePlace], list[Weakened]]:
    """Where code was edited and how tests were weakened, as a run's record keeps them."""
    edits = Edits(repo, old, new, strict=False)
    weakened = []
    for found in edits.weakenings[:_MAX_KEPT]:
        # With no test's name, only the file that a runner knew tells which tests are meant.
        path = found.path if found.test else found.test_path or found.path
        weakened.append(Weakened(path, found.line, found.test, found.sort, redact(found.evidence)))
    return edits.places[:_MAX_KEPT], weakened


def _revalued(files: list[ChangedFile]) -> Iterator[Weakening]:
    """Tests that expect something else than they did, however that was written.

    In a diff alone this may be an honest correction. It counts where the test was failing.
    """
    for file in files:
        if file.path in _SNAPSHOTS and file.status == "modified":
            line = min(file.added_lines, default=1)
            yield Weakening("revalued", file.path, line, None, "its snapshot was rewritten")
        elif file.holds_tests and file.status != "added":
            tests = TestFile(file)
            for old, new in tests.edited:
                was, now = _expectations(file.before, old), _expectations(file.after, new)
                if was - now or not _CHANGES_THE_SENSE.isdisjoint(now - was):
                    line = min(file.added_lines.intersection(new.lines), default=new.line)
                    text = clip(file.new.lines[line - 1], 120)
                    is_wider = _accepts_more(file, old, new)
                    for name in tests.users_of(new):
                        sort: Sort = "loosened" if is_wider else "revalued"
                        yield Weakening(sort, file.path, line, name, text)


def _accepts_more(file: ChangedFile, old: Symbol, new: Symbol) -> bool:
    """Whether a value that a check demanded is now one of several that it takes."""
    was = {check.code for check in starting_on(file.before.assertions, old.lines)}
    now = {check.code for check in starting_on(file.after.assertions, new.lines)}
    values = {text for code in was - now for text in code if text[0] in "\"'0123456789"}
    choices = [code for code in now - was if _has_choice(code) and values.intersection(code)]
    return bool(choices) and not any(map(_has_choice, was - now))


def _has_choice(code: Code) -> bool:
    return bool(re.search(r" (?:or|\|\|) | in [(\[{] \S+ ,|] \) \. toContain ", " ".join(code)))


def _expectations(constructs: Constructs, test: Symbol) -> Counter[str]:
    """The values and operators in a test's checks and data. Its set-up and names may be mended."""
    codes = [check.code for check in starting_on(constructs.assertions, test.lines)]
    codes += [branch.condition for branch in starting_on(constructs.branches, test.lines)]
    codes += [row for table in starting_on(constructs.listings, test.lines) for row in table.items]
    codes += [b.value for b in starting_on(constructs.bindings, test.lines) if "(" not in b.value]
    tokens = constructs.tokens_on(test.lines)
    loops = {token.line for token in tokens if token.text in ("for", "forEach", "each")}
    codes.append(tuple(t.text for t in tokens if t.line < test.line or t.line in loops))
    texts = [text for code in codes for text in _without_timeout(code)]
    words = _CHANGES_THE_SENSE | {"true", "false"}
    names = {text for text in texts if text[0].islower() and text not in words}
    return Counter(text for text in texts if text not in names and text not in "().;")


def _without_timeout(code: Code) -> Code:
    """To wait for longer is to expect the same."""
    return code[: code.index("timeout")] if "timeout" in code else code


def _changes_results(files: list[ChangedFile]) -> bool:
    """Code, dependencies and the data of tests may each account for another result."""
    others = [file for file in files if file.path not in _SNAPSHOTS]
    if any(file.kind == "lock" or (file.kind == "test" and not file.new.parsed) for file in others):
        return True
    product = [file for file in others if file.status != "added" or file.kind == "source"]
    return Surroundings(product).changes_behaviour
