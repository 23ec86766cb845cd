"""What a definition is to a runner or a framework. This is the one answer to "is it a test"."""

from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.outline import Role, Symbol

_HAS_MEMBERS = ("class", "interface", "extension", "variable", "type")


def role_of(language: Language, symbol: Symbol, around: Symbol | None) -> Role:
    """`around` is the symbol that it stands in."""
    if symbol.kind == "test":
        return "test"
    is_member = symbol.kind == "method" or (around is not None and around.kind in _HAS_MEMBERS)
    if symbol.kind == "suite" or (symbol.kind == "variable" and is_member):
        return ""
    if (role := language.definitions.role_of(symbol, is_member, around)) is not None:
        return role
    if symbol.kind in ("function", "method") and (
        symbol.name in language.tests.test_names or language.tests.test_marks.has_any(symbol.marks)
    ):
        return "test"
    if is_member or "Test" in symbol.name:
        return ""
    return "hook" if is_registered(language, symbol) else ""


def is_registered(language: Language, symbol: Symbol) -> bool:
    """Whether an annotation may hand it to code that never names it."""
    return not all(
        language.definitions.inert_marks.has_any(mark.spellings) for mark in symbol.annotations
    )


def tests_among(language: Language, symbols: list[Symbol]) -> list[Symbol]:
    """`symbols` are all those of a file."""
    return [
        symbol
        for symbol in symbols
        if role_of(language, symbol, symbols[symbol.parent] if symbol.parent >= 0 else None)
        == "test"
    ]


def is_test_module(language: Language, symbol: Symbol) -> bool:
    """One that holds tests inside a source file."""
    return (
        language.tests.inline_tests and symbol.kind == "module" and symbol.name in ("test", "tests")
    )
