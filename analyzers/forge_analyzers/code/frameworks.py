"""Which frameworks a repository uses, and what they load without an import.

The frameworks are listed in `frameworks.toml`. An entry applies to a file only where the file's
own package, or a workspace around it, names the framework.
"""

import os.path
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from forge_analyzers.base.names import Names, folder_of, folders_above, stem_of
from forge_analyzers.base.text import read_toml
from forge_analyzers.code.languages import family_of
from forge_analyzers.code.languages.manifests import is_manifest, read_manifest

_NONE = Names()
_METHODS = ("get", "post", "put", "patch", "delete", "head", "options")

# Marks are held against `Annotation.spellings`, and calls against `Call.callee`.
Spelling = Literal[
    "endpoint_marks",  # annotations that make a function answer requests
    "endpoint_calls",  # calls that do
    "command_marks",  # annotations that make a definition a command of the program
    "command_calls",
    "option_calls",  # calls that give a command line a flag
    "injection_calls",  # as a parameter's default, they have the framework fill it in
    "client_terms",  # the index's terms for code that sends a request, though it spells no URL
    "route_name_calls",  # its terms for calls that give a route's URL by the route's name
]


class Convention(NamedTuple):
    """Files that a framework finds without an import."""

    # route, middleware (a layout too), template, asset, settings, migration, command, job, model,
    # start (it runs when the application starts) or testing
    purpose: str
    files: Names = Names("*")  # their names, without the last extension
    under: Sequence[str] = ()  # folders that hold them at any depth; "/api" is at the root only
    not_under: Names = _NONE  # folders inside those that hold other things
    endings: Names | None = None  # without the dot; by default, those of the family's code
    names: Names = _NONE  # the top-level definitions that it takes, with the entry's own `names`
    takes_capitals: bool = False  # it also takes every name that is all in capitals
    url: str = ""  # what spells the URL of a route: its "folder", its "file", or "dots" in its name
    url_prefix: str = ""

    def takes(self, name: str) -> bool:
        return name in self.names or (self.takes_capitals and name.isupper())

    def path_inside(self, path: str) -> str | None:
        """The path from the convention's folder, or None for a file of another name or place."""
        if stem_of(path) not in self.files:
            return None
        for folder in self.under:
            above, found, inside = f"/{path}".partition(f"/{folder.lstrip('/')}/")
            misplaced = above and folder.startswith("/")
            if found and not misplaced and not self.not_under.has_any(inside.split("/")[:-1]):
                return inside
        return None if self.under else path


class Framework(NamedTuple):
    """One with no `packages`, `imports` or `marker_files` applies everywhere."""

    name: str
    family: str  # of the languages that its users write, or "any"
    packages: str  # as a manifest names it, in lower case
    imports: Sequence[str]  # as code does; a module stands for those inside it too
    marker_files: str  # files or folders that only its projects have
    signs: Sequence[str]  # the index's terms for a project whose tests start the application
    conventions: Sequence[Convention]  # `loads` in the table
    spellings: Mapping[str, str]  # there, `.get` stands for that member of each `endpoint_owners`


class Load(NamedTuple):
    """One way in which a file is found."""

    framework: Framework
    convention: Convention
    inside: str  # the path from the convention's folder


