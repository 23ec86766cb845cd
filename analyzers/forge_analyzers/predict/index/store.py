"""The index's SQLite file. Blobs are only ever added, so it serves every branch and worktree.

state     what wrote the file, and how many rows are reserved
blobs     a file's blob id and extension, its number of tests, and a checksum of its text
facts     its imports and units
postings  for a term, the units that have it, in order; each batch of blobs adds one row to a term
listing   the `Entry` of every path at the last refresh, as one value that is quick to read whole
files     the same paths, for a hook that looks up a few

A term is a word of the code, or has a space in it and says something about a unit or its file:
`def name`, `member name`, `extends Base`, `import name`, `from root`, `package name`, and for the
stems in a test and in its name, `word stem` and `title stem`.
"""

import marshal
import os
import sqlite3
import zlib
from array import array
from collections.abc import Iterable, Sequence
from typing import Any

from forge_analyzers.base.state import cache_folder
from forge_analyzers.code.syntax.outline import Import
from forge_analyzers.code.syntax.units import Unit

FORMAT = 7
SCHEMA = (
    "CREATE TABLE state (version TEXT, rows INTEGER)",
    "CREATE TABLE listing (id INTEGER PRIMARY KEY, entries BLOB)",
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

AT_IMPORT = "^"  # before a name that is called when the file is loaded
URL = "url "  # before the path of a URL that the code spells
ROUTE_NAME = "route "  # before the name by which it asks for one
REQUESTS = "sends requests"  # held by a unit with either, or that uses a framework's test client
SERVES = "serves requests"  # held by a unit that declares a route

PathWords = tuple[frozenset[str], frozenset[str]]  # the stems in a path, and those in its name
# A blob's key, its row and its number of tests; and the path's words, if it is a test file.
Entry = tuple[str, int, int, PathWords | None]


def spellings(name: str) -> tuple[str, ...]:
    """The terms for a name: three on its own, then three after a dot.

    A term keeps a dot or an opening bracket that follows it, so `a.b(c)` is `a.`, `.b(` and `c`.
    """
    name = name.strip("#~?!=")
    return (name, f"{name}.", f"{name}(", f".{name}", f".{name}.", f".{name}(")


def unit_at(units: list[Unit], line: int) -> int:
    """The index of the innermost unit that holds the line."""
    return max((i for i, unit in enumerate(units) if unit.start <= line <= unit.end), default=0)


def index_file(common_dir: str) -> str:
    return os.path.join(cache_folder(common_dir), "index.sqlite")


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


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
    row = db.execute("SELECT units FROM facts WHERE id = ?", (blob,)).fetchone()
    return list(map(Unit._make, _unpacked(row)))


def read_imports(db: sqlite3.Connection, blob: int) -> list[Import]:
    row = db.execute("SELECT imports FROM facts WHERE id = ?", (blob,)).fetchone()
    return list(map(Import._make, _unpacked(row)))


def read_listing(db: sqlite3.Connection) -> dict[str, Entry]:
    row = db.execute("SELECT entries FROM listing").fetchone()
    return _unpacked(row) if row else {}


def packed(records: Iterable[tuple[object, ...]]) -> bytes:
    return marshal.dumps([*map(tuple, records)])


def _unpacked(row: tuple[bytes]) -> Any:
    try:
        return marshal.loads(row[0])
    except (ValueError, TypeError, EOFError) as error:
        raise sqlite3.DatabaseError("damaged row") from error


def checksum(text: str) -> int:
    """A hook can tell by this that a file is as it was indexed, without asking git."""
    return zlib.crc32(text.encode(errors="replace"))
