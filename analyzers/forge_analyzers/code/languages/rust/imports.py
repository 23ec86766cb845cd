"""`use` trees and `extern crate`."""

from collections.abc import Iterator

from tree_sitter import Node

from forge_analyzers.code.syntax.imports import Taken, field_text, member
from forge_analyzers.code.syntax.nodes import text_of


def read(node: Node, code: bytes) -> Iterator[Taken]:
    exported = text_of(node, code).startswith("pub")
    if node.type == "extern_crate_declaration":
        yield member(
            field_text(node, "name", code), "::", field_text(node, "alias", code), exported
        )
    pending = [("", tree) for tree in node.children_by_field_name("argument")]
    while pending:
        prefix, tree = pending.pop()
        if tree.type == "scoped_use_list":
            prefix += field_text(tree, "path", code) + "::"
            pending += [(prefix, items) for items in tree.children_by_field_name("list")]
        elif tree.type == "use_list":
            pending += [(prefix, item) for item in tree.named_children[::-1] if not item.is_extra]
        else:
            path = (
                field_text(tree, "path", code)
                if tree.type == "use_as_clause"
                else text_of(tree, code)
            )
            path = (prefix + path).removesuffix("::self")
            yield member(path, "::", field_text(tree, "alias", code), exported)
