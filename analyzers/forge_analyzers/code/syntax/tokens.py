"""A tree's tokens, and the calls and assertions that they spell.

The tokens are the tree's leaves, with a string's interpolated code among them.
"""

import re
import sys
from bisect import bisect_left
from collections.abc import Iterator
from zlib import crc32

from tree_sitter import Node

from forge_analyzers.base.text import words_and_marks
from forge_analyzers.code.syntax.constructs import (
    GROUPING,
    Assertion,
    Call,
    Code,
    Span,
    Token,
    TokenKind,
    is_literal,
)
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.nodes import first_line, last_line

_OPENING = re.compile(r"""([\w@$#]{0,4}+)("{3}(?=.{3})|'{3}(?=.{3})|["'`])""", re.DOTALL)
_ESCAPED_QUOTE = re.compile(r"""\\(["'])""")
_CLOSERS = {")": "(", "]": "[", "}": "{"}
_DEPTH_SHIFT = 32
# Grammars give these a named node, as they do to names.
_CONSTANTS = ("true", "false", "True", "False", "null", "nil", "None", "undefined", "this", "self")

_MAX_ARGUMENTS = 20
MAX_TOKENS = 120  # in one field of a record
_MAX_LINKS = 24  # tokens of a chain; the last ones say what is called
_JOINTS = (".", "::", "->", "?.", "?->", "&.", "\\")
_NOT_IN_A_NAME = ("new", "await", "try", "$", "?", "!!")


