"""`use` declarations."""

from collections.abc import Iterator

from tree_sitter import Node

from forge_analyzers.code.syntax.imports import Taken, field_text, member
from forge_analyzers.code.syntax.nodes import text_of


def read(node: Node, code: bytes) -> Iterator[Taken]:
    group = node.child_by_field_name("body")
    prefix = text_of(node.named_child(0), code) + "\\" if group else ""
    for clause in (group or node).named_children:
        if clause.type == "namespace_use_clause" and clause.named_children:
            path = prefix + text_of(clause.named_children[0], code)
            yield member(path.lstrip("\\"), "\\", field_text(clause, "alias", code))
