"""A new function whose body repeats one that the repository already has.

The next fix reaches one copy and misses the other. With `slugify` in `text.py`:

    def make_key(title):    <- import slugify
        return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")

The names of the function, its parameters and its locals do not count, nor do comments and layout.
A function is left alone if it was moved, is trivial, is in a test or an example, or is parallel on
purpose: an override, an asynchronous twin, or one for another platform.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from forge_analyzers.base.text import stems
from forge_analyzers.code.languages import extensions_of, family_of
from forge_analyzers.code.languages.roles import is_test_module, role_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.code.syntax.constructs import Constructs, Token
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.lean.files import BaseTree
from forge_analyzers.lean.parsed import Definition, ParsedChange, is_product, within
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.rules import hit_at
from forge_analyzers.lean.segments import lines_of

_VARIANTS = "async sync aio windows win unix posix linux darwin macos bsd wasm android ios legacy"

_MIN_TOKENS = 16
_MIN_METHOD_TOKENS = 30  # short methods are alike by nature: accessors, guards, delegation
_MAX_LINES = 150
_MAX_LINE = 200
_MAX_FUNCTIONS = 20
_LINES_SOUGHT = 3
_MAX_FILES = 12

_BRANCHES = frozenset("if unless for foreach while switch match case when try ?".split())
_LOCAL = "\0"  # opens the stand-in for a name of the function's own
_ANY_NAME = "[A-Za-z0-9_$]+"


class _Shape(NamedTuple):
    lines: list[list[Token]]  # the body's tokens, with its own names numbered in order of use

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(token.text for line in self.lines for token in line if token.text not in ",;")


def check(parsed: ParsedChange) -> Iterator[Hit]:
    functions = _new_functions(parsed.definitions)
    if not functions or (parsed.task and parsed.task.mentions("copy")):
        return
    existing: dict[tuple[str, tuple[str, ...]], list[tuple[str, Symbol]]] = {}
    for path, symbol, texts in _existing(parsed, _lookalikes(parsed.base, functions)):
        existing.setdefault((family_of(path), texts), []).append((path, symbol))
    for new, shape in functions:
        for path, symbol in existing.get((new.file.language.family, shape.texts), ()):
            if not _is_deliberate(new, path, symbol):
                message = f"{new.symbol.name} repeats {symbol.qualified} at {path}:{symbol.line}"
                step = f"call {symbol.name}, moving it to a shared place if it is out of reach"
                evidence = "the two bodies are the same, apart from their own names"
                yield hit_at(new.file, new.symbol.line, message, step, evidence)
                break


def _existing(
    parsed: ParsedChange, alike: dict[str, set[str]]
) -> Iterator[tuple[str, Symbol, tuple[str, ...]]]:
    """The base's functions that hold a like line, as and where the change leaves them."""
    changed = {file.old_path or file.path: file for file in parsed.files}
    for old_path, old in parsed.base.sources(list(alike)):
        known = {symbol.qualified for symbol in old.symbols}
        file = changed.get(old_path)
        path, source = (file.path, file.new) if file else (old_path, old)
        starts = tuple(alike[old_path])
        symbols = [
            symbol
            for symbol in source.symbols
            if symbol.qualified in known and symbol.kind in ("function", "method")
            if any(line.startswith(starts) for line in lines_of(source.lines, symbol.lines))
        ]
        constructs = source.constructs_in(symbol.lines for symbol in symbols)
        for symbol in symbols:
            if shape := _shape_of(constructs, symbol):
                yield path, symbol, shape.texts


def _is_deliberate(new: Definition, path: str, symbol: Symbol) -> bool:
    if not (is_product(new.file.path) and is_product(path)):
        return True
    ours, theirs = f"{new.file.path} {new.symbol.qualified}", f"{path} {symbol.qualified}"
    if (set(stems(ours)) ^ set(stems(theirs))) & set(stems(_VARIANTS)):
        return True
    chain = new.file.new.enclosing(new.symbol)
    language = new.file.language
    if any(is_test_module(language, outer) or outer.kind == "function" for outer in chain[1:]):
        return True
    overrides = "override" in (word.lower() for word in (*new.symbol.heading, *new.symbol.marks))
    if overrides or role_of(language, new.symbol, None) == "test":
        return True
    same_file_name = posixpath.basename(path) == posixpath.basename(new.file.path)
    return new.symbol.name == symbol.name and (symbol.kind == "method" or same_file_name)


