"""A manifest: the file in which a package names itself and what it depends on."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from forge_analyzers.code.languages import LANGUAGES
from forge_analyzers.code.syntax.language import load
from forge_analyzers.code.syntax.outline import Unparsed

_READERS = list(
    {
        reader: (names, language.family, reader)
        for language in LANGUAGES
        for names, reader in language.manifests
    }.values()
)


class Manifest(NamedTuple):
    dependencies: Sequence[str] = ()  # without those that it takes from the repository by path
    name: str = ""
    indirect: Sequence[str] = ()  # listed only because a dependency needs them


def is_manifest(path: str) -> bool:
    return bool(ecosystem_of(path))


def ecosystem_of(path: str) -> str:
    """The family of languages whose packages a manifest names. Empty for any other file."""
    return _reader_for(path)[0]


def read_manifest(path: str, text: str) -> Manifest | None:
    """None for a file that is none, or cannot be read."""
    reader = _reader_for(path)[1]
    if not reader:
        return None
    try:
        manifest: Manifest = load(reader)(text) if text.strip() else Manifest()
    except (ValueError, SyntaxError, RecursionError, MemoryError, Unparsed):
        return None
    return manifest


def read_toml(text: str) -> dict[str, Any]:
    """Cargo and uv accept TOML 1.1, which `tomllib` reads only from Python 3.15 on."""
    import tomli

    return tomli.loads(text)


def table_at(document: object, *keys: str) -> dict[str, Any]:
    """Empty where anything else is there."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def from_registry(entries: dict[str, Any]) -> Iterator[str]:
    """The keys of a table of dependencies, without those that point into the repository."""
    for name, entry in entries.items():
        if not (isinstance(entry, dict) and {"path", "workspace"} & entry.keys()):
            yield name


def _reader_for(path: str) -> tuple[str, str]:
    """After its language's family."""
    *folders, name = path.lower().split("/")
    spellings = (name, "/".join([*folders[-1:], name]))
    for names, family, reader in _READERS:
        if names.has_any(spellings):
            return family, reader
    return "", ""
