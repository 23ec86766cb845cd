"""Whether an edit can change what the product does."""

from collections.abc import Sequence

from forge_analyzers.base.text import identifiers
from forge_analyzers.code.languages.roles import is_test_module
from forge_analyzers.code.syntax.constructs import (
    Call,
    Constructs,
    Token,
    same_meaning,
    split_at,
    touching,
)
from forge_analyzers.code.syntax.source import Source
from forge_analyzers.lean.segments import Segment, lines_of


def changes_behaviour(segment: Segment) -> bool:
    file, hosts = segment.file, segment.side.enclosing(segment.symbol)
    in_tests = any(is_test_module(file.language, symbol) for symbol in hosts)
    if file.kind not in ("source", "config") or in_tests:
        return False
    if not file.new.parsed:
        return _filled(file.old, segment.old) != _filled(file.new, segment.new)
    before = _working_tokens(file.old, file.before, segment.old)
    return not same_meaning(
        before, _working_tokens(file.new, file.after, segment.new), file.language
    )


def _filled(source: Source, lines: range) -> list[str]:
    return [line.rstrip() for line in lines_of(source.lines, lines) if line.strip()]


def _working_tokens(source: Source, constructs: Constructs, lines: range) -> list[Token]:
    """Without the statements that only print or log, and the imports that serve those."""
    language = source.language
    idle = {entry.start for entry in source.imports if entry.module in language.idioms.log_modules}
    for call in touching(constructs.calls, frozenset(lines)):
        speaks = (language.idioms.print_calls, language.idioms.log_calls, language.idioms.debuggers)
        span = range(call.line, call.end + 1)
        if any(names.has_any(call.spellings) for names in speaks):
            idle.update(span if stands_alone(call, constructs.tokens_on(span)) else ())
    return [token for token in constructs.tokens_on(lines) if token.line not in idle]


def stands_alone(call: Call, tokens: Sequence[Token]) -> bool:
    """Whether its lines hold nothing else, apart from the variable that keeps a new logger."""
    statements = [code for code in split_at(tuple(token.text for token in tokens), ";") if code]
    if len(statements) != 1:
        return False
    code = statements[0][2:] if statements[0][1:2] == ("=",) else statements[0]
    return identifiers(" ".join(code[:2]))[:1] == identifiers(call.callee)[:1]