def _shape_of(constructs: Constructs, symbol: Symbol) -> _Shape | None:
    """None for what is no function, or has too little in it to be worth sharing."""
    if symbol.kind not in ("function", "method") or symbol.end - symbol.body > _MAX_LINES:
        return None
    own_names = {parameter.name for parameter in within(constructs.parameters, symbol.lines)}
    own_names |= {binding.name for binding in within(constructs.bindings, symbol.lines)}
    blinded = _blinded(_body(constructs, symbol), own_names | {symbol.name})
    shape = _Shape([list(line) for _, line in groupby(blinded, lambda token: token.line)])
    found = shape.texts
    calls = within(constructs.calls, range(symbol.body, symbol.end + 1))
    # A wrapper that only hands its arguments on has nothing to share.
    does_work = not _BRANCHES.isdisjoint(found) or len(calls) > 2
    enough = _MIN_METHOD_TOKENS if symbol.kind == "method" else _MIN_TOKENS
    return shape if does_work and len(found) >= enough else None


def _new_functions(definitions: list[Definition]) -> list[tuple[Definition, _Shape]]:
    """The largest of the functions that a change adds to source files."""
    shaped = [
        (definition, shape)
        for definition in definitions
        if definition.status == "new" and definition.file.kind == "source"
        if (shape := _shape_of(definition.file.after, definition.symbol))
    ]
    return sorted(shaped, key=lambda pair: -len(pair[1].texts))[:_MAX_FUNCTIONS]


def _lookalikes(base: BaseTree, functions: list[tuple[Definition, _Shape]]) -> dict[str, set[str]]:
    """The base's few files that most resemble a new function, each with the lines that do."""
    sought = [own for _, shape in functions if (own := _patterns(shape))]
    endings = {end for new, _ in functions for end in extensions_of(new.file.language.family)}
    anywhere = "|".join(sorted({pattern for own in sought for pattern in own}))
    matched: dict[str, set[str]] = {}
    for path, line in base.lines_matching(anywhere, sorted(endings)) if sought else ():
        matched.setdefault(path, set()).add(line[:_MAX_LINE])

    def likeness(path: str) -> float:
        text = "\n".join(matched[path])
        return max(sum(bool(re.search(line, text)) for line in own) / len(own) for own in sought)

    likely = [path for path in matched if likeness(path) >= 0.5 and kind_of(path) == "source"]
    return {path: matched[path] for path in sorted(likely, key=likeness, reverse=True)[:_MAX_FILES]}


def _body(constructs: Constructs, symbol: Symbol) -> Sequence[Token]:
    """A signature that ends on the body's first line ends at the brace after its parameters."""
    tokens = constructs.tokens_on(range(symbol.body, symbol.end + 1))
    opening = [token.text for token in tokens if token.line == symbol.body]
    start = opening.index(")") if ")" in opening else 0
    shares_line = symbol.body == symbol.line or opening[:1] == [")"]
    if not shares_line:
        return tokens
    return tokens[opening.index("{", start) if "{" in opening[start:] else start :]


def _blinded(tokens: Sequence[Token], own_names: set[str]) -> Iterator[Token]:
    """Any other name is a part of what the function does: two wrappers differ in little else."""
    stand_ins: dict[str, str] = {}
    before = ""
    for token in tokens:
        is_own = token.text in own_names and before not in (".", "?.", "::", "->")
        before = token.text
        if is_own:
            token = token._replace(text=stand_ins.setdefault(before, f"{_LOCAL}{len(stand_ins)}"))
        yield token


def _patterns(shape: _Shape) -> list[str]:
    """For the lines that say most once the names are gone, what matches them under any names."""

    def weight(line: list[Token]) -> int:
        return sum(1 if t.text[0] == _LOCAL or t.kind == "keyword" else len(t.text) for t in line)

    # Up to an interpolated or prefixed string, whose tokens do not show how it was written.
    starts = (
        list(takewhile(lambda token: token.kind != "text" and token.text.isascii(), line))
        for line in shape.lines
    )
    plain = (line for line in starts if 2 < len(line) < _MAX_LINE)
    best = sorted(plain, key=weight, reverse=True)[:_LINES_SOUGHT]
    # A pattern that starts with a fixed token is found far faster.
    trimmed = (line[1:] if line[0].text[0] == _LOCAL else line for line in best)
    return [_line_pattern([token.text for token in line if token.text != ";"]) for line in trimmed]


def _line_pattern(line: list[str]) -> str:
    """Two words need a space between them, or a long name could be split in countless ways."""
    is_word = [token[0] == _LOCAL or token.isalnum() or token.isidentifier() for token in line]
    gaps = ["", *(" +" if all(pair) else " *" for pair in pairwise(is_word))]
    return "".join(gap + _pattern(token) for gap, token in zip(gaps, line, strict=False))


def _pattern(token: str) -> str:
    if token[0] == _LOCAL:
        return _ANY_NAME
    return re.sub(r"[][\\.*+?^$(){}|]", r"\\\g<0>", token).replace('"', "[\"']")
