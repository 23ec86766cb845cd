"""Reading a node's text and lines, and the pieces from which a language reads its imports."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from forge_analyzers.code.syntax.outline import Import

if TYPE_CHECKING:
    from tree_sitter import Node

QUOTES = "\"'`"


def text_of(node: "Node | None", code: bytes) -> str:
    """Sliced from `code`, since `Node.text` would call the parser's read function again."""
    return code[node.start_byte : node.end_byte].decode(errors="ignore") if node else ""


def first_line(node: "Node") -> int:
    return node.start_point[0] + 1


def last_line(node: "Node") -> int:
    row, column = node.end_point
    return row + 1 if column else row  # a preprocessor line includes its line end


def field_text(node: "Node", name: str, code: bytes) -> str:
    return text_of(node.child_by_field_name(name), code).strip(QUOTES)


def words_of(node: "Node", code: bytes) -> list[str]:
    return text_of(node, code).replace(";", " ").split()


def member(path: str, separator: str, alias: str = "", exported: bool = False) -> Import:
    """`a.b.C` takes C from a.b; a lone `a` is the module itself."""
    module, _, name = path.rpartition(separator)
    alias = alias or ("" if name == "*" else name)
    return Import(module or name, name if module else "", alias, exported=exported)


def dotted_paths(node: "Node", code: bytes) -> Iterator[Import]:
    """The usual form: a keyword and a dotted path, whose end may be renamed, starred or a list."""
    written = " ".join(words_of(node, code)[1:]).removeprefix("static ").replace("=>", " as ")
    prefix, _, listed = written.rpartition("{")
    for item in listed.rstrip("} ").split(","):
        path, _, alias = item.partition(" as ")
        path = (prefix + path).replace(" ", "")
        starred = path.removesuffix("_") + "*" if path.endswith("._") else path
        yield member(starred, ".", alias.strip())
