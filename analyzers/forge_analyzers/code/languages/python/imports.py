"""`import` and `from ... import`."""

from collections.abc import Iterator

from tree_sitter import Node

from forge_analyzers.code.syntax.imports import Taken, field_text
from forge_analyzers.code.syntax.nodes import text_of


def read(node: Node, code: bytes) -> Iterator[Taken]:
    is_future = node.type == "future_import_statement"
    module = "__future__" if is_future else field_text(node, "module_name", code)
    items = node.children_by_field_name("name")
    if not items:
        yield Taken(module, "*")
    for item in items:
        name = field_text(item, "name", code) or text_of(item, code)
        alias = field_text(item, "alias", code) or name.partition(".")[0]
        yield Taken(module, name, alias) if module else Taken(name, "", alias)
