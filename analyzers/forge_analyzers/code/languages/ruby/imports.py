"""`require` and its kin."""

from collections.abc import Iterator

from tree_sitter import Node

from forge_analyzers.code.syntax.imports import QUOTES, Taken, field_text


def read(node: Node, code: bytes) -> Iterator[Taken]:
    path = field_text(node, "arguments", code).strip("() " + QUOTES)
    relative = field_text(node, "method", code) == "require_relative" and not path.startswith(".")
    yield Taken(f"./{path}" if relative else path, "*")
