"""Text in, outline out. The `;; outline` section of a language's query has these captures:

@function @method @class @interface @type @variable @module @extension @suite @test
              a definition of that kind; where two patterns match a node, the first wins
@name @body   the definition's parts, where its fields of those names will not do
@title        in place of @name, a test's title that is a name and no string
@declarer     the call that declares a titled test, such as `it.skip`
@owner        the type that a method is declared for
@scope        code whose variables are locals
@annotation   a decorator or attribute, in the definition or just before it
@prefix       anything else that belongs to the definition that follows it, such as `export`
@base @bases  a type that the enclosing definition extends, or a list of them
@import       handed to the language's import reader
@package      the name of the package that the file belongs to
@comment      left out of `code` and `bare`
@text         string contents, left out of `bare`
@quoted       the same, for a literal that has no node for what is inside its quotes
"""

import re
from collections import defaultdict

from tree_sitter import Node

from forge_analyzers.code.syntax.imports import read_imports
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.nodes import text_of
from forge_analyzers.code.syntax.outline import Outline
from forge_analyzers.code.syntax.symbols import DEFINITIONS, Match, SymbolReader
from forge_analyzers.code.syntax.tree import matches_in, tree_of

_OPENING_QUOTE = rb'[^"\'`]*+("""(?=.{3})|["\'`])'

# A blanked character becomes one space: its further UTF-8 bytes are marked, then deleted.
_MARK = b"\xff"
_BLANK = bytes.maketrans(
    bytes(byte for byte in range(256) if byte != ord("\n")),
    b" " * 0x7F + _MARK * 0x40 + b" " * 0x40,
)


def read_outline(text: str, language: Language) -> Outline:
    """As far as the text is valid. Raises `Unparsed` past a limit."""
    source, _, root, unread = tree_of(text, language)
    definitions = []
    nodes: dict[str, list[Node]] = defaultdict(list)
    for pattern, captures in matches_in(root, language, "outline"):
        for capture in captures:
            if capture in DEFINITIONS:
                definitions.append(Match(pattern, capture, captures[capture][0], captures))
            else:
                nodes[capture] += captures[capture]

    blanks = source.translate(_BLANK)
    code = _overlay(source, blanks, [node.byte_range for node in nodes["comment"]])
    strings = [node.byte_range for node in nodes["text"]]
    strings += [_inside_quotes(source, node) for node in nodes["quoted"]]
    bare = _overlay(code, blanks, strings)
    imports = read_imports(nodes["import"], code, language)
    return Outline(
        SymbolReader(language, nodes, code, bare).read(definitions),
        [entry for entry in imports if entry.module],
        _decode(code),
        _decode(bare),
        [entry for entry in imports if not entry.module],
        ".".join(text_of(node, code) for node in nodes["package"]),
        unread,
    )


def _inside_quotes(source: bytes, literal: Node) -> tuple[int, int]:
    start, end = literal.byte_range
    opening = re.compile(_OPENING_QUOTE, re.DOTALL).match(source, start, end)
    if not opening:
        return start, start
    return opening.end(), source.rfind(opening[1], start, end)


def _overlay(source: bytes, blanks: bytes, spans: list[tuple[int, int]]) -> bytes:
    result = bytearray(source)
    for start, end in spans:
        result[start:end] = blanks[start:end]
    return bytes(result)


def _decode(source: bytes) -> str:
    return source.replace(_MARK, b"").decode(errors="replace")
