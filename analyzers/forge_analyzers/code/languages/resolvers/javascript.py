"""Relative specifiers, tsconfig paths, the packages of a workspace, and what settings say.

The settings of a runner or a bundler are JSON, YAML or a program, so only what is spelt out after a
known key is read.
"""

import json
import posixpath
import re
from functools import cached_property
from typing import Any

from forge_analyzers.base.names import folder_of, folders_above
from forge_analyzers.code.languages import family_of
from forge_analyzers.code.languages.resolvers import Catalog, Resolver, Target
from forge_analyzers.code.syntax.outline import Import

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".vue", ".json", ".d.ts")
_COMPILED = re.compile(r"\.(?:d\.[cm]?ts|[cm]?jsx?)$")
_BUILD_FOLDER = re.compile(r"^(?:dist|build|lib|out|esm|cjs)(?:/(?:esm|cjs|es|types|src))?(?=/|$)")
_MANIFEST = re.compile(r"(?:package|[tj]sconfig[\w.-]*)\.json")
_STRING = r'("(?:[^"\\\n]++|\\.)*+"?)'
_ALIAS = re.compile(r"(?:[@~#]|\$(?=lib/))/?")
_LOADED_BY_CONVENTION = r"(?i)__mocks__/|\.setup\.|^(?=.*(?:test|spec))(?:.*/)?(?=[^/]*+$).*setup"

_SETTINGS_FILE = re.compile(
    r"package\.json|\.(?:mocha|babel)rc.*|mocha\.opts|bunfig\.toml|jest-[\w-]+\.json"
    r"|(?:jest|vite|vitest|ava|playwright|karma|babel|svelte)\b.*\.(?:conf|config|workspace)\..+"
)

_LIST = r"""["']?\s*+[:=]\s*+(\[[^\]]*+\]|(?:-[ \t].*+\s*+)++|.*+)"""
_PRELOAD_KEYS = (
    r"\b(?:setupFiles\w*+|globalSetup|globalTeardown|testEnvironment|environment|preload"
    r"|snapshotSerializers|require|file)"
)
_PRELOAD_FLAGS = r"(?<![\w-])(?:--require|--import|--file|--preload|--setupFiles\w*+|-r)[ =](\S++)"
_ROOT_KEYS = r"\b(?:modulePaths|moduleDirectories)"
_ALIAS_KEYS = r"""\b(?:alias|moduleNameMapper)["']?\s*+:\s*+(\{[^}]*+\}?|\[[^\]]*+\]?)"""
_QUOTED = r"""["'`]([^"'`\n]*+)["'`]"""
# The target is the first string after the key, as in `"@": path.resolve(__dirname, "src")`.
_PAIR = rf"""(?:{_QUOTED}|(?<![\w$])([\w$]++))\s*+:[^"'`:]*+{_QUOTED}"""
_FIND_AND_REPLACE = r"""\bfind\s*+:\s*+([^,]{0,200}+),\s*+replacement\s*+:"""
_PATH = r"[\w.@/-]++"


