"""Finding what a person names: a path, a line, a symbol, or any of them within a task's text."""

import re
from functools import partial

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import clip, count, split_lines
from forge_analyzers.code.paths import module_name
from forge_analyzers.git.files import worktree_inventory
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.graph.edits import Edit, whole_file
from forge_analyzers.predict.index.lookup import Index
from forge_analyzers.predict.index.refresh import with_index
from forge_analyzers.predict.index.store import unit_at
from forge_analyzers.predict.records import Place, Progress

_MAX_NAMESAKES = 5  # a name that a task uses means nothing in particular if more define it
_MAX_TASK_NAMES = 2000
_WRITTEN = re.compile(r"(`?)([\w./\\:@+-]++)([`(]?)")
_LIKE_CODE = re.compile(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]|\w(?:\.|::)\w")


def edits_for(index: Index, target: str) -> list[Edit]:
    """As if PATH, PATH:LINE or SYMBOL had been edited."""
    path, _, line = target.rpartition(":")
    if line.isdecimal() and len(line) < 10 and path in index.inventory:
        lines = split_lines(index.texts([path])[path])
        if not 0 < int(line) <= len(lines):
            message = f"{path} has {count(len(lines), 'line')}; give one of them, or only the path"
            raise ForgeError("bad-target", message)
        at = unit_at(index.units(path), int(line))
        edits = [Edit((path, at), int(line), lines[int(line) - 1], "named")]
        bound = [i.alias for i in index.imports(path) if i.alias and i.start <= int(line) <= i.end]
        return edits + [Edit((path, alias), int(line), "", "named") for alias in bound]
    folder = "" if target == "." else target.rstrip("/") + "/"
    if paths := sorted(p for p in index.inventory if p == target or p.startswith(folder)):
        return [edit for path in paths for edit in whole_file(path, index.units(path), "named")]
    edits = []
    for path, at in _definitions_of(index, target):
        units = index.units(path)
        named = units[at]
        # A class stands for its members too, and in Go they lie outside it.
        edits += [
            Edit((path, i), unit.start, "", "named")
            for i, unit in enumerate(units)
            if i == at or (i and unit.qualified.startswith(f"{named.qualified}."))
        ]
    if not edits:
        raise ForgeError(
            "bad-target",
            f"'{clip(target, 100)}' is not a file or a definition in this repository;"
            " give PATH, PATH:LINE, or a name such as Class.method",
        )
    return edits


def places_in_task(repo: Repo, text: str, progress: Progress | None = None) -> list[Place]:
    """The files and definitions that a text refers to, in its order."""
    return with_index(repo, worktree_inventory(repo), partial(_places_in, text), progress)


def _places_in(text: str, index: Index) -> list[Place]:
    """A plain word counts only if it is quoted, called or capitalised as code is."""
    by_name: dict[str, list[str]] = {}
    for path in sorted(index.inventory):
        by_name.setdefault(path.rpartition("/")[2], []).append(path)
    places = []
    for opening, word, closing in list(dict.fromkeys(_WRITTEN.findall(text)))[:_MAX_TASK_NAMES]:
        word = word.replace("\\", "/").rstrip(".:-").removeprefix("./")
        if files := _files(word, by_name):
            places += files
        elif opening or closing == "(" or _LIKE_CODE.search(word) or word[:1].isupper():
            places += _symbols(index, word)
    return list(dict.fromkeys(places))


def _files(word: str, by_name: dict[str, list[str]]) -> list[Place]:
    written = word.partition(":")[0]
    paths = [
        path
        for path in by_name.get(written.rpartition("/")[2], ())
        # A traceback's path is longer than ours, and a person's often shorter.
        if f"/{path}".endswith(f"/{written}") or written.endswith(f"/{path}")
    ]
    like_a_path = "." in written or "/" in written
    if not like_a_path or len(paths) > _MAX_NAMESAKES:
        return []
    return [Place(path, None, None) for path in paths]


def _symbols(index: Index, word: str) -> list[Place]:
    # In `response.close`, the first name is only somebody's variable.
    found = _definitions_of(index, word) or _definitions_of(index, word.rpartition(".")[2])
    found = [node for node in found if not index.is_test(node[0])] or found
    units = [(path, index.units(path)[at]) for path, at in found if len(found) <= _MAX_NAMESAKES]
    return [Place(path, unit.start, unit.qualified) for path, unit in units]


def _definitions_of(index: Index, symbol: str) -> list[tuple[str, int]]:
    """`name`, `Class.name`, `package.module.name` or `path::Class::name`."""
    file, _, rest = symbol.partition("::")
    within = file if rest and file in index.inventory else None
    *outer, name = re.split(r"\.|::|#", (rest if within else symbol).removesuffix("()"))
    found = []
    for path, units in index.mentions(f"def {name}", f"member {name}").items():
        for at in sorted(units) if within in (None, path) else ():
            qualified = index.units(path)[at].qualified
            around = {*path.split("/"), module_name(path), *qualified.split(".")}
            if around.issuperset(outer):
                found.append((path, at))
    return found
