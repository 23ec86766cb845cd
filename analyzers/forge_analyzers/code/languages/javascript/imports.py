"""ES modules and CommonJS."""

from collections.abc import Iterator

from tree_sitter import Node

from forge_analyzers.code.syntax.imports import QUOTES, Taken, field_text, words_of
from forge_analyzers.code.syntax.nodes import text_of


def read(node: Node, code: bytes) -> Iterator[Taken]:
    if node.type == "call_expression":
        yield from _required(node, code)
    elif node.type == "import_require_clause":
        yield Taken(field_text(node, "source", code), "", text_of(node.child(0), code))
    elif node.type == "expression_statement":
        yield from _assigned_exports(node.children[0], code)
    else:
        module, exported = field_text(node, "source", code), node.type == "export_statement"
        bindings = [pair for child in node.named_children for pair in _bindings(child, code)]
        for name, alias in bindings or [("*" if exported and module else "", "")]:
            # A bare `import "x"` is there for what loading it does.
            yield Taken(module, name, alias, exported, inline=not (alias or exported))


def _assigned_exports(assignment: Node, code: bytes) -> Iterator[Taken]:
    """`module.exports = a`, `module.exports = { a, b }` or `exports.a = a`."""
    target, value = field_text(assignment, "left", code), assignment.children[-1]
    items = value.named_children if value.type == "object" else [value]
    names = [text_of(item, code) for item in items if item.type != "comment"]
    whole = target == "module.exports" and all(name.isidentifier() for name in names)
    if whole or names == [target.rpartition(".")[2]]:
        yield from (Taken("", name, name, exported=True) for name in names)


def _bindings(node: Node, code: bytes) -> Iterator[tuple[str, str]]:
    """The (name, alias) pairs in a clause of an `import` or `export`."""
    if node.type == "identifier":
        yield "default", text_of(node, code)
    elif node.type in ("namespace_import", "namespace_export"):
        yield "", words_of(node, code)[-1]
    elif node.type in ("import_specifier", "export_specifier"):
        name = field_text(node, "name", code)
        yield name, field_text(node, "alias", code) or name
    elif node.type in ("import_clause", "named_imports", "export_clause"):
        for child in node.named_children:
            yield from _bindings(child, code)


def _required(call: Node, code: bytes) -> Iterator[Taken]:
    """`require("m")` or `import("m")`, with the names that its result is bound to."""
    module = field_text(call, "arguments", code)[1:-1].partition(",")[0].strip().strip(QUOTES)
    name, user = "", call.parent
    is_require = field_text(call, "function", code) == "require"
    if user and user.type == "await_expression":
        user = user.parent
    elif user and user.type == "member_expression" and is_require:
        name, user = field_text(user, "property", code), user.parent
    declares = user is not None and user.type == "variable_declarator"
    target = user.child_by_field_name("name") if user and declares else None
    inline = not (user and declares and _is_all_of_a_top_statement(user))
    if target and target.type == "object_pattern" and target.named_children and not name:
        for item in target.named_children:
            if item.type == "rest_pattern":
                yield Taken(module, "", text_of(item, code).lstrip(". "), inline=inline)
            elif item.type != "comment":
                key, _, alias = text_of(item, code).partition("=")[0].partition(":")
                key, alias = key.strip(), alias.strip()
                yield Taken(module, key, alias if alias.isidentifier() else key, inline=inline)
    elif user and field_text(user, "left", code) == "module.exports":
        yield Taken(module, name or "*", "", exported=True, inline=True)
    else:
        alias = text_of(target, code) if target and target.type == "identifier" else ""
        yield Taken(module, name, alias, inline=inline or not alias)


def _is_all_of_a_top_statement(declarator: Node) -> bool:
    statement = declarator.parent
    if statement is None or statement.named_child_count > 1:
        return False
    return statement.parent is not None and statement.parent.type == "program"
