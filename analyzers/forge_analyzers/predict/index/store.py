"""The index's SQLite file. Blobs are only ever added, so it serves every branch and worktree.

state     what wrote the file, and how many rows are reserved
blobs     a file's blob id and extension, its number of tests, and a checksum of its text
facts     its imports and units
postings  for a term, the units that have it, in order; each batch of blobs adds one row to a term
listing   the `Entry` of every path at the last refresh; and for a hook, only what `Store` takes

A term is a word of the code, or has a space in it and says something about a unit or its file:
`def name`, `member name`, `extends Base`, `import name`, `from root`, `package name`, and for the
stems in a test and in its name, `word stem` and `title stem`.
"""

import marshal
import os
import sqlite3
import zlib
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from forge_analyzers.base.state import cache_folder
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.outline import Import
from forge_analyzers.code.syntax.units import Unit

FORMAT = 10
SCHEMA = (
    "CREATE TABLE state (version TEXT, rows INTEGER)",
    "CREATE TABLE listing (id INTEGER PRIMARY KEY, entries BLOB, paths BLOB)",
    "CREATE TABLE blobs (id INTEGER PRIMARY KEY, key TEXT UNIQUE, tests INTEGER, checksum INTEGER)",
    "CREATE TABLE facts (id INTEGER PRIMARY KEY, imports BLOB, units BLOB)",
    "CREATE TABLE postings (term TEXT, batch INTEGER, units BLOB, PRIMARY KEY (term, batch))"
    " WITHOUT ROWID",
    f"PRAGMA user_version = {FORMAT}",
)
# A posting is one integer: the blob's row, then the unit's index.
UNIT_BITS = 20
UNIT_MASK = (1 << UNIT_BITS) - 1

AT_IMPORT = "^"  # before a name that is called when the file is loaded
REQUESTS = "sends requests"  # held by a unit that spells a URL, or uses a framework's test client
SERVES = "serves requests"  # held by a unit that declares a route

PathWords = tuple[frozenset[str], frozenset[str]]  # the stems in a path, and those in its name
# A blob's key, its row and its number of tests; and the path's words, if it is a test file.
Entry = tuple[str, int, int, PathWords | None]
Mentions = dict[str, dict[int, str]]  # by path and unit, the term that was found there
Postings = list[tuple[str, Sequence[int]]]  # each with its term

_NO_UNITS = [Unit("", "", "file", 1, 1, -1, "", (), "")]


