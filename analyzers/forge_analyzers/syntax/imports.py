"""What each language's import statements take, and from where."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from forge_analyzers.syntax.languages import Language
from forge_analyzers.syntax.nodes import first_line, last_line, text_of
from forge_analyzers.syntax.outline import Import

_QUOTES = "\"'`"


class _Taken(NamedTuple):
    module: str
    name: str = ""
    alias: str = ""
    exported: bool = False


def read_imports(statements: list[Node], code: bytes, language: Language) -> list[Import]:
    read = _READERS[language.name]
    return [
        Import(module, name, alias, first_line(node), last_line(node), exported)
        for node in sorted(statements, key=lambda node: node.start_byte)
        for module, name, alias, exported in read(node, code)
        if module
    ]


def _field(node: Node, name: str, code: bytes) -> str:
    return text_of(node.child_by_field_name(name), code).strip(_QUOTES)


def _words(node: Node, code: bytes) -> list[str]:
    return text_of(node, code).replace(";", " ").split()


def _member(path: str, separator: str, alias: str = "", exported: bool = False) -> _Taken:
    """`a.b.C` takes C from a.b; a lone `a` is the module itself."""
    module, _, name = path.rpartition(separator)
    alias = alias or ("" if name == "*" else name)
    return _Taken(module, name, alias, exported) if module else _Taken(name, "", alias, exported)


def _python(node: Node, code: bytes) -> Iterator[_Taken]:
    is_future = node.type == "future_import_statement"
    module = "__future__" if is_future else _field(node, "module_name", code)
    items = node.children_by_field_name("name")
    if not items:
        yield _Taken(module, "*")
    for item in items:
        name = _field(item, "name", code) or text_of(item, code)
        alias = _field(item, "alias", code) or name.partition(".")[0]
        yield _Taken(module, name, alias) if module else _Taken(name, "", alias)


def _javascript(node: Node, code: bytes) -> Iterator[_Taken]:
    if node.type == "call_expression":
        yield from _required(node, code)
        return
    module = _field(node, "source", code)
    exported = node.type == "export_statement"
    bindings = [binding for child in node.named_children for binding in _bindings(child, code)]
    for name, alias in bindings or [("*" if exported else "", "")]:
        yield _Taken(module, name, alias, exported)


def _bindings(node: Node, code: bytes) -> Iterator[tuple[str, str]]:
    """The (name, alias) pairs in a clause of an `import` or `export`."""
    if node.type == "identifier":
        yield "default", text_of(node, code)
    elif node.type in ("namespace_import", "namespace_export"):
        yield "", _words(node, code)[-1]
    elif node.type in ("import_specifier", "export_specifier"):
        name = _field(node, "name", code)
        yield name, _field(node, "alias", code) or name
    elif node.type in ("import_clause", "named_imports", "export_clause"):
        for child in node.named_children:
            yield from _bindings(child, code)


def _required(call: Node, code: bytes) -> Iterator[_Taken]:
    """`require("m")` or `import("m")`, with the names that its result is bound to."""
    module = _field(call, "arguments", code)[1:-1].partition(",")[0].strip().strip(_QUOTES)
    name, user = "", call.parent
    if user and user.type == "await_expression":
        user = user.parent
    elif user and user.type == "member_expression" and _field(call, "function", code) == "require":
        name, user = _field(user, "property", code), user.parent
    target = (
        user.child_by_field_name("name") if user and user.type == "variable_declarator" else None
    )
    if target and target.type == "object_pattern" and target.named_children and not name:
        for item in target.named_children:
            if item.type == "rest_pattern":
                yield _Taken(module, "", text_of(item, code).lstrip(". "))
            elif item.type != "comment":
                key, _, alias = text_of(item, code).partition("=")[0].partition(":")
                key, alias = key.strip(), alias.strip()
                yield _Taken(module, key, alias if alias.isidentifier() else key)
    else:
        alias = text_of(target, code) if target and target.type == "identifier" else ""
        exported = bool(user and _field(user, "left", code) == "module.exports")
        yield _Taken(module, name or ("*" if exported else ""), alias, exported)


def _typescript(node: Node, code: bytes) -> Iterator[_Taken]:
    if node.type == "import_require_clause":
        yield _Taken(_field(node, "source", code), "", text_of(node.child(0), code))
    else:
        yield from _javascript(node, code)


def _go(node: Node, code: bytes) -> Iterator[_Taken]:
    module, alias = _field(node, "path", code), _field(node, "name", code)
    if alias in (".", "_"):
        yield _Taken(module, "*" if alias == "." else "")
    else:
        unversioned = re.sub(r"[/.]v\d+$", "", module)
        yield _Taken(module, "", alias or unversioned.rpartition("/")[2])


def _rust(node: Node, code: bytes) -> Iterator[_Taken]:
    exported = text_of(node, code).startswith("pub")
    if node.type == "extern_crate_declaration":
        yield _member(_field(node, "name", code), "::", _field(node, "alias", code), exported)
    pending = [("", tree) for tree in node.children_by_field_name("argument")]
    while pending:
        prefix, tree = pending.pop()
        if tree.type == "scoped_use_list":
            prefix += _field(tree, "path", code) + "::"
            pending += [(prefix, items) for items in tree.children_by_field_name("list")]
        elif tree.type == "use_list":
            pending += [(prefix, item) for item in tree.named_children[::-1] if not item.is_extra]
        else:
            path = (
                _field(tree, "path", code) if tree.type == "use_as_clause" else text_of(tree, code)
            )
            path = (prefix + path).removesuffix("::self")
            yield _member(path, "::", _field(tree, "alias", code), exported)


def _jvm(node: Node, code: bytes) -> Iterator[_Taken]:
    path, _, alias = " ".join(_words(node, code)[1:]).removeprefix("static ").partition(" as ")
    yield _member(path.replace(" ", ""), ".", alias)


def _include(node: Node, code: bytes) -> Iterator[_Taken]:
    yield _Taken(_field(node, "path", code).strip("<>"), "*")


def _csharp(node: Node, code: bytes) -> Iterator[_Taken]:
    path = text_of(node.named_children[-1], code) if node.named_children else ""
    alias = _field(node, "name", code)
    yield _member(path, ".", alias) if alias else _Taken(path, "*")


def _ruby(node: Node, code: bytes) -> Iterator[_Taken]:
    path = _field(node, "arguments", code).strip("() " + _QUOTES)
    relative = _field(node, "method", code) == "require_relative" and not path.startswith(".")
    yield _Taken(f"./{path}" if relative else path, "*")


def _php(node: Node, code: bytes) -> Iterator[_Taken]:
    group = node.child_by_field_name("body")
    prefix = text_of(node.named_child(0), code) + "\\" if group else ""
    for clause in (group or node).named_children:
        if clause.type == "namespace_use_clause" and clause.named_children:
            path = prefix + text_of(clause.named_children[0], code)
            yield _member(path.lstrip("\\"), "\\", _field(clause, "alias", code))


def _swift(node: Node, code: bytes) -> Iterator[_Taken]:
    words = _words(node, code)
    if words[-2:-1] == ["import"]:
        yield _Taken(words[-1], "*", "", "@_exported" in words)
    elif words:  # `import struct Module.Name`
        yield _member(words[-1], ".")


def _bash(node: Node, code: bytes) -> Iterator[_Taken]:
    yield _Taken(_field(node, "argument", code).replace('"', ""), "*")


_READERS: dict[str, Callable[[Node, bytes], Iterator[_Taken]]] = {
    "python": _python,
    "javascript": _javascript,
    "typescript": _typescript,
    "go": _go,
    "rust": _rust,
    "java": _jvm,
    "kotlin": _jvm,
    "c": _include,
    "cpp": _include,
    "csharp": _csharp,
    "ruby": _ruby,
    "php": _php,
    "swift": _swift,
    "bash": _bash,
}
