"""`source` and `.`"""

from collections.abc import Iterator

from tree_sitter import Node

from forge_analyzers.code.syntax.imports import Taken, field_text


def read(node: Node, code: bytes) -> Iterator[Taken]:
    yield Taken(field_text(node, "argument", code).replace('"', ""), "*")
