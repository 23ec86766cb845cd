"""From a query's captures to nested, named symbols."""

import re
from typing import NamedTuple, cast, get_args

from tree_sitter import Node

from forge_analyzers.syntax.nodes import first_line, last_line, text_of
from forge_analyzers.syntax.outline import Symbol, SymbolKind

DEFINITIONS = frozenset({*get_args(SymbolKind), "extension", "scope"})

_TITLED = ("suite", "test")
_HAS_LOCALS = ("function", "method", "scope", *_TITLED)
_HAS_METHODS = ("class", "interface", "extension")
_NOT_OWNERS = ("module", "exports", "prototype", "this")
_NAME = r"[~#]?[\w$]+"
_BRACKET = r"([<\[(]|(?<![-=])>|[\])])"
_SPACE = rb"[\s\xff]*"


class Match(NamedTuple):
    pattern: int
    capture: str
    node: Node
    parts: dict[str, list[Node]]


class _Enclosing(NamedTuple):
    end: int  # in bytes
    symbol: int
    capture: str


def read_symbols(matches: list[Match], nodes: dict[str, list[Node]], code: bytes) -> list[Symbol]:
    starts = _prefixed_starts(nodes["prefix"], code)
    bases = nodes["base"] + [base for listed in nodes["bases"] for base in listed.named_children]
    matches = matches + [Match(0, "base", base, {}) for base in bases]
    ordered = sorted(
        (m.node.start_byte, -m.node.end_byte, m.pattern, i) for i, m in enumerate(matches)
    )

    symbols: list[Symbol] = []
    stack = [_Enclosing(len(code) + 2, -1, "module")]
    seen = set()
    for start, negated_end, _, index in ordered:
        match = matches[index]
        while stack[-1].end <= start:
            stack.pop()
        outer = stack[-1]
        if match.capture == "variable" and outer.capture in _HAS_LOCALS:
            continue
        if match.capture == outer.capture == "variable":  # `int a, b` declares siblings
            outer = next(entry for entry in reversed(stack) if entry.capture != "variable")
        if match.capture == "base":
            _add_base(symbols, outer, text_of(match.node, code))
        elif match.node.id not in seen:
            seen.add(match.node.id)
            line = starts.get(start) or first_line(match.node)
            symbol = (
                None if match.capture == "scope" else _symbol(match, line, outer, symbols, code)
            )
            if symbol:
                symbols.append(symbol)
                stack.append(_Enclosing(-negated_end, len(symbols) - 1, match.capture))
            else:
                stack.append(_Enclosing(-negated_end, outer.symbol, "scope"))
    return symbols


def _prefixed_starts(prefixes: list[Node], code: bytes) -> dict[int, int]:
    """For the byte that follows each run of prefixes, the line where the run starts."""
    space = re.compile(_SPACE)
    starts: dict[int, int] = {}
    for prefix in sorted(prefixes, key=lambda node: node.start_byte):
        if gap := space.match(code, prefix.end_byte):
            starts[gap.end()] = starts.get(prefix.start_byte) or first_line(prefix)
    return starts


def _add_base(symbols: list[Symbol], outer: _Enclosing, written: str) -> None:
    if outer.capture in _HAS_METHODS and (path := _path(written)):
        symbol = symbols[outer.symbol]
        symbols[outer.symbol] = symbol._replace(bases=(*symbol.bases, path[-1]))


def _symbol(
    match: Match, start: int, outer: _Enclosing, symbols: list[Symbol], code: bytes
) -> Symbol | None:
    named = _part(match, "name") or match.node
    kind = "module" if match.capture == "extension" else match.capture
    parent = symbols[outer.symbol] if outer.symbol >= 0 else None
    if kind in _TITLED:
        path = [_title(named, code)]
    else:
        named, is_function = _declared_name(named)
        kind = "function" if is_function and kind == "variable" else kind
        path = _written_path(match, named, code)
    if not path:
        return None
    if kind == "function" and (len(path) > 1 or outer.capture in _HAS_METHODS):
        kind = "method"

    line, end = first_line(named), last_line(match.node)
    body = _part(match, "body")
    if body and "body" in match.parts:  # a function or class used as a value
        if path[-1] in ("exports", "default"):
            path[-1] = text_of(body.child_by_field_name("name"), code) or path[-1]
        body = body.child_by_field_name("body") or body
    return Symbol(
        path[-1],
        _qualify(".".join(path), kind, parent),
        cast(SymbolKind, kind),
        start,
        max(line, end),
        line,
        first_line(body) if body else line if kind == "variable" else max(line, end),
        outer.symbol,
    )


def _part(match: Match, name: str) -> Node | None:
    captured = match.parts.get(name)
    return captured[0] if captured else match.node.child_by_field_name(name)


def _qualify(name: str, kind: str, parent: Symbol | None) -> str:
    if not parent or (kind in _TITLED and parent.kind not in _TITLED):
        return name
    return f"{parent.qualified}{' > ' if parent.kind in _TITLED else '.'}{name}"


def _declared_name(node: Node) -> tuple[Node, bool]:
    """The name inside C's declarators, and whether it is a function (`*f()`, not `(*f)()`)."""
    node = node.child_by_field_name("bound_identifier") or node  # Swift's `var name`
    innermost = ""
    while inner := node.child_by_field_name("declarator") or _unlabelled_declarator(node):
        innermost, node = node.type, inner
    return node, innermost == "function_declarator"


def _unlabelled_declarator(node: Node) -> Node | None:
    if node.type in ("reference_declarator", "parenthesized_declarator") and node.named_children:
        return node.named_children[-1]
    return None


def _written_path(match: Match, named: Node, code: bytes) -> list[str]:
    """The definition's name, after any owners written with it (`Stack<T>::push`)."""
    written = text_of(named, code)
    if written.isidentifier():
        path = [written]
    elif "operator" in written and (operator := re.search(r"\boperator\b", written)):
        path = [*_path(written[: operator.start()]), written[operator.start() :].strip("( ")]
    elif named.child_count == 0 or written[:1] in "'\"[" or named.type == "setter":
        path = [written.strip("'\"`")] if written else []
    else:
        path = _path(written.lstrip("$"))
        path = [name for name in path[:-1] if name not in _NOT_OWNERS] + path[-1:]
    if match.capture == "extension":
        return path[-1:]
    if owner := match.parts.get("owner"):
        return _path(text_of(owner[0], code))[-1:] + path
    return path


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


def _title(node: Node, code: bytes) -> str:
    """A test's title as its runner prints it, or "" if it is computed."""
    written = text_of(node, code)
    if node.type in ("constant", "scope_resolution"):  # RSpec's `describe Parser`
        return written
    literal = node.type in ("string", "template_string") and not any(
        part.type in ("template_substitution", "interpolation") for part in node.children
    )
    return re.sub(r"\\([\\'\"`])", r"\1", written[1:-1]) if literal else ""
