"""Opening the index and bringing it up to date. Its file is only a cache."""

import gc
import marshal
import os
import re
import sqlite3
import sys
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import repeat
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, TypeVar, cast

from forge_analyzers.base.state import make_folder
from forge_analyzers.base.text import name_stems
from forge_analyzers.code.languages import CODE_ENDINGS, UNKNOWN, language_of
from forge_analyzers.code.paths import is_test_file
from forge_analyzers.code.syntax.source import PARSER_VERSION
from forge_analyzers.git.files import Inventory, as_text, blob_id, read_file, worktree_inventory
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.index import store
from forge_analyzers.predict.index.lookup import Index, contents_of
from forge_analyzers.predict.index.scan import path_words, scan
from forge_analyzers.predict.records import Progress

T = TypeVar("T")
_Blobs = dict[str, str]  # by a blob's key, a path that has it

_VERSION = f"{store.FORMAT} {PARSER_VERSION} {sys.implementation.cache_tag}"
_WAIT_SECONDS = 10
_CACHE_KILOBYTES = 40_000
_SPARE_BLOBS = 5000  # kept for other branches, beyond three times the inventory's own
_BATCH_BYTES = 24_000_000  # bounds memory, and what an interrupted build loses
_MAX_TERM = 100
_EMPTY_TERMS = frozenset(". ( .( _ self self. def None True False 0 1".split())
_MAX_PROCESSES = 4  # they write in turn, so more would only wait
_MIN_SHARE = 100  # files; fewer are read in the time that a process takes to start
_WORKER = f"from {__name__} import add_share; add_share()"


def with_index(
    repo: Repo,
    inventory: Inventory,
    use: Callable[[Index], T],
    progress: Progress | None = None,
    edited: Mapping[str, bytes] | None = None,
) -> T:
    """Calls `use`, and again if the file proves damaged. `edited` overrides the working tree."""
    keys, unstored = _keys(repo, inventory, edited or {})

    def add(db: sqlite3.Connection, blobs: _Blobs) -> None:
        _add_blobs(db, _read(repo, inventory, blobs, unstored), len(blobs), progress)

    def attempt(location: str) -> T:
        with ExitStack() as stack:
            db = stack.enter_context(closing(_open(location, len(keys))))
            listed = store.read_listing(db)
            changed = {p: key for p, key in keys.items() if p not in listed or listed[p][0] != key}
            if missing := _missing(db, changed):
                try:
                    with _shared_out(repo, inventory, missing, location, len(keys)) as own:
                        add(db, own)
                except sqlite3.OperationalError:  # it cannot be written, as in a sandbox
                    db = stack.enter_context(closing(_copy_in_memory(db)))
                if missing := _missing(db, changed):
                    add(db, missing)
            listing = {p: _entry(db, p, keys[p]) if p in changed else listed[p] for p in keys}
            index = Index(repo, inventory, db, listing)
            if changed or len(listing) != len(listed):
                row = marshal.dumps(listing), marshal.dumps((index.blobs, index.test_files))
                with suppress(sqlite3.OperationalError):
                    db.execute("REPLACE INTO listing VALUES (0, ?, ?)", row)
            db.execute("BEGIN")  # or each of hundreds of small queries would lock the file anew
            return use(index)

    location = store.index_file(repo.common_dir)
    for _ in range(2):
        try:
            make_folder(os.path.dirname(location))
            return attempt(location)
        except (sqlite3.DatabaseError, OSError) as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
                break
            with suppress(OSError):
                os.remove(location)
    return attempt(":memory:")


def refresh_index(repo: Repo, progress: Progress | None = None) -> int:
    """Brings the index up to date with the working tree. Gives the number of files in it."""
    return with_index(repo, worktree_inventory(repo), lambda index: len(index.blobs), progress)


def is_indexed(path: str) -> bool:
    """Code of the project's own. Minified files and vendored packages would swamp the index."""
    if not path.endswith(CODE_ENDINGS):
        return False
    if "node_modules/" in path or path.endswith((".min.js", ".min.mjs")):
        return False
    is_vendored = "vendor/" in path and "/vendor/" in f"/{path}"
    return not (is_vendored and (language_of(path) or UNKNOWN).modules.vendors_packages)


