"""Input that is refused before a grammar sees it, since a crash in C cannot be caught.

A grammar's scanner saves its state in 1,024 bytes, and some overrun them.
"""

import re

from forge_analyzers.code.syntax.language import Language
from forge_analyzers.code.syntax.outline import Unparsed

MAX_BYTES = 1_000_000
MAX_INDENTS = 200
MAX_HEREDOC_BYTES = 500

_HEREDOC_OVERHEAD = 7  # the bytes saved with each marker
_INDENT = rb"\n(?:[ \t\f\r]|\\\n)++"
_MARKER = rb"""(?:'([^'\n]++)'|"([^"\n]++)"|`([^`\n]++)`|\\?([\w\x80-\xff]++))"""


def check_limits(source: bytes, language: Language) -> None:
    if len(source) > MAX_BYTES:
        raise Unparsed(f"larger than {MAX_BYTES // 1_000_000} MB")
    if language.indented and len(set(re.findall(_INDENT, source))) > MAX_INDENTS:
        raise Unparsed(f"more than {MAX_INDENTS} levels of indentation")
    if language.heredoc_start:
        _check_heredocs(source, language.heredoc_start + _MARKER)


def _check_heredocs(source: bytes, start: bytes) -> None:
    pending: list[bytes] = []
    for line in source.split(b"\n"):
        if line.strip() in pending:
            pending.remove(line.strip())
        elif b"<<" in line:
            pending += map(b"".join, re.findall(start, line))
            if sum(len(marker) + _HEREDOC_OVERHEAD for marker in pending) > MAX_HEREDOC_BYTES:
                raise Unparsed(f"more than {MAX_HEREDOC_BYTES} bytes of open heredoc markers")
