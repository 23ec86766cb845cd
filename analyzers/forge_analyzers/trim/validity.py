"""Whether a text is well formed, for the languages and formats that forge can tell."""

import ast
import json
import tomllib
import warnings
from importlib import import_module

import tree_sitter

from forge_analyzers.syntax.languages import Language, language_of


def faults(path: str, text: str) -> int:
    """A count, since a grammar may not know all the syntax that a sound file uses.

    Source code has to be within the parser's limits, as a text that has an outline is.
    """
    language = language_of(path)
    errors = _syntax_errors(text, language) if language else 0
    try:
        if path.endswith((".json", ".toml")):
            (json if path.endswith(".json") else tomllib).loads(text)
        elif language and language.name == "python":
            # The grammar lets an empty block and a wrong indent pass.
            with warnings.catch_warnings(action="ignore"):
                ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        errors += 1
    return errors


def _syntax_errors(text: str, language: Language) -> int:
    module, function = language.grammar.split(".")
    grammar = tree_sitter.Language(getattr(import_module(module), function)())
    pending = [tree_sitter.Parser(grammar).parse(f"{text}\n".encode(errors="replace")).root_node]
    errors = 0
    while pending:
        node = pending.pop()
        errors += node.is_error or node.is_missing
        pending += [child for child in node.children if child.has_error]
    return errors
