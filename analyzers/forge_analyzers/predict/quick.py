"""Tests for an edit that is about to be made, from the index as it stands.

It is for a hook that has a few milliseconds. It follows names a few steps without resolving
imports, and never builds the index, waits for it or starts git.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import islice
from typing import TypeVar

from forge_analyzers.base.names import folder_of, folders_above
from forge_analyzers.base.text import identifiers, start_of_file
from forge_analyzers.code.languages import UNKNOWN, family_of, language_of
from forge_analyzers.code.paths import TEST_FOLDERS, module_name, sibling_tests, subject_of
from forge_analyzers.code.syntax.units import Unit
from forge_analyzers.git.location import Location
from forge_analyzers.predict.index import store
from forge_analyzers.predict.index.store import member_spellings, spellings, unit_at
from forge_analyzers.predict.records import Prediction

T = TypeVar("T")

_CHANCES = (0.5, 0.25, 0.12)  # of a test that is one, two or three steps from the edit
_SIBLING_CHANCE = 0.1
_MAX_NAMES = 8  # followed at each step
_MAX_FILES = 12  # opened for each name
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


def sure_test_file(
    where: Location, path: str, line: int | None, symbol: str | None
) -> Prediction | None:
    """The one test file that names both the file and the edited definition, if that is known.

    Of several, it is the one that is named after the file.
    """
    tests = quick_tests(where, path, line, symbol, _MAX_POSTINGS)
    files = [*dict.fromkeys(test.path for test in tests)]
    direct = {test.path for test in tests if symbol and test.score > _CHANCES[1]}
    sure = [file for file in sibling_tests(path, files) if file in direct or not symbol]
    if not sure and len(direct) == 1:
        text = start_of_file(os.path.join(where.root, *direct))
        sure = [*direct] if module_name(path) in identifiers(text) else []
    return Prediction(sure[0], None, _CHANCES[0], f"it tests {path}") if len(sure) == 1 else None


def indexed_name_at(common_dir: str, path: str, text: str, line: int) -> str | None:
    """The definition around the line, if the index has the file with this very text."""

    def look_up(db: sqlite3.Connection) -> str | None:
        query = "SELECT id FROM blobs WHERE checksum = ? AND key LIKE ?"
        row = db.execute(query, (store.checksum(text), "%" + path[path.rfind(".") :])).fetchone()
        units = store.read_units(db, row[0]) if row else []
        return units[unit_at(units, line)].name if units else None

    return _ask_index(common_dir, look_up) or None


def _ask_index(common_dir: str, ask: Callable[[sqlite3.Connection], T]) -> T | None:
    """None if the index is missing, busy or damaged."""
    file = store.index_file(common_dir)
    if os.path.isfile(file):
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(file, timeout=0)) as db:
            if store.format_of(db) == store.FORMAT:
                return ask(db)
    return None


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
        self._index = store.as_it_stands(db)
        self._path, self._language = path, language_of(path) or UNKNOWN
        self._siblings = sibling_tests(path, self._index.test_files)

    def tests(self, line: int | None, symbol: str | None) -> list[Prediction]:
        units = self._index.units(self._path)[1:]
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
                    if user.role == "test" and self._index.is_test(path):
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
        known = self._language.definitions
        is_implicit = unit.name in known.constructors or unit.name in known.implicit_members
        terms = member_spellings(unit.name, self._language)
        if unit.owner and not is_implicit and (users := self._holders(terms)):
            return unit.name, users
        name = unit.owner or unit.name
        return name, self._holders(spellings(name))

    def _holders(self, terms: tuple[str, ...]) -> list[tuple[str, Unit]]:
        """The units with any of the terms, in the files that lie nearest to the edited one."""
        index, folders = self._index, {*self._path.split("/"), subject_of(self._path)}
        users = index.mentions(*terms) if index.frequency(*terms) <= _MAX_POSTINGS else {}

        def distance(path: str) -> tuple[bool, bool, int]:
            shared = len(folders.intersection(path.split("/")))
            return path != self._path, path not in self._siblings, -shared

        kin = sorted((p for p in users if family_of(p) == self._language.family), key=distance)
        return [(p, index.units(p)[at]) for p in kin[:_MAX_FILES] for at in sorted(users[p])]

    def _runner_name(self, test: Unit) -> str | None:
        """None for the whole file."""
        reader = self._language.indexing.unit_reader
        return reader.runner_name(test) if test.name and reader.knows_full_names else None
