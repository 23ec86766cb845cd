"""A new function whose structure repeats one that the repository already has.

Compares the body of each new function with those in the same language, anywhere in the repository.
The names of the function, its parameters and its locals do not count, nor do comments and layout.
What it calls, the members that it reads and its literals do.

## Why it hurts

The next fix reaches one copy and misses the other, and readers have to work out whether the two
differ on purpose.

## Example

With `slugify` in `text.py`, bad:

    def make_key(title):
        return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")

Good:

    from text import slugify

## When it stays quiet

- The task asks for a copy ("duplicate", "inline", "vendor").
- The function was moved or renamed, or the same change rewrites the original.
- The body is trivial, or either function is in a test, example, benchmark or generated file.
- The two are parallel on purpose: overrides and overloads, synchronous and asynchronous twins, one
  for each platform, or namesakes in sibling adapters.
"""

import posixpath
import re
from collections.abc import Iterator

from forge_analyzers.lean.definitions import Definition
from forge_analyzers.lean.facts import Facts
from forge_analyzers.lean.rules import Hit
from forge_analyzers.lean.shapes import family, new_functions, shape_of
from forge_analyzers.syntax.outline import Symbol
from forge_analyzers.task.reading.asks import asks
from forge_analyzers.words import stems

NEEDS_TASK = False

_ASKS_FOR_COPY = r"(?:^|\n|: |\b(?:and|please) )(?:copy|duplicate|inline|vendor|fork|backport)\b"
_STANDS_ALONE = r"(?:^|/)(?:examples?|samples?|demos?|bench\w*|migrations?|templates?)/"
_VARIANTS = "async sync aio windows win unix posix linux darwin macos bsd wasm android ios legacy"


def check(facts: Facts) -> Iterator[Hit]:
    if not facts.lookalikes or asks(facts.task, _ASKS_FOR_COPY):
        return
    existing: dict[tuple[str | None, tuple[str, ...]], list[tuple[str, Symbol]]] = {}
    for path, symbol, tokens in _existing(facts):
        existing.setdefault((family(path), tokens), []).append((path, symbol))
    for new, shape in new_functions(facts.definitions):
        for path, symbol in existing.get((family(new.file.path), shape.tokens), ()):
            if not _is_deliberate(new, path, symbol):
                yield Hit(
                    new.file.path,
                    new.symbol.line,
                    new.symbol.qualified,
                    f"{new.symbol.name} repeats {symbol.qualified} at {path}:{symbol.line}",
                    "the two bodies are the same, apart from their own names",
                    f"call {symbol.name}, moving it to a shared place if it is out of reach",
                )
                break


def _existing(facts: Facts) -> Iterator[tuple[str, Symbol, tuple[str, ...]]]:
    """The base's functions, as and where the change leaves them."""
    changed = {file.old_path or file.path: file for file in facts.files}
    for path, source in facts.lookalikes.items():
        known = {symbol.qualified for symbol in source.symbols}
        if file := changed.get(path):
            path, source = file.path, file.new
        for symbol in source.symbols:
            if symbol.qualified in known and (shape := shape_of(source, symbol)):
                yield path, symbol, shape.tokens


def _is_deliberate(new: Definition, path: str, symbol: Symbol) -> bool:
    if re.search(_STANDS_ALONE, new.file.path) or re.search(_STANDS_ALONE, path):
        return True
    ours, theirs = f"{new.file.path} {new.symbol.qualified}", f"{path} {symbol.qualified}"
    if (set(stems(ours)) ^ set(stems(theirs))) & set(stems(_VARIANTS)):
        return True
    chain = new.file.new.enclosing(new.symbol)
    if any(outer.name in ("tests", "test") or outer.kind == "function" for outer in chain[1:]):
        return True
    heading = "\n".join(new.file.new.bare[new.symbol.start - 1 : new.symbol.line])
    if re.search(r"(?i)\boverride\b|#\[test", heading):
        return True
    same_file_name = posixpath.basename(path) == posixpath.basename(new.file.path)
    return new.symbol.name == symbol.name and (symbol.kind == "method" or same_file_name)