class Store:
    """The index, for the paths of one listing."""

    def __init__(self, db: sqlite3.Connection, blobs: dict[str, int], tests: list[str]) -> None:
        self._db, self.blobs, self.test_files, self._tests = db, blobs, tests, set(tests)
        self._paths: dict[int, list[str]] = {}
        for path, blob in self.blobs.items():
            self._paths.setdefault(blob, []).append(path)
        # Rows of other inventories. The last stands for all that are added from now on.
        self._dead = sorted({*range(1, max(self._paths, default=0) + 2)}.difference(self._paths))
        self._units: dict[str, list[Unit]] = {}
        self._imports: dict[str, list[Import]] = {}
        self._mentions: dict[Sequence[str], Mentions] = {}
        self._postings: dict[Sequence[str], Postings] = {}

    def units(self, path: str) -> list[Unit]:
        if path not in self._units:
            blob = self.blobs.get(path)
            self._units[path] = read_units(self._db, blob) if blob else _NO_UNITS
        return self._units[path]

    def imports(self, path: str) -> list[Import]:
        if path not in self._imports:
            query, blob = "SELECT imports FROM facts WHERE id = ?", self.blobs.get(path)
            entries = _unpacked(self._db.execute(query, (blob,)).fetchone()) if blob else []
            self._imports[path] = list(map(Import._make, entries))
        return self._imports[path]

    def is_test(self, path: str) -> bool:
        return path in self._tests

    def mentions(self, *terms: str) -> Mentions:
        """The units that hold any of the terms, in an order that owes nothing to the cache.

        Of several terms in one unit, a call is the one that is kept.
        """
        if terms not in self._mentions:
            found: Mentions = {}
            for term, postings in self.postings(terms):
                for posting in postings:
                    for path in self._paths[posting >> UNIT_BITS]:
                        found.setdefault(path, {})[posting & UNIT_MASK] = term
            self._mentions[terms] = dict(sorted(found.items()))
        return self._mentions[terms]

    def holders(self, path: str, *terms: str) -> list[int]:
        """The units of one file that hold any of the terms. Quick, however common they are."""
        first = self.blobs.get(path, 0) << UNIT_BITS
        last = first + UNIT_MASK
        return [
            posting - first
            for _, postings in self.postings(terms)
            for posting in postings[bisect_left(postings, first) : bisect_left(postings, last)]
        ]

    def frequency(self, *terms: str) -> int:
        """About the size of `mentions`, at a fraction of its cost."""
        return sum(len(postings) for _, postings in self.postings(terms))

    def nodes(self, posting: int) -> list[tuple[str, int]]:
        return [(path, posting & UNIT_MASK) for path in self._paths[posting >> UNIT_BITS]]

    def by_test_file(self, postings: Iterable[int]) -> dict[str, int]:
        """How many of the postings each has."""
        rows = Counter(posting >> UNIT_BITS for posting in postings).items()
        return {path: n for row, n in rows for path in self._paths[row] if path in self._tests}

    def postings(self, terms: Sequence[str]) -> Postings:
        if terms not in self._postings:
            query = f"SELECT term, units FROM postings WHERE term IN ({','.join('?' * len(terms))})"
            # A term can come from a file's name, which need not be UTF-8.
            rows = self._db.execute(query, [t.encode(errors="replace").decode() for t in terms])
            try:
                found = [(term, self._without_dead(array("q", packed))) for term, packed in rows]
            except (ValueError, TypeError) as error:
                raise sqlite3.DatabaseError("damaged postings") from error
            self._postings[terms] = sorted(found, key=lambda row: (row[0][-1] == "(", row[0]))
        return self._postings[terms]

    def _without_dead(self, postings: "array[int]") -> Sequence[int]:
        if len(postings) < 10 * len(self._dead):
            return [posting for posting in postings if posting >> UNIT_BITS in self._paths]
        kept, start = array("q"), 0
        for row in self._dead:
            kept += postings[start : bisect_left(postings, row << UNIT_BITS, start)]
            start = bisect_left(postings, (row + 1) << UNIT_BITS, start)
        return kept


def spellings(name: str) -> tuple[str, ...]:
    """The terms for a name: three on its own, then three after a dot.

    A term keeps a dot or an opening bracket that follows it, so `a.b(c)` is `a.`, `.b(` and `c`.
    """
    name = name.strip("#~?!=")
    return (name, f"{name}.", f"{name}(", f".{name}", f".{name}.", f".{name}(")


def member_spellings(name: str, language: Language) -> tuple[str, ...]:
    return spellings(name)[3 if language.indexing.members_need_dot else 0 :]


def unit_at(units: list[Unit], line: int) -> int:
    """The index of the innermost unit that holds the line."""
    return max((i for i, unit in enumerate(units) if unit.start <= line <= unit.end), default=0)


def index_file(common_dir: str) -> str:
    return os.path.join(cache_folder(common_dir), "index.sqlite")


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def read_units(db: sqlite3.Connection, blob: int) -> list[Unit]:
    row = db.execute("SELECT units FROM facts WHERE id = ?", (blob,)).fetchone()
    return list(map(Unit._make, _unpacked(row)))


def read_listing(db: sqlite3.Connection) -> dict[str, Entry]:
    row = db.execute("SELECT entries FROM listing").fetchone()
    return _unpacked(row) if row else {}


def as_it_stands(db: sqlite3.Connection) -> Store:
    return Store(db, *_unpacked(db.execute("SELECT paths FROM listing").fetchone()))


def _unpacked(row: tuple[bytes]) -> Any:
    try:
        return marshal.loads(row[0])
    except (ValueError, TypeError, EOFError) as error:
        raise sqlite3.DatabaseError("damaged row") from error


def checksum(text: str) -> int:
    """A hook can tell by this that a file is as it was indexed, without asking git."""
    return zlib.crc32(text.encode(errors="replace"))
