"""File names as patches write them: quoted, and behind a prefix such as `a/`."""

import os
import posixpath
import re

ABSENT = "/dev/null"

_C_ESCAPES = dict(zip(b'\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))
_ESCAPE = rb"\\(?:([0-3][0-7]{2})|(.))"


def quoted(path: str) -> str:
    """The name as git writes it in a patch header."""
    escaped = "".join(
        f"\\{_C_ESCAPES.get(byte, f'{byte:03o}')}"
        if byte in _C_ESCAPES or not 32 <= byte < 127
        else chr(byte)
        for byte in os.fsencode(path)
    )
    return path if escaped == path else f'"{escaped}"'


def unquoted(name: str) -> str:
    if len(name) < 2 or not name[0] == name[-1] == '"':
        return name
    letters = {letter.encode(): bytes([byte]) for byte, letter in _C_ESCAPES.items()}

    def unescaped(match: re.Match[bytes]) -> bytes:
        return bytes([int(match[1], 8)]) if match[1] else letters.get(match[2], match[2])

    return os.fsdecode(re.sub(_ESCAPE, unescaped, name[1:-1].encode()))


def header_names(names: str) -> tuple[str, str]:
    """The two names after `diff --git`, each of which may hold spaces."""
    names = names.strip()
    pairs = [
        (unquoted(names[:at]), unquoted(names[at + 1 :]))
        for at, character in enumerate(names)
        if character == " "
    ]
    alike = (pair for pair in pairs if _tail(pair[0]) == _tail(pair[1]))
    prefixed = (pair for pair in pairs if pair[1].startswith("b/"))
    return next(alike, None) or next(prefixed, None) or (pairs[0] if pairs else (names, names))


def path_of(old: str, new: str) -> str:
    """The one file that a patch's two names stand for."""
    if ABSENT in (old, new):
        path = old.removeprefix("a/") if new == ABSENT else new.removeprefix("b/")
    elif old != new and _tail(old) == _tail(new) and "/" in old and "/" in new:
        path = _tail(new)
    else:
        if old.startswith("a/") and new.startswith("b/"):
            old, new = _tail(old), _tail(new)
        # Of `x.py` and `x.py.new`, or `x.py.orig` and `x.py`, the shorter is the real one.
        path = old if new.startswith(old) else new
    return posixpath.normpath(path) if path else path


def _tail(name: str) -> str:
    return name.split("/", 1)[-1]
