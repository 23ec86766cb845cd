"""A function's structure without its own names, and the files that may hold the same one."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from forge_analyzers.git.blobs import as_text, read_blobs
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.search import search
from forge_analyzers.kinds import kind_of
from forge_analyzers.lean.definitions import Definition
from forge_analyzers.state import cache_folder
from forge_analyzers.syntax.cache import outline_of
from forge_analyzers.syntax.languages import LANGUAGES, language_of
from forge_analyzers.syntax.outline import Symbol, Unparsed
from forge_analyzers.syntax.source import Source
from forge_analyzers.words import identifiers

_MIN_TOKENS = 16
_MIN_METHOD_TOKENS = 30  # short methods are alike by nature: accessors, guards, delegation
_MAX_LINES = 150
_MAX_LINE = 200
_MAX_FUNCTIONS = 20
_LINES_SOUGHT = 3
_FILES_PER_FUNCTION = 3
_MAX_FILES = 12

_TOKEN = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[\w$]+|::|->|\S"""
_BRANCHES = frozenset(identifiers("if unless for foreach while switch match case when try")) | {"?"}
_KEYWORDS = _BRANCHES | frozenset(
    identifiers(
        "else elif elsif return yield break continue in of not and or is new throw raise"
        " finally with as do end then fi done await async const let var val mut lambda"
        " func function catch except"
        " range defer nil null true false undefined typeof instanceof self this"
    )
)
_LOCAL = "\0"  # opens the stand-in for a name of the function's own
_ANY_NAME = "[A-Za-z0-9_$]+"


class Shape(NamedTuple):
    lines: list[list[str]]  # the body's tokens, with its own names numbered in order of use

    @property
    def tokens(self) -> tuple[str, ...]:
        return tuple(token for line in self.lines for token in line if token not in ",;")


def shape_of(source: Source, symbol: Symbol) -> Shape | None:
    """None for what is no function, or has too little in it to be worth sharing."""
    if symbol.kind not in ("function", "method") or symbol.end - symbol.body > _MAX_LINES:
        return None
    lines = [line[:_MAX_LINE] for line in source.code[symbol.body - 1 : symbol.end]]
    if lines and (symbol.body == symbol.line or lines[0].lstrip().startswith(")")):
        opening = source.bare[symbol.body - 1]
        lines[0] = lines[0][opening.find("{", max(opening.find(")"), 0)) :]
    names: dict[str, str] = {}
    shape = Shape([list(_blinded(line, symbol.name, names)) for line in lines])
    found = shape.tokens
    does_work = not _BRANCHES.isdisjoint(found) or found.count("(") > 2
    enough = _MIN_METHOD_TOKENS if symbol.kind == "method" else _MIN_TOKENS
    return shape if does_work and len(found) >= enough else None


def new_functions(definitions: list[Definition]) -> list[tuple[Definition, Shape]]:
    """The largest of the functions that a change adds to source files."""
    shaped = [
        (definition, shape)
        for definition in definitions
        if definition.status == "new" and definition.file.kind == "source"
        if (shape := shape_of(definition.file.new, definition.symbol))
    ]
    return sorted(shaped, key=lambda pair: -len(pair[1].tokens))[:_MAX_FUNCTIONS]


def family(path: str) -> str | None:
    """Languages that can call each other's functions as they are."""
    language = language_of(path)
    return language and {"typescript": "javascript", "cpp": "c"}.get(language.name, language.name)


def read_lookalikes(
    repo: Repo | None, rev: str | None, definitions: list[Definition]
) -> dict[str, Source]:
    """By path, the base's few files whose lines most resemble those of a new function."""
    sought = [(family(d.file.path), _patterns(shape)) for d, shape in new_functions(definitions)]
    patterns = sorted({pattern for _, own in sought for pattern in own})
    if not (repo and rev and patterns):
        return {}
    families = {name for name, _ in sought}
    endings = [
        e for each in LANGUAGES for e in each.extensions.split() if family(f"_{e}") in families
    ]
    matched: dict[str, set[str]] = {}
    for path, line in search(repo, rev, "|".join(patterns), endings):
        matched.setdefault(path, set()).add(line[:_MAX_LINE])
    texts = {path: "\n".join(lines) for path, lines in matched.items() if kind_of(path) == "source"}
    ranked = [_best_paths(own, name, texts) for name, own in sought]
    in_turn = (path for at in range(_FILES_PER_FUNCTION) for p in ranked for path in p[at : at + 1])
    return dict(_parsed(repo, rev, list(dict.fromkeys(in_turn))[:_MAX_FILES]))


def _blinded(line: str, own_name: str, names: dict[str, str]) -> Iterator[str]:
    found = re.findall(_TOKEN, line)
    for before, token, after in zip(["", *found], found, [*found[1:], ""], strict=False):
        is_name = token.lstrip("$").isidentifier() and token not in _KEYWORDS
        is_foreign = before in (".", "::", "->") or after in ("(", "::") or token[0].isupper()
        if token == own_name or (is_name and not is_foreign):
            yield names.setdefault(token, f"{_LOCAL}{len(names)}")
        else:
            yield f'"{token[1:-1]}"' if token[0] == "'" and len(token) > 1 else token


def _patterns(shape: Shape) -> list[str]:
    """For the lines that say most once the names are gone, what matches them under any names."""

    def weight(line: list[str]) -> int:
        return sum(1 if token[0] == _LOCAL or token in _KEYWORDS else len(token) for token in line)

    plain = (line for line in shape.lines if len(line) > 2 and "".join(line).isascii())
    best = sorted(plain, key=weight, reverse=True)[:_LINES_SOUGHT]
    # A pattern that starts with a fixed token is found far faster.
    trimmed = (line[1:] if line[0][0] == _LOCAL else line for line in best)
    return [_line_pattern([token for token in line if token != ";"]) for line in trimmed]


def _line_pattern(line: list[str]) -> str:
    """Two words need a space between them, or a long name could be split in countless ways."""
    is_word = [token[0] == _LOCAL or token.isalnum() or token.isidentifier() for token in line]
    gaps = ["", *(" +" if all(pair) else " *" for pair in pairwise(is_word))]
    return "".join(gap + _pattern(token) for gap, token in zip(gaps, line, strict=False))


def _pattern(token: str) -> str:
    if token[0] == _LOCAL:
        return _ANY_NAME
    return re.sub(r"[][\\.*+?^$(){}|]", r"\\\g<0>", token).replace('"', "[\"']")


def _best_paths(patterns: list[str], language: str | None, texts: dict[str, str]) -> list[str]:
    """Files with most of the lines, those with rare ones first."""
    scores: Counter[str] = Counter()
    lines: Counter[str] = Counter()
    for pattern in patterns:
        matches = re.compile(pattern).search
        paths = [path for path, text in texts.items() if matches(text) and family(path) == language]
        lines.update(paths)
        scores.update(dict.fromkeys(paths, 1000 // (len(paths) or 1) + 1))
    likely = [path for path in scores if 2 * lines[path] >= len(patterns)]
    return sorted(likely, key=lambda path: (-lines[path], -scores[path]))


def _parsed(repo: Repo, rev: str, paths: list[str]) -> Iterator[tuple[str, Source]]:
    if not paths:
        return
    for path, blob in zip(paths, read_blobs(repo, (f"{rev}:{p}" for p in paths)), strict=True):
        if (text := as_text(blob)) and (language := language_of(path)):
            try:
                yield path, Source(text, outline_of(text, language, cache_folder(repo.common_dir)))
            except Unparsed:
                continue
