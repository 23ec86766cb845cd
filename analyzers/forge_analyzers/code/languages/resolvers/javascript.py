"""Relative specifiers, tsconfig paths, the packages of a workspace, and what settings say.

The settings of a runner or a bundler are JSON, YAML or a program, so only what is spelt out after a
known key is read.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from forge_analyzers.base.names import folder_of, folders_above, stem_of
from forge_analyzers.code.languages import family_of
from forge_analyzers.code.languages.resolvers import Catalog, Resolver, Target
from forge_analyzers.code.syntax.outline import Import

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".vue", ".json", ".d.ts")
_COMPILED = re.compile(r"\.(?:d\.[cm]?ts|[cm]?jsx?)$")
_BUILD_FOLDER = re.compile(r"^(?:dist|build|lib|out|esm|cjs)(?:/(?:esm|cjs|es|types|src))?(?=/|$)")
_MANIFEST = re.compile(r"(?:package|[tj]sconfig[\w.-]*)\.json")
_STRING = r'("(?:[^"\\\n]++|\\.)*+"?)'
_ALIAS = re.compile(r"(?:[@~#]|\$(?=lib/))/?")
_MAX_EXTENDS = 10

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
_ALIAS_KEYS = r"""\b(?:alias|moduleNameMapper)["']?\s*+:\s*+(\{[^}]*+\}|\[[^\]]*+\])"""
_QUOTED = r"""["'`]([^"'`\n]*+)["'`]"""
# The target is the first string after the key, as in `"@": path.resolve(__dirname, "src")`.
_PAIR = rf"""(?:{_QUOTED}|(?<![\w$])([\w$]++))\s*+:[^"'`:]*+{_QUOTED}"""
_PATH = r"[\w.@/-]++"


class JavaScriptResolver(Resolver):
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
        texts = index.texts(manifests + configs)
        self._manifests = {path: _read_json(texts[path]) for path in manifests}
        self._settings = {path: texts[path] for path in configs}
        for path in self._settings.keys() & self._manifests.keys():
            # Elsewhere in a manifest, "require" is a condition of an export.
            parts = [self._manifests[path].get(key) for key in ("scripts", "jest", "mocha", "ava")]
            self._settings[path] = json.dumps(parts, indent=1)
        self._module_paths = [
            (folder_of(path), table)
            for path in sorted(configs, key=len, reverse=True)
            if (table := _module_paths_in(texts[path]))
        ]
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
        stem = stem_of(path).lower()
        is_setup = "setup" in stem and re.search("test|spec", path.lower()) and "." not in stem[-5:]
        if self.index.is_test(path) or not (is_setup or ".setup" in stem or "__mocks__/" in path):
            return []
        package = self._package_of(path)
        return [p for p in self.paths if p.startswith(package) and self.index.is_test(p)]

    @cached_property
    def preloaded(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, text in self._settings.items():
            package = self._package_of(path)
            files = [path] if family_of(path) else []
            for word in _preloaded_by(text):
                places = (_join(folder, word) for folder in (folder_of(path), package))
                files += [f for place in places for f in self._file(place)] or self._find(
                    package, word
                )
            for file in files:
                found.setdefault(file, []).append(package)
        return found

    def exports_anything(self, path: str) -> bool:
        """CommonJS may."""
        return path.endswith((".js", ".cjs"))

    def _find(self, folder: str, specifier: str) -> list[str]:
        if specifier.startswith("."):
            place = _join(folder, specifier)
            package = f"{place}/".lstrip("/")
            return self._file(place) or self._in_package(package, "") or self._built(folder, place)
        mapped = [file for place in self._mapped(folder, specifier) for file in self._file(place)]
        if mapped:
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
        manifest = self._manifests.get(f"{package}package.json")
        if manifest is None:
            return []
        exports = manifest.get("exports")
        if not (isinstance(exports, dict) and any(key[:1] == "." for key in exports)):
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

    def _built(self, folder: str, place: str) -> list[str]:
        package = self._package_of(place or folder)
        return self._entry(package, place[len(package) :])

    def _mapped(self, folder: str, specifier: str) -> Iterator[str]:
        """By `paths` and `baseUrl`, or aliases, of every configuration at or above the folder."""
        above = folders_above(folder)
        for home, table in self._module_paths:
            if home in above:
                yield from (_join(home, to) for to in _matches(table, specifier))
        for path in sorted(self._manifests, key=len, reverse=True):
            if folder_of(path) not in above or path.endswith("package.json"):
                continue
            base, paths, home = self._options(path)
            yield from (
                _join(home if base is None else base, to) for to in _matches(paths, specifier)
            )
            if base is not None:
                yield _join(base, specifier)

    def _options(self, path: str) -> tuple[str | None, object, str]:
        """`baseUrl`, `paths`, and the folder of the file that set the latter."""
        base, paths, home = None, None, ""
        chain = [path]
        for path in chain:
            manifest = self._manifests.get(path, {})
            options = manifest.get("compilerOptions")
            options = options if isinstance(options, dict) else {}
            if base is None and isinstance(options.get("baseUrl"), str):
                base = _join(folder_of(path), options["baseUrl"])
            if paths is None:
                paths, home = options.get("paths"), folder_of(path)
            for parent in _strings(manifest.get("extends"))[: _MAX_EXTENDS - len(chain)]:
                chain.append(_join(folder_of(path), parent.removesuffix(".json") + ".json"))
        return base, paths, home


def _join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def _matches(table: object, specifier: str) -> list[str]:
    """What a table of patterns, each with at most one `*`, maps the specifier to."""
    found = []
    for pattern, value in table.items() if isinstance(table, dict) else ():
        start, star, end = pattern.partition("*")
        if pattern == specifier or (
            star and specifier.startswith(start) and specifier.endswith(end)
        ):
            middle = specifier[len(start) :].removesuffix(end)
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
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _preloaded_by(text: str) -> list[str]:
    """Paths from the folder of the settings. Some of the words are no paths at all."""
    values = re.findall(_PRELOAD_KEYS + _LIST, text) + re.findall(_PRELOAD_FLAGS, text)
    return [word for value in values for word in re.findall(_PATH, _from_root(value))]


def _module_paths_in(text: str) -> dict[str, list[str]]:
    """In the form of tsconfig's `paths`."""
    table: dict[str, list[str]] = {}
    for block in re.findall(_ALIAS_KEYS, text):
        for key, target in _pairs(block):
            pattern = re.sub(r"\(\.[*+]\??\)", "*", key).removeprefix("^").removesuffix("$")
            pattern, place = pattern.replace("\\", ""), _from_root(target).replace("$1", "*")
            table[pattern] = [place.lstrip("/")]
            if "*" not in pattern:
                table[f"{pattern.rstrip('/')}/*"] = [f"{place.strip('/') or '.'}/*"]
    for value in re.findall(_ROOT_KEYS + _LIST, text):
        roots = re.findall(_QUOTED, _from_root(value))
        table.setdefault("*", []).extend(f"{root}/*" for root in roots)
    return table


def _pairs(block: str) -> Iterator[tuple[str, str]]:
    found = ""
    for quoted, bare, value in re.findall(_PAIR, block):
        if bare == "find":
            found = value
        else:
            yield (found if bare == "replacement" else quoted or bare), value


def _from_root(value: str) -> str:
    return value.replace("<rootDir>", ".")
