"""The names and files that some lines of code refer to, and the names that they bind."""

import posixpath
import re
from collections.abc import Collection
from typing import NamedTuple

from forge_analyzers.syntax.outline import Symbol
from forge_analyzers.syntax.source import Source

_NAME = re.compile(r"((?<!\.)\.|::)?([^\W\d]\w*)")
# As in `__all__`, a quoted type, the target of a mock, or the name of a data file.
_QUOTED_NAME = re.compile(r"""["'`]([\w./-]++)["'`]""")
_TARGETS = re.compile(r"([\w\s,]++)(?::[^=]*+)?=(?![=>])")
_PARAMETER = re.compile(r"(?:^|[(,*])\s*+(\w++)(?= ?[,):=])")
_PACKAGE_FILES = ("__init__", "index", "mod")


class References(NamedTuple):
    names: set[str]
    free: set[str]  # not as a member of something
    imported: set[str]  # what can only be another module's
    files: set[str]  # modules by their stem, and other files by their name


def mentions_in(source: Source, numbers: Collection[int]) -> References:
    found = References(set(), set(), set(), set())
    aliases = {entry.alias for entry in source.imports}
    for number in numbers:
        quoted = _QUOTED_NAME.findall(source.code[number - 1])
        found.files.update(posixpath.basename(text) for text in quoted if "." in text)
        root = ""
        for joint, name in _NAME.findall(" ".join([source.bare[number - 1], *quoted])):
            root = root if joint else name
            found.names.add(name)
            if joint != ".":
                found.free.add(name)
            if joint == "::" or root in aliases:
                found.imported.add(name)
        symbol = source.symbol_at(number)
        if symbol and symbol.kind == "module":  # Rust's `mod name;`
            found.files.update([symbol.name] if symbol.start == symbol.end else [])
    for entry in source.imports:
        if any(number in numbers for number in range(entry.start, entry.end + 1)):
            found.imported.add(entry.name)
            found.files.update(module_words(f"{entry.module}.{entry.name}"))
    if any(entry.name == "*" for entry in source.imports):
        found.imported.update(found.free)
    return found


def locals_in(source: Source, function: Symbol, numbers: Collection[int]) -> set[str]:
    """The parameters, plain assignments and `as` or import names on those lines of a function."""
    names = {entry.alias for entry in source.imports if entry.start in numbers}
    for number in numbers:
        line = source.bare[number - 1].strip()
        names.update(re.findall(r"\bas (\w+)", line))
        if function.line <= number <= max(function.line, function.body - 1):
            names.update(_PARAMETER.findall(line))
        # With a comma after it, `name=value` is an argument.
        elif (targets := _TARGETS.match(line)) and not line.endswith(","):
            names.update(word for part in targets[1].split(",") for word in part.split()[-1:])
    return names


def module_words(module: str) -> list[str]:
    return re.findall(r"[\w-]+", module)


def module_name(path: str) -> str:
    """What an import calls the file."""
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    return posixpath.basename(folder) or stem if stem in _PACKAGE_FILES else stem
