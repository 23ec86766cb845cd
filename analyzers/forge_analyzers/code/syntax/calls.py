"""Calls and assertions, from their nodes and tokens."""

from tree_sitter import Node

from forge_analyzers.code.syntax.constructs import Assertion, Call, Code, is_literal
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.nodes import first_line, last_line
from forge_analyzers.code.syntax.tokens import TokenList

_MAX_ARGUMENTS = 20
_MAX_TOKENS = 120  # in one argument, or one assertion
_MAX_LINKS = 24  # tokens of a chain; the last ones say what is called
_JOINTS = (".", "::", "->", "?.", "?->", "&.", "\\")
_NOT_IN_A_NAME = ("new", "await", "try", "$", "?", "!!")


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
    return Call(callee, _arguments(tokens, listed), first_line(node), last_line(node))


def read_assertions(
    tokens: TokenList, language: Language, calls: list[tuple[Node, Call]], others: list[Node]
) -> list[Assertion]:
    """Only the outermost, each with the rest of its chain, as in `expect(a).to.be.true`."""
    nodes = others + [node for node, call in calls if call.callee in language.assertions]
    assertions, done = [], 0
    for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
        own = tokens.indexes(*node.byte_range)
        if own.start >= done:
            done = _end_of_chain(tokens, own.stop)
            code = tuple(text for text in tokens.texts[own.start : done] if text != ";")
            end = tokens.tokens[done - 1].line
            assertions.append(Assertion(code[:_MAX_TOKENS], first_line(node), end))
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


def _arguments(tokens: TokenList, indexes: range) -> tuple[Code, ...]:
    arguments: list[Code] = []
    start = index = indexes.start
    while start < indexes.stop and len(arguments) < _MAX_ARGUMENTS:
        if index >= indexes.stop or tokens.texts[index] == ",":
            stop = min(index, indexes.stop, start + _MAX_TOKENS)
            arguments.append(tuple(tokens.texts[start:stop]))
            start = index = index + 1
        else:
            index = tokens.after(index)
    return tuple(arguments)
