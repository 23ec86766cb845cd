"""Outlines kept between runs, so that a hook parses only what was edited since the last."""

import json
import os
import zlib
from hashlib import blake2b

from forge_analyzers import __version__
from forge_analyzers.state import replace_file
from forge_analyzers.syntax.languages import Language
from forge_analyzers.syntax.outline import Import, Outline, Symbol

# A text has one slot, and takes it from whatever was there, so the cache never needs pruning.
_SLOTS = 1024
# Installing again may bring other grammars under the same version of forge.
PARSER_VERSION = f"{__version__} {os.stat(os.path.dirname(__file__)).st_mtime_ns}"


def outline_of(text: str, language: Language, folder: str | None) -> Outline:
    """Raises `Unparsed` past a limit. A cache that cannot be read or written costs only time."""
    key = blake2b(
        f"{PARSER_VERSION} {language.grammar} {text}".encode(errors="replace")
    ).hexdigest()
    path = folder and os.path.join(folder, "outlines", str(int(key, 16) % _SLOTS))
    if path and (kept := _read(path, key)):
        return kept
    from forge_analyzers.syntax.parse import parse

    outline = parse(text, language)
    if path:
        try:
            replace_file(path, zlib.compress(json.dumps([key, *outline]).encode(), 1))
        except OSError:
            pass
    return outline


def _read(path: str, key: str) -> Outline | None:
    try:
        with open(path, "rb") as file:
            kept_key, symbols, imports, code, bare = json.loads(zlib.decompress(file.read()))
    except (OSError, ValueError, zlib.error):
        return None
    if kept_key != key:
        return None
    symbols = [Symbol._make((*fields, tuple(bases))) for *fields, bases in symbols]
    return Outline(symbols, [*map(Import._make, imports)], code, bare)
