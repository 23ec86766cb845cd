"""Text in, constructs out. The `;; constructs` section of a language's query has these captures:

    @string @interpolation  a literal, and code inside one
    @comment
    @grouping    brackets that only group, and that a formatter may add or drop
    @call        its parts: @call.arguments, unless that is its field `arguments`
    @assertion   one that is no call; calls are told by the language's `assertions`
    @handler     @handler.types, @handler.body, and @handler.guarded unless that is all that
                 precedes the handler in its parent
    @branch      @branch.condition and @branch.body, unless those are its fields `condition` and
                 `consequence`
    @parameter   the name of one; @parameter.default where no `=` brings that in, and
                 @parameter.object where it is taken out of one
    @binding     what is assigned to; @binding.value unless that is the field `right` or `value`
    @choice      @choice.when, and @choice.then unless that is all the rest; @choice.row on a
                 table's row
    @return      it leaves the nearest @function
    @break       also a `continue`; it leaves the nearest @loop
    @listing     items between brackets, with commas between them

The parts of one construct may come from several patterns.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain

from tree_sitter import Node

from forge_analyzers.code.syntax.constructs import (
    Binding,
    Branch,
    Choice,
    Code,
    Comment,
    Constructs,
    Exit,
    Handler,
    Listing,
    Parameter,
    Span,
    Token,
    merged,
    names_in,
)
from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.nodes import first_line, last_line, text_of
from forge_analyzers.code.syntax.tokens import (
    MAX_TOKENS,
    TokenList,
    read_assertions,
    read_call,
    unparsed_tokens,
)
from forge_analyzers.code.syntax.tree import Match, Matches, ParsedText, matches_in, tree_of

_MAX_ITEMS = 1000
_MAX_WIDENING = 80  # lines; a longer construct around the wanted lines is only their setting
# Each query walks the whole top level, so beyond this many spans one query serves them all.
_MAX_QUERIES = 50
_WITH_PARTS = ("call", "assertion", "handler", "branch", "parameter", "binding")
_JOINTS = (".", "::", "->", "\\")
_OWN_OBJECT = ("self", "this", "cls")

Parts = dict[str, list[Node]]


def read_constructs(text: str, language: Language, spans: Sequence[range] | None) -> Constructs:
    """Those on the spans of lines, which are in order; None for all. Raises `Unparsed`."""
    parsed = tree_of(text, language)
    lines = parsed.source.split(b"\n")
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    spans = [range(1, len(lines) + 1)] if spans is None else spans
    starts = [offsets[min(span.start - 1, len(lines))] for span in spans]
    ends = [offsets[min(span.stop - 1, len(lines))] for span in spans]
    wanted = [(start, end) for start, end in zip(starts, ends, strict=True) if start < end]
    found = _matches_on(parsed.root, language, wanted)
    widened = [_widened(span, matches) for span, matches in zip(wanted, found, strict=True)]
    found += _matches_on(parsed.root, language, merged(set(widened) - set(wanted)))
    constructs = _Reader(parsed, language, chain(*found), merged(widened)).constructs()
    if parsed.seen == parsed.source:
        return constructs
    tokens = [*constructs.tokens, *_unseen(parsed, spans)]
    return constructs._replace(tokens=sorted(tokens, key=lambda token: token.line))


def _matches_on(root: Node, language: Language, spans: list[Span]) -> list[Matches]:
    """For each span of bytes, the matches that overlap it."""
    if len(spans) <= _MAX_QUERIES:
        return [matches_in(root, language, "constructs", span) for span in spans]
    found: list[Matches] = [[] for _ in spans]
    starts, ends = zip(*spans, strict=True)
    for match in matches_in(root, language, "constructs", (starts[0], ends[-1])):
        nodes = [*chain(*match[1].values())]
        start, end = min(n.start_byte for n in nodes), max(n.end_byte for n in nodes)
        for matches in found[bisect_right(ends, start) : bisect_left(starts, end)]:
            matches.append(match)
    return found


def _widened(span: Span, matches: Matches) -> Span:
    """A construct that reaches into the span is read whole, with all that it holds."""
    first, last = span
    for _, captures in matches:
        for name in captures.keys() & _WITH_PARTS:
            node = captures[name][0]
            node = node.parent or node if name in ("handler", "parameter", "binding") else node
            reaches_out = node.start_byte < first or node.end_byte > last
            if reaches_out and last_line(node) - first_line(node) <= _MAX_WIDENING:
                first, last = min(first, node.start_byte), max(last, node.end_byte)
    return first, last


def _unseen(parsed: ParsedText, spans: Sequence[range]) -> Iterator[Token]:
    """The tokens of the lines that were kept from the grammar, such as a component's markup."""
    lines, seen = parsed.source.split(b"\n"), parsed.seen.split(b"\n")
    for span in spans:
        for number in range(span.start, min(span.stop, len(lines) + 1)):
            if not seen[number - 1].strip():
                yield from unparsed_tokens(lines[number - 1].decode(errors="replace"), number)


