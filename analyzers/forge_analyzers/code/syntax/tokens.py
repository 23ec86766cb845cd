"""The tokenizer: a tree's leaves, with a string's interpolated code among them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from zlib import crc32

from tree_sitter import Node

from forge_analyzers.base.text import words_and_marks
from forge_analyzers.code.syntax.constructs import GROUPING, Token, TokenKind
from forge_analyzers.code.syntax.language import Language

_OPENING = re.compile(r"""([\w@$#]{0,4}+)("{3}(?=.{3})|'{3}(?=.{3})|["'`])""", re.DOTALL)
_ESCAPED_QUOTE = re.compile(r"""\\(["'])""")
_CLOSERS = {")": "(", "]": "[", "}": "{"}
_DEPTH_SHIFT = 32
# Grammars give these a named node, as they do to names.
_CONSTANTS = ("true", "false", "True", "False", "null", "nil", "None", "undefined", "this", "self")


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

    def read(self, root: Node, start: int, end: int) -> None:
        """Adds those between two offsets, which lie after all that were read before."""
        pending: list[tuple[Node | tuple[int, Token], int]] = [(root, 0)]
        while pending:
            item, place = pending.pop()
            if isinstance(item, tuple):
                if start <= item[0] < end:
                    self._add(*item)
                continue
            first, last = item.byte_range
            if last <= start or first >= end or first == last or item.id in self._comments:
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
        style = quote.replace("'", '"') if self._language.quotes_are_style else quote
        form = depth | crc32(f"{prefix}{style}".encode())
        line, pattern = string.start_point[0] + 1, self._language.names_in_strings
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
    return [
        Token(word, "name", line, form) if word.isidentifier() else Token(word, "mark", line, form)
        for word in words_and_marks(text.replace('"', "'"))
    ]


def _kind(leaf: Node, text: str) -> TokenKind:
    if text[0].isdigit():
        return "number"
    if not (text[0].isalpha() or text.lstrip("$@#").isidentifier()):
        return "mark"
    return "keyword" if not leaf.is_named or text in _CONSTANTS else "name"
