"""The many places where a Python project lists what it needs."""

import ast
import configparser
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from forge_analyzers.code.languages.manifests import Manifest, from_registry, read_toml, table_at

_REQUIREMENT = r"([A-Za-z0-9][\w.-]*+)\s*+(?:[\[(<>=!~;@#,]|$)"
_ADDRESS = r"(?:git|hg|svn|bzr)\+|https?://"
_SETUP_LISTS = ("install_requires", "setup_requires", "tests_require", "extras_require", "requires")


def read_requirements(text: str) -> Manifest:
    # In a compiled list, what other packages need is no choice of the author's.
    return Manifest([] if "# via" in text else list(_names(text.split("\n"))))


def read_pyproject(text: str) -> Manifest:
    document = read_toml(text)
    project, poetry = table_at(document, "project"), table_at(document, "tool", "poetry")
    sources = table_at(document, "tool", "uv", "sources")
    own = str(project.get("name") or poetry.get("name", ""))
    not_dependencies = {own, "python", *sources} - {*from_registry(sources)}
    return Manifest([name for name in _in_tables(document) if name not in not_dependencies], own)


def read_pipfile(text: str) -> Manifest:
    document = read_toml(text)
    tables = (table_at(document, key) for key in ("packages", "dev-packages"))
    return Manifest([name for table in tables for name in from_registry(table)])


def read_setup_script(text: str) -> Manifest:
    with warnings.catch_warnings(action="ignore"):
        script = ast.parse(text)
    variables = {
        target.id: node.value
        for node in ast.walk(script)
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    keywords = {node.arg: node.value for node in ast.walk(script) if isinstance(node, ast.keyword)}
    lists = [value for key, value in (variables | keywords).items() if _is_setup_list(key)]
    lists += [variables[v.id] for v in lists if isinstance(v, ast.Name) and v.id in variables]
    own = "".join(_strings(keywords["name"])) if "name" in keywords else ""
    return Manifest([name for value in lists for name in _names(_strings(value))], own)


def read_setup_settings(text: str) -> Manifest:
    settings = configparser.RawConfigParser(strict=False, allow_no_value=True)
    try:
        settings.read_string(text)
    except configparser.Error as error:
        raise ValueError from error
    values = [
        value
        for section in settings.sections()
        for key, value in settings.items(section)
        if value and (section == "options.extras_require" or _is_setup_list(key))
    ]
    own = settings.get("metadata", "name", fallback="")
    return Manifest(list(_names("\n".join(values).split("\n"))), own)


def _is_setup_list(key: str | None) -> bool:
    return key is not None and key.lower() in _SETUP_LISTS


def _strings(node: ast.AST) -> Iterator[str]:
    """Those in any nesting of lists and tables, without the tables' keys or a call's arguments."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not isinstance(node, ast.Call):
        for child in node.values if isinstance(node, ast.Dict) else ast.iter_child_nodes(node):
            yield from _strings(child)


def _names(requirements: Iterable[Any]) -> Iterator[str]:
    for line in (line.strip() for line in requirements if isinstance(line, str)):
        line = line.removeprefix("--editable").removeprefix("-e").strip()
        if re.match(_ADDRESS, line):
            address, _, egg = line.split()[0].partition("#egg=")
            folder = address.partition(".git")[0].rstrip("/").rpartition("/")[2]
            yield re.split(r"[@&#\[]|-\d", egg or folder)[0]
        elif named := re.match(_REQUIREMENT, line):
            yield named[1]


def _in_tables(table: dict[str, Any]) -> Iterator[str]:
    """Every tool has its own table, but all end the key with the same word."""
    for key, value in table.items():
        declares = key.endswith("dependencies") or key == "dependency-groups"
        if isinstance(value, list) and (declares or key == "requires"):
            yield from _names(value)
        elif isinstance(value, dict):
            yield from _entries(value) if declares else _in_tables(value)


def _entries(table: dict[str, Any]) -> Iterator[str]:
    """A key is a package, or else a group that lists some."""
    for name in from_registry(table):
        entry = table[name]
        is_group = isinstance(entry, list) and not any("version" in table_at(e) for e in entry)
        yield from _names(entry) if is_group else [name]
