"""Every language that forge reads. A language's module is imported when a file of it turns up."""

from functools import cache
from importlib import import_module

from forge_analyzers.code.syntax.language import Language

UNKNOWN = Language()

# By family and name, the extensions. A family is the languages that use each other's definitions.
# Each language's record has its name in capitals, in its family's module or else in `others`.
_EXTENSIONS = {
    "bash": {"bash": ".sh .bash"},
    # A `.h` file may hold either language, and the C++ grammar reads nearly all of C.
    "c": {"c": ".c", "cpp": ".cc .cpp .cxx .h .hh .hpp .hxx"},
    "csharp": {"csharp": ".cs"},
    "go": {"go": ".go"},
    "javascript": {
        "javascript": ".js .jsx .mjs .cjs",
        "typescript": ".ts .mts .cts",
        "tsx": ".tsx",
        "vue": ".vue",
        "svelte": ".svelte",
        "astro": ".astro",
    },
    "jvm": {"java": ".java", "kotlin": ".kt .kts", "scala": ".scala .sc"},
    "php": {"php": ".php"},
    "python": {"python": ".py .pyi .pyw", "notebook": ".ipynb"},
    "ruby": {"ruby": ".rb .rake .gemspec"},
    "rust": {"rust": ".rs"},
    "swift": {"swift": ".swift"},
}
_WITH_A_MODULE = ("go", "javascript", "jvm", "python", "rust")
_NEVER_IMPORTED = (".ipynb",)
_BY_EXTENSION = {
    extension: (family, name)
    for family, languages in _EXTENSIONS.items()
    for name, extensions in languages.items()
    for extension in extensions.split()
}
_FAMILIES = {
    key: family for key, (family, _) in _BY_EXTENSION.items() if key not in _NEVER_IMPORTED
}
CODE_ENDINGS = tuple(_FAMILIES)


def language_of(path: str) -> Language | None:
    found = _BY_EXTENSION.get(path[path.rfind(".") :].lower())
    return _load(*found) if found else None


def family_of(path: str) -> str:
    """Empty for a file that is not code which other files can use."""
    return _FAMILIES.get(path[path.rfind(".") :], "")


def extensions_of(family: str) -> list[str]:
    return [extension for extension, each in _FAMILIES.items() if each == family]


@cache
def all_languages() -> list[Language]:
    """This imports them all, so it is not for a hook that has one file to look at."""
    return [_load(family, name) for family, names in _EXTENSIONS.items() for name in names]


@cache
def _load(family: str, name: str) -> Language:
    module = import_module(f"{__name__}.{family if family in _WITH_A_MODULE else 'others'}")
    record: Language = getattr(module, name.upper())
    return record._replace(name=name, family=family)
