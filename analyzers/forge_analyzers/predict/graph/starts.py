"""From edits to the places where a search starts, and the tests that need no search."""

from forge_analyzers.base.names import folder_of, folders_above, stem_of
from forge_analyzers.code.languages import UNKNOWN, all_languages, family_of, language_of
from forge_analyzers.code.paths import is_fixture, is_test_file, kind_of, sibling_tests
from forge_analyzers.predict.graph.edges import LOADING, SIDE_EFFECT, Graph, Hop, Trail
from forge_analyzers.predict.graph.edits import Edit
from forge_analyzers.predict.graph.readers import NAMES_STEM, is_package, readers_of
from forge_analyzers.predict.index.lookup import Index
from forge_analyzers.predict.index.refresh import is_indexed

_MAX_FILES = 300  # whose readers and siblings are looked for; each look passes over all paths
# Code with no grammar here, by the endings that a source file and its tests may have.
_UNREAD = [
    tuple(f".{ending}" for ending in endings.split("|"))
    for endings in (
        *("ex|exs", "dart", "lua", "clj|cljs|cljc", "hs", "ml", "erl", "jl", "R|r"),
        *("groovy", "pl|pm|t", "zig", "nim", "elm", "fs", "m|mm", "cr", "sol", "ps1"),
    )
]


def starts_of(graph: Graph, edits: list[Edit]) -> tuple[Trail, dict[str, str]]:
    """Where to search from; and the test files that are selected outright, each with a reason."""
    index = graph.index
    starts: Trail = {}
    for edit in sorted(edits, key=lambda edit: edit.weight):
        starts[edit.node] = Hop(edit.weight, f"you {edit.how}", None, _place_of(edit))
    whole: dict[str, str] = {}
    followed = {family_of(path) for path in index.test_files}
    others = []
    for path, edit in {edit.node[0]: edit for edit in edits}.items():
        governed = _configured_tests(graph, path)
        if governed is None and family_of(path) and not is_indexed(path):  # vendored code
            governed = [test for test in index.test_files if family_of(test) == family_of(path)]
        if index.frameworks.declares_routes(path):  # any code may ask for a route's URL by its name
            starts.setdefault((path, LOADING), Hop(SIDE_EFFECT, "holds", edit.node))
        if governed is not None:
            whole |= dict.fromkeys(governed, f"it runs under {path}, which you {edit.how}")
        elif family_of(path) not in followed or _is_script(path) or is_fixture(path):
            others.append(edit)
    edited = len({edit.node[0] for edit in edits})
    if edited > _MAX_FILES:
        whole |= dict.fromkeys(index.test_files, f"it may need one of {edited:,} edited files")
    read = [edit.node for edit in others[:_MAX_FILES]]
    for node in read:
        for user, weight, link in readers_of(graph, node[0]):
            if user not in starts and _is_script(user[0]):
                read.append(user)
            if user not in starts or starts[user].strength < weight:
                starts[user] = Hop(weight, link, node)
    for edit in others[:_MAX_FILES]:
        whole |= _unread_tests(index, edit, starts)
    return starts, whole


def siblings_of(graph: Graph, paths: list[str]) -> dict[str, str]:
    """By test file, the edited file that it is named after."""
    code = [path for path in paths if family_of(path) and not is_test_code(graph.index, path)]
    return {
        test: path
        for path in code[:_MAX_FILES]
        for test in graph.packages(path).affected(
            [path], sibling_tests(path, graph.index.test_files)
        )
    }


def is_test_code(index: Index, path: str) -> bool:
    if path not in index.inventory:
        return kind_of(path) == "test"
    language = language_of(path) or UNKNOWN
    if language.tests.inline_tests and kind_of(path) != "test":
        return False
    named = language.tests.finds_tests == "by name" and stem_of(path) in language.tests.test_files
    return index.is_test(path) or named or stem_of(path) in language.tests.test_support_files


def _is_script(path: str) -> bool:
    """It is run by its path, even if its language has tests."""
    return (language_of(path) or UNKNOWN).is_shell


def _place_of(edit: Edit) -> str:
    path, at = edit.node
    if edit.line:
        return f"{path}:{edit.line}"
    return path if isinstance(at, str) else ""  # a whole file's reason names it already


def _unread_tests(index: Index, edit: Edit, starts: Trail) -> dict[str, str]:
    """In a language that forge does not read, the tests are the files that are named as such."""
    path = edit.node[0]
    endings = next((endings for endings in _UNREAD if path.endswith(endings)), None)
    kin = [other for other in index.inventory if other.endswith(endings)] if endings else []
    tests = [other for other in kin if is_test_file(other, False)]
    if is_test_file(path, False):
        return {path: f"you {edit.how} it"} if path in tests else {}
    for test in sibling_tests(path, tests):
        starts.setdefault((test, LOADING), Hop(NAMES_STEM, "is named after", edit.node))
    return dict.fromkeys(tests, f"it is in the language of {path}, which you {edit.how}")


def _configured_tests(graph: Graph, path: str) -> list[str] | None:
    """The test files that a file of settings or dependencies governs; None if it is not one."""
    spelt = (path.rpartition("/")[2], "/".join(path.split("/")[-2:]))
    own = language_of(path)
    possible = [own] if own else all_languages()
    families = {each.family for each in possible if each.modules.settings_files.has_any(spelt)}
    if not families or {"fixtures", "testdata"}.intersection(path.split("/")):
        return None
    if own and is_package(graph, folder_of(path)):
        return None
    tests = [test for test in graph.index.test_files if family_of(test) in families]
    # A package without tests of its own is tested from further up.
    within = ([test for test in tests if test.startswith(f)] for f in folders_above(path))
    return next(filter(None, within), [])