class JavascriptResolver(Resolver):
    modules_are_values = True
    imports_any_file = True

    def __init__(self, index: Catalog, family: str, gone: list[str]) -> None:
        super().__init__(index, family, gone)
        self._files = {*index.inventory, *gone}
        names = {
            p: p.rpartition("/")[2] for p in sorted(index.inventory) if "node_modules/" not in p
        }
        manifests = [path for path, name in names.items() if _MANIFEST.fullmatch(name)]
        configs = [path for path, name in names.items() if _SETTINGS_FILE.fullmatch(name)]
        written = index.texts(manifests + configs)
        texts = {path: text.replace("<rootDir>", ".") for path, text in written.items()}
        self._manifests = {path: _read_json(texts[path]) for path in manifests}
        self._settings = {path: texts[path] for path in configs}
        for path in self._settings.keys() & self._manifests.keys():
            # Elsewhere in a manifest, "require" is a condition of an export.
            parts = [self._manifests[path].get(key) for key in ("scripts", "jest", "mocha", "ava")]
            self._settings[path] = json.dumps(parts, indent=1)
        tables = {path: _module_paths_in(texts[path], folder_of(path)) for path in configs}
        tables |= {p: self._compiler_paths(p) for p in manifests if names[p] != "package.json"}
        self._module_paths = [(folder_of(path), table) for path, table in tables.items()]
        self._packages = {
            str(manifest["name"]): folder_of(path)
            for path, manifest in self._manifests.items()
            if path.endswith("package.json") and "name" in manifest
        }
        self._found: dict[tuple[str, str], list[str]] = {}

    def targets(self, path: str, entry: Import) -> list[Target]:
        if not entry.module:
            return [Target(path, entry.name)]
        key = (folder_of(path), entry.module.partition("?")[0])
        if key not in self._found:
            self._found[key] = list(dict.fromkeys(self._find(*key)))
        return [Target(file, entry.name) for file in self._found[key]]

    def shares(self, user: str, path: str) -> bool:
        return False

    def loaders(self, path: str) -> list[str]:
        """A runner loads set-up files and manual mocks by itself."""
        if self.index.is_test(path) or not re.search(_LOADED_BY_CONVENTION, path):
            return []
        package = self._package_of(path)
        return [p for p in self.paths if p.startswith(package) and self.index.is_test(p)]

    @cached_property
    def preloaded(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, text in self._settings.items():
            package = self._package_of(path)
            files = [path] if family_of(path) else []
            values = re.findall(_PRELOAD_KEYS + _LIST, text) + re.findall(_PRELOAD_FLAGS, text)
            for word in re.findall(_PATH, " ".join(values)):  # some are no paths at all
                places = (_join(folder, word) for folder in (folder_of(path), package))
                near = [file for place in places for file in self._file(place)]
                files += near or self._find(package, word)
            for file in files:
                found.setdefault(file, []).append(package)
        return found

    def exports_anything(self, path: str) -> bool:
        """CommonJS may."""
        return path.endswith((".js", ".cjs"))

    def _find(self, folder: str, specifier: str) -> list[str]:
        if specifier.startswith("."):
            place = _join(folder, specifier)
            package = self._package_of(f"{place}/")
            inside = place[len(package) :]
            return self._file(place) or (
                self._entry(package, inside) if inside else self._in_package(package, "")
            )
        tables = (table for home, table in self._module_paths if folder.startswith(home))
        places = (_join("", to) for table in tables for to in _matches(table, specifier))
        if mapped := [file for place in places for file in self._file(place)]:
            return mapped
        name = "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])
        if name in self._packages:
            return self._in_package(self._packages[name], specifier[len(name) + 1 :])
        package = self._package_of(folder)
        own = self._manifests.get(f"{package}package.json", {}).get("imports")
        found = [f for to in _matches(own, specifier) for f in self._entry(package, to)]
        # A bundler's alias is set in code, but nearly always means the source root.
        if not found and (alias := _ALIAS.match(specifier)):
            rest = specifier[alias.end() :]
            return self._file(f"{package}src/{rest}") or self._file(package + rest)
        return found

    def _file(self, place: str) -> list[str]:
        if place in self._files:
            return [place]
        bases = (_COMPILED.sub("", place), f"{place}/index".lstrip("/"))
        names = (base + ending for base in bases for ending in _ENDINGS)
        return next(([name] for name in names if name in self._files), [])

    def _package_of(self, path: str) -> str:
        return next((f for f in folders_above(path) if f"{f}package.json" in self._manifests), "")

    def _in_package(self, package: str, subpath: str) -> list[str]:
        manifest = self._manifests.get(f"{package}package.json", {})
        exports = manifest.get("exports")
        if not any(key[:1] == "." for key in _table(exports)):
            exports = {".": exports}
        entries = _matches(exports, f"./{subpath}" if subpath else ".")
        if not subpath:
            entries += _strings([manifest.get(key) for key in ("source", "module", "main")])
        found = [file for entry in entries for file in self._entry(package, entry)]
        return (
            found or self._file(_join(package, f"src/{subpath}")) or self._entry(package, subpath)
        )

    def _entry(self, package: str, entry: str) -> list[str]:
        """A manifest names what the build writes; the source lies at the same place in `src`."""
        inside = _join("", entry)
        places = (inside, _BUILD_FOLDER.sub("src", inside), _BUILD_FOLDER.sub(".", inside))
        return next(filter(None, (self._file(_join(package, place)) for place in places)), [])

    def _compiler_paths(self, path: str) -> dict[str, list[str]]:
        """A tsconfig file's `paths` and `baseUrl`, or those of one that it extends."""
        chain, options = [path], dict[str, tuple[str, Any]]()
        for file in chain:
            manifest = self._manifests.get(file, {})
            for key, value in _table(manifest.get("compilerOptions")).items():
                options.setdefault(key, (folder_of(file), value))
            names = (name.removesuffix(".json") for name in _strings(manifest.get("extends")))
            chain += sorted({_join(folder_of(file), f"{name}.json") for name in names} - {*chain})
        home, paths = options.get("paths", ("", {}))
        table = {pattern: _strings(places) for pattern, places in _table(paths).items()}
        if "baseUrl" in options:
            home = _join(options["baseUrl"][0], str(options["baseUrl"][1]))
            table.setdefault("*", []).append("*")
        return {pattern: [_join(home, to) for to in places] for pattern, places in table.items()}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def _matches(table: object, specifier: str) -> list[str]:
    """What a table of patterns, each with at most one `*`, maps the specifier to."""
    found = []
    for pattern, value in _table(table).items():
        start, star, end = pattern.partition("*")
        middle = specifier.removeprefix(start).removesuffix(end) if star else ""
        if start + middle + end == specifier:
            found += [place.replace("*", middle) for place in _strings(value)]
    return found


def _strings(value: object) -> list[str]:
    """Those in any nesting of conditions and lists."""
    found, pending = [], [value]
    for item in pending:
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, dict | list):
            pending += item.values() if isinstance(item, dict) else item
    return found


def _read_json(text: str) -> dict[str, Any]:
    """As tsconfig files have it, with comments and trailing commas."""
    for extra in (r"//.*|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?", r",(?=\s*+[\]}])"):
        text = re.sub(f"{_STRING}|{extra}", r"\1", text)
    try:
        return _table(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _module_paths_in(text: str, home: str) -> dict[str, list[str]]:
    """Aliases and roots, in the form of tsconfig's `paths`."""
    roots = re.findall(_QUOTED, " ".join(re.findall(_ROOT_KEYS + _LIST, text)))
    table = {"*": [_join(home, f"{root}/*") for root in roots]}
    aliases = re.sub(_FIND_AND_REPLACE, r"\1:", " ".join(re.findall(_ALIAS_KEYS, text)))
    for quoted, bare, target in re.findall(_PAIR, aliases):
        pattern = re.sub(r"\(\.[*+]\??\)", "*", quoted or bare).removeprefix("^").removesuffix("$")
        pattern = pattern.replace("\\", "")
        place = _join(home, target.replace("$1", "*").lstrip("/"))
        table[pattern] = [place]
        if "*" not in pattern:
            table[f"{pattern.rstrip('/')}/*"] = [_join(place, "*")]
    return table
