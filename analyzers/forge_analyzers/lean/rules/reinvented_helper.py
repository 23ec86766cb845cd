"""A new function whose body repeats one that the repository already has.

The next fix reaches one copy and misses the other. With `slugify` in `text.py`:

    def make_key(title):    <- import slugify
        return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")

The names of the function, its parameters and its locals do not count, nor do comments and layout.
A function is left alone if it was moved, is trivial, is in a test or an example, or is parallel on
purpose: an override, an asynchronous twin, or one for another platform.
"""

import posixpath
from collections.abc import Iterator

from forge_analyzers.base.text import stems
from forge_analyzers.code.languages import family_of
from forge_analyzers.code.languages.roles import is_test_module, role_of
from forge_analyzers.code.syntax.outline import Symbol
from forge_analyzers.lean.facts.shapes import lookalikes, may_have_shape, new_functions, shape_of
from forge_analyzers.lean.facts.survey import is_product
from forge_analyzers.lean.parsed import Definition, ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.segments import lines_of

NEEDS_TASK = False

_VARIANTS = "async sync aio windows win unix posix linux darwin macos bsd wasm android ios legacy"


def check(parsed: ParsedChange) -> Iterator[Hit]:
    functions = new_functions(parsed.definitions)
    if not functions or (parsed.task and parsed.task.mentions("copy")):
        return
    existing: dict[tuple[str, tuple[str, ...]], list[tuple[str, Symbol]]] = {}
    for path, symbol, texts in _existing(parsed, lookalikes(parsed.base, functions)):
        existing.setdefault((family_of(path), texts), []).append((path, symbol))
    for new, shape in functions:
        for path, symbol in existing.get((new.file.language.family, shape.texts), ()):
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
            if symbol.qualified in known and may_have_shape(symbol)
            if any(line.startswith(starts) for line in lines_of(source.lines, symbol.lines))
        ]
        constructs = source.constructs_in(symbol.lines for symbol in symbols)
        for symbol in symbols:
            if shape := shape_of(constructs, symbol):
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
