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
from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple, cast, get_args

from tree_sitter import Node

from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.nodes import first_line, last_line, text_of
from forge_analyzers.code.syntax.outline import (
    TITLED,
    Annotation,
    Import,
    Outline,
    Symbol,
    SymbolKind,
    annotation_from,
)
from forge_analyzers.code.syntax.tree import matches_in, tree_of

_OPENING_QUOTE = rb'[^"\'`]*+("""(?=.{3})|["\'`])'

# A blanked character becomes one space: its further UTF-8 bytes are marked, then deleted.
_MARK = b"\xff"
_BLANK = bytes.maketrans(
    bytes(byte for byte in range(256) if byte != ord("\n")),
    b" " * 0x7F + _MARK * 0x40 + b" " * 0x40,
)

_DEFINITIONS = frozenset({*get_args(SymbolKind), "scope"})

_HAS_LOCALS = ("function", "method", "scope", *TITLED)
_HAS_METHODS = ("class", "interface", "extension")
_NOT_OWNERS = ("module", "exports", "prototype", "this")
_MAX_HEADING_BYTES = 200
_NAME = r"[~#]?[\w$]+"
_BRACKET = r"([<\[(]|(?<![-=])>|[\])])"
_SPACE = re.compile(rb"[\s\xff]*")
_WORD = re.compile(rb"\w+")


def read_outline(text: str, language: Language) -> Outline:
    """As far as the text is valid. Raises `Unparsed` past a limit."""
    source, _, root, unread = tree_of(text, language)
    definitions = []
    nodes: dict[str, list[Node]] = defaultdict(list)
    for pattern, captures in matches_in(root, language, "outline"):
        for capture in captures:
            if capture in _DEFINITIONS:
                definitions.append(_Match(pattern, capture, captures[capture][0], captures))
            else:
                nodes[capture] += captures[capture]

    blanks = source.translate(_BLANK)
    code = _overlay(source, blanks, [node.byte_range for node in nodes["comment"]])
    strings = [node.byte_range for node in nodes["text"]]
    strings += [_inside_quotes(source, node) for node in nodes["quoted"]]
    bare = _overlay(code, blanks, strings)
    imports = _read_imports(nodes["import"], code, language)
    return Outline(
        _SymbolReader(language, nodes, code, bare).read(definitions),
        [entry for entry in imports if entry.module],
        _decode(code),
        _decode(bare),
        [entry for entry in imports if not entry.module],
        ".".join(text_of(node, code) for node in nodes["package"]),
        unread,
    )


def _read_imports(statements: list[Node], code: bytes, language: Language) -> list[Import]:
    read = language.syntax.import_reader
    return [
        entry._replace(start=first_line(node), end=last_line(node))
        for node in sorted(statements, key=_start)
        for entry in read(node, code)
        if entry.module or entry.exported
    ]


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


class _Match(NamedTuple):
    pattern: int
    capture: str
    node: Node
    parts: dict[str, list[Node]]

    def part(self, name: str) -> Node | None:
        captured = self.parts.get(name)
        return captured[0] if captured else self.node.child_by_field_name(name)


class _Enclosing(NamedTuple):
    end: int  # in bytes
    symbol: int
    capture: str


