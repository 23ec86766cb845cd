"""Finding what a person names: a path, a line, a symbol, or any of them within a task's text."""

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import clip, count, split_lines
from forge_analyzers.git.files import worktree_inventory
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.graph.edits import Action, Edit, whole_file
from forge_analyzers.predict.index.lookup import Index
from forge_analyzers.predict.index.refresh import with_index
from forge_analyzers.predict.naming import definitions_of, places_in_text
from forge_analyzers.predict.records import Place, Progress, unit_at

_HOW: Action = "named"


def edits_for(index: Index, target: str) -> list[Edit]:
    path, _, line = target.rpartition(":")
    if line.isdecimal() and len(line) < 10 and path in index.inventory:
        lines = split_lines(index.texts([path])[path])
        if not 0 < int(line) <= len(lines):
            message = f"{path} has {count(len(lines), 'line')}; give one of them, or only the path"
            raise ForgeError("bad-target", message)
        at = unit_at(index.units(path), int(line))
        edits = [Edit((path, at), int(line), lines[int(line) - 1], _HOW)]
        bound = [i.alias for i in index.imports(path) if i.alias and i.start <= int(line) <= i.end]
        return edits + [Edit((path, alias), int(line), "", _HOW) for alias in bound]
    folder = "" if target == "." else target.rstrip("/") + "/"
    paths = (
        [target]
        if target in index.inventory
        else [p for p in index.inventory if p.startswith(folder)]
    )
    if paths:
        return [
            edit for path in sorted(paths) for edit in whole_file(path, index.units(path), _HOW)
        ]
    edits = []
    for path, at in definitions_of(index, target):
        units = index.units(path)
        named = units[at]
        # A class stands for its members too, and in Go they lie outside it.
        edits += [
            Edit((path, i), unit.start, "", _HOW)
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
    inventory = worktree_inventory(repo)
    return with_index(repo, inventory, lambda index: places_in_text(index, text), progress)
