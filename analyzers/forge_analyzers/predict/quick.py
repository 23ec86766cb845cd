"""Tests for an edit that is about to be made, from the index as it stands.

It is for a hook that has a few milliseconds. It follows names a few steps without resolving
imports, and never builds the index, waits for it or starts git.
"""

import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from itertools import islice
from typing import TypeVar

from forge_analyzers.base.names import folder_of, folders_above
from forge_analyzers.code.languages import UNKNOWN, family_of, language_of
from forge_analyzers.code.paths import TEST_FOLDERS, is_test_file, sibling_tests, subject_of
from forge_analyzers.code.syntax.units import Unit
from forge_analyzers.git.location import Location
from forge_analyzers.predict.index import store
from forge_analyzers.predict.index.store import spellings, unit_at
from forge_analyzers.predict.records import Prediction

T = TypeVar("T")

_CHANCES = (0.5, 0.25, 0.12)  # of a test that is one, two or three steps from the edit
_SIBLING_CHANCE = 0.1
_MAX_NAMES = 8  # followed at each step
_MAX_FILES = 12  # opened for each name
_MAX_USERS = 1000  # files
_MAX_POSTINGS = 3000  # a name with more is too common to mean this definition


def quick_tests(
    where: Location, path: str, line: int | None, symbol: str | None, top: int = 5
) -> list[Prediction]:
    """The likeliest to break. Without an index, only the files that are named after `path`.

    `symbol` is the definition around the line now, which may have moved since it was indexed.
    """
    tests = _ask_index(where.common_dir, lambda db: _Search(db, path).tests(line, symbol))
    tests = tests or _named_after(path, sibling_tests(path, _files_nearby(where.root, path)))
    present = (test for test in tests if os.path.isfile(os.path.join(where.root, test.path)))
    return list(islice(present, top))


def indexed_name_at(common_dir: str, path: str, text: str, line: int) -> str | None:
    """The definition around the line, if the index has the file with this very text."""

    def look_up(db: sqlite3.Connection) -> str | None:
        query = "SELECT id FROM files JOIN blobs ON blob = id WHERE path = ? AND checksum = ?"
        row = db.execute(query, (os.fsencode(path), store.checksum(text))).fetchone()
        units = store.read_units(db, row[0]) if row else []
        return units[unit_at(units, line)].name if units else None

    return _ask_index(common_dir, look_up) or None


def indexed_files_with(common_dir: str, names: Iterable[str]) -> list[str]:
    """The files that define or use one of the names. Of very many, only some."""
    terms = [term for name in names for term in (*spellings(name), f"def {name}", f"member {name}")]

    def look_up(db: sqlite3.Connection) -> list[str]:
        rows = store.read_postings(db, terms)
        blobs = sorted({posting >> store.UNIT_BITS for _, postings in rows for posting in postings})
        return sorted(_files_of(db, blobs[-_MAX_USERS:]))

    return _ask_index(common_dir, look_up) or []


def _ask_index(common_dir: str, ask: Callable[[sqlite3.Connection], T]) -> T | None:
    """None if the index is missing, busy or damaged."""
    file = store.index_file(common_dir)
    if os.path.isfile(file):
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(file, timeout=0)) as db:
            if store.format_of(db) == store.FORMAT:
                return ask(db)
    return None


def _files_of(db: sqlite3.Connection, blobs: Iterable[int]) -> dict[str, int]:
    """By path, the blob of each file that has one of them."""
    rows = db.execute(f"SELECT path, blob FROM files WHERE blob IN ({','.join(map(str, blobs))})")
    return {os.fsdecode(path): blob for path, blob in rows}


def _files_nearby(root: str, path: str) -> list[str]:
    """Those beside the file, and directly in the test folders above it."""
    test_folders = (f"{above}{name}/" for above in folders_above(path) for name in TEST_FOLDERS)
    files = []
    for folder in (folder_of(path), *test_folders):
        with suppress(OSError):
            files += [folder + name for name in os.listdir(os.path.join(root, folder))]
    return files


def _named_after(path: str, tests: list[str]) -> list[Prediction]:
    why = f"its file is named after {path}"
    return [Prediction(test, None, _SIBLING_CHANCE, why) for test in tests]


