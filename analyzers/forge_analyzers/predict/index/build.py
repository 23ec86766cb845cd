"""Adding files to the index, in several processes where there are many."""

import marshal
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import repeat
from typing import NamedTuple

from forge_analyzers.base.text import name_stems
from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.code.languages.units import Unit, unit_reader
from forge_analyzers.code.syntax.outline import Import
from forge_analyzers.git.files import Inventory, as_text
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.index.scan import read_terms, split_into_units
from forge_analyzers.predict.index.store import UNIT_BITS, checksum

_CHUNK_BYTES = 24_000_000  # bounds memory, and what an interrupted build loses
_MAX_TERM = 100
_EMPTY_TERMS = frozenset(
    (".", "(", ".(", "self", "self.", "def", "None", "True", "False", "0", "1")
)


class Blob(NamedTuple):
    key: str
    path: str  # any that has this content
    content: bytes


class Scanned(NamedTuple):
    blob: Blob
    units: list[Unit]
    imports: list[Import]
    terms: list[set[str]]
    package: str
    checksum: int


def scan(blob: Blob) -> Scanned:
    language = language_of(blob.path) or UNKNOWN
    text = as_text(blob.content) or ""
    file = split_into_units(language, text)
    terms = read_terms(file, language)
    makers = unit_reader(language).makers_of_tests(file, terms)
    units = [u._replace(role="test") if at in makers else u for at, u in enumerate(file.units)]
    return Scanned(blob, units, file.imports, terms, file.package, checksum(text))


class Batch:
    """What one transaction adds. It is gathered with no lock held, under reserved row numbers."""

    def __init__(self) -> None:
        self._blobs: list[tuple[int, str, int, int]] = []
        self._facts: list[tuple[int, bytes, bytes]] = []
        self._postings: dict[str, list[int]] = defaultdict(list)
        self._in_tests: dict[str, list[int]] = defaultdict(list)
        self._bytes = 0

    def is_full(self) -> bool:
        return self._bytes > _CHUNK_BYTES

    def add(self, row: int, scanned: Scanned) -> None:
        """Terms with a space in them are not from the text: they say what kind of entry this is."""
        blob, units, imports, terms, package, text_checksum = scanned
        self._bytes += len(blob.content)
        self._blobs.append(
            (row, blob.key, sum(unit.role == "test" for unit in units), text_checksum)
        )
        self._facts.append((row, _packed(imports), _packed(units)))
        postings, first = self._postings, row << UNIT_BITS
        for posting, (unit, held) in enumerate(zip(units, terms, strict=True), first):
            into = postings
            if unit.role == "test":
                into = self._in_tests
                for stem in _title_stems(unit.qualified):
                    postings["title " + stem].append(posting)
            if unit.name and (unit.role != "test" or unit.kind == "function"):
                postings[("member " if unit.owner else "def ") + unit.name].append(posting)
            for base in unit.bases:
                postings["extends " + base].append(posting)
            for term in held - _EMPTY_TERMS:
                into[term].append(posting)
        for word in {word for i in imports for word in (i.name, i.module.rpartition(".")[2])}:
            postings["import " + word].append(first)
        for root in {re.split(r"[./\\]", entry.module, maxsplit=1)[0] for entry in imports}:
            postings["from " + root].append(first)
        if package:
            postings["package " + package].append(first)

    def write(self, db: sqlite3.Connection) -> None:
        """Where another process has added a blob meanwhile, ours stays behind as dead postings."""
        postings = self._postings
        while self._in_tests:
            term, ids = self._in_tests.popitem()
            postings[term] += ids
            for piece in term.strip(".(").split("_") if " " not in term else ():
                for stem in name_stems(piece):
                    postings["word " + stem] += ids
        terms = sorted(t for t in postings if len(t) <= _MAX_TERM and not t.strip(".(").isdigit())
        if not self._blobs:
            return
        packed = map(array, repeat("q"), map(sorted, map(postings.__getitem__, terms)))
        # sqlite3 binds a bytearray as it is, and looks for an adapter for any other buffer.
        rows = zip(terms, repeat(self._blobs[0][0]), map(bytearray, packed))
        with db:
            db.execute("BEGIN IMMEDIATE")
            db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?)", self._blobs)
            db.executemany("INSERT INTO facts VALUES (?, ?, ?)", self._facts)
            db.executemany("INSERT INTO postings VALUES (?, ?, ?)", rows)


def _packed(records: Iterable[tuple[object, ...]]) -> bytes:
    return marshal.dumps([*map(tuple, records)])


def _title_stems(title: str) -> set[str]:
    """Pieces recur far more often than whole names do, and `name_stems` remembers."""
    pieces = title.replace("_", " ").replace(".", " ").split()
    return {stem for piece in pieces for stem in name_stems(piece)}


_MAX_PROCESSES = 4  # they write in turn, so more would only wait
_MIN_SHARE = 100  # files; fewer are read in the time that a process takes to start
_PROGRAM = "from forge_analyzers.predict.index.refresh import add_share; add_share()"

Files = dict[str, str]  # by a blob's key, a path that has it


@contextmanager
def shared_out(repo: Repo, inventory: Inventory, files: Files, total: int) -> Iterator[Files]:
    """Gives the caller's own share, and then waits. A worker that fails leaves its files out."""
    processes = min(_MAX_PROCESSES, os.cpu_count() or 1, len(files) // _MIN_SHARE)
    stored = [key for key, path in files.items() if inventory[path]]
    own = dict(files)
    with ExitStack() as stack:
        workers = []
        for number in range(1, processes):
            share = {key: own.pop(key) for key in stored[number::processes]}
            ids = {path: inventory[path] for path in share.values()}
            workers.append(stack.enter_context(_started((tuple(repo), ids, share, total))))
            stack.callback(workers[-1].kill)  # if the caller is interrupted
        yield own
        for worker in workers:
            worker.wait()


def received() -> tuple[Repo, Inventory, Files, int]:
    """In a worker: the arguments of `shared_out`, cut down to its share."""
    repo, inventory, files, total = marshal.loads(sys.stdin.buffer.read())
    return Repo(*repo), inventory, files, total


def _started(order: tuple[object, ...]) -> subprocess.Popen[bytes]:
    # Writing to a pipe would hold the caller until the worker has started.
    with tempfile.TemporaryFile() as file:
        file.write(marshal.dumps(order))  # type: ignore[arg-type]
        file.seek(0)
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-c", _PROGRAM]
        return subprocess.Popen(command, stdin=file, stdout=quiet, stderr=quiet)
