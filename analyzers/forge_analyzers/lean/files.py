"""Both sides of each changed file, loaded and parsed, and the rest of the tree around them."""

from collections.abc import Iterator
from functools import cached_property

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.state import cache_folder
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.languages.manifests import Manifest, is_manifest, read_manifest
from forge_analyzers.code.languages.roles import tests_among
from forge_analyzers.code.paths import REVIEWABLE, Kind, is_test_file, kind_of
from forge_analyzers.code.syntax.outline import CALLABLE, Unparsed
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.git.change import Change, FileChange
from forge_analyzers.git.files import (
    MAX_FILE_BYTES,
    as_text,
    count_files,
    read_blobs,
    read_neighbours,
    search,
    tree_paths,
    with_texts,
)
from forge_analyzers.git.repo import Repo
from forge_analyzers.lean.stats import Stats, Unjudged, as_written, compare_lines

_MAX_MANIFESTS = 500
_MAX_SEARCHES = 12


class ChangedFile:
    """Where a whole text is not to be had, a side has the hunks' lines, and blanks between them."""

    def __init__(self, file: FileChange, kind: Kind, old: Source, new: Source) -> None:
        self.path, self.old_path, self.status = file.path, file.old_path, file.status
        self.kind, self.hunks, self.old, self.new = kind, file.hunks, old, new
        self.language = new.language
        self.removed_lines = _numbers([(h.old_start, h.removed) for h in file.hunks], old)
        self.added_lines = _numbers([(h.new_start, h.added) for h in file.hunks], new)
        # The constructs of the definitions that the change touches. They are read at once, while
        # the trees are still at hand.
        old_gaps = {hunk.old_start for hunk in file.hunks if not hunk.removed}
        new_gaps = {hunk.new_start for hunk in file.hunks if not hunk.added}
        # The line before a gap is read on both sides, so that their counts can be compared.
        old_gaps |= {hunk.old_start - 1 for hunk in file.hunks if not hunk.added}
        new_gaps |= {hunk.new_start - 1 for hunk in file.hunks if not hunk.removed}
        self.before = old.constructs_in(_touched(old, self.removed_lines | old_gaps))
        self.after = new.constructs_in(_touched(new, self.added_lines | new_gaps))

    @property
    def is_gone(self) -> bool:
        """From the path that it had."""
        return self.status in ("deleted", "renamed")

    @cached_property
    def lost_names(self) -> set[str]:
        """Those that other files could import from it, and that it no longer declares."""
        is_package = stem_of(self.path) in self.old.language.modules.package_files

        def declared(side: Source) -> set[str]:
            top = [symbol for symbol in side.symbols if symbol.parent < 0]
            names = {symbol.name for symbol in top if symbol.name.isidentifier()}
            names |= {"default" for symbol in top if "default" in symbol.heading}
            return names | {e.alias for e in side.imports if e.alias and (e.exported or is_package)}

        return declared(self.old) - declared(self.new)

    @cached_property
    def holds_tests(self) -> bool:
        """Or code that serves them."""
        if not (self.old.parsed and self.new.parsed):
            return False
        has_tests = any(tests_among(self.language, side.symbols) for side in (self.old, self.new))
        return self.kind == "test" or is_test_file(self.path, has_tests)


def load_files(
    repo: Repo | None, change: Change, stats: Stats
) -> tuple[list[ChangedFile], list[Unjudged]]:
    """The files that the policy does not ignore, and those of them that could not be parsed."""
    kinds = {path.path: path.kind for path in stats.paths if not path.ignored}
    files = {file.path: file for file in change.files if file.path in kinds}
    wanted = [file for file in files.values() if _has_text(file.path, kinds[file.path])]
    notebooks = as_written(repo if change.base.rev else None, wanted)
    if repo and change.base.rev:
        files |= {file.path: file for file in with_texts(repo, wanted)}
    cache = cache_folder(repo.common_dir) if repo else None
    loaded, unparsed = [], []
    for file in (files | notebooks).values():
        kind, from_patch = kinds[file.path], change.base.rev is None
        changed, problem = _load(file, kind, cache, from_patch, file.path in notebooks)
        loaded.append(changed)
        if problem := problem or _unread_part(changed):
            unparsed.append(Unjudged(file.path, problem))
    return loaded, unparsed


