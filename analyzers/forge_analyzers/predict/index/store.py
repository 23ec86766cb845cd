"""The index's SQLite file. Rows are only ever added, so a reader needs no long transaction.

state     what wrote the file, how many rows are reserved, and a digest of `files`
blobs     a file's blob id and extension, its number of tests, and a checksum of its text
facts     its imports and units
postings  for a term, the units that have it, in order; each batch of blobs adds one row to a term
files     the blob that each path had when the index was last refreshed
"""

import marshal
import os
import sqlite3
import zlib
from array import array
from collections.abc import Iterable, Sequence
from typing import Any

from forge_analyzers.base.state import cache_folder
from forge_analyzers.code.languages.units import Unit

FORMAT = 6
SCHEMA = (
    "CREATE TABLE state (version TEXT, rows INTEGER, paths INTEGER)",
    "CREATE TABLE blobs (id INTEGER PRIMARY KEY, key TEXT UNIQUE, tests INTEGER, checksum INTEGER)",
    "CREATE TABLE facts (id INTEGER PRIMARY KEY, imports BLOB, units BLOB)",
    "CREATE TABLE postings (term TEXT, batch INTEGER, units BLOB, PRIMARY KEY (term, batch))"
    " WITHOUT ROWID",
    "CREATE TABLE files (path BLOB PRIMARY KEY, blob INTEGER, subject BLOB) WITHOUT ROWID",
    "CREATE INDEX files_by_subject ON files (subject)",
    "CREATE INDEX files_by_blob ON files (blob)",
    f"PRAGMA user_version = {FORMAT}",
)
# A posting is one integer: the blob's row, then the unit's index.
UNIT_BITS = 20
UNIT_MASK = (1 << UNIT_BITS) - 1
_POSTING_BYTES = 8


def index_file(common_dir: str) -> str:
    return os.path.join(cache_folder(common_dir), "index.sqlite")


def read_postings(
    db: sqlite3.Connection, terms: Sequence[str], limit: int | None = None
) -> Iterable[tuple[str, Sequence[int]]]:
    """Leaves out any term with more than `limit` postings."""
    # A term can come from a file's name, which need not be UTF-8.
    terms = [term.encode(errors="replace").decode() for term in terms]
    wanted = ",".join("?" * len(terms))
    if limit is not None:
        few = f"GROUP BY term HAVING sum(length(units)) <= {limit * _POSTING_BYTES}"
        wanted = f"SELECT term FROM postings WHERE term IN ({wanted}) {few}"
    rows = db.execute(f"SELECT term, units FROM postings WHERE term IN ({wanted})", terms)
    try:
        return [(term, array("q", packed)) for term, packed in rows]
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("damaged postings") from error


def read_units(db: sqlite3.Connection, blob: int) -> list[Unit]:
    return list(map(Unit._make, read_fact(db, "units", blob)))


def read_fact(db: sqlite3.Connection, column: str, blob: int) -> Any:
    row = db.execute(f"SELECT {column} FROM facts WHERE id = ?", (blob,)).fetchone()
    try:
        return marshal.loads(row[0])
    except (ValueError, TypeError, EOFError) as error:
        raise sqlite3.DatabaseError("damaged facts") from error


def checksum(text: str) -> int:
    """A hook can tell by this that a file is as it was indexed, without asking git."""
    return zlib.crc32(text.encode(errors="replace"))