def _keys(
    repo: Repo, inventory: Inventory, edited: Mapping[str, bytes]
) -> tuple[dict[str, str], dict[str, bytes]]:
    """Each indexed path's key, and the contents that git does not have."""
    keys, unstored = {}, {}
    for path in sorted(filter(is_indexed, inventory)):
        id = inventory[path]
        if id is None:
            unstored[path] = edited[path] if path in edited else read_file(repo, path) or b""
            id = blob_id(repo, unstored[path])
        keys[path] = id + path[path.rfind(".") :]
    return keys, unstored


def _open(location: str, files: int) -> sqlite3.Connection:
    """Raises `DatabaseError` for a file that is damaged, outdated or mostly dead weight."""
    db = sqlite3.connect(location, timeout=_WAIT_SECONDS, isolation_level=None)
    try:
        db.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        if not store.format_of(db):
            with _writing(db):
                if not store.format_of(db):  # another process may have come first
                    for statement in store.SCHEMA:
                        db.execute(statement)
                    db.execute("INSERT INTO state VALUES (?, 0)", (_VERSION,))
        usable = "SELECT 1 FROM state WHERE version = ? AND rows <= ?"
        if not db.execute(usable, (_VERSION, 3 * files + _SPARE_BLOBS)).fetchone():
            raise sqlite3.DatabaseError("outdated")
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


@contextmanager
def _writing(db: sqlite3.Connection) -> Iterator[None]:
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


def _copy_in_memory(db: sqlite3.Connection) -> sqlite3.Connection:
    db.execute("SELECT * FROM state").fetchall()  # raises if it is locked; `backup` would wait
    copy = sqlite3.connect(":memory:", isolation_level=None)
    db.backup(copy)
    return copy


def _missing(db: sqlite3.Connection, keys: Mapping[str, str]) -> _Blobs:
    query = "SELECT 1 FROM blobs WHERE key = ?"
    return {key: path for path, key in keys.items() if not db.execute(query, (key,)).fetchone()}


def _entry(db: sqlite3.Connection, path: str, key: str) -> store.Entry:
    row, tests = db.execute("SELECT id, tests FROM blobs WHERE key = ?", (key,)).fetchone()
    return key, row, tests, path_words(path) if is_test_file(path, tests > 0) else None


def _read(
    repo: Repo, inventory: Inventory, blobs: _Blobs, unstored: Mapping[str, bytes]
) -> Iterator[tuple[str, str, str]]:
    """Each blob's key, path and text."""
    stored = contents_of(repo, inventory, [path for path in blobs.values() if path not in unstored])
    for key, path in blobs.items():
        yield key, path, as_text(unstored[path] if path in unstored else next(stored)) or ""


def _add_blobs(
    db: sqlite3.Connection,
    blobs: Iterable[tuple[str, str, str]],
    count: int,
    progress: Progress | None = None,
) -> None:
    """Row numbers are reserved first, so that no lock is held while the files are read."""
    with _writing(db):
        first = db.execute("SELECT rows FROM state").fetchone()[0] + 1
        db.execute("UPDATE state SET rows = rows + ?", (count,))
    batch = _Batch()
    for row, blob in enumerate(progress(blobs, count) if progress else blobs, first):
        batch.add(row, *blob)
        if batch.size > _BATCH_BYTES or row == first + count - 1:
            batch.write(db)
            batch = _Batch()