class TokenList:
    """The tokens of some parts of a tree, in order, and the way from a node to its own."""

    def __init__(self, source: bytes, language: Language, nodes: dict[str, list[Node]]) -> None:
        self._source, self._language = source, language
        self._comments = {node.id for node in nodes["comment"]}
        self._strings = {node.id for node in nodes["string"]}
        self._groupings = {node.id for node in nodes["grouping"]}
        self._holes = sorted(nodes["interpolation"], key=lambda node: node.start_byte)
        self._starts: list[int] = []  # in bytes
        self._closing: dict[int, int] | None = None
        self.tokens: list[Token] = []
        self.texts: list[str] = []

    def read(self, root: Node, spans: list[Span]) -> None:
        """Adds those on the spans of bytes, which are in order, in one walk of the tree."""
        later = iter([*spans, (sys.maxsize, sys.maxsize)])
        start, end = next(later)
        pending: list[tuple[Node | tuple[int, Token], int]] = [(root, 0)]
        while pending:
            item, place = pending.pop()
            first, last = (item[0], item[0] + 1) if isinstance(item, tuple) else item.byte_range
            while first >= end:
                start, end = next(later)
            if last <= start:
                continue
            if isinstance(item, tuple):
                self._add(*item)
                continue
            if first == last or item.id in self._comments:
                continue
            depth = (place >> _DEPTH_SHIFT) + 1 << _DEPTH_SHIFT
            if item.id in self._strings:
                pending += [(piece, depth) for piece in self._pieces(item, depth)][::-1]
            elif item.id in self._groupings:
                inner = reversed(item.children)
                pending += [(child, place if child.is_named else GROUPING) for child in inner]
            elif children := item.children:
                inside = depth | item.kind_id << 16
                pending += [(child, inside) for child in reversed(children)]
            elif first >= start and (text := self._text(first, last).strip()):
                line = item.start_point[0] + 1
                form = place if place == GROUPING else place | item.kind_id
                self._add(first, Token(text, _kind(item, text), line, form))

    def indexes(self, start: int, end: int) -> range:
        """Of the tokens between two offsets."""
        return range(bisect_left(self._starts, start), bisect_left(self._starts, end))

    def starts_at(self, node: Node) -> bool:
        """Whether the node's first token was read."""
        own = self.indexes(*node.byte_range)
        return bool(own) and self.tokens[own.start].line == node.start_point[0] + 1

    def after(self, index: int) -> int:
        """The index that follows a token, or the whole group if the token opens a bracket."""
        if self._closing is None:
            self._closing = self._match_brackets()
        return self._closing.get(index, index) + 1

    def items(self, indexes: range, most: int) -> tuple[Code, ...]:
        """What stands between the commas that are outside all brackets."""
        items: list[Code] = []
        start = index = indexes.start
        while start < indexes.stop and len(items) < most:
            if index >= indexes.stop or self.texts[index] == ",":
                stop = min(index, indexes.stop, start + MAX_TOKENS)
                items.append(tuple(self.texts[start:stop]))
                start = index = index + 1
            else:
                index = self.after(index)
        return tuple(items)

    def _add(self, offset: int, token: Token) -> None:
        self._starts.append(offset)
        self.tokens.append(token)
        self.texts.append(token.text)

    def _text(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def _match_brackets(self) -> dict[int, int]:
        closing, opened = {}, []
        for index, text in enumerate(self.texts):
            if text in ("(", "[", "{", "${", "#{", "$(", "\\("):
                opened.append(index)
            elif text in _CLOSERS and opened and self.texts[opened[-1]][-1] == _CLOSERS[text]:
                closing[opened.pop()] = index
        return closing

    def _pieces(self, string: Node, depth: int) -> Iterator[Node | tuple[int, Token]]:
        """Its text, a line at a time and each with its offset, and the nodes of its holes."""
        position, end = string.byte_range
        written = self._text(position, end)
        opening = _OPENING.match(written)
        prefix, quote = opening.groups() if opening else ("", "")
        holes = self._holes_in(position, end)
        plain = not (holes or prefix or "\n" in written) and quote in ("'", '"')
        kind: TokenKind = "string" if plain else "text"
        style = quote.replace("'", '"') if self._language.syntax.quotes_are_style else quote
        form = depth | crc32(f"{prefix}{style}".encode())
        line, pattern = string.start_point[0] + 1, self._language.syntax.names_in_strings
        position += len(f"{prefix}{quote}".encode())
        for hole in (*holes, None):
            stop = hole.start_byte if hole else end
            text = self._text(position, stop)
            if hole is None and quote:
                text = text.rpartition(quote)[0]
            for number, piece in enumerate(text.split("\n"), line):
                content = _ESCAPED_QUOTE.sub(r"\1", piece) if "\\" in piece else piece
                yield min(position, stop - 1), Token(f'"{content}"', kind, number, form)
                for name in re.findall(pattern, piece) if pattern else ():
                    yield min(position, stop - 1), Token(name, "name", number, form)
                position += len(piece.encode()) + 1
            if hole:
                yield hole
                position, line = hole.end_byte, hole.end_point[0] + 1

    def _holes_in(self, start: int, end: int) -> list[Node]:
        """Only the outermost, as a hole may hold another string."""
        holes: list[Node] = []
        index = bisect_left(self._holes, start + 1, key=lambda node: node.start_byte)
        while index < len(self._holes) and self._holes[index].start_byte < end:
            if not holes or self._holes[index].start_byte >= holes[-1].end_byte:
                holes.append(self._holes[index])
            index += 1
        return holes


def unparsed_tokens(text: str, line: int) -> list[Token]:
    """For a line that no grammar has read. Any edit to it counts as a change of meaning."""
    form = crc32(text.encode(errors="replace"))
    words = words_and_marks(text.replace('"', "'"))
    return [Token(word, "name" if word.isidentifier() else "mark", line, form) for word in words]


def _kind(leaf: Node, text: str) -> TokenKind:
    if text[0].isdigit():
        return "number"
    if not (text[0].isalpha() or text.lstrip("$@#").isidentifier()):
        return "mark"
    return "keyword" if not leaf.is_named or text in _CONSTANTS else "name"


def read_call(tokens: TokenList, node: Node, parts: dict[str, list[Node]]) -> Call:
    own = tokens.indexes(*node.byte_range)
    given = parts.get("call.arguments") or node.children_by_field_name("arguments")
    if given:
        listed = tokens.indexes(given[0].start_byte, given[-1].end_byte)
    else:
        first = own.start + (tokens.texts[own.start] in _NOT_IN_A_NAME)
        listed = range(min(_end_of_name(tokens, first + 1), own.stop), own.stop)
    callee = _callee(tokens, range(own.start, listed.start))
    bracketed = listed and tokens.texts[listed.start] in ("(", "[")
    if bracketed and tokens.after(listed.start) == listed.stop:
        listed = listed[1:-1]
    return Call(callee, tokens.items(listed, _MAX_ARGUMENTS), first_line(node), last_line(node))


def read_assertions(
    tokens: TokenList, language: Language, calls: list[tuple[Node, Call]], others: list[Node]
) -> list[Assertion]:
    """Only the outermost, each with the rest of its chain, as in `expect(a).to.be.true`."""
    nodes = others + [node for node, call in calls if call.callee in language.tests.assertions]
    assertions, done = [], 0
    for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
        own = tokens.indexes(*node.byte_range)
        if own.start >= done:
            done = _end_of_chain(tokens, own.stop)
            code = tuple(text for text in tokens.texts[own.start : done] if text != ";")
            end = tokens.tokens[done - 1].line
            assertions.append(Assertion(code[:MAX_TOKENS], first_line(node), end))
    return assertions


def _end_of_name(tokens: TokenList, index: int) -> int:
    """From the token after a name, to the one after its members. A last call is no part of it."""
    texts = tokens.texts
    while index < len(texts) - 1:
        following = tokens.after(index)
        if texts[index] in _JOINTS:
            index += 2
        elif following > index + 1 and following < len(texts) and texts[following] in _JOINTS:
            index = following
        else:
            break
    return index


def _end_of_chain(tokens: TokenList, index: int) -> int:
    texts = tokens.texts
    while index < len(texts) - 1 and texts[index] in _JOINTS:
        index += 2
        if index < len(texts) and texts[index] == "(":
            index = tokens.after(index)
    return index


def _callee(tokens: TokenList, indexes: range) -> str:
    links: list[str] = []
    index, generics = indexes.start, 0
    while index < indexes.stop:
        text, following = tokens.texts[index], tokens.after(index)
        if text in ("<", ">", ">>"):
            generics += 1 if text == "<" else -len(text)
        elif generics > 0 or text in _NOT_IN_A_NAME:
            pass
        elif following > index + 1:
            links.append(text + tokens.texts[following - 1])
        elif text in _JOINTS:
            links.append(".")
        else:
            links.append('""' if is_literal(text) else text)
        index = following
    return "".join(links[-_MAX_LINKS:]).strip(".")
