"""`import` declarations."""

from collections.abc import Iterator

from tree_sitter import Node

from forge_analyzers.code.syntax.imports import Taken, member, words_of


def read(node: Node, code: bytes) -> Iterator[Taken]:
    words = words_of(node, code)
    if words[-2:-1] == ["import"]:
        yield Taken(words[-1], "*", "", "@_exported" in words)
    elif words:  # `import struct Module.Name`
        yield member(words[-1], ".")
