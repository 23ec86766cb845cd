"""Tests for an edit with no index at all: siblings, and a search of the nearest test files."""

import os
import re
from collections.abc import Iterator

from forge_analyzers.base.names import folders_above
from forge_analyzers.code.languages import family_of
from forge_analyzers.code.paths import is_test_file, module_name, sibling_tests
from forge_analyzers.predict.records import Prediction

_TEST_FOLDERS = ("tests", "test", "__tests__", "spec", "src/test")
_MAX_FOLDERS = 40
_MAX_FILES = 40
_MAX_BYTES = 512 * 1024
_CHANCE_BY_NAME, _CHANCE_BY_FILE = 0.2, 0.1


def quick_tests(root: str, path: str, name: str | None) -> list[Prediction]:
    nearby = [test for test in _nearby(root, path) if family_of(test) == family_of(path)]
    siblings = sibling_tests(path, nearby)
    others = [test for test in nearby if test not in siblings and is_test_file(test, False)]
    using, room = [], _MAX_BYTES
    for test in (siblings + others)[:_MAX_FILES] if name else ():
        with open(os.path.join(root, test), "rb") as file:
            content = file.read(max(room, 0))
        room -= len(content)
        if name and name.encode() in content and re.search(rb"\b%s\b" % name.encode(), content):
            using.append(test)
    return [Prediction(test, None, _CHANCE_BY_NAME, f"it mentions {name}") for test in using] + [
        Prediction(test, None, _CHANCE_BY_FILE, f"its file is named after {path}")
        for test in siblings
        if test not in using
    ]


def _nearby(root: str, path: str) -> Iterator[str]:
    """The file's neighbours, then what the test folders above it hold, likely names first."""
    words = {module_name(path), *path.split("/")[:-1]}
    above = folders_above(path)
    waiting = [f"{folder}{name}/" for folder in above for name in _TEST_FOLDERS]
    waiting = [above[0], *(f for f in waiting if os.path.isdir(os.path.join(root, f)))]
    for opened in range(_MAX_FOLDERS):
        if not waiting:
            return
        folder = waiting.pop(0)
        try:
            entries = sorted(os.scandir(os.path.join(root, folder)), key=lambda entry: entry.name)
        except OSError:
            continue
        yield from (folder + entry.name for entry in entries if entry.is_file())
        inner = [e.name for e in entries if opened and e.name[0] not in "._" and e.is_dir()]
        likely = [name for name in inner if any(word in name for word in words)]
        waiting[:0] = [f"{folder}{name}/" for name in likely]
        waiting += [f"{folder}{name}/" for name in inner if name not in likely]
