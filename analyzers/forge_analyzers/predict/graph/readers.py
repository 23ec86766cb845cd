"""The code that may read a file which it does not import: data, a document or a script."""

import re
from fnmatch import fnmatchcase

from forge_analyzers.base.names import Names, folder_of, folders_above, stem_of
from forge_analyzers.code.languages import UNKNOWN, all_languages, family_of, language_of
from forge_analyzers.code.paths import DOC_FOLDERS, DOC_NAMES, is_fixture, is_test_support, kind_of
from forge_analyzers.predict.graph.edges import ANY_TEST, LOADING, Edge, Graph
from forge_analyzers.predict.index.lookup import Index
from forge_analyzers.predict.index.refresh import is_indexed

# How likely it is that a unit reads the file, by what it says of the file's path.
NAMES_FILE = 0.8
NAMES_STEM = 0.2
NAMES_FOLDER = 0.1
LIES_NEAR = 0.03

_MAX_FOLDER_NAMES = 3
_FOUND_BY_LIBRARIES = Names(".env .env.test* .env.local .env.dev* config* settings* application*")
_QUOTE = "[\"'`]"
_HOLE = r"[*{}%$]"  # where a string leaves a part of a path open


def readers_of(graph: Graph, path: str) -> list[Edge]:
    """Data may be read by any code near it. A document is read only where a string points to it."""
    index, name = graph.index, path.rpartition("/")[2]
    edges = _embedding(index, path)
    for paths in index.families.values():
        resolver = graph.names.resolver(paths[0])
        importers = graph.names.importers(path, resolver) if resolver.imports_any_file else []
        edges += [Edge((user, LOADING), NAMES_FILE, "imports") for user, _, _ in importers]
    is_paper = _is_paper(index, path)
    if is_paper or not _is_data(graph, path):
        edges += _quoting(index, name, re.escape(name), NAMES_FILE)
        return edges + _pointing(index, path, is_paper)
    edges += _naming(index, name, NAMES_FILE) + _naming(index, stem_of(path), NAMES_STEM)
    if index.frameworks.templates_among([path]):
        # Another template may include it, so any code may render it.
        edges += [Edge((test, LOADING), ANY_TEST, "may render") for test in index.test_files]
        edges += graph.loaded.requests(path)
    for folder in path.split("/")[:-1][-_MAX_FOLDER_NAMES:]:
        edges += _naming(index, folder, NAMES_FOLDER)
    # A path can be computed, so the nearest code may read it without a word of its name.
    for folder in folders_above(path):
        near = [code for code in index.blobs if code.startswith(folder) and code != path]
        if near and is_indexed(path):  # code in another language than the tests'
            near = [code for code in near if family_of(code) != family_of(path)]
        if near:
            return edges + [Edge((code, LOADING), LIES_NEAR, "may read") for code in near]
    return edges


def is_package(graph: Graph, folder: str) -> bool:
    """Whether the folder's files are shipped with the code, whatever their names."""
    return any(
        folder + each.modules.package_mark in graph.index.inventory
        for each in all_languages()
        if each.modules.package_mark
    )


def _is_paper(index: Index, path: str) -> bool:
    """A README, a changelog or the like, at the root or above some code."""
    stem, name = stem_of(path), path.rpartition("/")[2]
    is_so_named = stem.lower() in DOC_NAMES or (stem.isupper() and name.endswith(".md"))
    if not is_so_named or kind_of(name) != "docs" or family_of(path) or is_fixture(path):
        return False
    return _holds_code(index, folder_of(path))


def _is_data(graph: Graph, path: str) -> bool:
    kind, folders = kind_of(path), path.split("/")[:-1]
    if (language_of(path) or UNKNOWN).is_shell:
        return False
    if any(is_package(graph, folder) for folder in folders_above(path)[:-1]):
        return True
    if kind == "docs":
        is_amid_code = bool(folders) and _holds_code(graph.index, f"{folders[0]}/")
        return is_amid_code and path[0] != "." and not DOC_FOLDERS.has_any(folders)
    if kind == "config" and (not folders or path[0] == "."):
        return path in _FOUND_BY_LIBRARIES
    return kind != "lock"


def _holds_code(index: Index, folder: str) -> bool:
    return any(code.startswith(folder) for code in index.blobs)


def _pointing(index: Index, path: str, is_paper: bool) -> list[Edge]:
    """The units with a string that has the file's stem, its folder or its ending, and no more."""
    folders, stem = path.split("/")[:-1], stem_of(path)
    ending = path.rpartition("/")[2].removeprefix(stem)
    for_people = is_paper or DOC_FOLDERS.has_any(folders) or path[0] == "."
    start = rf"{_QUOTE}(?:[\w.${{}}-][\w.${{}}/-]*/|/(?=\w+/))?"  # no URL and no route
    edges = []
    for word in [stem] if is_paper or not folders else folders[-_MAX_FOLDER_NAMES:]:
        edges += _quoting(index, word, rf"{start}{re.escape(word)}(?:/?{_QUOTE}|[/.]{_HOLE})")
    if ending and for_people:  # much code handles such files, and means those of its users
        tests = _quoting(index, ending, rf"{_QUOTE}(?:\*\*/)?\*{re.escape(ending)}{_QUOTE}")
        edges += [edge for edge in tests if is_test_support(edge.user[0])]
    elif ending:
        edges += _quoting(index, ending, rf"(?:{_QUOTE}|{_HOLE}s?){re.escape(ending)}{_QUOTE}")
    return edges


def _quoting(index: Index, word: str, pattern: str, weight: float = NAMES_FOLDER) -> list[Edge]:
    edges = _naming(index, word, weight)
    texts = index.texts([*{edge.user[0] for edge in edges}])
    lines = {path: text.split("\n") for path, text in texts.items() if re.search(pattern, text)}

    def quotes(path: str, at: int | str) -> bool:
        unit = index.units(path)[int(at)]
        return bool(re.search(pattern, "\n".join(lines[path][unit.start - 1 : unit.end])))

    return [edge for edge in edges if edge.user[0] in lines and quotes(*edge.user)]


def _embedding(index: Index, path: str) -> list[Edge]:
    """The files that have the compiler take it in, by a pattern in a comment."""
    above = [user for user in index.mentions("from embed") if path.startswith(folder_of(user))]
    return [
        Edge((user, LOADING), NAMES_FILE, "embeds")
        for user, text in index.texts(above).items()
        for pattern in (language_of(user) or UNKNOWN).indexing.unit_reader.embedded(text)
        if fnmatchcase(f"{path.removeprefix(folder_of(user))}/", f"{pattern}/*")
    ]


def _naming(index: Index, name: str, weight: float) -> list[Edge]:
    return [Edge(user, weight, f'has "{name}" from') for user in index.spelling(name)]
