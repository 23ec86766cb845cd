"""Error handlers that hide a failure, and import shims."""

from collections.abc import Iterator
from typing import NamedTuple

from forge_analyzers.syntax.constructs import Code, Constructs, Handler
from forge_analyzers.syntax.language import Language
from forge_analyzers.syntax.source import Source

_NOTHING = ("", "pass", "...", "()", "Unit")
_LEAVES_LOOP = ("continue", "break", "next")
_BLANK_VALUES = (
    *("None", "null", "nil", "undefined", "False", "false", "True", "true", "0", "1", "-1"),
    *("", "[]", "()", "{}", "({})", '""'),
)
_GIVES_NOTICE = ("raise", "throw", "exit", "abort", "warn", "warnings")


class Shim(NamedTuple):
    lines: range
    names: frozenset[str]  # what it binds
    modules: frozenset[str]
    by_version: bool  # it chooses an import, and does not try one


def takes_any_error(handler: Handler, language: Language) -> bool:
    return not handler.types or language.broad_errors.has_any(handler.types)


def gives_up(handler: Handler, language: Language) -> bool:
    """Whether it does nothing, or only gives a blank value."""
    written = "".join(handler.body)
    if written in _NOTHING:
        return True
    if language.errors_are_values:
        return False
    return written in _LEAVES_LOOP or "".join(_value_given(handler.body)) in _BLANK_VALUES


def shims(source: Source, constructs: Constructs) -> Iterator[Shim]:
    """Imports that are tried, or chosen by version, with something else to fall back on."""
    language = source.language
    tried = [
        (range(handler.start, handler.end + 1), False)
        for handler in constructs.handlers
        if language.import_errors.has_any(handler.types)
    ]
    chosen = [
        (range(branch.line, branch.end + 1), True)
        for branch in constructs.branches
        if branch.end > branch.body_end and language.version_tests.has_any(branch.condition)
    ]
    for lines, by_version in tried + chosen:
        entries = [entry for entry in source.imports if entry.start in lines]
        gives_notice = any(token.text in _GIVES_NOTICE for token in constructs.tokens_on(lines))
        if entries and not gives_notice:
            names = frozenset(entry.alias or entry.name or entry.module for entry in entries)
            yield Shim(lines, names, frozenset(entry.module for entry in entries), by_version)


def _value_given(body: Code) -> Code:
    """What a body of one `return` or one assignment gives; otherwise the body itself."""
    if body[0] == "return":
        return body[1:]
    target = body[: body.index("=")] if "=" in body else ("(",)
    return body if "(" in target else body[len(target) + 1 :]
