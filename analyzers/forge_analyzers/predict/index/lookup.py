"""The index as one inventory of the repository sees it."""

import re
import sqlite3
from collections.abc import Iterator, Mapping
from functools import cached_property

from forge_analyzers.code.frameworks import Frameworks, is_inside
from forge_analyzers.code.languages import family_of
from forge_analyzers.git.files import Inventory, as_text, blob_id, read_blobs, read_file
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.index.store import Entry, Store, spellings


class Index(Store):
    def __init__(
        self, repo: Repo, inventory: Inventory, db: sqlite3.Connection, listing: Mapping[str, Entry]
    ) -> None:
        self.repo, self.inventory = repo, inventory
        self.test_counts = {path: tests for path, (_, _, tests, _) in listing.items()}
        self.test_words = {path: words for path, (_, _, _, words) in listing.items() if words}
        blobs = {path: row for path, (_, row, _, _) in listing.items()}
        super().__init__(db, blobs, list(self.test_words))

    @cached_property
    def frameworks(self) -> Frameworks:
        return Frameworks(lambda: self.inventory, self.texts, self._importers_of)

    def _importers_of(self, module: str) -> list[str]:
        paths = self.mentions("from " + re.split("[./]", module)[0])
        return [p for p in paths if any(is_inside(i.module, module) for i in self.imports(p))]

    @cached_property
    def families(self) -> dict[str, list[str]]:
        """The paths in each family of languages."""
        families: dict[str, list[str]] = {}
        for path in self.blobs:
            families.setdefault(family_of(path), []).append(path)
        return families

    def spelling(self, name: str) -> list[tuple[str, int]]:
        """The units that hold every word of a file's or a command's name."""
        words = [word for word in re.findall(r"\w+", name) if not word.isdigit()]
        holders = [self.mentions(*spellings(word)) for word in words]
        if "." in name[1:] and words:
            holders[-1] = self.mentions(f".{words[-1]}")
        return [
            (path, unit)
            for path, units in (holders[0].items() if holders else ())
            for unit in units
            if all(unit in other.get(path, ()) for other in holders[1:])
        ]

    def packages(self) -> dict[str, str]:
        """By path, the package that a file declares."""
        query = "SELECT DISTINCT term FROM postings WHERE term BETWEEN 'package ' AND 'package!'"
        terms = [term for (term,) in self._db.execute(query)]
        return {path: term.partition(" ")[2] for term in terms for path in self.mentions(term)}

    def texts(self, paths: list[str]) -> dict[str, str]:
        """Whole files, such as manifests, as the inventory has them."""
        contents = {path: read_file(self.repo, path) or b"" for path in paths}
        # Most are the same in the working tree, and then git need not be started.
        others = [
            p for p in paths if self.inventory[p] not in (None, blob_id(self.repo, contents[p]))
        ]
        stored = dict(zip(others, contents_of(self.repo, self.inventory, others), strict=True))
        return {path: as_text(content) or "" for path, content in (contents | stored).items()}


def contents_of(repo: Repo, inventory: Inventory, paths: list[str]) -> Iterator[bytes | None]:
    stored = read_blobs(repo, (id for path in paths if (id := inventory[path])))
    for path in paths:
        content = next(stored) if inventory[path] else None
        # A snapshot may have only the id of a file, which is then unchanged in the working tree.
        yield read_file(repo, path) if content is None else content
