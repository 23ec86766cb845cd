"""The names and files that some lines of code refer to, and the names that they bind."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from forge_analyzers.base.text import identifiers
from forge_analyzers.code.syntax.constructs import Token, starting_on
from forge_analyzers.code.syntax.source import Source

_MEMBER_MARKS = (".", "?.", "->")


class References(NamedTuple):
    names: set[str]
    free: set[str]  # not as a member of something
    imported: set[str]  # what can only be another module's
    files: set[str]  # modules by their stem, and other files by their name


def mentions_in(source: Source, numbers: Collection[int]) -> References:
    found = References(set(), set(), set(), set())
    aliases = {entry.alias for entry in source.imports}
    for number in numbers:
        tokens = source.constructs.tokens_on(range(number, number + 1))
        found.files.update(posixpath.basename(text) for text in _quoted(tokens) if "." in text)
        root = ""
        for joint, name in _joined_names(tokens):
            root = root if joint else name
            found.names.add(name)
            if joint not in _MEMBER_MARKS:
                found.free.add(name)
            if joint == "::" or root in aliases:
                found.imported.add(name)
        symbol = source.symbol_at(number)
        if symbol and symbol.kind == "module" and symbol.start == symbol.end:  # it is another file
            found.files.add(symbol.name)
    for entry in source.imports:
        if any(number in numbers for number in range(entry.start, entry.end + 1)):
            found.imported.add(entry.name)
            found.files.update(module_words(f"{entry.module}.{entry.name}"))
    if any(entry.name == "*" for entry in source.imports):
        found.imported.update(found.free)
    return found


def locals_in(source: Source, numbers: Collection[int]) -> set[str]:
    """The parameters, variables and imports that those lines of a function bind."""
    names = {entry.alias for entry in source.imports if entry.start in numbers}
    names |= {parameter.name for parameter in starting_on(source.constructs.parameters, numbers)}
    bindings = starting_on(source.constructs.bindings, numbers)
    return names | {binding.name for binding in bindings if not binding.is_attribute}


def attributes_in(source: Source, numbers: Collection[int]) -> set[str]:
    """Those that the lines give to their own object."""
    bindings = starting_on(source.constructs.bindings, numbers)
    return {binding.name for binding in bindings if binding.is_attribute}


def module_words(module: str) -> list[str]:
    return re.findall(r"[\w-]+", module)


def _quoted(tokens: Iterable[Token]) -> list[str]:
    """Names and paths in strings: `__all__`, a quoted type, the target of a mock, a data file."""
    contents = (token.text[1:-1] for token in tokens if token.kind in ("string", "text"))
    return [text for text in contents if re.fullmatch(r"[\w./-]+", text)]


def _joined_names(tokens: Collection[Token]) -> Iterator[tuple[str, str]]:
    """Each name, after the mark that makes it a member of what stands before it."""
    before = ""
    for token in tokens:
        if token.kind in ("name", "keyword"):
            joint = "." if token.text[0] == "@" else before
            yield joint if joint in (*_MEMBER_MARKS, "::") else "", token.text.lstrip("@#")
        before = token.text
    for text in _quoted(tokens):
        for first, *members in (identifiers(part) or [""] for part in text.split("/")):
            yield from [("", first), *((".", member) for member in members)]
