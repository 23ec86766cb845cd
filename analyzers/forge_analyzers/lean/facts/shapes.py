"""A function's structure without its own names, and the files that may hold the same one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from forge_analyzers.code.languages import extensions_of, family_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.code.syntax.constructs import Constructs, Token
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.lean.facts.survey import within
from forge_analyzers.lean.files import BaseTree
from forge_analyzers.lean.parsed import Definition

_MIN_TOKENS = 16
_MIN_METHOD_TOKENS = 30  # short methods are alike by nature: accessors, guards, delegation
_MAX_LINES = 150
_MAX_LINE = 200
_MAX_FUNCTIONS = 20
_LINES_SOUGHT = 3
_FILES_PER_FUNCTION = 3
_MAX_FILES = 12

_BRANCHES = frozenset("if unless for foreach while switch match case when try ?".split())
_LOCAL = "\0"  # opens the stand-in for a name of the function's own
_ANY_NAME = "[A-Za-z0-9_$]+"


class Shape(NamedTuple):
    lines: list[list[Token]]  # the body's tokens, with its own names numbered in order of use

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(token.text for line in self.lines for token in line if token.text not in ",;")


def may_have_shape(symbol: Symbol) -> bool:
    return symbol.kind in ("function", "method") and symbol.end - symbol.body <= _MAX_LINES


def shape_of(constructs: Constructs, symbol: Symbol) -> Shape | None:
    """None for what is no function, or has too little in it to be worth sharing."""
    if not may_have_shape(symbol):
        return None
    own_names = {parameter.name for parameter in within(constructs.parameters, symbol.lines)}
    own_names |= {binding.name for binding in within(constructs.bindings, symbol.lines)}
    blinded = _blinded(_body(constructs, symbol), own_names | {symbol.name})
    shape = Shape([list(line) for _, line in groupby(blinded, lambda token: token.line)])
    found = shape.texts
    calls = within(constructs.calls, range(symbol.body, symbol.end + 1))
    # A wrapper that only hands its arguments on has nothing to share.
    does_work = not _BRANCHES.isdisjoint(found) or len(calls) > 2
    enough = _MIN_METHOD_TOKENS if symbol.kind == "method" else _MIN_TOKENS
    return shape if does_work and len(found) >= enough else None


def new_functions(definitions: list[Definition]) -> list[tuple[Definition, Shape]]:
    """The largest of the functions that a change adds to source files."""
    shaped = [
        (definition, shape)
        for definition in definitions
        if definition.status == "new" and definition.file.kind == "source"
        if (shape := shape_of(definition.file.after, definition.symbol))
    ]
    return sorted(shaped, key=lambda pair: -len(pair[1].texts))[:_MAX_FUNCTIONS]


def lookalikes(base: BaseTree, functions: list[tuple[Definition, Shape]]) -> dict[str, set[str]]:
    """The base's few files that most resemble a new function, each with the lines that do."""
    sought = [(new.file.language.family, _patterns(shape)) for new, shape in functions]
    patterns = sorted({pattern for _, own in sought for pattern in own})
    endings = [
        ending for family in {name for name, _ in sought} for ending in extensions_of(family)
    ]
    matched: dict[str, set[str]] = {}
    for path, line in base.lines_matching("|".join(patterns), endings) if patterns else ():
        matched.setdefault(path, set()).add(line[:_MAX_LINE])
    texts = {path: "\n".join(lines) for path, lines in matched.items() if kind_of(path) == "source"}
    ranked = [_best_paths(own, name, texts) for name, own in sought]
    in_turn = (path for at in range(_FILES_PER_FUNCTION) for p in ranked for path in p[at : at + 1])
    return {path: matched[path] for path in list(dict.fromkeys(in_turn))[:_MAX_FILES]}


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


def _patterns(shape: Shape) -> list[str]:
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


def _best_paths(patterns: list[str], family: str, texts: dict[str, str]) -> list[str]:
    """Files with most of the lines, those with rare ones first."""
    scores: Counter[str] = Counter()
    lines: Counter[str] = Counter()
    for pattern in patterns:
        matches = re.compile(pattern).search
        paths = [
            path for path, text in texts.items() if matches(text) and family_of(path) == family
        ]
        lines.update(paths)
        scores.update(dict.fromkeys(paths, 1000 // (len(paths) or 1) + 1))
    likely = [path for path in scores if 2 * lines[path] >= len(patterns)]
    return sorted(likely, key=lambda path: (-lines[path], -scores[path]))
