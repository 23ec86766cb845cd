"""Files that are not followed as code: data, templates, configuration, other languages."""

from forge_analyzers.base.names import folder_of, folders_above, stem_of
from forge_analyzers.code import frameworks
from forge_analyzers.code.languages import LANGUAGES, UNKNOWN, family_of, language_of
from forge_analyzers.code.paths import kind_of
from forge_analyzers.predict.graph.edges import Graph
from forge_analyzers.predict.graph.links import LOADING, Edge, Link
from forge_analyzers.predict.index.refresh import is_indexed

# How likely it is that a unit reads the file, by what it says of the file's path.
NAMES_FILE = 0.8
NAMES_STEM = 0.2
NAMES_FOLDER = 0.1
LIES_NEAR = 0.03

_HASH_COMMENTS = (".toml", ".ini", ".cfg", ".yaml", ".yml", ".properties")
_MAX_FOLDER_NAMES = 3


def configured_tests(graph: Graph, path: str) -> list[str] | None:
    """The test files that a file of settings or dependencies governs; None if it is not one."""
    spelt = (path.rpartition("/")[2], "/".join(path.split("/")[-2:]))
    own = language_of(path)
    possible = [own] if own else LANGUAGES
    families = {each.family for each in possible if each.settings_files.has_any(spelt)}
    in_package = own is not None and _is_package(graph, folder_of(path))
    if not families or in_package or {"fixtures", "testdata"}.intersection(path.split("/")):
        return None
    tests = [test for test in graph.index.test_files if family_of(test) in families]
    # A package without tests of its own is tested from further up.
    within = ([test for test in tests if test.startswith(f)] for f in folders_above(path))
    return next(filter(None, within), [])


def only_comments_differ(path: str, old: str, new: str) -> bool:
    def settings(text: str) -> list[str]:
        lines = (line.rstrip() for line in text.split("\n"))
        return [line for line in lines if line and not line.lstrip().startswith("#")]

    is_settings = path.endswith(_HASH_COMMENTS) and kind_of(path) == "config"
    return is_settings and settings(old) == settings(new)


def readers(graph: Graph, path: str) -> list[Edge]:
    """The code that may read the file. For documents and dot files, only code that names them."""
    index = graph.index
    edges = _naming(graph, path.rpartition("/")[2], NAMES_FILE)
    for code in graph.index.one_file_of_each_family:
        resolver = graph.names.resolver(code)
        importers = graph.names.importers(path, resolver) if resolver.imports_any_file else []
        edges += [Edge((user, LOADING), NAMES_FILE, Link.IMPORTS) for user, _, _ in importers]
    kind = kind_of(path)
    packaged = any(_is_package(graph, folder) for folder in folders_above(path)[:-1])
    aside = kind in ("docs", "lock") or (kind == "config" and ("/" not in path or path[0] == "."))
    if (aside and not packaged) or (language_of(path) or UNKNOWN).is_shell:
        return edges
    edges += _naming(graph, stem_of(path), NAMES_STEM)
    if frameworks.templates_among([path]):
        edges += graph.loaded.renderers(path.rpartition("/")[2])
        edges += graph.loaded.requests(path)
    for folder in path.split("/")[:-1][-_MAX_FOLDER_NAMES:]:
        edges += _naming(graph, folder, NAMES_FOLDER)
    # A path can be computed, so the nearest code may read it without a word of its name.
    for folder in folders_above(path):
        near = [code for code in index.blobs if code.startswith(folder) and code != path]
        if near and is_indexed(path):  # code in another language than the tests'
            near = [code for code in near if family_of(code) != family_of(path)]
        if near:
            return edges + [Edge((code, LOADING), LIES_NEAR, Link.MAY_READ) for code in near]
    return edges


def _is_package(graph: Graph, folder: str) -> bool:
    """Its files are shipped with the code, whatever their names."""
    return any(
        folder + each.package_mark in graph.index.inventory
        for each in LANGUAGES
        if each.package_mark
    )


def _naming(graph: Graph, name: str, weight: float) -> list[Edge]:
    return [Edge(user, weight, Link.SPELLS, name) for user in graph.index.spelling(name)]
