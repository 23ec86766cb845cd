"""`#include`, and the names inside declarators."""

from collections.abc import Iterator

from tree_sitter import Node

from forge_analyzers.code.syntax.imports import Taken, field_text


def read_include(node: Node, code: bytes) -> Iterator[Taken]:
    yield Taken(field_text(node, "path", code).strip("<>"), "*")


def declared_name(node: Node) -> tuple[Node, bool]:
    """The name inside declarators, and whether it is a function's (`*f()`, not `(*f)()`)."""
    innermost = ""
    while inner := node.child_by_field_name("declarator") or _unlabelled_declarator(node):
        innermost, node = node.type, inner
    return node, innermost == "function_declarator"


def _unlabelled_declarator(node: Node) -> Node | None:
    if node.type in ("reference_declarator", "parenthesized_declarator") and node.named_children:
        return node.named_children[-1]
    return None
