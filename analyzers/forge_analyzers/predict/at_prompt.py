"""What a prompt refers to in a large repository, from the index as it stands.

Bringing the index up to date means looking at every file, which the prompt's hook has no time for.
"""

import os
import sqlite3
from collections.abc import Iterable

from forge_analyzers.git.location import require_location
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.index import store
from forge_analyzers.predict.index.lookup import Index
from forge_analyzers.predict.index.store import spellings
from forge_analyzers.predict.quick import ask_index, quick_tests
from forge_analyzers.predict.records import Place, Prediction
from forge_analyzers.predict.targets import places_in_text

_LARGE_GIT_INDEX = 150_000  # bytes, which is about 1,500 tracked files
_MAX_PLACES = 5
_MAX_USERS = 1000


def is_large(repo: Repo) -> bool:
    """By the size of git's own index, since even listing the files takes a while."""
    return os.path.exists(repo.index_file) and os.path.getsize(repo.index_file) > _LARGE_GIT_INDEX


def glance_at_text(repo: Repo, text: str) -> tuple[list[Place], list[Prediction]]:
    """The places that it names, and the tests likeliest to break by an edit there."""

    def look_up(db: sqlite3.Connection) -> list[Place]:
        listing = store.read_listing(db)
        return places_in_text(Index(repo, dict.fromkeys(listing), db, listing), text)

    named = ask_index(repo.common_dir, look_up) or []
    places = [place for place in named if os.path.isfile(os.path.join(repo.root, place.path))]
    # In "fix total() in cart.py", the file only says where the function is.
    precise = {place.path for place in places if place.symbol}
    tests: list[Prediction] = []
    for path, line, symbol in [p for p in places if p.symbol or p.path not in precise][
        :_MAX_PLACES
    ]:
        name = symbol and symbol.rpartition(".")[2]
        tests += quick_tests(require_location(repo.root), path, line, name)
    best = {test[:2]: test for test in sorted(tests, key=lambda test: test.score)}
    return places, sorted(best.values(), key=lambda test: -test.score)


def indexed_files_with(common_dir: str, names: Iterable[str]) -> list[str]:
    """Those that define or use one of the names. Of very many, only some."""
    terms = [term for name in names for term in (*spellings(name), f"def {name}", f"member {name}")]

    def look_up(db: sqlite3.Connection) -> list[str]:
        rows = store.read_postings(db, terms)
        blobs = sorted({posting >> store.UNIT_BITS for _, postings in rows for posting in postings})
        listed = ",".join(map(str, blobs[-_MAX_USERS:]))
        paths = db.execute(f"SELECT path FROM files WHERE blob IN ({listed}) ORDER BY path")
        return [os.fsdecode(path) for (path,) in paths]

    return ask_index(common_dir, look_up) or []
