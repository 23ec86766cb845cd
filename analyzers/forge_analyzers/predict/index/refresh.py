"""Opening the index and bringing it up to date. Its file is only a cache."""

import gc
import marshal
import os
import sqlite3
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from forge_analyzers.base.names import stem_of
from forge_analyzers.base.state import make_folder
from forge_analyzers.code.languages import UNKNOWN, family_of, language_of
from forge_analyzers.code.paths import subject_of
from forge_analyzers.code.syntax.cache import PARSER_VERSION
from forge_analyzers.git.files import Inventory, blob_id, read_file, worktree_inventory
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.index import store
from forge_analyzers.predict.index.lookup import Index, contents_of
from forge_analyzers.predict.records import Progress

T = TypeVar("T")

_VERSION = f"{store.FORMAT} {PARSER_VERSION} {sys.implementation.cache_tag}"
_WAIT_SECONDS = 10
_CACHE_KILOBYTES = 40_000
_SPARE_BLOBS = 5000  # kept for other branches, beyond three times the inventory's own


def with_index(
    repo: Repo,
    inventory: Inventory,
    use: Callable[[Index], T],
    progress: Progress | None = None,
    edited: Mapping[str, bytes] | None = None,
) -> T:
    """Calls `use`, and again if the file proves damaged. `edited` overrides the working tree."""
    keys, contents = _keys(repo, inventory, edited or {})
    location = store.index_file(repo.common_dir)

    def attempt(db: sqlite3.Connection, may_share: bool) -> T:
        try:
            missing = _missing(db, keys)
            if missing and may_share:
                from forge_analyzers.predict.index.build import shared_out

                with shared_out(repo, inventory, missing, len(keys)) as own:
                    db = _filled(db, _blobs(repo, inventory, own, contents), len(own), progress)
                missing = _missing(db, keys)
            if missing:
                db = _filled(db, _blobs(repo, inventory, missing, contents), len(missing), progress)
            index = Index(repo, inventory, db, keys)
            _note_paths(db, index.blobs)
            return use(index)
        finally:
            db.close()

    for _ in range(2):
        try:
            return attempt(_open(location, len(keys)), may_share=True)
        except (sqlite3.DatabaseError, OSError) as error:
            busy = getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY"
            if busy or not _discard(location):
                break
    return attempt(_open(":memory:", len(keys)), may_share=False)


def refresh_index(repo: Repo, progress: Progress | None = None) -> int:
    """Brings the index up to date with the working tree. Gives the number of files in it."""
    return with_index(repo, worktree_inventory(repo), lambda index: len(index.blobs), progress)


def add_share() -> None:
    """All that a worker does."""
    from forge_analyzers.predict.index.build import received

    gc.disable()
    repo, inventory, files, total = received()
    db = _open(store.index_file(repo.common_dir), total)
    _filled(db, _blobs(repo, inventory, files, {}), len(files), None).close()


def is_indexed(path: str) -> bool:
    return bool(family_of(path)) and not _is_foreign(path)


def _is_foreign(path: str) -> bool:
    """Other people's code. Minified files and packages under `vendor/` would swamp the index."""
    if "vendor/" not in path and "node_modules/" not in path and ".min." not in path:
        return False
    is_vendored = "/vendor/" in f"/{path}" and (language_of(path) or UNKNOWN).vendors_packages
    return is_vendored or "node_modules/" in path or stem_of(path).endswith(".min")


def _keys(
    repo: Repo, inventory: Inventory, edited: Mapping[str, bytes]
) -> tuple[dict[str, str], dict[str, bytes]]:
    """Each indexed path's key, and the contents that git does not have."""
    keys, contents = {}, {}
    for path in sorted(filter(is_indexed, inventory)):
        id = inventory[path]
        if id is None:
            contents[path] = edited[path] if path in edited else read_file(repo, path) or b""
            id = blob_id(repo, contents[path])
        keys[path] = id + path[path.rfind(".") :]
    return keys, contents


