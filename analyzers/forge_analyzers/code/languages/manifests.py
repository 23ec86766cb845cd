"""Manifests: the files in which a package names itself and what it depends on."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from forge_analyzers.base.names import Names
from forge_analyzers.base.text import read_toml
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.syntax.constructs import strings_in
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.code.syntax.source import Source

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_REQUIREMENT = r"([A-Za-z0-9][\w.-]*+)\s*+(?:[\[(<>=!~;@#,]|$)"
_ADDRESS = r"(?:git|hg|svn|bzr)\+|https?://"
_SETUP_LISTS = ("install_requires", "setup_requires", "tests_require", "extras_require", "requires")

_IN_REPOSITORY = ("workspace:", "file:", "link:", "portal:")
_NPM_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")

# There is no Groovy grammar here, and a declaration is the same single line in Kotlin.
_CONFIGURATION = (
    r"(?m)^[ \t]*+(?:\w*(?:[iI]mplementation|[aA]pi|Only|[cC]ompile|Processor)|kapt|ksp|classpath)"
    r"[ (]++(?:(?:enforcedP|p)latform\()?(.*)"
)
_COORDINATES = r"""["']([\w.-]++:[\w.-]++)"""
_NAMED = r"""\b(group|name) *+[:=] *+["']([\w.-]++)"""

_CARGO_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")

_DECLARES_GEM = Names("gem *.add_*dependency")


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
    if reader is None:
        return None
    try:
        return reader(text) if text.strip() else Manifest()
    except (ValueError, SyntaxError, RecursionError, MemoryError, Unparsed):
        return None


def table_at(document: object, *keys: str) -> dict[str, Any]:
    """Empty where anything else is there."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def _from_registry(entries: dict[str, Any]) -> Iterator[str]:
    """The keys of a table of dependencies, without those that point into the repository."""
    for name, entry in entries.items():
        if not (isinstance(entry, dict) and {"path", "workspace"} & entry.keys()):
            yield name


def _reader_for(path: str) -> tuple[str, Callable[[str], Manifest] | None]:
    *folders, name = path.lower().split("/")
    spellings = (name, "/".join([*folders[-1:], name]))
    if _ALL_NAMES.has_any(spellings):
        return next((family, read) for names, family, read in _READERS if names.has_any(spellings))
    return "", None


def _xml(text: str) -> "Element":
    from xml.etree.ElementTree import fromstring

    return fromstring(text.lstrip())


def _read_requirements(text: str) -> Manifest:
    # In a compiled list, what other packages need is no choice of the author's.
    return Manifest([] if "# via" in text else list(_requirement_names(text.split("\n"))))


def _read_pyproject(text: str) -> Manifest:
    document = read_toml(text)
    project, poetry = table_at(document, "project"), table_at(document, "tool", "poetry")
    sources = table_at(document, "tool", "uv", "sources")
    own = str(project.get("name") or poetry.get("name", ""))
    not_dependencies = {own, "python", *sources} - {*_from_registry(sources)}
    return Manifest(
        [name for name in _pyproject_names(document) if name not in not_dependencies], own
    )


def _read_pipfile(text: str) -> Manifest:
    document = read_toml(text)
    tables = (table_at(document, key) for key in ("packages", "dev-packages"))
    return Manifest([name for table in tables for name in _from_registry(table)])


def _read_setup_script(text: str) -> Manifest:
    import ast
    import warnings

    with warnings.catch_warnings(action="ignore"):
        script = ast.parse(text)
    values = {node.arg: node.value for node in ast.walk(script) if isinstance(node, ast.keyword)}
    for node in script.body:
        if isinstance(node, ast.Assign):
            values[ast.unparse(node.targets[0])] = node.value

    def strings_of(key: str) -> list[str]:
        """Through one variable, and without a table's keys or a call's arguments."""
        value = values[key]
        value = values.get(value.id, value) if isinstance(value, ast.Name) else value
        parts = value.values if isinstance(value, ast.Dict) else [value]
        nodes = (n for part in parts if not isinstance(part, ast.Call) for n in ast.walk(part))
        return [str(node.value) for node in nodes if isinstance(node, ast.Constant)]

    listed = [text for key in _SETUP_LISTS if key in values for text in strings_of(key)]
    own = "".join(strings_of("name")) if "name" in values else ""
    return Manifest(list(_requirement_names(listed)), own)


def _read_setup_settings(text: str) -> Manifest:
    import configparser

    settings = configparser.RawConfigParser(strict=False, allow_no_value=True)
    try:
        settings.read_string(text)
    except configparser.Error as error:
        raise ValueError from error
    values = [
        value
        for section in settings.sections()
        for key, value in settings.items(section)
        if value and (section == "options.extras_require" or key in _SETUP_LISTS)
    ]
    own = settings.get("metadata", "name", fallback="")
    return Manifest(list(_requirement_names("\n".join(values).split("\n"))), own)


def _requirement_names(requirements: Iterable[Any]) -> Iterator[str]:
    for line in (line.strip() for line in requirements if isinstance(line, str)):
        line = line.removeprefix("--editable").removeprefix("-e").strip()
        if re.match(_ADDRESS, line):
            address, _, egg = line.split()[0].partition("#egg=")
            folder = address.partition(".git")[0].rstrip("/").rpartition("/")[2]
            yield re.split(r"[@&#\[]|-\d", egg or folder)[0]
        elif named := re.match(_REQUIREMENT, line):
            yield named[1]


def _pyproject_names(table: dict[str, Any]) -> Iterator[str]:
    """Every tool has its own table, but all end the key with the same word."""
    for key, value in table.items():
        declares = key.endswith("dependencies") or key == "dependency-groups"
        if isinstance(value, list) and (declares or key == "requires"):
            yield from _requirement_names(value)
        elif isinstance(value, dict):
            yield from _table_entries(value) if declares else _pyproject_names(value)


def _table_entries(table: dict[str, Any]) -> Iterator[str]:
    """A key is a package, or else a group that lists some."""
    for name in _from_registry(table):
        entry = table[name]
        is_group = isinstance(entry, list) and not any("version" in table_at(e) for e in entry)
        yield from _requirement_names(entry) if is_group else [name]


def _read_npm(text: str) -> Manifest:
    package = table_at(json.loads(text))
    entries = (entry for key in _NPM_TABLES for entry in table_at(package, key).items())
    names = [name for name, source in entries if not str(source).startswith(_IN_REPOSITORY)]
    return Manifest(names, str(package.get("name", "")))


def _read_pom(text: str) -> Manifest:
    project = _xml(text)
    dependencies = (element for element in project.iter() if element.tag.endswith("dependency"))
    names = [
        name.strip()
        for element in dependencies
        if (name := element.findtext("{*}artifactId"))
        if "${project." not in "".join(element.itertext())
    ]
    return Manifest(names, project.findtext("{*}artifactId", "").strip())


def _read_gradle(text: str) -> Manifest:
    names = []
    for declaration in re.findall(_CONFIGURATION, text):
        named = dict(re.findall(_NAMED, declaration))
        if coordinates := re.match(_COORDINATES, declaration):
            names.append(coordinates[1])
        elif len(named) == 2:
            names.append(f"{named['group']}:{named['name']}")
    return Manifest(names)


def _read_catalog(text: str) -> Manifest:
    names = []
    for entry in table_at(read_toml(text), "libraries").values():
        if isinstance(entry, dict):
            entry = entry.get("module") or f"{entry.get('group')}:{entry.get('name')}"
        names.append(":".join(str(entry).split(":")[:2]))
    return Manifest(names)


def read_go_module(text: str) -> Manifest:
    """`go.mod` has one directive a line, or a bracketed block of the same directive."""
    name, block = "", ""
    local = set()
    required: list[str] = []
    indirect: list[str] = []
    for line in text.split("\n"):
        code, _, comment = line.partition("//")
        words = code.replace('"', " ").split()
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else ""
            continue
        directive, *arguments = [block, *words] if block else words or [""]
        if directive == "module" and arguments:
            name = arguments[0]
        elif directive == "require" and arguments:
            (indirect if "indirect" in comment else required).append(arguments[0])
        elif directive == "replace" and arguments and arguments[-1].startswith("."):
            local.add(arguments[0])
    return Manifest([module for module in required if module not in local], name, indirect)


def _read_cargo(text: str) -> Manifest:
    document = read_toml(text)
    holders = [document, document.get("workspace"), *table_at(document, "target").values()]
    tables = (table_at(holder, key) for holder in holders for key in _CARGO_TABLES)
    own = table_at(document, "lib").get("name") or table_at(document, "package").get("name", "")
    return Manifest([name for table in tables for name in _from_registry(table)], str(own))


def _read_gems(text: str) -> Manifest:
    calls = Source(text, language_of("Gemfile.rb")).constructs.calls
    declared = [call.arguments for call in calls if call.callee in _DECLARES_GEM and call.arguments]
    remote = [first for first, *rest in declared if all(code[:1] != ("path",) for code in rest)]
    return Manifest([name for code in remote for name in strings_in(code)[:1]])


def _read_composer(text: str) -> Manifest:
    package = table_at(json.loads(text))
    required = [*table_at(package, "require"), *table_at(package, "require-dev")]
    # Names without a vendor are PHP itself and its extensions.
    return Manifest([name for name in required if "/" in name], str(package.get("name", "")))


def _read_msbuild(text: str) -> Manifest:
    elements = _xml(text).iter()
    packages = (e for e in elements if e.tag.endswith(("PackageReference", "PackageVersion")))
    return Manifest([name for element in packages if (name := element.get("Include"))])


def _read_swift_package(text: str) -> Manifest:
    calls = Source(text, language_of("Package.swift")).constructs.calls
    arguments = [code for call in calls if call.name == "package" for code in call.arguments]
    addresses = [text for code in arguments if code[:1] == ("url",) for text in strings_in(code)]
    return Manifest([address.rpartition("/")[2].removesuffix(".git") for address in addresses])


# The names of files, in lower case; the family whose packages they name; and their reader.
_READERS: list[tuple[Names, str, Callable[[str], Manifest]]] = [
    (Names("pyproject.toml"), "python", _read_pyproject),
    (Names("pipfile"), "python", _read_pipfile),
    (Names("setup.py"), "python", _read_setup_script),
    (Names("setup.cfg"), "python", _read_setup_settings),
    (Names("*requirements*.txt *requirements*.in"), "python", _read_requirements),
    (Names("package.json"), "javascript", _read_npm),
    (Names("pom.xml"), "jvm", _read_pom),
    (Names("*.gradle build.gradle.kts"), "jvm", _read_gradle),
    (Names("*.versions.toml"), "jvm", _read_catalog),
    (Names("go.mod"), "go", read_go_module),
    (Names("cargo.toml"), "rust", _read_cargo),
    (Names("gemfile *.gemspec"), "ruby", _read_gems),
    (Names("composer.json"), "php", _read_composer),
    (Names("*.csproj directory.*.props"), "csharp", _read_msbuild),
    (Names("package.swift"), "swift", _read_swift_package),
]
_ALL_NAMES = Names(" ".join(names.written for names, _, _ in _READERS))
