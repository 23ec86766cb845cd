"""A text's syntax tree and a query's matches in it, within limits that keep a hook from hanging."""

import os.path
import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from time import thread_time
from typing import Literal, NamedTuple

import tree_sitter
from tree_sitter import Node, Parser, Query, QueryCursor

from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.nodes import first_line, last_line
from forge_analyzers.code.syntax.outline import Unparsed

MAX_SECONDS = 2.0  # of this thread's CPU time, so that a busy machine gets the same result
_CHUNK_BYTES = 8192
_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "languages", "queries")

Section = Literal["outline", "constructs"]
Match = tuple[int, dict[str, list[Node]]]  # the number of a pattern, and its captures
Matches = list[Match]

MAX_BYTES = 1_000_000
MAX_INDENTS = 200
MAX_HEREDOC_BYTES = 500

_HEREDOC_OVERHEAD = 7  # the bytes saved with each marker
_INDENT = rb"\n(?:[ \t\f\r]|\\\n)++"
_MARKER = rb"""(?:'([^'\n]++)'|"([^"\n]++)"|`([^`\n]++)`|\\?([\w\x80-\xff]++))"""

_MAX_JOINED = 4  # blocks that are valid only together: annotations and their definition
_MAX_DEPTH = 12
_WORK_FACTOR, _MIN_WORK = 10, 200_000  # the bytes that may be parsed, for each byte of the file
_CONTINUES = (b")", b"]", b"}", b"{", b".")


class ParsedText(NamedTuple):
    source: bytes
    seen: bytes  # what the grammar was given: the same, with spaces for what it cannot read
    root: Node
    unread: list[int]  # the lines of code that are missing from the tree, or in a heap


@lru_cache(maxsize=8)
def tree_of(text: str, language: Language) -> ParsedText:
    """Raises `Unparsed` past a limit."""
    source = text.encode(errors="replace")
    _check_limits(source, language)
    seen = _script_only(text, language)
    grammar, deadline = _grammar(language.syntax.grammar), thread_time() + MAX_SECONDS
    root = _parse(seen, grammar, deadline)
    parsed = ParsedText(source, seen, root, _damaged_lines(root))
    try:
        return _recovered(parsed, grammar, deadline) if parsed.unread else parsed
    except Unparsed:
        return parsed


def count_errors(text: str, language: Language) -> int:
    """In the text as it is, with no attempt at recovery."""
    seen = _script_only(text, language)
    pending = [_parse(seen, _grammar(language.syntax.grammar), thread_time() + MAX_SECONDS)]
    errors = 0
    while pending:
        node = pending.pop()
        errors += node.is_error or node.is_missing
        pending += [child for child in node.children if child.has_error]
    return errors


def without_types(text: str, language: Language, lines: range) -> list[bytes]:
    """The tokens on those lines, apart from what only a type checker reads."""
    parsed = tree_of(text, language)
    pending, tokens = [parsed.root], list[bytes]()
    while pending:
        node = pending.pop()
        if node.type in language.syntax.type_nodes:
            tokens = tokens[:-1] if tokens[-1:] == [b":"] else tokens
        elif first_line(node) < lines.stop and last_line(node) >= lines.start and lines:
            is_token = not node.children or "string" in node.type
            tokens += [parsed.source[node.start_byte : node.end_byte]] if is_token else []
            pending += [] if is_token else reversed(node.children)
    return tokens


def matches_in(
    root: Node, language: Language, section: Section, span: tuple[int, int] | None = None
) -> Matches:
    """With a `span` of bytes, only the matches that overlap it."""
    cursor = QueryCursor(_query(language.syntax.grammar, language.syntax.queries, section))
    if span:
        cursor.set_byte_range(*span)
    deadline = thread_time() + MAX_SECONDS
    matches = cursor.matches(root, progress_callback=lambda _: thread_time() > deadline)
    _check_time(deadline)
    return matches


def _recovered(parsed: ParsedText, grammar: tree_sitter.Language, deadline: float) -> ParsedText:
    """The tree of the text without the lines that derail the grammar, if that shows more."""
    lines = parsed.seen.split(b"\n")
    search = _Search(lines, lambda piece: not _parse(piece, grammar, deadline).has_error)
    left_out = {index + 1 for index in search.faults(range(len(lines)), [], [], 0)}
    seen = b"\n".join(
        b" " * len(line) if number in left_out else line for number, line in enumerate(lines, 1)
    )
    root = _parse(seen, grammar, deadline)
    unread = sorted({*left_out, *_damaged_lines(root)})
    better = len(unread) < len(parsed.unread)
    return ParsedText(parsed.source, seen, root, unread) if better else parsed


def _script_only(text: str, language: Language) -> bytes:
    """The text's bytes, with spaces for any markup around its code."""
    if language.syntax.script is None:
        return text.encode(errors="replace")

    def spaces(part: str) -> bytes:
        return b"\n".join(b" " * len(line) for line in part.encode(errors="replace").split(b"\n"))

    parts, done = [], 0
    for script in language.syntax.script(text):
        parts += [spaces(text[done : script.start]), text[script].encode(errors="replace")]
        done = script.stop
    return b"".join([*parts, spaces(text[done:])])


