"""Where printing and logging belong, and where a call does nothing else."""

import re
from collections.abc import Sequence

from forge_analyzers.base.text import identifiers
from forge_analyzers.code.syntax.constructs import Call, Token, split_at
from forge_analyzers.lean.files import ChangedFile

_TALKS = (
    r"(?i)(?:^|[/_.-])(?:main|cli|cmd|bin|commands?|scripts?|tools?|examples?|samples?|demos?"
    r"|bench\w*|perf|build|tasks|console|program|log|logger|logging|debug)(?:[/_.-]|$)"
)


def is_a_program(file: ChangedFile) -> bool:
    """As against library code, which has no business printing."""
    return file.new.lines[0].startswith("#!") or bool(re.search(_TALKS, file.path))


def stands_alone(call: Call, tokens: Sequence[Token]) -> bool:
    """Whether its lines hold nothing else, apart from the variable that keeps a new logger."""
    statements = [code for code in split_at(tuple(token.text for token in tokens), ";") if code]
    if len(statements) != 1:
        return False
    code = statements[0][2:] if statements[0][1:2] == ("=",) else statements[0]
    return identifiers(" ".join(code[:2]))[:1] == identifiers(call.callee)[:1]
