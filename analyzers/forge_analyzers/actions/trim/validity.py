"""Whether a text is well formed, for the languages and formats that forge can tell."""

import json
import tomllib
import warnings

from forge_analyzers.code.languages import language_of
from forge_analyzers.code.syntax.language import load
from forge_analyzers.code.syntax.tree import count_errors


def faults(path: str, text: str) -> int:
    """A count, since a grammar may not know all the syntax that a sound file uses.

    Source code has to be within the parser's limits, as a text that has an outline is.
    """
    language = language_of(path)
    errors = count_errors(text, language) if language else 0
    try:
        if path.endswith((".json", ".toml")):
            (json if path.endswith(".json") else tomllib).loads(text)
        elif language and language.strict_parser:
            with warnings.catch_warnings(action="ignore"):
                load(language.strict_parser)(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        errors += 1
    return errors
