"""Every language that forge reads. Each folder here has its records and its query.

A folder is found by being here, so there is no list to add it to. Its `__init__` is imported by
every hook, so whatever costs time is a part, which is loaded when it is first needed.
"""

import os
from importlib import import_module

from forge_analyzers.code.syntax.language import Language

UNKNOWN = Language()


def _records() -> list[Language]:
    folders = os.listdir(os.path.dirname(__file__))
    modules = [import_module(f"{__name__}.{name}") for name in sorted(folders) if name.isalnum()]
    found = (value for module in modules for value in vars(module).values())
    return [
        language._replace(
            family=language.family or language.name,
            queries=language.queries or f"{language.name}/{language.name}.scm",
        )
        for language in dict.fromkeys(value for value in found if isinstance(value, Language))
    ]


LANGUAGES = _records()
_BY_EXTENSION = {
    extension[1:]: language for language in LANGUAGES for extension in language.extensions.split()
}
_FAMILIES = {f".{ending}": each.family for ending, each in _BY_EXTENSION.items() if each.indexed}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(path.rpartition(".")[2].lower()) if "." in path else None


def family_of(path: str) -> str:
    """Empty for a file that is not code which other files can use."""
    return _FAMILIES.get(path[path.rfind(".") :], "")


def extensions_of(family: str) -> list[str]:
    kin = (language for language in LANGUAGES if language.family == family and language.indexed)
    return [extension for language in kin for extension in language.extensions.split()]
