"""From the static prediction and the record to the tests that an edit can really reach."""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from math import sqrt
from typing import NamedTuple

from forge_analyzers.code.syntax.units import Unit
from forge_analyzers.git.change import FileChange
from forge_analyzers.predict.graph.edges import LOADING, Graph
from forge_analyzers.predict.graph.edits import Edit
from forge_analyzers.predict.index.store import spellings
from forge_analyzers.predict.learned.record import Record, members, shape_of
from forge_analyzers.predict.order.signs import cases_of
from forge_analyzers.predict.records import Prediction

_UNLISTED_SCORE = 0.02  # for a test that reading the code did not select
_MAX_CONSTANTS = 20  # that are built from an edited one


class _Seen(NamedTuple):
    reasons: dict[int, str]  # by number, the tests that an edit was seen to reach, and how
    is_all: bool  # it can reach no others; if it can, the record only helps with the order


class Narrower:
    def __init__(self, record: Record, graph: Graph, files: Mapping[str, FileChange]) -> None:
        self._record, self._graph, self._index, self._files = record, graph, graph.index, files
        self._numbers = {test[:2]: number for number, test in enumerate(record.tests)}

    def narrow(
        self,
        edits: list[Edit],
        static: list[Prediction],
        predict: Callable[[list[Edit]], list[Prediction]],
    ) -> tuple[list[Prediction], list[Edit]]:
        """The narrowed tests, and the edits that a test was seen to reach.

        `predict` reads the code for some edits, and `static` is its answer for all of them.
        """
        reasons: dict[int, str] = {}
        reached, rest = [], []
        for edit in edits:
            seen = self._seen(edit)
            reasons = seen.reasons | reasons
            if seen.reasons:
                reached.append(edit)
            if not (seen.reasons and seen.is_all):
                rest.append(edit)
        if not reasons:
            return static, []
        of_rest = static if rest == edits else predict(rest) if rest else []
        kept = {test[:2]: test for test in of_rest}
        kept |= {test[:2]: test for test in self._not_ruled_out(static)}
        # A test that may read a file which has changed since may take another path by now.
        if unseen := self._record.unseen_changes(self._index.repo, self._index.inventory):
            readers = {test.path for test in predict([Edit((p, LOADING)) for p in unseen])}
            kept |= {test[:2]: test for test in static if test.path in readers}
        for test in self._scored(reasons, static):
            other = kept.get(test[:2], test)
            kept[test[:2]] = test._replace(score=max(test.score, other.score))
        return sorted(kept.values(), key=lambda test: -test.score), reached

    def _seen(self, edit: Edit) -> _Seen:
        path, unit = edit.node[0], self._graph.unit(edit.node)
        if unit is None or edit.how not in ("changed", "named") or unit.role == "test":
            return _Seen({}, is_all=False)
        if unit.kind == "variable":
            return self._through_users(path, unit)
        reasons, is_all = self._entering(path, unit, "")
        is_in_body = edit.how == "named" or self._keeps_its_heading(path, unit)
        return _Seen(reasons, is_all and is_in_body)

    def _keeps_its_heading(self, path: str, unit: Unit) -> bool:
        """A decorator or a signature takes effect where the function is not entered."""
        file = self._files.get(path)
        if file is None or file.old_text is None or file.new_text is None:
            return False
        shapes = (shape_of(path, text) for text in (file.old_text, file.new_text))
        old, new = (shape.functions.get(unit.qualified) for shape in shapes)
        return bool(old and new and old.heading == new.heading)

    def _entering(self, path: str, unit: Unit, more: str) -> _Seen:
        seen, name = self._record.file(path), unit.qualified
        if seen is None:
            return _Seen({}, is_all=True)
        entering = dict.fromkeys(members(seen.entered.get(name, 0)), f"seen to enter {name}{more}")
        # What it gave during an import, or to a cache, may be used by any test.
        return _Seen(entering, is_all=name not in seen.kept)

    def _through_users(self, path: str, constant: Unit) -> _Seen:
        """A constant reaches the tests that enter a function which reads it."""
        seen = self._record.file(path)
        # A framework may read a class's attribute, or a file of settings, with no code naming it.
        is_all = bool(seen and seen.tests) and not constant.owner
        reasons: dict[int, str] = {}
        names = [constant.name]
        for name in names:
            if len(names) > _MAX_CONSTANTS or self._is_imported_as_another(name):
                return _Seen(reasons, is_all=False)
            for user_path, user in self._users(name):
                if user.kind in ("function", "method"):
                    entering = self._entering(user_path, user, f", which reads {name}")
                    reasons, is_all = entering.reasons | reasons, is_all and entering.is_all
                elif user.kind != "variable" or user.owner:
                    is_all = False
                elif user.name not in (*names, "__all__"):
                    names.append(user.name)
        return _Seen(reasons, is_all)

    def _users(self, name: str) -> list[tuple[str, Unit]]:
        mentions = self._index.mentions(*spellings(name))
        paths = [path for path in mentions if path in self._record.blobs]
        return [(path, self._index.units(path)[at]) for path in paths for at in mentions[path]]

    def _is_imported_as_another(self, name: str) -> bool:
        importers = self._index.mentions(f"import {name}")
        entries = (entry for path in importers for entry in self._index.imports(path))
        return any(entry.name == name != entry.alias for entry in entries)

    def _not_ruled_out(self, static: list[Prediction]) -> list[Prediction]:
        """The tests that the record does not know, or knows only as they once were."""
        record, inventory = self._record, self._index.inventory
        doubtful = members(record.doubtful | self._outdated())
        tests = {record.tests[number][:2] for number in doubtful}
        paths = {path for path, _ in tests}

        def is_ruled_out(path: str, name: str | None) -> bool:
            if name is None:
                is_as_seen = path in record.listed and record.listed[path] == inventory.get(path)
                return is_as_seen and path not in paths
            return (path, name) in self._numbers and (path, name) not in tests

        return [test for test in static if not is_ruled_out(test.path, test.name)]

    def _outdated(self) -> int:
        """The tests whose record fits neither side of the change."""
        index, files = self._index, self._files
        outdated = self._record.outdated(index.inventory, index.texts)
        old = {p: file.old_text for p, file in files.items() if file.status == "modified"}
        if not outdated or None in old.values():
            return outdated

        def old_texts(paths: list[str]) -> dict[str, str]:
            others = index.texts([path for path in paths if path not in old])
            return others | {path: old[path] or "" for path in paths if path in old}

        return outdated & self._record.outdated(index.inventory | dict.fromkeys(old), old_texts)

    def _scored(self, reasons: dict[int, str], static: list[Prediction]) -> Iterator[Prediction]:
        """Having entered the edit raises a test's chance, and keeps the order among such tests."""
        scores, names_in = {test[:2]: test.score for test in static}, cache(self._names_in)
        for number, reason in sorted(reasons.items()):
            path, name, at = self._record.tests[number]
            if (names := names_in(path)) is None or name in names:
                read = scores.get((path, name)) or scores.get((path, None), _UNLISTED_SCORE)
                when = time.strftime("on %Y-%m-%d at %H:%M", time.localtime(at))
                yield Prediction(path, name, round(sqrt(read), 4), f"{reason}, {when}")

    def _names_in(self, path: str) -> set[str | None] | None:
        """None for a file that is as it was seen."""
        if path not in self._index.blobs:
            return set()
        if self._record.listed.get(path, "") == self._index.inventory.get(path):
            return None
        return {case.name for case in cases_of(self._graph, path)}
