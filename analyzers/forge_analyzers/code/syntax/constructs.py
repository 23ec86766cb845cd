"""What code does, as flat records. `line` and `end` are the first and last line of each."""

from bisect import bisect_left
from collections.abc import Container, Iterable, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from forge_analyzers.code.syntax.language import Language

TokenKind = Literal[
    "name",
    "keyword",
    "number",
    "mark",
    "string",  # a whole literal
    "text",  # one line of a longer literal, or its part beside an interpolation
]
GROUPING = -1  # the form of a bracket that only groups; the other forms show what it does
# The texts of some tokens, cut short if there are very many.
Code = tuple[str, ...]
Span = tuple[int, int]  # of lines or bytes, without its end

_NOT_LETTERS = str.maketrans("", "", " \t\v\\,;()'\"")
_CLOSERS = (")", "]", "}")


class Token(NamedTuple):
    text: str  # what a literal holds stands between double quotes, however it was written
    kind: TokenKind
    line: int
    form: int  # its place in the tree; equal texts with equal forms mean the same


class Call(NamedTuple):
    """Also a statement that acts as one, such as `debugger` or `echo 1`."""

    callee: str  # dotted, with inner arguments left out: `expect().not.toBe`
    arguments: tuple[Code, ...]
    line: int
    end: int

    @property
    def name(self) -> str:
        return self.callee.rpartition(".")[2]

    @property
    def spellings(self) -> tuple[str, ...]:
        """What a set of calls may call it: alone, with its first argument, or with all."""
        written = ["".join(argument) for argument in self.arguments]
        return self.callee, *(f"{self.callee}({','.join(some)})" for some in (written[:1], written))


class Handler(NamedTuple):
    """Code that runs when other code fails."""

    types: tuple[str, ...]  # the last name of each error that it takes; empty for any
    heading: Code  # all that stands before its body
    body: Code  # without the braces around it, and without semicolons
    guarded: Code  # the code whose failure it handles
    start: int  # the line where that code starts
    line: int
    end: int


class Assertion(NamedTuple):
    code: Code
    line: int
    end: int


class Branch(NamedTuple):
    condition: Code  # without the brackets around it
    body: Code  # what runs if it holds
    body_end: int
    line: int
    end: int  # later than `body_end` where there is an `else`


class Choice(NamedTuple):
    """An arm of a conditional expression or a `switch`, or a row of a table of keys and values."""

    when: Code  # the condition, pattern or key
    then: Code
    is_row: bool
    line: int
    end: int


class Exit(NamedTuple):
    """A `return`, `continue` or `break`."""

    code: Code
    reach: int  # the last line that it jumps over; 0 if that is the end of its definition
    line: int
    end: int


class Listing(NamedTuple):
    """A literal list, or the like, that is not inside another."""

    items: tuple[Code, ...]
    line: int
    end: int


class Parameter(NamedTuple):
    name: str
    default: Code | None  # None if callers have to give it
    by_name: bool  # it is taken out of an object, so its position says nothing
    line: int
    end: int


class Binding(NamedTuple):
    """A variable is given a value: by an assignment, a loop or an `as`."""

    name: str
    is_attribute: bool  # of the object itself, as in `self.name = 1`
    value: Code  # empty unless it is an assignment
    line: int
    end: int


class Comment(NamedTuple):
    text: str  # with its marks; a docstring is one too
    line: int
    end: int

    @property
    def words(self) -> str:
        return self.text.lstrip("/#*!\"' \t\n").removesuffix("*/").strip()

    @property
    def is_documentation(self) -> bool:
        return self.text.startswith(("///", "/**", "//!", '"', "'", "#!"))


class Constructs(NamedTuple):
    """Those of a file, or of some of its lines. Each list is in source order."""

    tokens: Sequence[Token] = ()
    calls: Sequence[Call] = ()
    handlers: Sequence[Handler] = ()
    assertions: Sequence[Assertion] = ()
    branches: Sequence[Branch] = ()
    parameters: Sequence[Parameter] = ()
    bindings: Sequence[Binding] = ()
    comments: Sequence[Comment] = ()
    choices: Sequence[Choice] = ()
    exits: Sequence[Exit] = ()
    listings: Sequence[Listing] = ()

    def tokens_on(self, lines: range) -> Sequence[Token]:
        first = bisect_left(self.tokens, lines.start, key=_line)
        return self.tokens[first : bisect_left(self.tokens, lines.stop, first, key=_line)]


RECORDS: tuple[Any, ...] = (Token, Call, Handler, Assertion, Branch, Parameter, Binding, Comment)
RECORDS += (Choice, Exit, Listing)


class Placed(Protocol):
    @property
    def line(self) -> int: ...
    @property
    def end(self) -> int: ...


_Record = TypeVar("_Record", bound=Placed)


def starting_on(records: Iterable[_Record], lines: Container[int]) -> list[_Record]:
    return [record for record in records if record.line in lines]


def touching(records: Iterable[_Record], lines: frozenset[int]) -> list[_Record]:
    return [r for r in records if not lines.isdisjoint(range(r.line, r.end + 1))]


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that meet or overlap joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def is_literal(text: str) -> bool:
    """Of a token's text: a string or a number."""
    return text[0] == '"' or text[0].isdigit()


def names_in(code: Iterable[str]) -> list[str]:
    """Keywords too."""
    return [text for text in code if text.isidentifier()]


def strings_in(code: Iterable[str]) -> list[str]:
    """What each string holds."""
    return [text[1:-1] for text in code if text[0] == '"']


def outside_brackets(code: Code) -> list[Code]:
    """Each token by itself, except that a bracket comes as one piece with all that it holds."""
    pieces, start, depth = [], 0, 0
    for end, text in enumerate(code, 1):
        if not is_literal(text):
            depth += (text[-1] in "([{") - (text in (")", "]", "}"))
        if depth <= 0 or end == len(code):
            pieces.append(code[start:end])
            start, depth = end, 0
    return pieces


def split_at(code: Code, separator: str) -> list[Code]:
    """At each separator that is outside all brackets."""
    parts: list[Code] = [()]
    for piece in outside_brackets(code):
        if piece == (separator,):
            parts.append(())
        else:
            parts[-1] += piece
    return parts


def _line(token: Token) -> int:
    return token.line


def same_letters(old: list[str], new: list[str]) -> bool:
    """A quick test of lines, which all that have the same meaning pass."""
    return "".join(old).translate(_NOT_LETTERS) == "".join(new).translate(_NOT_LETTERS)


def same_meaning(
    old: Sequence[Token], new: Sequence[Token], language: Language, following: str = ""
) -> bool:
    """Whether they differ in nothing but layout. `following` is the token after both."""
    return _meaning(old, language, following) == _meaning(new, language, following)


def _meaning(tokens: Sequence[Token], language: Language, following: str) -> list[tuple[str, int]]:
    """A last comma is left out. Where it makes a tuple, the brackets' own forms differ."""
    next_texts = [*(token.text for token in tokens[1:]), following]
    return [
        (token.text, token.form)
        for token, after in zip(tokens, next_texts, strict=False)
        if token.text not in language.syntax.optional_marks and token.text != "\\"
        if token.form != GROUPING and not (token.text == "," and after in _CLOSERS)
    ]