class Frameworks:
    """Those of one repository. Nothing is read until some framework would claim a file."""

    def __init__(
        self,
        paths: Callable[[], Iterable[str]],
        texts: Callable[[list[str]], Mapping[str, str]],
        importers: Callable[[str], Iterable[str]],
    ) -> None:
        """`texts` reads some of the `paths`; `importers` gives the files that import a module."""
        self._paths, self._texts, self._importers = paths, texts, cache(importers)
        self._packages: dict[str, list[str]] = {}
        self._uses: dict[tuple[str, str], bool] = {}
        self._manifests = cache(self._manifests_in)

    def loads_of(self, path: str) -> list[Load]:
        return [load for load in _possible_loads(path) if self.applies(load.framework, path)]

    def loads_file(self, path: str) -> bool:
        """Whether a framework finds the file by its place or its name."""
        return self._any_load(path, lambda convention: True)

    def loads_name(self, path: str, name: str) -> bool:
        """Whether a framework takes this top-level definition or export of the file by its name."""
        return self._any_load(path, lambda convention: convention.takes(name))

    def declares_routes(self, path: str) -> bool:
        return self._any_load(path, lambda convention: convention.purpose == "route")

    def route_of(self, path: str) -> str | None:
        """The URL that a file-based router serves from the file. A parameter is `[name]`."""
        urls = ((_url_of(load), load.framework) for load in _possible_loads(path))
        return next((url for url, framework in urls if url and self.applies(framework, path)), None)

    def templates_among(self, paths: Iterable[str]) -> list[str]:
        """Those in a folder that a framework takes templates from."""
        folders = [
            (f"/{folder}/", framework)
            for framework in all_frameworks()
            for convention in framework.conventions
            if convention.purpose == "template" and convention.endings
            for folder in convention.under
        ]
        return [
            path
            for path in paths
            if any(folder in f"/{path}" and self.applies(each, path) for folder, each in folders)
        ]

    def spells(self, path: str, what: Spelling, written: Sequence[str]) -> bool:
        """Whether one of the `written` names declares an endpoint, say, in this file."""
        return spellings_of_all(what).has_any(written) and any(
            framework.family == family_of(path)
            and Names(framework.spellings.get(what, "")).has_any(written)
            and self.applies(framework, path)
            for framework in all_frameworks()
        )

    def applies(self, framework: Framework, path: str) -> bool:
        key = (framework.name, folder_of(path))
        if key not in self._uses:
            self._uses[key] = self._is_named(framework, folders_above(path))
        return self._uses[key]

    def _any_load(self, path: str, is_wanted: Callable[[Convention], bool]) -> bool:
        wanted = (load for load in _possible_loads(path) if is_wanted(load.convention))
        return any(self.applies(load.framework, path) for load in wanted)

    def _is_named(self, framework: Framework, folders: list[str]) -> bool:
        if not (framework.packages or framework.imports or framework.marker_files):
            return True
        markers, packages = Names(framework.marker_files), Names(framework.packages)
        if any(markers.has_any(self._children.get(folder, ())) for folder in folders):
            return True
        if framework.packages and any(packages.has_any(self._named_in(f)) for f in folders):
            return True
        importers = (path for module in framework.imports for path in self._importers(module))
        return any(self._package_folder(importer) in folders for importer in importers)

    def _named_in(self, folder: str) -> list[str]:
        """What the folder's manifests depend on, and their own names, for a framework's source."""
        if folder not in self._packages:
            texts = self._texts(paths) if (paths := self._manifests(folder)) else {}
            manifests = filter(None, (read_manifest(path, text) for path, text in texts.items()))
            names = (name for each in manifests for name in (each.name, *each.dependencies))
            self._packages[folder] = [name.lower().replace("_", "-") for name in names]
        return self._packages[folder]

    def _package_folder(self, path: str) -> str:
        return next((folder for folder in folders_above(path) if self._manifests(folder)), "")

    def _manifests_in(self, folder: str) -> list[str]:
        homes = (folder, f"{folder}requirements/", f"{folder}gradle/")
        paths = (home + name for home in homes for name in self._children.get(home, ()))
        return sorted(filter(is_manifest, paths))

    @cached_property
    def _children(self) -> dict[str, set[str]]:
        """The names of the files and folders in each folder."""
        children: dict[str, set[str]] = {}
        for path in self._paths():
            while path:
                folder = folder_of(path)
                is_known = folder in children
                children.setdefault(folder, set()).add(path[len(folder) :])
                path = "" if is_known else folder[:-1]
        return children


