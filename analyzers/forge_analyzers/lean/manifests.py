"""The names of the dependencies that a manifest declares."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

Reader = Callable[[str], Iterable[str]]

_REQUIREMENT = r"\s*([A-Za-z0-9][\w.-]*+)\s*(?:[\[(<>=!~;@#,]|$)"
_QUOTED = r"""["']([^"'\n]+)["']"""
_SETUP_LISTS = r"(?i)\b(?:(?:install|setup)_requires|(?:tests|extras)_require|requires)['\"]? *[=:]"
_OWN_PACKAGE = ("workspace:", "file:", "link:")
_GO = r"(?m)^[ \t]*+(?:require +)?([\w-]++\.[\w./~-]++) +v\d\S*+(?!.*(?:// indirect|=>))"
_GRADLE = (
    r"(?m)^[ \t]*+(?:\w*(?:[iI]mplementation|[aA]pi|Only|[cC]ompile|Processor)|kapt|ksp|classpath)"
    r"""[ (]+(?:platform\()?["']([\w.-]+:[\w.-]+)"""
)
_GEM = r"""(?m)^[ \t]*+(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w.-]+)["'](?!.*\bpath:)"""
_NUGET = r'<Package(?:Reference|Version)\s[^<>]*?Include="([^"<>]+)"'
_SWIFT = r'\.package\([^()]{0,100}?url: *"[^"\n]*/([^"/\n]+?)(?:\.git)?"'


def reader_for(path: str) -> Reader | None:
    folder, name = posixpath.split(path.lower())
    stem, ending = posixpath.splitext(name)
    if ending in (".txt", ".in") and "requirements" in stem + posixpath.basename(folder):
        return _requirements_file
    return _READERS.get(name) or _READERS.get(ending)


def declared(reader: Reader, text: str) -> set[str] | None:
    """None for a manifest that cannot be read."""
    try:
        return set(reader(text)) if text.strip() else set()
    except (ValueError, RecursionError):
        return None


def _requirements(lines: Iterable[Any]) -> list[str]:
    return [m[1] for line in lines if isinstance(line, str) and (m := re.match(_REQUIREMENT, line))]


def _requirements_file(text: str) -> list[str]:
    # In a compiled list, what other packages need is no choice of the author's.
    return [] if "# via" in text else _requirements(text.split("\n"))


def _toml(text: str) -> Iterator[str]:
    import tomllib

    document = tomllib.loads(text)
    project = document.get("project")
    own = project.get("name") if isinstance(project, dict) else None
    return (name for name in _in_tables(document) if name not in (own, "python"))


def _in_tables(table: dict[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        declares = key.endswith("dependencies") or key in ("dependency-groups", "dev-packages")
        if isinstance(value, list) and (declares or key == "requires"):
            yield from _requirements(value)
        elif isinstance(value, dict):
            yield from _entries(value) if declares else _in_tables(value)


def _entries(table: dict[str, Any]) -> Iterator[str]:
    for name, entry in table.items():
        if isinstance(entry, list) and not any("version" in e for e in entry if type(e) is dict):
            yield from _requirements(entry)
        elif not (isinstance(entry, dict) and {"path", "workspace"} & entry.keys()):
            yield name


def _json(text: str) -> Iterator[str]:
    document = json.loads(text)
    for key, table in document.items() if isinstance(document, dict) else ():
        declares = key in ("require", "require-dev") or key.lower().endswith("dependencies")
        if declares and isinstance(table, dict):
            # Composer's names without a vendor are PHP itself and its extensions.
            names = (name for name in table if "/" in name or not key.startswith("require"))
            yield from (name for name in names if not str(table[name]).startswith(_OWN_PACKAGE))


def _setup_py(text: str) -> Iterator[str]:
    for rest in re.split(_SETUP_LISTS, re.sub(r"(?m)(?:^|\s)#.*", "", text))[1:]:
        depth = 0
        for token in re.finditer(rf"{_QUOTED}( *:)?|\S", rest):
            depth += (token[0] in "[({") - (token[0] in "])}")
            if token[1] and not token[2]:
                yield from _requirements([token[1]])
            if depth <= 0:
                break


def _setup_cfg(text: str) -> Iterator[str]:
    section = key = ""
    for line in text.split("\n"):
        if line.startswith("["):
            section, key = line.strip(), ""
            continue
        if line[:1].isalpha():
            key, _, line = line.partition("=")
        if section == "[options.extras_require]" or re.match(_SETUP_LISTS, key + "="):
            yield from _requirements([line])


def _pom(text: str) -> Iterator[str]:
    first, *rest = text.split("<!--")
    live = first + "".join(part.partition("-->")[2] for part in rest)
    for block in (part.partition("</dependency>")[0] for part in live.split("<dependency>")[1:]):
        if "${project." not in block:
            yield from re.findall(r"<artifactId>\s*([\w.-]+)", block)[:1]


_READERS: dict[str, Reader] = {
    **dict.fromkeys(("pyproject.toml", "cargo.toml"), _toml),
    **dict.fromkeys(("package.json", "composer.json"), _json),
    **dict.fromkeys((".gradle", "build.gradle.kts"), partial(re.findall, _GRADLE)),
    **dict.fromkeys(("gemfile", ".gemspec"), partial(re.findall, _GEM)),
    **dict.fromkeys((".csproj", "directory.packages.props"), partial(re.findall, _NUGET)),
    "setup.py": _setup_py,
    "setup.cfg": _setup_cfg,
    "pom.xml": _pom,
    "go.mod": partial(re.findall, _GO),
    "package.swift": partial(re.findall, _SWIFT),
}