class _Batch:
    """What one transaction adds."""

    def __init__(self) -> None:
        self.size = 0
        self._blobs: list[tuple[int, str, int, int]] = []
        self._facts: list[tuple[int, bytes, bytes]] = []
        self._postings: dict[str, list[int]] = defaultdict(list)
        self._in_tests: dict[str, list[int]] = defaultdict(list)  # whose words are stemmed too

    def add(self, row: int, key: str, path: str, text: str) -> None:
        file, terms = scan(path, text)
        self.size += len(text)
        tests = sum(unit.role == "test" for unit in file.units)
        self._blobs.append((row, key, tests, store.checksum(text)))
        imports, units = [*map(tuple, file.imports)], [*map(tuple, file.units)]
        self._facts.append((row, marshal.dumps(imports), marshal.dumps(units)))
        postings, first = self._postings, row << store.UNIT_BITS
        for posting, (unit, held) in enumerate(zip(file.units, terms, strict=True), first):
            into = self._in_tests if unit.role == "test" else postings
            for term in held - _EMPTY_TERMS:
                into[term].append(posting)
            if unit.role == "test":
                # Pieces recur far more often than whole names do, and `name_stems` remembers.
                pieces = unit.qualified.replace("_", " ").replace(".", " ").split()
                for stem in {stem for piece in pieces for stem in name_stems(piece)}:
                    postings["title " + stem].append(posting)
            if unit.name and (unit.role != "test" or unit.kind == "function"):
                postings[("member " if unit.owner else "def ") + unit.name].append(posting)
            for base in unit.bases:
                postings["extends " + base].append(posting)
        for word in {word for i in file.imports for word in (i.name, i.module.rpartition(".")[2])}:
            postings["import " + word].append(first)
        for root in {re.split(r"[./\\]", entry.module, maxsplit=1)[0] for entry in file.imports}:
            postings["from " + root].append(first)
        if file.package:
            postings["package " + file.package].append(first)

    def write(self, db: sqlite3.Connection) -> None:
        """Where another process has added a blob meanwhile, ours stays behind as dead postings."""
        postings = self._postings
        for term, ids in self._in_tests.items():
            postings[term] += ids
            for piece in term.strip(".(").split("_") if " " not in term else ():
                for stem in name_stems(piece):
                    postings["word " + stem] += ids
        terms = sorted(t for t in postings if len(t) <= _MAX_TERM and not t.strip(".(").isdigit())
        packed = map(array, repeat("q"), map(sorted, map(postings.__getitem__, terms)))
        # sqlite3 binds a bytearray as it is, and looks for an adapter for any other buffer.
        rows = zip(terms, repeat(self._blobs[0][0]), map(bytearray, packed))
        with _writing(db):
            db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?)", self._blobs)
            db.executemany("INSERT INTO facts VALUES (?, ?, ?)", self._facts)
            db.executemany("INSERT INTO postings VALUES (?, ?, ?)", rows)


@contextmanager
def _shared_out(
    repo: Repo, inventory: Inventory, blobs: _Blobs, location: str, total: int
) -> Iterator[_Blobs]:
    """Starts workers on most of many blobs, gives the caller's own share, and then waits.

    A worker that fails leaves its blobs out. `multiprocessing` would not do: it runs the main
    module of a program that calls forge once more.
    """
    processes = min(_MAX_PROCESSES, os.cpu_count() or 1, len(blobs) // _MIN_SHARE)
    stored = [key for key, path in blobs.items() if inventory[path]]
    own, workers, command = dict(blobs), [], [sys.executable, "-P", "-c", _WORKER]
    with ExitStack() as stack:
        for number in range(1, processes if location != ":memory:" else 1):
            share = {key: own.pop(key) for key in stored[number::processes]}
            workers.append(stack.enter_context(Popen(command, stdin=PIPE, stderr=DEVNULL)))
            stack.callback(workers[-1].kill)  # if the caller is interrupted
            with suppress(OSError), cast(IO[bytes], workers[-1].stdin) as pipe:
                marshal.dump((tuple(repo), inventory, share, location, total), pipe)
        yield own
        for worker in workers:
            worker.wait()


def add_share() -> None:
    """All that a worker does."""
    gc.disable()
    repo, inventory, share, location, total = marshal.loads(sys.stdin.buffer.read())
    with closing(_open(location, total)) as db:
        _add_blobs(db, _read(Repo(*repo), inventory, share, {}), len(share))