def _has_text(path: str, kind: Kind) -> bool:
    """To git a UTF-16 file is binary, so one with the name of a source file gets a look."""
    return kind in REVIEWABLE or (kind == "binary" and language_of(path) is not None)


def _load(
    file: FileChange, kind: Kind, cache: str | None, from_patch: bool, is_view: bool
) -> tuple[ChangedFile, str | None]:
    language = language_of(file.path) if file.regular and _has_text(file.path, kind) else None
    problem = None
    if file.old_text is None or file.new_text is None:
        old = _from_hunks([(hunk.old_start, hunk.removed) for hunk in file.hunks])
        new = _from_hunks([(hunk.new_start, hunk.added) for hunk in file.hunks])
        if file.unread and _has_text(file.path, kind_of(file.path)):
            problem = file.unread
        elif language and from_patch:
            problem = "the file that the patch was made from is not here"
        elif language:
            problem = f"it is binary, or over the limit of {MAX_FILE_BYTES >> 20} MB"
        return ChangedFile(file, kind, old, new), problem
    if language and language.source_view and not is_view:
        problem, language = f"it is not a valid {language.name}", None
    try:
        old, new = Source(file.old_text, language, cache), Source(file.new_text, language, cache)
    except Unparsed as error:
        old, new, problem = Source(file.old_text), Source(file.new_text), str(error)
    if file.added is None:  # git calls it binary
        kind, file = kind_of(file.path), file._replace(hunks=compare_lines(old.lines, new.lines))
    return ChangedFile(file, kind, old, new), problem


def _unread_part(file: ChangedFile) -> str | None:
    unread = sorted(file.added_lines.intersection(file.new.unread))
    if not unread:
        return None
    lines = f"line {unread[0]}" if len(unread) == 1 else f"lines {unread[0]} to {unread[-1]}"
    return f"at {lines} it has a syntax error, or syntax that is newer than forge's grammar"


def _numbers(runs: list[tuple[int, list[str]]], side: Source) -> frozenset[int]:
    numbers = (number for start, run in runs for number in range(start, start + len(run)))
    return frozenset(number for number in numbers if number <= len(side.lines))


def _touched(side: Source, lines: frozenset[int]) -> Iterator[range]:
    """Each line, the whole function that holds it, and any definition whose name stands on it."""
    done = 0
    for line in sorted(lines) if side.parsed else ():
        if line < max(done, 1):
            continue
        owner = side.owner_at(line)
        whole = owner is not None and (owner.kind in (*CALLABLE, "variable") or owner.line == line)
        span = owner.lines if owner and whole else range(line, line + 1)
        done = span.stop
        yield span


def _from_hunks(runs: list[tuple[int, list[str]]]) -> Source:
    lines: list[str] = []
    for start, run in runs:
        lines += [""] * (start - 1 - len(lines)) + run
    return Source("".join(f"{line}\n" for line in lines))


class BaseTree:
    """The files as they were before the change. For a patch with no base, there are none."""

    def __init__(self, repo: Repo | None, change: Change) -> None:
        self._repo, self._change = repo if change.base.rev else None, change
        self._rev = change.base.rev or ""
        self._words: dict[str, bool] = {}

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
        """A search reads the whole tree, so after some the answer is just "yes"."""
        if self._repo and word not in self._words and len(self._words) < _MAX_SEARCHES:
            self._words[word] = count_files(self._repo, self._rev, ("-w", "-F", "-e", word), ()) > 0
        return self._words.get(word, self._repo is not None)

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
