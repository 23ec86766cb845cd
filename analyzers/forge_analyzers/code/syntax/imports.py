"""What import statements take, and the pieces from which a language builds its own reader."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from forge_analyzers.code.syntax.language import Language, load
from forge_analyzers.code.syntax.nodes import first_line, last_line, text_of
from forge_analyzers.code.syntax.outline import Import

QUOTES = "\"'`"


class Taken(NamedTuple):
    """An `Import` without its lines. With no module, it hands on one of the file's own names."""

    module: str
    name: str = ""
    alias: str = ""
    exported: bool = False
    inline: bool = False


def read_imports(statements: list[Node], code: bytes, language: Language) -> list[Import]:
    read = load(language.import_reader) if language.import_reader else dotted_paths
    return [
        Import(module, name, alias, first_line(node), last_line(node), exported, inline)
        for node in sorted(statements, key=lambda node: node.start_byte)
        for module, name, alias, exported, inline in read(node, code)
        if module or exported
    ]


def field_text(node: Node, name: str, code: bytes) -> str:
    return text_of(node.child_by_field_name(name), code).strip(QUOTES)


def words_of(node: Node, code: bytes) -> list[str]:
    return text_of(node, code).replace(";", " ").split()


def member(path: str, separator: str, alias: str = "", exported: bool = False) -> Taken:
    """`a.b.C` takes C from a.b; a lone `a` is the module itself."""
    module, _, name = path.rpartition(separator)
    alias = alias or ("" if name == "*" else name)
    return Taken(module, name, alias, exported) if module else Taken(name, "", alias, exported)


def dotted_paths(node: Node, code: bytes) -> Iterator[Taken]:
    """The usual form: a keyword and a dotted path, whose end may be renamed, starred or a list."""
    written = " ".join(words_of(node, code)[1:]).removeprefix("static ").replace("=>", " as ")
    prefix, _, listed = written.rpartition("{")
    for item in listed.rstrip("} ").split(","):
        path, _, alias = item.partition(" as ")
        path = (prefix + path).replace(" ", "")
        starred = path.removesuffix("_") + "*" if path.endswith("._") else path
        yield member(starred, ".", alias.strip())
