"""A first answer from the index as it stands, for a hook that has a few milliseconds.

It follows names a few steps without resolving imports, and never builds, waits or starts git.
"""

import os
import sqlite3
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from forge_analyzers.code.languages import UNKNOWN, family_of, language_of
from forge_analyzers.code.languages.units import Unit, unit_reader
from forge_analyzers.code.paths import is_test_file, module_name, sibling_tests, subject_of
from forge_analyzers.predict.index import store
from forge_analyzers.predict.records import Prediction, spellings, unit_at

_Answer = TypeVar("_Answer")
_STEPS = 3
_MAX_NAMES = 8  # followed at each step
_MAX_FILES = 12  # opened for each name
_MAX_POSTINGS = 3000  # a name with more is too common to mean this definition
_CHANCES = (0.5, 0.25, 0.12)  # by step
_SIBLING_CHANCE = 0.1


class Glance(NamedTuple):
    symbol: str | None  # the definition around the line, as the index last saw the file
    tests: list[Prediction]


def glance(
    root: str,
    common_dir: str,
    path: str,
    line: int | None = None,
    top: int = 5,
    name: str | None = None,
) -> Glance | None:
    """`path` is from the root, or absolute. None if the index is missing, busy or damaged.

    `name` is the definition that is around the line now, which may have moved since it was indexed.
    """
    if os.path.isabs(path):
        path = os.path.relpath(path, root).replace(os.sep, "/")
    found = ask_index(common_dir, lambda db: _Look(db, path).around(line, name))
    if found is None:
        return None
    present = (test for test in found.tests if os.path.isfile(os.path.join(root, test.path)))
    return found._replace(tests=[test for test, _ in zip(present, range(top), strict=False)])


def indexed_name_at(common_dir: str, path: str, text: str, line: int) -> str | None:
    """The definition around the line, if the index has the file with this very text."""

    def look_up(db: sqlite3.Connection) -> str | None:
        query = "SELECT id FROM files JOIN blobs ON blob = id WHERE path = ? AND checksum = ?"
        row = db.execute(query, (os.fsencode(path), store.checksum(text))).fetchone()
        units = store.read_units(db, row[0]) if row else []
        return units[unit_at(units, line)].name if units else None

    return ask_index(common_dir, look_up) or None


def ask_index(common_dir: str, ask: Callable[[sqlite3.Connection], _Answer]) -> _Answer | None:
    """None if the index is missing, busy or damaged."""
    location = store.index_file(common_dir)
    if not os.path.isfile(location):
        return None
    try:
        db = sqlite3.connect(location, timeout=0)
        try:
            is_current = db.execute("PRAGMA user_version").fetchone()[0] == store.FORMAT
            return ask(db) if is_current else None
        finally:
            db.close()
    except sqlite3.DatabaseError:
        return None


class _Look:
    def __init__(self, db: sqlite3.Connection, path: str) -> None:
        self._db, self._path, self._family = db, path, family_of(path)
        self._language = language_of(path) or UNKNOWN
        self._units: dict[int, list[Unit]] = {}

    def around(self, line: int | None, name: str | None) -> Glance:
        key = os.fsencode(self._path)
        row = self._db.execute("SELECT blob FROM files WHERE path = ?", (key,)).fetchone()
        units = self._read(row[0]) if row else []
        namesakes = [n for n, unit in enumerate(units) if n and unit.name == name]
        at = min(namesakes, key=lambda n: abs(units[n].start - (line or 0)), default=0)
        symbol = units[at].qualified if at else None
        if at and units[at].role == "test" and is_test_file(self._path, True):
            own = self._name(units[at])
            return Glance(symbol, [Prediction(self._path, own, _CHANCES[0], "you are editing it")])
        starts = [units[at]] if at else [u for u in units[1:] if not u.owner and u.name[:1] != "_"]
        siblings = self._siblings()
        tests = self._follow([(unit, unit.qualified) for unit in starts], siblings)
        named = {test.path for test in tests}
        why = f"its file is named after {self._path}"
        tests += [Prediction(p, None, _SIBLING_CHANCE, why) for p in siblings if p not in named]
        return Glance(symbol, sorted(tests, key=lambda test: -test.score))

    def _follow(self, level: list[tuple[Unit, str]], siblings: list[str]) -> list[Prediction]:
        tests: dict[tuple[str, str | None], Prediction] = {}
        seen = set()
        for chance in _CHANCES[:_STEPS]:
            following = []
            for unit, chain in level[:_MAX_NAMES]:
                implicit = (
                    unit.name in self._language.constructors
                    or unit.name in self._language.implicit_members
                )
                name = unit.owner if implicit and unit.owner else unit.name
                if name in seen:
                    continue
                seen.add(name)
                users = self._users(name, bool(unit.owner) and name == unit.name, siblings)
                if unit.owner and not users:
                    users = self._users(name := unit.owner, False, siblings)
                link = chain if name == unit.name else f"{name}, which has {chain}"
                for path, user in users:
                    if user.role == "test" and is_test_file(path, True):
                        titled = name.strip("_").lower() in user.qualified.lower()
                        score = chance * (0.6 + 0.2 * sum((path in siblings, titled)))
                        test = Prediction(path, self._name(user), round(score, 4), f"uses {link}")
                        tests.setdefault(test[:2], test)
                    elif user.name:
                        following.append((user, f"{user.qualified}, which uses {link}"))
            if len(tests) >= _MAX_NAMES:
                break
            level = following
        return list(tests.values())

    def _users(self, name: str, is_member: bool, siblings: list[str]) -> list[tuple[str, Unit]]:
        dotted = is_member and self._language.members_need_dot
        rows = store.read_postings(self._db, spellings(name)[3 if dotted else 0 :], _MAX_POSTINGS)
        by_blob: dict[int, set[int]] = {}
        for posting in (posting for _, postings in rows for posting in postings):
            by_blob.setdefault(posting >> store.UNIT_BITS, set()).add(posting & store.UNIT_MASK)
        files = [
            (path, blob) for path, blob in self._paths(by_blob) if family_of(path) == self._family
        ]
        words = set(self._path.split("/")) | {module_name(self._path)}
        files.sort(
            key=lambda file: (
                file[0] != self._path,
                file[0] not in siblings,
                -len(words.intersection(file[0].split("/"))),
                file[0],
            )
        )
        return [
            (path, self._read(blob)[at])
            for path, blob in files[:_MAX_FILES]
            for at in sorted(by_blob[blob])
        ]

    def _siblings(self) -> list[str]:
        query = "SELECT path FROM files WHERE subject = ?"
        rows = self._db.execute(query, (os.fsencode(subject_of(self._path)),))
        return sibling_tests(self._path, (os.fsdecode(path) for (path,) in rows))

    def _paths(self, blobs: dict[int, set[int]]) -> list[tuple[str, int]]:
        listed = ",".join(map(str, blobs))
        rows = self._db.execute(f"SELECT path, blob FROM files WHERE blob IN ({listed})")
        return [(os.fsdecode(path), blob) for path, blob in rows]

    def _read(self, blob: int) -> list[Unit]:
        if blob not in self._units:
            self._units[blob] = store.read_units(self._db, blob)
        return self._units[blob]

    def _name(self, unit: Unit) -> str | None:
        """None for the whole file."""
        reader = unit_reader(self._language)
        return reader.runner_name(unit) if unit.name and reader.knows_full_names else None
