"""The index as one inventory of the repository sees it."""

import re
import sqlite3
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain

from forge_analyzers.code.frameworks import Frameworks, is_inside
from forge_analyzers.code.languages import family_of
from forge_analyzers.code.syntax.outline import Import
from forge_analyzers.code.syntax.units import Unit
from forge_analyzers.git.files import Inventory, as_text, blob_id, read_blobs, read_file
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.index import store
from forge_analyzers.predict.index.store import spellings

Mentions = dict[str, dict[int, str]]  # by path and unit, the term that was found there

_NO_UNITS = [Unit("", "", "file", 1, 1, -1, "", (), "")]


class Index:
    def __init__(
        self,
        repo: Repo,
        inventory: Inventory,
        db: sqlite3.Connection,
        listing: Mapping[str, store.Entry],
    ) -> None:
        self.repo, self.inventory, self._db = repo, inventory, db
        self.blobs = {path: row for path, (_, row, _, _) in listing.items()}
        self.test_counts = {path: tests for path, (_, _, tests, _) in listing.items()}
        self.test_words = {path: words for path, (_, _, _, words) in listing.items() if words}
        self.test_files = list(self.test_words)
        self._paths: dict[int, list[str]] = {}
        for path, blob in self.blobs.items():
            self._paths.setdefault(blob, []).append(path)
        # Rows of other inventories. The last stands for all that are added from now on.
        self._dead = [r for r in range(1, max(self._paths, default=0) + 2) if r not in self._paths]
        self._units: dict[str, list[Unit]] = {}
        self._imports: dict[str, list[Import]] = {}
        self._mentions: dict[Sequence[str], Mentions] = {}
        self._postings: dict[Sequence[str], list[tuple[str, Sequence[int]]]] = {}
        self._sorted: dict[Sequence[str], list[Sequence[int]]] = {}

    def units(self, path: str) -> list[Unit]:
        if path not in self._units:
            blob = self.blobs.get(path)
            self._units[path] = store.read_units(self._db, blob) if blob else _NO_UNITS
        return self._units[path]

    def imports(self, path: str) -> list[Import]:
        if path not in self._imports:
            blob = self.blobs.get(path)
            self._imports[path] = store.read_imports(self._db, blob) if blob else []
        return self._imports[path]

    def is_test(self, path: str) -> bool:
        return path in self.test_words

    @cached_property
    def frameworks(self) -> Frameworks:
        return Frameworks(lambda: self.inventory, self.texts, self._importers_of)

    def _importers_of(self, module: str) -> list[str]:
        paths = self.mentions("from " + re.split("[./]", module)[0])
        return [p for p in paths if any(is_inside(i.module, module) for i in self.imports(p))]

    @cached_property
    def one_file_of_each_family(self) -> list[str]:
        return list({family_of(path): path for path in self.blobs}.values())

    def mentions(self, *terms: str) -> Mentions:
        """The units that hold any of the terms, in an order that owes nothing to the cache.

        Of several terms in one unit, a call is the one that is kept.
        """
        if terms not in self._mentions:
            found: Mentions = {}
            for term, postings in self._live(terms):
                for posting in postings:
                    for path in self._paths[posting >> store.UNIT_BITS]:
                        found.setdefault(path, {})[posting & store.UNIT_MASK] = term
            self._mentions[terms] = dict(sorted(found.items()))
        return self._mentions[terms]

    def holders(self, path: str, *terms: str) -> list[int]:
        """The units of one file that hold any of the terms. Quick, however common they are."""
        if terms not in self._sorted:
            self._sorted[terms] = [postings for _, postings in store.read_postings(self._db, terms)]
        first = self.blobs.get(path, 0) << store.UNIT_BITS
        last = first + store.UNIT_MASK
        return [
            posting - first
            for postings in self._sorted[terms]
            for posting in postings[bisect_left(postings, first) : bisect_left(postings, last)]
        ]

    def frequency(self, *terms: str) -> int:
        """About the size of `mentions`, at a fraction of its cost."""
        return sum(len(postings) for _, postings in self._live(terms))

    def tally(self, *terms: str) -> Counter[int]:
        """How often each posting has the terms. `nodes` tells what a posting stands for."""
        return Counter(chain.from_iterable(postings for _, postings in self._live(terms)))

    def nodes(self, posting: int) -> list[tuple[str, int]]:
        paths = self._paths[posting >> store.UNIT_BITS]
        return [(path, posting & store.UNIT_MASK) for path in paths]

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

    def terms(self, kind: str) -> list[str]:
        """Those that start with `kind`, which ends in a space. Some may be of other inventories."""
        query = "SELECT DISTINCT term FROM postings WHERE term BETWEEN ? AND ?"
        return [term for (term,) in self._db.execute(query, (kind, kind[:-1] + "!"))]

    def packages(self) -> dict[str, str]:
        """By path, the package that a file declares."""
        terms = self.terms("package ")
        return {path: term.partition(" ")[2] for term in terms for path in self.mentions(term)}

    def _live(self, terms: Sequence[str]) -> list[tuple[str, Sequence[int]]]:
        if terms not in self._postings:
            rows = store.read_postings(self._db, terms)
            self._postings[terms] = [
                (term, self._without_dead(postings))
                for term, postings in sorted(rows, key=lambda row: (row[0][-1] == "(", row[0]))
            ]
        return self._postings[terms]

    def _without_dead(self, postings: Sequence[int]) -> Sequence[int]:
        shift = store.UNIT_BITS
        if len(postings) < 10 * len(self._dead):
            return [posting for posting in postings if posting >> shift in self._paths]
        kept: list[int] = []
        start = 0
        for row in self._dead:
            kept += postings[start : bisect_left(postings, row << shift, start)]
            start = bisect_left(postings, (row + 1) << shift, start)
        return kept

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
