"""`using` directives."""

from collections.abc import Iterator

from tree_sitter import Node

from forge_analyzers.code.syntax.imports import Taken, field_text, member
from forge_analyzers.code.syntax.nodes import text_of


def read(node: Node, code: bytes) -> Iterator[Taken]:
    path = text_of(node.named_children[-1], code) if node.named_children else ""
    alias = field_text(node, "name", code)
    yield member(path, ".", alias) if alias else Taken(path, "*")
