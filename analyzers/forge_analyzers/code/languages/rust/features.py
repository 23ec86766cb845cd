"""The Cargo features without which an item is not compiled."""

from tree_sitter import Node

from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.nodes import text_of
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.code.syntax.tree import tree_of


def features_of(text: str, language: Language, name: str | None) -> list[str]:
    """For the function or module of that name: its own, and those of what is around it."""
    try:
        parsed = tree_of(text, language)
    except Unparsed:
        return []
    code = parsed.source
    node: Node | None = (name and _item(parsed.root, name.split("::"), code)) or parsed.root
    attributes = []
    while node:
        attributes += [child for child in node.children if child.type == "inner_attribute_item"]
        before = node.prev_named_sibling
        while before and (before.type == "attribute_item" or before.is_extra):
            attributes.append(before)
            before = before.prev_named_sibling
        node = node.parent
    found = []
    for item in attributes:
        for attribute in (child for child in item.children if child.type == "attribute"):
            conditions = attribute.child_by_field_name("arguments")
            if conditions and text_of(attribute.children[0], code) == "cfg":
                found += [feature for needs in _needs(conditions, code) for feature in needs]
    return found


def _item(scope: Node, names: list[str], code: bytes) -> Node | None:
    """The names may begin with those of the modules that lead to this file."""
    items = {
        text_of(child.child_by_field_name("name"), code): child
        for child in scope.children
        if child.type in ("function_item", "mod_item")
    }
    for at, name in enumerate(names):
        if item := items.get(name):
            body, rest = item.child_by_field_name("body"), names[at + 1 :]
            if not rest:
                return item
            if body and (inner := _item(body, rest, code)):
                return inner
    return None


def _needs(conditions: Node, code: bytes) -> list[list[str]]:
    """For each condition between the brackets, the features that make it hold."""
    needs: list[list[str]] = []
    word = ""
    for node in conditions.named_children:
        if node.type == "identifier":
            word = text_of(node, code)
            needs.append([])
        elif word == "feature":
            needs[-1] = [text_of(node, code).strip('"')]
        elif word == "all":
            needs[-1] = [feature for inner in _needs(node, code) for feature in inner]
        elif word == "any":
            needs[-1] = min(_needs(node, code), key=len, default=[])
    return needs
