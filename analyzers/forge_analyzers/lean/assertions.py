"""The assertions and skips of a test file, in any language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.syntax.outline import Symbol
from forge_analyzers.syntax.source import Source

_MAX_LINE = 300
_MAX_LINES = 30

_ASSERTS = (
    r"\b(?:_?assert|Assert|XCTAssert|refute|EXPECT_|ASSERT_)\w*+(?! *=[^=])"
    r"|\b(?:expect\w*|verify|REQUIRE|CHECK)[({<]|\brequire\.[A-Z]|\.should\b"
    r"|\.Should\(| should[A-Z]"
    r"|\bpytest\.(?:raises|warns)\(|\b[tb]\.(?:Error|Fatal|Fail|is\(|deepEqual)"
)
# These hold for almost any value.
_VAGUE = (
    r"is not None$|!= None$|(?i:not_?(?:be_?)?(?:nil|null|none|empty))|toBe(?:Defined|Truthy)\("
    r"|not\.toBe(?:Null|Undefined)|be_(?:truthy|present)|\.is_(?:some|ok)\(\)\)|expect\.any"
    r"|!==? (?:null|nil|undefined)\)|(?i:is_?instance|instanceof)|>=? 0\)?$|GreaterThan\(0\)"
    r"|^assert (?:len\()?[\w.]+(?:\([^()]*\))?\)?$|^(?:self\.)?assert(?:True|\.ok)\([\w.]+\)$"
    r"|(?:raises|Raises|Throws)\((?:Exception|Throwable)\b|toThrow\(\)"
)
_ALWAYS_HOLDS = (
    r"^(?:\w+\.)?assert(?:True|!)?[ (][Tt]rue\)?$|\bor True\b|\|\| true\b|expect\(true\)"
)
_EXACT = r"==|(?i:equal|_eq|\beq\b|same)|\.toBe\(| is (?:None|True|False)|Throw\([^)]|[rR]aises"
_PARTIAL = r" in | or |[<>]=? |!=|(?i:contain|greater|less|startswith|notequal)|assertIn\b|_ne!"
_SKIPS = (
    r"\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)\(|\bskipTest\("
    r"|@(?:unittest\.)?(?:skip(?:If|Unless)?|expectedFailure)\b|\braise (?:unittest\.)?SkipTest"
    r"|\b(?:it|test|describe|suite|this)\.(?:skip|skipIf|todo|fixme|failing|fails)\b"
    r"|^\s*(?:x(?:it|test|describe|context)[( ]|(?:skip|pending)(?:$|[( ]+[\"']))"
    r"|\b[tb]\.Skip(?:f|Now)?\(|#\[ignore|@(?:Ignore|Disabled)|\[Ignore\b|\(Skip ?=|\bDISABLED_"
    r"|markTest(?:Skipped|Incomplete)|XCTSkip|GTEST_SKIP|\bassume(?:True\(false|False\(true)"
)
_TEST_MARK = r"@\w*Test\b|#\[[\w:]*test\b|\[(?:Fact|Theory|Test\w*)\b"

ALWAYS, VAGUE, PARTIAL, PLAIN, EXACT = range(5)


class Assertion(NamedTuple):
    line: int
    text: str  # on one line

    @property
    def strength(self) -> int:
        text = re.sub(r"""("|')[^"']*\1""", '""', self.text[:_MAX_LINE]).rstrip(";")
        text = re.sub(r', f?""$', "", text)
        if re.search(_ALWAYS_HOLDS, text):
            return ALWAYS
        if re.search(_VAGUE, text) and "==" not in text.replace("!==", ""):
            return VAGUE
        if re.search(_PARTIAL, text.replace("=>", "").replace("->", "")):
            return PARTIAL
        return EXACT if re.search(_EXACT, text) else PLAIN


def assertions_in(source: Source, lines: range) -> Iterator[Assertion]:
    resume = 0
    for number in lines:
        line = source.bare[number - 1][:_MAX_LINE]
        if number < resume or number in source.import_lines or not re.search(_ASSERTS, line):
            continue
        resume = _statement_end(source, number) + 1
        text = " ".join(part.strip() for part in source.code[number - 1 : resume - 1])
        yield Assertion(number, text)


def is_skip(source: Source, number: int) -> bool:
    return bool(re.search(_SKIPS, source.bare[number - 1][:_MAX_LINE]))


def is_test(source: Source, symbol: Symbol, in_test_file: bool) -> bool:
    if symbol.kind not in ("function", "method"):
        return symbol.kind == "test"
    heading = " ".join(source.bare[symbol.start - 1 : symbol.line])
    named = in_test_file and symbol.name.lower().startswith("test")
    return named or bool(re.search(_TEST_MARK, heading))


def _statement_end(source: Source, first: int) -> int:
    depth = 0
    for number, line in enumerate(source.bare[first - 1 : first + _MAX_LINES], first):
        depth += sum(map(line.count, "([")) - sum(map(line.count, ")]"))
        goes_on = "".join(source.bare[number : number + 1]).lstrip().startswith(".")
        if depth <= 0 and not goes_on:
            return number
    return first