class _SymbolReader:
    def __init__(
        self, language: Language, nodes: dict[str, list[Node]], code: bytes, bare: bytes
    ) -> None:
        self._nodes, self._code, self._bare = nodes, code, bare
        self._declared_name = language.syntax.declared_name
        self._annotations = sorted(nodes["annotation"], key=_start)
        self._prefixes = self._first_prefixes(nodes["prefix"] + nodes["annotation"])
        self._symbols: list[Symbol] = []

    def read(self, matches: list[_Match]) -> list[Symbol]:
        listed = [base for bases in self._nodes["bases"] for base in bases.named_children]
        matches = matches + [_Match(0, "base", base, {}) for base in self._nodes["base"] + listed]
        matches.sort(key=lambda match: (match.node.start_byte, -match.node.end_byte, match.pattern))
        stack = [_Enclosing(len(self._code) + 2, -1, "module")]
        seen = set()
        for match in matches:
            while stack[-1].end <= match.node.start_byte:
                stack.pop()
            outer = stack[-1]
            if match.capture == "variable" and outer.capture in _HAS_LOCALS:
                continue
            if match.capture == outer.capture == "variable":  # `int a, b` declares siblings
                outer = next(entry for entry in reversed(stack) if entry.capture != "variable")
            if match.capture == "base":
                self._add_base(outer, text_of(match.node, self._code))
            elif match.node.id not in seen:
                seen.add(match.node.id)
                stack.append(self._enter(match, outer))
        return self._symbols

    def _enter(self, match: _Match, outer: _Enclosing) -> _Enclosing:
        symbol = None if match.capture == "scope" else self._symbol(match, outer)
        if symbol is None:
            return _Enclosing(match.node.end_byte, outer.symbol, "scope")
        self._symbols.append(symbol)
        return _Enclosing(match.node.end_byte, len(self._symbols) - 1, match.capture)

    def _first_prefixes(self, prefixes: list[Node]) -> dict[int, Node]:
        """For the byte that follows each run of prefixes, the first of the run."""
        firsts: dict[int, Node] = {}
        for prefix in sorted(prefixes, key=_start):
            if gap := _SPACE.match(self._code, prefix.end_byte):
                firsts[gap.end()] = firsts.get(prefix.start_byte, prefix)
        return firsts

    def _add_base(self, outer: _Enclosing, written: str) -> None:
        if outer.capture in _HAS_METHODS and (path := _path(written)):
            symbol = self._symbols[outer.symbol]
            self._symbols[outer.symbol] = symbol._replace(bases=(*symbol.bases, path[-1]))

    def _symbol(self, match: _Match, outer: _Enclosing) -> Symbol | None:
        kind = match.capture
        named = match.part("title") or match.part("name") or match.node
        if kind in TITLED:
            path = [text_of(named, self._code) if "title" in match.parts else self._title(named)]
        else:
            if self._declared_name:
                named, is_function = self._declared_name(named)
                kind = "function" if is_function and kind == "variable" else kind
            path = self._written_path(match, named)
        if not path:
            return None
        if kind == "function" and (len(path) > 1 or outer.capture in _HAS_METHODS):
            kind = "method"

        line = first_line(named)
        end = max(line, last_line(match.node))
        body_line = line if kind == "variable" else end
        if body := match.part("body"):
            if "body" in match.parts:  # a function or class used as a value
                if path[-1] in ("exports", "default"):
                    path[-1] = text_of(body.child_by_field_name("name"), self._code) or path[-1]
                body = body.child_by_field_name("body") or body
            body_line = first_line(body)

        first = self._prefixes.get(match.node.start_byte, match.node)
        parent = self._symbols[outer.symbol] if outer.symbol >= 0 else None
        heading, annotations = self._before_name(first.start_byte, named.start_byte)
        annotations += [self._annotation(node) for node in match.parts.get("declarer", ())]
        return Symbol(
            path[-1],
            _qualify(".".join(path), kind, parent),
            cast(SymbolKind, kind),
            first_line(first),
            end,
            line,
            body_line,
            outer.symbol,
            heading=() if kind in TITLED else heading,
            annotations=tuple(annotations),
        )

    def _before_name(self, start: int, end: int) -> tuple[tuple[str, ...], list[Annotation]]:
        """The words and the annotations among those bytes."""
        first = bisect_left(self._annotations, start, key=_start)
        nodes = self._annotations[first : bisect_left(self._annotations, end, first, key=_start)]
        rest = []
        for node in nodes:
            rest.append(self._bare[start : node.start_byte])
            start = node.end_byte
        rest.append(self._bare[max(start, end - _MAX_HEADING_BYTES) : end])
        words = tuple(word.decode() for word in _WORD.findall(b" ".join(rest)))
        return words, [self._annotation(node) for node in nodes]

    def _annotation(self, node: Node) -> Annotation:
        return annotation_from(text_of(node, self._code), first_line(node))

    def _written_path(self, match: _Match, named: Node) -> list[str]:
        """The definition's name, after any owners written with it (`Stack<T>::push`)."""
        written = text_of(named, self._code)
        if written.isidentifier():
            path = [written]
        elif "operator" in written and (operator := re.search(r"\boperator\b", written)):
            path = [*_path(written[: operator.start()]), written[operator.start() :].strip("( ")]
        elif named.child_count == 0 or written[:1] in "'\"[" or written.endswith("="):
            path = [written.strip("'\"`")] if written else []
        else:
            path = _path(written.lstrip("$"))
            path = [name for name in path[:-1] if name not in _NOT_OWNERS] + path[-1:]
        if match.capture == "extension":
            return path[-1:]
        if owner := match.parts.get("owner"):
            return _path(text_of(owner[0], self._code))[-1:] + path
        return path

    def _title(self, node: Node) -> str:
        """A test's title as its runner prints it, or "" if it is computed."""
        masked = text_of(node, self._bare)
        if masked[:1] not in ("'", '"', "`") or masked[1:-1].strip():
            return ""
        return re.sub(r"\\([\\'\"`])", r"\1", text_of(node, self._code)[1:-1])


def _start(node: Node) -> int:
    return node.start_byte


def _qualify(name: str, kind: str, parent: Symbol | None) -> str:
    if not parent or (kind in TITLED and parent.kind not in TITLED):
        return name
    return f"{parent.qualified}{' > ' if parent.kind in TITLED else '.'}{name}"


def _path(written: str) -> list[str]:
    """The names outside any brackets: `a::B<T>` is a, B."""
    depth = 0
    names = []
    for piece in re.split(_BRACKET, written):
        if piece in ("<", "[", "("):
            depth += 1
        elif piece in (">", "]", ")"):
            depth -= 1
        elif depth == 0:
            names += re.findall(_NAME, piece)
    return names
