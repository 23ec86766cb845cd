"""The record of which tests entered each function. A set of tests is an integer, one bit each."""

import base64
import json
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import reduce
from operator import or_
from typing import NamedTuple

from forge_analyzers.base.state import replace_file
from forge_analyzers.code.languages import UNKNOWN, language_of
from forge_analyzers.git.files import Inventory, blob_id, read_file
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.learned import record_path

_INERT_NAMES = ("__all__", "__author__", "__version__")  # no test takes another path for these

_VERSION = 2


class Function(NamedTuple):
    heading: int  # a digest of its decorators and its signature
    whole: int


class FileShape(NamedTuple):
    functions: dict[str, Function]  # by qualified name; overloads and setters count as one
    # Digests of what is in no function, by the class that holds it; "" for the module's own code.
    outline: dict[str, int]
    imports: dict[str, int]  # by the name that each binds
    spans: list[tuple[range, str]]  # each function's lines

    def function_at(self, line: int) -> str:
        """Empty for a line outside any."""
        return next((name for lines, name in self.spans if line in lines), "")


def shape_of(path: str, text: str) -> FileShape:
    skim = (language_of(path) or UNKNOWN).indexing.skim
    symbols, imports, code = skim(text) if skim else ([], [], text)
    lines = code.split("\n")
    functions, spans = dict[str, Function](), []
    owners: list[str | None] = [""] * len(lines)
    outline = {"": 0}
    for symbol in symbols:
        start, end = symbol.start - 1, symbol.end
        if symbol.kind == "class":
            owners[start:end] = [symbol.qualified] * (end - start)
        elif symbol.name in _INERT_NAMES:
            owners[start:end] = [None] * (end - start)
        elif symbol.kind in ("function", "method"):
            body = max(symbol.body, symbol.line + 1) - 1
            earlier = functions.get(symbol.qualified, Function(0, 0))
            functions[symbol.qualified] = Function(
                _digest(lines[start:body], earlier.heading),
                _digest(lines[start:end], earlier.whole),
            )
            spans.append((symbol.lines, symbol.qualified))
            # A new method may override another, and a decorator may register its function.
            if (owner := owners[start]) or symbol.annotations:
                marks = [symbol.name, *lines[start : symbol.line - 1]]
                outline[owner or ""] = _digest(marks, outline.get(owner or "", 0))
            owners[start:end] = [None] * (end - start)
    for owner, line in zip(owners, lines, strict=False):
        if owner is not None and line.strip():
            outline[owner] = _digest([line], outline.get(owner, 0))
    imported = {entry.alias: _digest([repr(entry[:3])]) for entry in imports}
    return FileShape(functions, outline, imported, spans)


def _digest(lines: list[str], earlier: int = 0) -> int:
    text = "\n".join(line.rstrip() for line in lines if line.strip(" \t"))
    return zlib.crc32(text.encode(errors="replace"), earlier)


class SeenTest(NamedTuple):
    path: str
    name: str
    at: float


@dataclass
class SeenFile:
    outline: dict[str, int]
    imports: dict[str, int]
    digests: dict[str, int]  # of its functions
    entered: dict[str, int] = field(default_factory=dict)  # tests, by function; "" for other code
    # By function, the files that ran it as they were loaded; "" stands for a cache.
    kept: dict[str, list[str]] = field(default_factory=dict)

    @property
    def tests(self) -> int:
        return reduce(or_, self.entered.values(), 0)


