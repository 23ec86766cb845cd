"""Text in, outline out, within limits that keep a hook from crashing or hanging.

Every file in `queries/` uses these captures:

    @function @method @class @interface @type @variable @module @suite @test
                a definition of that kind
    @extension  a "module" whose functions are methods
    @name @body the definition's parts, where its fields of those names will not do
    @owner      the type that a method is declared for
    @scope      code whose variables are locals
    @prefix     belongs to the definition that follows it: a decorator, `export`
    @base @bases  a type that the enclosing definition extends, or a list of them
    @import     handed to the language's reader in `imports.py`
    @comment    left out of `code` and `bare`
    @text       string contents, left out of `bare`
    @quoted     the same, for a literal that has no node for what is inside its quotes
"""

import os.path
import re
from collections import defaultdict
from functools import cache
from importlib import import_module
from time import thread_time

import tree_sitter
from tree_sitter import Node, Parser, Query, QueryCursor

from forge_analyzers.syntax.imports import read_imports
from forge_analyzers.syntax.languages import Language
from forge_analyzers.syntax.limits import check_limits
from forge_analyzers.syntax.outline import Outline, Unparsed
from forge_analyzers.syntax.symbols import DEFINITIONS, Match, read_symbols

MAX_SECONDS = 2.0  # of this thread's CPU time, so that a busy machine gets the same result

_CHUNK_BYTES = 8192
_OPENING_QUOTE = rb'[^"\'`]*+("""(?=.{3})|["\'`])'

# A blanked character becomes one space: its further UTF-8 bytes are marked, then deleted.
_MARK = b"\xff"
_BLANK = bytes(
    byte if byte == ord("\n") else _MARK[0] if 0x80 <= byte < 0xC0 else ord(" ")
    for byte in range(256)
)


def parse(text: str, language: Language) -> Outline:
    """The outline of `text`, as far as it is valid. Raises `Unparsed` past a limit."""
    source = text.encode(errors="replace")
    check_limits(source, language)
    grammar, query = _load(language)
    deadline = thread_time() + MAX_SECONDS
    definitions, nodes = _capture(query, _tree(source, grammar, deadline), deadline)

    blanks = source.translate(_BLANK)
    code = _overlay(source, blanks, [node.byte_range for node in nodes["comment"]])
    strings = [node.byte_range for node in nodes["text"]]
    strings += [_inside_quotes(source, node) for node in nodes["quoted"]]
    return Outline(
        read_symbols(definitions, nodes, code),
        read_imports(nodes["import"], code, language),
        _decode(code),
        _decode(_overlay(code, blanks, strings)),
    )


@cache
def _load(language: Language) -> tuple[tree_sitter.Language, Query]:
    module, function = language.grammar.split(".")
    grammar = tree_sitter.Language(getattr(import_module(module), function)())
    patterns = ""
    for name in language.queries.split():
        path = os.path.join(os.path.dirname(__file__), "queries", f"{name}.scm")
        with open(path, encoding="utf-8") as file:
            patterns += file.read()
    return grammar, Query(grammar, patterns)


def _tree(source: bytes, grammar: tree_sitter.Language, deadline: float) -> Node:
    # Kotlin's scanner spins for ever on an annotation with no line end after it, so the input
    # ends with one, even when it is cut short.
    lines = source if source.endswith(b"\n") else source + b"\n"
    last_words = iter([b"\n"])
    parsing = True  # a query's predicates read through the same function afterwards

    def read(offset: int, _point: object) -> bytes:
        if parsing and thread_time() >= deadline:
            return next(last_words, b"")
        return lines[offset : offset + _CHUNK_BYTES]

    tree = Parser(grammar).parse(read)
    parsing = False
    _check_time(deadline)
    return tree.root_node


def _capture(
    query: Query, root: Node, deadline: float
) -> tuple[list[Match], dict[str, list[Node]]]:
    """The matches that are definitions, and all other nodes by capture."""
    matches = QueryCursor(query).matches(root, progress_callback=lambda _: thread_time() > deadline)
    _check_time(deadline)
    definitions = []
    nodes: dict[str, list[Node]] = defaultdict(list)
    for pattern, captures in matches:
        for capture in captures:
            if capture in DEFINITIONS:
                definitions.append(Match(pattern, capture, captures[capture][0], captures))
            else:
                nodes[capture] += captures[capture]
    return definitions, nodes


def _check_time(deadline: float) -> None:
    if thread_time() >= deadline:
        raise Unparsed(f"took more than {MAX_SECONDS:g} s to parse")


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
