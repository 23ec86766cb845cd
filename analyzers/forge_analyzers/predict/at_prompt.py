"""What a prompt refers to in a large repository, from the index as it stands.

Bringing the index up to date means looking at every file, which the prompt's hook has no time for.
"""

import os
import sqlite3
from collections.abc import Iterable

from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.index import store
from forge_analyzers.predict.index.store import spellings
from forge_analyzers.predict.quick import ask_index

_LARGE_GIT_INDEX = 150_000  # bytes, which is about 1,500 tracked files
_MAX_USERS = 1000


def is_large(repo: Repo) -> bool:
    """By the size of git's own index, since even listing the files takes a while."""
    return os.path.exists(repo.index_file) and os.path.getsize(repo.index_file) > _LARGE_GIT_INDEX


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
