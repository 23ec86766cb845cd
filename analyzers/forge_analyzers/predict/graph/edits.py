"""Where a search starts: the definitions that a change alters, or that the user names."""

import re
from collections import Counter
from typing import NamedTuple

from forge_analyzers.predict.graph.edges import LOADING, NAMED_MEMBER, SIDE_EFFECT, Node
from forge_analyzers.predict.index.units import FileUnits, split_into_units
from forge_analyzers.predict.paths import family_of
from forge_analyzers.predict.records import Unit

_TOKEN = r"""(?s)"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`[^`]*+`?|\w++|[-+<>=&|]++|\S"""
_LAYOUT = str.maketrans("", "", " \t\n\v\\,;()'\"")
# Comments that a compiler or a runner acts on.
_DIRECTIVES = {
    "go": r"//(?:go:| \+build| Output:).*",
    "javascript": r"@(?:jest|vitest)-environment.*",
    "ruby": r"# frozen_string_literal.*",
}


class Edit(NamedTuple):
    node: Node
    line: int | None = None
    text: str = ""  # the lines that differ
    how: str = "changed"  # as in "which you changed"
    weight: float = 1.0


def whole_file(path: str, units: list[Unit], how: str) -> list[Edit]:
    return [Edit((path, at), unit.start if at else None, "", how) for at, unit in enumerate(units)]


def removed_file(path: str, text: str, how: str, cache: str | None) -> list[Edit]:
    units = split_into_units(path, text, cache).units[1:]
    names = dict.fromkeys(unit.name for unit in units if not unit.owner and unit.role != "test")
    return [Edit((path, LOADING), how=how), *(Edit((path, name), how=how) for name in names)]


def compare(path: str, old_text: str, new_text: str, cache: str | None) -> list[Edit]:
    """Nothing for comments and layout."""
    family = family_of(path)
    old, new = (split_into_units(path, text, cache) for text in (old_text, new_text))
    before = {key: at for at, key in enumerate(_keys(old))}
    edits = []
    for at, key in enumerate(_keys(new)):
        was = before.pop(key, None)
        lines, old_lines = new.own_lines(at), [] if was is None else old.own_lines(was)
        if was is None or not _same(old_lines, lines, family):
            how = "added" if was is None else "changed"
            line = _first_difference(new, at, old_lines)
            edits.append(Edit((path, at), line, _difference(old_lines, lines), how))
    for was in before.values():
        edits += _removed(path, old.units[was], new)
    edits += _imports(path, old, new)
    directive = _DIRECTIVES.get(family)
    if directive and re.findall(directive, old_text) != re.findall(directive, new_text):
        edits.append(Edit((path, LOADING)))
    return edits


def _keys(facts: FileUnits) -> list[tuple[str, int]]:
    """Overloads, getters and setters share a name, and are told apart by their order."""
    seen: Counter[str] = Counter()
    keys = []
    for unit in facts.units:
        name = f"{unit.qualified} {unit.name}"
        keys.append((name, seen[name]))
        seen[name] += 1
    return keys


def _removed(path: str, unit: Unit, new: FileUnits) -> list[Edit]:
    if unit.role == "test" or unit.kind == "suite":
        return []
    if not unit.owner:
        loading = [Edit((path, LOADING))] if unit.role == "hook" else []
        return [Edit((path, unit.name), how="removed"), *loading]
    owners = [at for at, other in enumerate(new.units) if other.name == unit.owner]
    return [
        Edit((path, f".{unit.name}"), how="removed"),
        *(Edit((path, at), new.units[at].start, unit.name, weight=NAMED_MEMBER) for at in owners),
    ]


def _imports(path: str, old: FileUnits, new: FileUnits) -> list[Edit]:
    before, after = ({entry[:3]: entry for entry in facts.imports} for facts in (old, new))
    edits = []
    for key in sorted(before.keys() ^ after.keys()):
        line = after[key].start if key in after else None
        if alias := key[2]:
            edits.append(Edit((path, alias), line, how="changed" if line else "removed"))
        # Even an import that nothing uses can fail, or register something.
        if not alias or family_of(path) in ("python", "javascript"):
            edits.append(Edit((path, LOADING), line, weight=SIDE_EFFECT if alias else 1.0))
    return edits


def _first_difference(facts: FileUnits, at: int, old_lines: list[str]) -> int:
    known = set(old_lines)
    numbers = (n for start, end in facts.spans[at] for n in range(start, end))
    fresh = (n + 1 for n in numbers if facts.lines[n].strip() and facts.lines[n] not in known)
    return next(fresh, facts.units[at].start)


def _difference(old: list[str], new: list[str]) -> str:
    return "\n".join(sorted(set(old) ^ set(new)))


def _same(old_lines: list[str], new_lines: list[str], family: str) -> bool:
    if old_lines == new_lines:
        return True
    old, new = "\n".join(old_lines), "\n".join(new_lines)
    if old.translate(_LAYOUT) != new.translate(_LAYOUT):
        return False
    if family == "python":
        return _python_form(old) == _python_form(new)
    return _tokens(old, family) == _tokens(new, family)


def _tokens(code: str, family: str) -> list[str]:
    tokens = re.findall(_TOKEN, code)
    if family == "javascript":
        tokens = [f'"{t[1:-1]}"' if t[0] == "'" else t for t in tokens if t != ";"]
    # In Rust, `(a,)` is a tuple.
    closers = ("]", "}") if family == "rust" else (")", "]", "}")
    following = [*tokens[1:], ""]
    return [
        t for t, after in zip(tokens, following, strict=False) if t != "," or after not in closers
    ]


def _python_form(code: str) -> object:
    """Indentation and a tuple's comma have meaning, so the interpreter's own parser decides."""
    import ast
    import warnings

    code = code.replace("\n\v", "\n")
    statement = code.lstrip("\n")
    header = "if 1:\n" if statement[:1] in (" ", "\t") else ""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(header + statement))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # Without its members or its docstring, a definition may have no body left.
        lines = (line for line in code.split("\n") if line.strip())
        return [(len(line) - len(line.lstrip()), _tokens(line, "")) for line in lines]