class _Reader:
    def __init__(
        self, parsed: ParsedText, language: Language, matches: Iterable[Match], spans: list[Span]
    ) -> None:
        self._source, self._language = parsed.source, language
        plain: dict[str, dict[int, Node]] = defaultdict(dict)
        self._found: dict[str, dict[int, Parts]] = defaultdict(dict)
        for _, captures in matches:
            for name, nodes in captures.items():
                if name in (*_WITH_PARTS, "choice"):
                    self._found[name].setdefault(nodes[0].id, {}).update(captures)
                else:
                    plain[name].update((node.id, node) for node in nodes)
        self._nodes = defaultdict(list, {name: [*nodes.values()] for name, nodes in plain.items()})
        self._list = TokenList(parsed.seen, language, self._nodes)
        self._list.read(parsed.root, spans)

    def constructs(self) -> Constructs:
        tokens = self._list
        calls = [(node, read_call(tokens, node, parts)) for node, parts in self._each("call")]
        others = [node for node, _ in self._each("assertion")]
        comments = sorted(self._nodes["comment"], key=lambda node: node.start_byte)
        exits = [*self._exits("return", "function"), *self._exits("break", "loop")]
        return Constructs(
            tokens.tokens,
            [call for _, call in calls],
            [self._handler(*found) for found in self._each("handler")],
            read_assertions(tokens, self._language, calls, others),
            [branch for found in self._each("branch") if (branch := self._branch(*found))],
            [self._parameter(*found) for found in self._each("parameter")],
            [binding for found in self._each("binding") for binding in self._bindings(*found)],
            [Comment(text_of(n, self._source), first_line(n), last_line(n)) for n in comments],
            [self._choice(*found) for found in self._each("choice")],
            sorted(exits, key=lambda found: found.line),
            [*self._listings()],
        )

    def _each(self, capture: str) -> list[tuple[Node, Parts]]:
        """In source order, the outer first. One that was not read from its start is left out."""
        found = [(parts[capture][0], parts) for parts in self._found[capture].values()]
        found.sort(key=lambda pair: (pair[0].start_byte, -pair[0].end_byte))
        return [(node, parts) for node, parts in found if self._list.starts_at(node)]

    def _code(self, start: int, end: int) -> Code:
        indexes = self._list.indexes(start, end)[:MAX_TOKENS]
        return tuple(self._list.texts[indexes.start : indexes.stop])

    def _inside(self, nodes: list[Node], opening: str) -> Code:
        """Without a pair of brackets around the whole."""
        if not nodes:
            return ()
        indexes = self._list.indexes(nodes[0].start_byte, nodes[-1].end_byte)
        bracketed = indexes and self._list.texts[indexes.start] == opening
        if bracketed and self._list.after(indexes.start) == indexes.stop:
            indexes = indexes[1:-1]
        return tuple(self._list.texts[index] for index in indexes[:MAX_TOKENS])

    def _handler(self, node: Node, parts: Parts) -> Handler:
        body, around = parts.get("handler.body", []), node.parent or node
        guarded = parts.get("handler.guarded")
        start = guarded[0] if guarded else around
        written = self._inside(parts.get("handler.types", []), "(")
        return Handler(
            _last_names(written[: written.index("as")] if "as" in written else written),
            self._code(node.start_byte, body[0].start_byte if body else node.end_byte),
            tuple(text for text in self._inside(body, "{") if text != ";"),
            self._code(start.start_byte, guarded[-1].end_byte if guarded else node.start_byte),
            first_line(start),
            first_line(node),
            last_line(node),
        )

    def _branch(self, node: Node, parts: Parts) -> Branch | None:
        condition = parts.get("branch.condition") or node.children_by_field_name("condition")
        body = parts.get("branch.body") or node.children_by_field_name("consequence")
        if not (condition and body):
            return None
        lines = (last_line(body[-1]), first_line(node), last_line(node))
        return Branch(self._inside(condition, "("), self._inside(body, "{"), *lines)

    def _choice(self, node: Node, parts: Parts) -> Choice:
        when, given = parts["choice.when"], parts.get("choice.then")
        # What follows the pattern starts with a mark, such as `:` or `=>`.
        then = self._inside(given, "{") if given else self._code(when[-1].end_byte, node.end_byte)
        end = max(last_line(part) for part in (node, *(given or ())))
        return Choice(self._inside(when, "("), then, "choice.row" in parts, first_line(node), end)

    def _exits(self, capture: str, of: str) -> Iterator[Exit]:
        hosts = {node.id for node in self._nodes[of]}
        for node in filter(self._list.starts_at, self._nodes[capture]):
            host = node.parent
            while host and host.id not in hosts:
                host = host.parent
            reach = last_line(host) if host else 0
            yield Exit(self._code(*node.byte_range), reach, first_line(node), last_line(node))

    def _listings(self) -> Iterator[Listing]:
        texts, done = self._list.texts, 0
        for node in sorted(self._nodes["listing"], key=lambda n: (n.start_byte, -n.end_byte)):
            if node.start_byte < done or not self._list.starts_at(node):
                continue
            done, own = node.end_byte, self._list.indexes(*node.byte_range)
            start = own.start + 1 + texts[own.start].isidentifier()  # as in `array(`
            items = self._list.items(range(start, own.stop - 1), _MAX_ITEMS)
            yield Listing(items, first_line(node), last_line(node))

    def _parameter(self, node: Node, parts: Parts) -> Parameter:
        name = self._list.texts[self._list.indexes(*node.byte_range)[-1]]
        given = parts.get("parameter.default") or _default_after(node)
        default = self._inside(given, "(") if given else None
        by_name = "parameter.object" in parts
        return Parameter(name, default, by_name, first_line(node), last_line(node))

    def _bindings(self, node: Node, parts: Parts) -> Iterator[Binding]:
        around = node.parent or node
        given = around.child_by_field_name("right") or around.child_by_field_name("value")
        values = parts.get("binding.value") or ([given] if given and given.id != node.id else [])
        value = self._inside(values, "(")
        lines = first_line(node), last_line(values[-1] if values else node)
        target = [text for text in self._code(*node.byte_range) if text != "$"]
        if len(target) == 3 and target[0] in _OWN_OBJECT and target[1] in _JOINTS:
            yield Binding(target[2], True, value, *lines)
        elif len(target) == 1:
            yield Binding(target[0].lstrip("@"), target[0].startswith("@"), value, *lines)
        elif not set(target) & set(_JOINTS) and target[1:2] != ["["]:
            yield from (Binding(name, False, value, *lines) for name in names_in(target))


def _last_names(code: Code) -> tuple[str, ...]:
    """`(json.Error, OSError)` gives Error and OSError."""
    following = (*code[1:], "")
    pairs = zip(code, following, strict=False)
    return tuple(text for text, after in pairs if text.isidentifier() and after not in _JOINTS)


def _default_after(name: Node) -> list[Node]:
    """It stands in the parameter's own node or, in some grammars, beside that."""
    for node in (name, name.parent):
        while node := node and node.next_sibling:
            if node.type in (",", ")", "}", "|"):
                return []
            if node.type in ("?", "="):
                return [node.next_sibling or node]
    return []