def _missing(db: sqlite3.Connection, keys: Mapping[str, str]) -> dict[str, str]:
    """By key, a path of each blob that the index lacks."""
    known = {key for (key,) in db.execute("SELECT key FROM blobs")}
    return {key: path for path, key in keys.items() if key not in known}


def _blobs(
    repo: Repo, inventory: Inventory, files: Mapping[str, str], contents: Mapping[str, bytes]
) -> Iterator[tuple[str, str, bytes]]:
    stored = contents_of(repo, inventory, [path for path in files.values() if path not in contents])
    for key, path in files.items():
        yield key, path, contents[path] if path in contents else next(stored) or b""


def _open(location: str, files: int) -> sqlite3.Connection:
    """Raises `DatabaseError` for a file that is damaged, outdated or mostly dead weight."""
    if location != ":memory:":
        make_folder(os.path.dirname(location))
    db = sqlite3.connect(location, timeout=_WAIT_SECONDS, isolation_level=None)
    try:
        db.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            with db:
                db.execute("BEGIN IMMEDIATE")
                if not db.execute("PRAGMA user_version").fetchone()[0]:
                    for statement in store.SCHEMA:
                        db.execute(statement)
                    db.execute("INSERT INTO state VALUES (?, 0, 0)", (_VERSION,))
        usable = "SELECT 1 FROM state WHERE version = ? AND rows <= ?"
        if not db.execute(usable, (_VERSION, 3 * files + _SPARE_BLOBS)).fetchone():
            raise sqlite3.DatabaseError("outdated")
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def _filled(
    db: sqlite3.Connection,
    blobs: Iterator[tuple[str, str, bytes]],
    count: int,
    progress: Progress | None,
) -> sqlite3.Connection:
    """The same database with the blobs in it, or a copy in memory if it cannot be written."""
    from forge_analyzers.predict.index.build import Batch, Blob, scan

    def written(write: Callable[[sqlite3.Connection], T]) -> T:
        nonlocal db
        try:
            return write(db)
        except sqlite3.OperationalError:
            db.execute("SELECT * FROM state").fetchall()  # if locked, raise: `backup` would wait
            copy = sqlite3.connect(":memory:", isolation_level=None)
            db.backup(copy)
            db.close()
            db = copy
            return write(db)

    def reserve(db: sqlite3.Connection) -> int:
        with db:
            db.execute("BEGIN IMMEDIATE")
            db.execute("UPDATE state SET rows = rows + ?", (count,))
            return int(db.execute("SELECT rows FROM state").fetchone()[0]) - count + 1

    scanned, batch = map(scan, map(Blob._make, blobs)), Batch()
    for row, file in enumerate(progress(scanned, count) if progress else scanned, written(reserve)):
        batch.add(row, file)
        if batch.is_full():
            written(batch.write)
            batch = Batch()
    written(batch.write)
    return db


def _note_paths(db: sqlite3.Connection, blobs: dict[str, int]) -> None:
    """For `glance`, which cannot ask git."""
    digest = zlib.crc32(marshal.dumps(blobs, 2))
    if db.execute("SELECT paths FROM state").fetchone() == (digest,):
        return
    try:
        with db:
            db.execute("BEGIN IMMEDIATE")
            noted = set(db.execute("SELECT path, blob FROM files"))
            wanted = {(os.fsencode(path), blob) for path, blob in blobs.items()}
            fresh = [
                (p, blob, os.fsencode(subject_of(os.fsdecode(p)))) for p, blob in wanted - noted
            ]
            db.executemany("DELETE FROM files WHERE path = ? AND blob = ?", noted - wanted)
            db.executemany("INSERT INTO files VALUES (?, ?, ?)", fresh)
            db.execute("UPDATE state SET paths = ?", (digest,))
    except sqlite3.OperationalError:
        pass


def _discard(location: str) -> bool:
    try:
        os.remove(location)
    except FileNotFoundError:
        pass
    except OSError:
        return False
    return True