class Record:
    def __init__(self) -> None:
        self.tests: list[SeenTest] = []
        self.doubtful = 0  # the tests that may enter more than was seen
        self.blobs: dict[str, str] = {}  # by path, the content that was seen
        self.listed: dict[str, str] = {}  # the same, for the files of which every test was seen
        # The same, for all files at the last whole run; "" for those that the recorder could see.
        self.around: dict[str, str] = {}
        self._packed: dict[str, str] = {}
        self._files: dict[str, SeenFile] = {}

    def file(self, path: str) -> SeenFile | None:
        """Unpacked only when it is asked for: a prediction needs a few of thousands."""
        if path not in self._files and path in self._packed:
            fields = json.loads(zlib.decompress(base64.b64decode(self._packed[path])))
            fields["entered"] = {name: int(bits, 16) for name, bits in fields["entered"].items()}
            self._files[path] = SeenFile(**fields)
        return self._files.get(path)

    def see(self, path: str, blob: str, shape: FileShape) -> SeenFile:
        """Takes a file's present content for the one that was seen."""
        digests = {name: function.whole for name, function in shape.functions.items()}
        seen, before = SeenFile(shape.outline, shape.imports, digests), self.file(path)
        if before:
            seen.entered, seen.kept = before.entered, before.kept
        self._files[path], self.blobs[path] = seen, blob
        return seen

    def outdated(
        self, blobs: Mapping[str, str | None], texts: Callable[[list[str]], Mapping[str, str]]
    ) -> int:
        """The tests that may take other paths by now, as code that they entered has changed."""
        changed = [path for path, blob in self.blobs.items() if blobs.get(path) != blob]
        present = texts([path for path in changed if path in blobs])
        tests = 0
        for path in changed:
            tests |= self._outdated_by(path, shape_of(path, present.get(path, "")))
        return tests

    def unseen_changes(self, repo: Repo, inventory: Inventory) -> list[str]:
        """The files that differ since, and of which the recorder cannot tell who read them."""
        unseen = {path: id for path, id in inventory.items() if self.around.get(path) != ""}
        differing = ids_of(repo, unseen).items() ^ self.around.items()
        return sorted({path for path, id in differing if id})

    def _outdated_by(self, path: str, shape: FileShape) -> int:
        seen = self.file(path)
        assert seen is not None
        # A test can read a constant, an attribute or a kept value without entering its file.
        own = self.of_file(path)
        of_file = own | seen.tests if own else (1 << len(self.tests)) - 1
        rebound = any(shape.imports.get(name, was) != was for name, was in seen.imports.items())
        if rebound or shape.outline != seen.outline:
            return of_file
        tests = 0
        for name, digest in seen.digests.items():
            if name not in shape.functions or shape.functions[name].whole != digest:
                tests |= of_file if name in seen.kept else seen.entered.get(name, 0)
        return tests

    def of_file(self, path: str) -> int:
        return as_set(number for number, test in enumerate(self.tests) if test.path == path)

    def save(self, repo: Repo) -> None:
        for path, seen in self._files.items():
            fields = asdict(seen) | {"entered": {n: f"{t:x}" for n, t in seen.entered.items()}}
            packed = zlib.compress(json.dumps(fields).encode())
            self._packed[path] = base64.b64encode(packed).decode()
        parts = [_VERSION, self.tests, f"{self.doubtful:x}", self.blobs, self.listed]
        content = json.dumps([*parts, self.around, self._packed]).encode()
        replace_file(record_path(repo.common_dir), b"%08x%b" % (zlib.crc32(content), content))

    @classmethod
    def load(cls, repo: Repo) -> "Record | None":
        """None where there is none, or it is damaged, or another release's."""
        try:
            with open(record_path(repo.common_dir), "rb") as file:
                checksum, content = file.read(8), file.read()
        except OSError:
            return None
        if checksum != b"%08x" % zlib.crc32(content):
            return None
        version, *parts = json.loads(content)
        if version != _VERSION:
            return None
        record = cls()
        tests, doubtful, record.blobs, record.listed, record.around, record._packed = parts
        record.tests, record.doubtful = [*map(SeenTest._make, tests)], int(doubtful, 16)
        return record


def ids_of(repo: Repo, inventory: Inventory) -> dict[str, str]:
    return {p: id or blob_id(repo, read_file(repo, p) or b"") for p, id in inventory.items()}


def as_set(numbers: Iterable[int]) -> int:
    bits = bytearray()
    for number in numbers:
        bits.extend(bytes(max(number // 8 + 1 - len(bits), 0)))
        bits[number // 8] |= 1 << number % 8
    return int.from_bytes(bits, "little")


def members(tests: int) -> list[int]:
    return [number for number, bit in enumerate(reversed(f"{tests:b}")) if bit == "1"]
