"""The flat records that everything downstream of the parser works from. Lines are 1-based."""

from typing import Literal, NamedTuple

SymbolKind = Literal[
    "function",
    "method",
    "class",  # also a struct, record, enum or object
    "interface",  # also a trait or protocol
    "type",  # an alias
    "variable",  # a constant, variable or field, outside any function
    "module",  # a namespace, or a block that adds members to a type (impl, extension)
    "suite",  # describe("title", ...)
    "test",  # it("title", ...); a test that is a plain function has that kind
]


class Symbol(NamedTuple):
    name: str
    qualified: str  # `Class.method`; `suite > case` for titled tests
    kind: SymbolKind
    start: int  # decorators, attributes and `export` included
    end: int
    line: int  # where the name stands
    body: int  # where the body starts, so `start..body` holds the signature
    parent: int  # index of the enclosing symbol in the outline, or -1
    bases: tuple[str, ...] = ()  # last name of each type that it extends or implements


class Import(NamedTuple):
    module: str  # as written, without quotes: `..util`, `./x.js`, `crate::a`, `java.util`
    name: str  # what is taken from the module; "" for the module itself, "*" for everything
    alias: str  # the name bound here; "" when there is none
    start: int
    end: int
    exported: bool = False  # `export ... from`, `pub use`


class Outline(NamedTuple):
    symbols: list[Symbol]  # in source order, so a parent comes before its members
    imports: list[Import]
    # Both have the text's lines and columns: what is left out becomes spaces.
    code: str  # without comments and docstrings
    bare: str  # also without the contents of strings; quotes and interpolated code stay


class Unparsed(Exception):
    """The file is judged by its hunks. The message names the limit that it passed."""