def is_inside(imported: str, module: str) -> bool:
    """Whether an import's module is this one, or a part of it: `next/link` is inside `next`."""
    return imported.startswith(module) and imported[len(module) : len(module) + 1] in "./:\\"


@cache
def spellings_of_all(what: Spelling) -> Names:
    """For a reader that sees one file, and cannot know which frameworks its project uses."""
    return Names(" ".join(each.spellings.get(what, "") for each in all_frameworks()))


@cache
def all_frameworks() -> list[Framework]:
    with open(os.path.join(os.path.dirname(__file__), "frameworks.toml"), encoding="utf-8") as file:
        families = read_toml(file.read()).items()
    return [_framework(family, *item) for family, entries in families for item in entries.items()]


def _framework(family: str, name: str, entry: dict[str, Any]) -> Framework:
    owners, shared_names = entry.pop("endpoint_owners", "").split(), entry.pop("names", "")
    for key in entry.keys() & {"endpoint_marks", "endpoint_calls"}:
        words = entry[key].split()
        members = [owner + word for word in words if word[0] == "." for owner in owners]
        entry[key] = " ".join(members + [word for word in words if word[0] != "."])
    return Framework(
        name,
        family,
        entry.pop("packages", ""),
        entry.pop("imports", "").split(),
        entry.pop("marker_files", ""),
        entry.pop("signs", ()),
        [_convention(row, shared_names) for row in entry.pop("loads", ())],
        entry,
    )


def _convention(row: dict[str, Any], shared_names: str) -> Convention:
    row |= {key: Names(row[key]) for key in row.keys() & {"files", "not_under", "endings"}}
    row["names"] = Names(f"{shared_names} {row.get('names', '')}")
    row["under"] = row.get("under", "").split()
    return Convention(**row)


@lru_cache(maxsize=4096)
def _possible_loads(path: str) -> list[Load]:
    """By the path alone, whatever the project uses."""
    return [
        Load(framework, convention, inside)
        for framework, convention in _conventions_for(family_of(path), path.rpartition(".")[2])
        if (inside := convention.path_inside(path))
    ]


@lru_cache(maxsize=256)
def _conventions_for(family: str, ending: str) -> list[tuple[Framework, Convention]]:
    """A search asks about many files of one kind, and few conventions can take those."""
    return [
        (framework, convention)
        for framework in all_frameworks()
        for convention in framework.conventions
        if (ending in convention.endings if convention.endings else framework.family == family)
    ]


def _url_of(load: Load) -> str | None:
    *folders, file = (load.convention.url_prefix + load.inside).split("/")
    name, style = stem_of(file), load.convention.url
    if not style or name.endswith((".test", ".spec", ".stories", ".d")):
        return None
    if style == "folder":
        parts: list[str] | None = folders
    else:
        parts = _parts_by_file(folders, name) if style == "file" else _parts_by_dots(folders, name)
    if parts is None:
        return None
    # A `(group)` or a `@slot` only sorts the files.
    return "/" + "/".join(p for p in parts if not (p.startswith("@") or p.endswith(")")))


def _parts_by_file(folders: list[str], name: str) -> list[str] | None:
    """`users.get.ts` and `users+api.ts` answer at `/users`; `_app.tsx` is no route."""
    start, _, method = name.rpartition(".")
    name = start if start and method in _METHODS else name.removesuffix("+api")
    if any(part.startswith(("_", "+")) for part in (*folders, name)):
        return None
    return folders if name == "index" else [*folders, name]


def _parts_by_dots(folders: list[str], name: str) -> list[str] | None:
    """Dots are slashes, `$id` is a parameter, and a part that starts with `_` is not in the URL."""
    parts = (".".join(folders) or name).split(".")
    if (folders and name not in ("route", "index")) or parts[-1] in ("server", "client"):
        return None  # it lies beside a route, for that route's use
    shown = [part.rstrip("_") for part in parts if not part.startswith("_")]
    return [f"[{part[1:] or '...'}]" if part.startswith("$") else part for part in shown]
