"""What a file defines and imports, as flat records. Lines count from 1."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

SymbolKind = Literal[
    "function",
    "method",
    "class",  # also a struct, record, enum or object
    "interface",  # also a trait or protocol
    "type",  # an alias
    "variable",  # a constant, variable or field, outside any function
    "module",  # a namespace
    "extension",  # a block that adds members to a type, as `impl` does
    "suite",  # describe("title", ...)
    "test",  # it("title", ...); a test that is a plain function has that kind
]
# What a definition is to a runner or a framework.
Role = Literal[
    "",
    "test",  # on a suite or a file: it holds tests whose names are computed
    "fixture",  # found by its name with no import: a pytest fixture, a Rust macro
    "hook",  # takes effect without being named: `init()`, an autouse fixture, a registered handler
    "override",  # a member that code elsewhere may call without naming it
]
CALLABLE: tuple[SymbolKind, ...] = ("function", "method", "test")
TITLED: tuple[SymbolKind, ...] = ("suite", "test")

_MAX_ANNOTATION = 300  # characters


class Annotation(NamedTuple):
    """A decorator or an attribute. A titled test has the call that declares it, as `it.skip`."""

    name: str  # dotted
    arguments: str  # as written, without brackets and spaces
    line: int

    @property
    def spellings(self) -> tuple[str, ...]:
        """What a set of marks may call it: `a.b`, `b`, or `b(arguments)`."""
        last = self.name.rpartition(".")[2]
        return self.name, last, f"{last}({self.arguments})"


class Symbol(NamedTuple):
    name: str
    qualified: str  # `Class.method`; `suite > case` for titled tests
    kind: SymbolKind
    start: int  # annotations and `export` included
    end: int
    line: int  # where the name stands
    body: int  # where the body starts, so `start..body` holds the signature
    parent: int  # index of the enclosing symbol in the outline, or -1
    bases: tuple[str, ...] = ()  # last name of each type that it extends or implements
    heading: tuple[str, ...] = ()  # the words before its name: keywords, modifiers and a type
    annotations: tuple[Annotation, ...] = ()

    @property
    def lines(self) -> range:
        return range(self.start, self.end + 1)

    @property
    def marks(self) -> list[str]:
        return [name for annotation in self.annotations for name in annotation.spellings]


class Import(NamedTuple):
    module: str  # as written, without quotes: `..util`, `./x.js`, `crate::a`, `java.util`
    name: str = ""  # what is taken from the module; "" for the module itself, "*" for everything
    alias: str = ""  # the name bound here; "" when there is none
    start: int = 0
    end: int = 0
    exported: bool = False  # `export ... from`, `pub use`
    inline: bool = False  # part of a statement that does more, as `app.use(require("x"))` is


class Outline(NamedTuple):
    symbols: list[Symbol]  # in source order, so a parent comes before its members
    imports: list[Import]
    # Both have the text's lines and columns: what is left out becomes spaces.
    code: str  # without comments and docstrings
    bare: str  # also without the contents of strings; quotes and interpolated code stay
    exports: Sequence[Import] = ()  # of the file's own names, in statements that do nothing else
    package: str = ""  # where a file declares the one that it belongs to
    unread: Sequence[int] = ()  # the lines that the grammar could not make sense of


class Unparsed(Exception):
    """The file is judged by its hunks. The message names the limit that it passed."""


def annotation_from(written: str, line: int) -> Annotation:
    """From `@a.b(c)`, `#[a::b(c)]` or `#[a = c]`."""
    text = "".join(written[:_MAX_ANNOTATION].split()).lstrip("@#![").rstrip("]")
    end = min((text.index(mark) for mark in "(=`<" if mark in text), default=len(text))
    return Annotation(text[:end].replace("::", "."), text[end + 1 :].removesuffix(")"), line)