class _Search:
    def __init__(self, db: sqlite3.Connection, path: str) -> None:
        self._db, self._path, self._language = db, path, language_of(path) or UNKNOWN
        self._units: dict[int, list[Unit]] = {}
        query = "SELECT path FROM files WHERE subject = ?"
        rows = db.execute(query, (os.fsencode(subject_of(path)),))
        self._siblings = sibling_tests(path, (os.fsdecode(other) for (other,) in rows))

    def tests(self, line: int | None, symbol: str | None) -> list[Prediction]:
        query = "SELECT blob FROM files WHERE path = ?"
        row = self._db.execute(query, (os.fsencode(self._path),)).fetchone()
        units = self._units_of(row[0])[1:] if row else []
        if namesakes := [unit for unit in units if unit.name == symbol]:
            starts = [min(namesakes, key=lambda unit: abs(unit.start - (line or 0)))]
        else:
            starts = [unit for unit in units if not unit.owner and unit.name[:1] != "_"]
        tests = self._follow(starts)
        found = {test.path for test in tests}
        tests += _named_after(self._path, [path for path in self._siblings if path not in found])
        return sorted(tests, key=lambda test: -test.score)

    def _follow(self, starts: list[Unit]) -> list[Prediction]:
        tests: dict[tuple[str, str | None], Prediction] = {}
        level = [(unit, unit.qualified) for unit in starts]
        for chance in _CHANCES:
            following = []
            for unit, chain in level[:_MAX_NAMES]:
                name, users = self._users_of(unit)
                link = chain if name == unit.name else f"{name}, which has {chain}"
                for path, user in users:
                    if user.role == "test" and is_test_file(path, True):
                        is_in_title = name.strip("_").lower() in user.qualified.lower()
                        score = chance * (0.6 + 0.2 * (path in self._siblings) + 0.2 * is_in_title)
                        key = (path, self._runner_name(user))
                        tests.setdefault(key, Prediction(*key, round(score, 4), f"uses {link}"))
                    elif user.name and user != unit:
                        following.append((user, f"{user.qualified}, which uses {link}"))
            if len(tests) >= _MAX_NAMES:
                break
            level = following
        return list(tests.values())

    def _users_of(self, unit: Unit) -> tuple[str, list[tuple[str, Unit]]]:
        """With the name that they use: for a member that nobody names, that of its type."""
        language = self._language
        is_implicit = (
            unit.name in language.definitions.constructors
            or unit.name in language.definitions.implicit_members
        )
        if not (unit.owner and is_implicit):
            needs_dot = unit.owner and language.indexing.members_need_dot
            users = self._holders(spellings(unit.name)[3 if needs_dot else 0 :])
            if users or not unit.owner:
                return unit.name, users
        return unit.owner, self._holders(spellings(unit.owner))

    def _holders(self, terms: tuple[str, ...]) -> list[tuple[str, Unit]]:
        """The units with any of the terms, in the files that lie nearest to the edited one."""
        by_blob: dict[int, set[int]] = {}
        for _, postings in store.read_postings(self._db, terms, _MAX_POSTINGS):
            for posting in postings:
                by_blob.setdefault(posting >> store.UNIT_BITS, set()).add(posting & store.UNIT_MASK)
        blobs = _files_of(self._db, by_blob)
        folders = {*self._path.split("/"), subject_of(self._path)}

        def distance(path: str) -> tuple[bool, bool, int, str]:
            shared = len(folders.intersection(path.split("/")))
            return path != self._path, path not in self._siblings, -shared, path

        kin = (path for path in blobs if family_of(path) == self._language.family)
        return [
            (path, self._units_of(blobs[path])[at])
            for path in sorted(kin, key=distance)[:_MAX_FILES]
            for at in sorted(by_blob[blobs[path]])
        ]

    def _units_of(self, blob: int) -> list[Unit]:
        if blob not in self._units:
            self._units[blob] = store.read_units(self._db, blob)
        return self._units[blob]

    def _runner_name(self, test: Unit) -> str | None:
        """None for the whole file."""
        reader = self._language.indexing.unit_reader
        return reader.runner_name(test) if test.name and reader.knows_full_names else None
