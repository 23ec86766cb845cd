"""A text's syntax tree and a query's matches in it, within limits that keep a hook from hanging."""

import os.path
from functools import cache, lru_cache
from time import thread_time
from typing import Literal, NamedTuple

import tree_sitter
from tree_sitter import Node, Parser, Query, QueryCursor

from forge_analyzers.code.syntax.language import Language, load
from forge_analyzers.code.syntax.limits import check_limits
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.code.syntax.recovery import blanked, damaged_lines, lines_to_blank

MAX_SECONDS = 2.0  # of this thread's CPU time, so that a busy machine gets the same result
_CHUNK_BYTES = 8192
_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "languages")

Section = Literal["outline", "constructs"]
Matches = list[tuple[int, dict[str, list[Node]]]]


class ParsedText(NamedTuple):
    source: bytes
    seen: bytes  # what the grammar was given: the same, with spaces for what it cannot read
    root: Node
    unread: list[int]  # the lines of code that are missing from the tree, or in a heap


@lru_cache(maxsize=8)
def tree_of(text: str, language: Language) -> ParsedText:
    """Raises `Unparsed` past a limit."""
    source = text.encode(errors="replace")
    check_limits(source, language)
    seen = _script_only(text, language) if language.script else source
    grammar, deadline = _grammar(language.grammar), thread_time() + MAX_SECONDS
    root = _parse(seen, grammar, deadline)
    parsed = ParsedText(source, seen, root, damaged_lines(root))
    try:
        return _recovered(parsed, grammar, deadline) if parsed.unread else parsed
    except Unparsed:
        return parsed


def count_errors(text: str, language: Language) -> int:
    """In the text as it is, with no attempt at recovery."""
    seen = _script_only(text, language) if language.script else text.encode(errors="replace")
    pending = [_parse(seen, _grammar(language.grammar), thread_time() + MAX_SECONDS)]
    errors = 0
    while pending:
        node = pending.pop()
        errors += node.is_error or node.is_missing
        pending += [child for child in node.children if child.has_error]
    return errors


def matches_in(
    root: Node, language: Language, section: Section, span: tuple[int, int] | None = None
) -> Matches:
    """With a `span` of bytes, only the matches that overlap it."""
    cursor = QueryCursor(_query(language.grammar, language.queries, section))
    if span:
        cursor.set_byte_range(*span)
    deadline = thread_time() + MAX_SECONDS
    matches = cursor.matches(root, progress_callback=lambda _: thread_time() > deadline)
    _check_time(deadline)
    return matches


def _recovered(parsed: ParsedText, grammar: tree_sitter.Language, deadline: float) -> ParsedText:
    """The tree of the text without the lines that derail the grammar, if that shows more."""
    lines = parsed.seen.split(b"\n")
    left_out = lines_to_blank(lines, lambda piece: not _parse(piece, grammar, deadline).has_error)
    seen = blanked(lines, left_out)
    root = _parse(seen, grammar, deadline)
    unread = sorted({*left_out, *damaged_lines(root)})
    better = len(unread) < len(parsed.unread)
    return ParsedText(parsed.source, seen, root, unread) if better else parsed


def _script_only(text: str, language: Language) -> bytes:
    def spaces(part: str) -> bytes:
        return b"\n".join(b" " * len(line) for line in part.encode(errors="replace").split(b"\n"))

    parts, done = [], 0
    for script in load(language.script)(text):
        parts += [spaces(text[done : script.start]), text[script].encode(errors="replace")]
        done = script.stop
    return b"".join([*parts, spaces(text[done:])])


@cache
def _grammar(name: str) -> tree_sitter.Language:
    return tree_sitter.Language(load(name)())


@cache
def _query(grammar: str, files: str, section: Section) -> Query:
    """A file's patterns above its first `;;` heading serve both sections."""
    patterns = []
    for name in files.split():
        with open(os.path.join(_FOLDER, name), encoding="utf-8") as file:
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
