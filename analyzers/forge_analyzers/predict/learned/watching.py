"""Putting the recorder into a run, and taking what it wrote into the record."""

import glob
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from forge_analyzers.git.files import as_text, blob_id, read_file, worktree_inventory
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.learned.record import (
    FileShape,
    Record,
    SeenTest,
    as_set,
    ids_of,
    shape_of,
)
from forge_analyzers.runners import tools

_Code = tuple[str, int]  # a path, and the line at which a function starts


@dataclass
class _Span:
    entered: set[_Code] = field(default_factory=set)
    is_doubtful: bool = False

    def add(self, other: "_Span") -> None:
        self.entered |= other.entered
        self.is_doubtful |= other.is_doubtful


class Watch:
    """One run's recorder."""

    def __init__(self, repo: Repo, folder: str) -> None:
        self._repo, self._folder, self._started = repo, folder, time.time()
        self._tests: dict[tuple[str, str], _Span] = {}
        self._kept: set[tuple[_Code, str]] = set()
        self._held: dict[_Code, set[_Code]] = {}  # by the function that stores what they give
        self._inventory = worktree_inventory(repo)  # before the run adds its own files

    def added_to(self, env: dict[str, str]) -> dict[str, str]:
        paths = filter(None, (self._folder, env.get("PYTHONPATH")))
        return env | {"PYTHONPATH": os.pathsep.join(paths), "FORGE_LEARN_ROOT": self._repo.root}

    def start_anew(self) -> int:
        """After a whole run. Gives the number of tests seen; with none, the old record stays."""
        return self._save(Record(), is_whole=True)

    def refresh(self) -> None:
        try:
            if record := Record.load(self._repo):
                self._save(record, is_whole=False)
        except OSError:  # the run's result stands, and the record only grows older
            pass

    def _save(self, record: Record, is_whole: bool) -> int:
        for path in glob.glob("*.jsonl", root_dir=self._folder):
            self._read(os.path.join(self._folder, path))
        if not self._tests:
            return 0
        for span in self._tests.values():
            span.entered.update(*[self._held.get(code, ()) for code in span.entered])
        codes = {code for span in self._tests.values() for code in span.entered}
        codes |= {code for code, _ in self._kept}
        shapes = self._bring_up_to_date(record, {path for path, _ in codes})
        names = {code: shapes[code[0]].function_at(code[1]) for code in codes if code[0] in shapes}
        self._add_tests(record, names)
        for code, keeper in self._kept:
            if names.get(code) and (seen := record.file(code[0])):
                seen.kept[names[code]] = sorted({*seen.kept.get(names[code], ()), keeper})
        if is_whole:
            record.listed = {p: record.blobs[p] for p, _ in self._tests if p in record.blobs}
            record.around = ids_of(self._repo, self._inventory) | dict.fromkeys(record.blobs, "")
        record.save(self._repo)
        return len(self._tests)

    def _bring_up_to_date(self, record: Record, paths: set[str]) -> dict[str, FileShape]:
        """Gives the shapes of `paths`. What an edit has outdated stays in doubt until it is run."""
        contents = {path: read_file(self._repo, path) for path in {*record.blobs, *paths}}
        blobs = {p: blob_id(self._repo, data) for p, data in contents.items() if data is not None}
        wanted = [
            path for path, blob in blobs.items() if path in paths or record.blobs[path] != blob
        ]
        texts = {path: as_text(contents[path]) or "" for path in wanted}
        record.doubtful |= record.outdated(blobs, lambda _: texts)
        shapes = {path: shape_of(path, text) for path, text in texts.items()}
        for path, shape in shapes.items():
            record.see(path, blobs[path], shape)
        for path in record.blobs.keys() - blobs.keys():
            del record.blobs[path]
        # Its lines may have moved since the recorder noted them.
        edited = {p for p in paths & blobs.keys() if self._modified(p) > self._started}
        for span in self._tests.values() if edited else ():
            span.is_doubtful |= any(path in edited for path, _ in span.entered)
        return shapes

    def _modified(self, path: str) -> float:
        return os.path.getmtime(os.path.join(self._repo.root, path))

    def _add_tests(self, record: Record, names: dict[_Code, str]) -> None:
        numbers = {test[:2]: number for number, test in enumerate(record.tests)}
        entering: dict[_Code, list[int]] = {}
        for test, span in sorted(self._tests.items()):
            number = numbers.setdefault(test, len(numbers))
            record.tests[number : number + 1] = [SeenTest(*test, self._started)]
            for code in span.entered:
                entering.setdefault(code, []).append(number)
        for code, name in names.items():
            if code in entering and (seen := record.file(code[0])):
                seen.entered[name] = seen.entered.get(name, 0) | as_set(entering[code])
        record.doubtful &= ~as_set(numbers[test] for test in self._tests)
        record.doubtful |= as_set(numbers[t] for t, span in self._tests.items() if span.is_doubtful)

    def _read(self, path: str) -> None:
        """One process's spans. What tests share counts for each of them."""
        codes: list[_Code] = []
        shared: dict[str, _Span] = {}  # by a fixture's name, or a test file's path
        users: list[tuple[_Span, list[str]]] = []
        with open(path, "rb") as file:
            for line in (json.loads(text) for text in file if text.endswith(b"\n")):
                codes += map(tuple, line["new"])
                span = _Span({codes[number] for number in line["entered"]}, line["opaque"])
                self._kept |= {(codes[number], by or "") for number, by in line["kept"]}
                for number, by in line["held"]:
                    self._held.setdefault(codes[by], set()).add(codes[number])
                if "fixture" in line:
                    shared.setdefault(line["fixture"], _Span()).add(span)
                elif "test" in line and line["test"][0]:
                    span.is_doubtful |= not line["passed"]  # it may not have come to its end
                    own = self._tests.setdefault(tuple(line["test"]), _Span())
                    own.add(span)
                    users.append((own, [line["test"][0], *line.get("fixtures", ())]))
                elif "between" in line and users and line["between"]:
                    # The end of one class, and the set-up of the next.
                    for test_file in {users[-1][1][0], line["between"]}:
                        shared.setdefault(test_file, _Span()).add(span)
                elif "between" in line:
                    noted = {codes[number] for number, _ in line["kept"]}
                    self._kept |= {(code, "") for code in span.entered - noted}
        for own, names in users:
            for name in shared.keys() & names:
                own.add(shared[name])


@contextmanager
def watching(repo: Repo) -> Iterator[Watch]:
    with tempfile.TemporaryDirectory(prefix="forge-") as folder:
        recorder = os.path.join(os.path.dirname(tools.__file__), "_python_recorder.py")
        shutil.copyfile(recorder, os.path.join(folder, "sitecustomize.py"))
        yield Watch(repo, folder)