@cache
def _grammar(name: str) -> tree_sitter.Language:
    wheel, _, function = name.rpartition(".")
    return tree_sitter.Language(getattr(import_module(wheel), function)())


@cache
def _query(grammar: str, files: str, section: Section) -> Query:
    """A file's patterns above its first `;;` heading serve both sections."""
    patterns = []
    for name in files.split():
        with open(os.path.join(_FOLDER, f"{name}.scm"), encoding="utf-8") as file:
            shared, *sections = f"\n{file.read()}".split("\n;; ")
        patterns.append(shared)
        patterns += [part.removeprefix(section) for part in sections if part.startswith(section)]
    return Query(_grammar(grammar), "\n".join(patterns))


def _parse(source: bytes, grammar: tree_sitter.Language, deadline: float) -> Node:
    # Some scanners spin for ever on a last line with no line end, so the input ends with one,
    # even when it is cut short.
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


def _check_time(deadline: float) -> None:
    if thread_time() >= deadline:
        raise Unparsed(f"took more than {MAX_SECONDS:g} s to parse")


def _check_limits(source: bytes, language: Language) -> None:
    """A scanner saves its state in 1,024 bytes. Some overrun them, and that crash is not caught."""
    if len(source) > MAX_BYTES:
        raise Unparsed(f"larger than {MAX_BYTES // 1_000_000} MB")
    if language.syntax.indented and len(set(re.findall(_INDENT, source))) > MAX_INDENTS:
        raise Unparsed(f"more than {MAX_INDENTS} levels of indentation")
    if language.syntax.heredoc_start:
        _check_heredocs(source, language.syntax.heredoc_start + _MARKER)


def _check_heredocs(source: bytes, start: bytes) -> None:
    pending: list[bytes] = []
    for line in source.split(b"\n"):
        if line.strip() in pending:
            pending.remove(line.strip())
        elif b"<<" in line:
            pending += map(b"".join, re.findall(start, line))
            if sum(len(marker) + _HEREDOC_OVERHEAD for marker in pending) > MAX_HEREDOC_BYTES:
                raise Unparsed(f"more than {MAX_HEREDOC_BYTES} bytes of open heredoc markers")


def _damaged_lines(root: Node) -> list[int]:
    """Those in an error or an unclosed block. One within a line hides little; macros cause many."""
    lines: set[int] = set()
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        children = node.children
        unclosed = bool(children) and children[-1].is_missing and children[-1].type in ")]}"
        if (node.is_error or unclosed) and last_line(node) > first_line(node):
            lines.update(range(first_line(node), last_line(node) + 1))
        else:
            pending += [child for child in children if child.has_error]
    return sorted(lines)


class _Search:
    """Finds the few lines that make a grammar lose the rest of a file, by their index.

    A mistake, or syntax newer than the grammar, often turns all that follows it into one heap. So
    each block of indented lines is parsed alone, inside the first and last lines of those around
    it.
    """

    def __init__(self, lines: list[bytes], is_valid: Callable[[bytes], bool]) -> None:
        self._lines, self._is_valid = lines, is_valid
        self._work = _MIN_WORK + _WORK_FACTOR * sum(map(len, lines))

    def faults(self, span: range, before: list[int], after: list[int], depth: int) -> Iterator[int]:
        blocks = list(self._blocks(span))
        position = 0
        while position < len(blocks) and self._work > 0:
            start = blocks[position].start
            for taken, last in enumerate(blocks[position : position + _MAX_JOINED], 1):
                if self._parses([*before, *range(start, last.stop), *after]):
                    position += taken
                    break
            else:
                yield from self._faults_in(blocks[position], before, after, depth)
                position += 1

    def _faults_in(
        self, block: range, before: list[int], after: list[int], depth: int
    ) -> Iterator[int]:
        if len(block) == 1 or depth == _MAX_DEPTH:
            yield from block
            return
        head = [block.start]
        closed = self._indent(block[-1]) <= self._indent(block.start)
        tail = [block[-1]] if closed else []
        inner = range(block.start + 1, block.stop - len(tail))
        if self._parses([*before, *head, *tail, *after]):
            yield from self.faults(inner, before + head, tail + after, depth + 1)
        else:
            yield from head + tail
            yield from self.faults(inner, before, after, depth + 1)

    def _blocks(self, span: range) -> Iterator[range]:
        """Each is a line and the deeper lines that follow it, down to its closing bracket."""
        written = [index for index in span if self._lines[index].strip()]
        if not written:
            return
        start = last = written[0]
        for index in written[1:]:
            goes_on = self._lines[index].lstrip().startswith(_CONTINUES)
            if self._indent(index) <= self._indent(start) and not goes_on:
                yield range(start, last + 1)
                start = index
            last = index
        yield range(start, last + 1)

    def _indent(self, index: int) -> int:
        return len(self._lines[index]) - len(self._lines[index].lstrip())

    def _parses(self, indexes: list[int]) -> bool:
        piece = b"\n".join(self._lines[index] for index in indexes)
        self._work -= len(piece)
        return self._is_valid(piece)
