"""What a path alone tells: its family of languages, whether it holds tests, and of what."""

import re
from collections.abc import Iterable

from forge_analyzers.syntax.languages import LANGUAGES

COMPONENTS = ("vue", "svelte", "astro")  # markup around a script, of which only imports are read
_KIN = {"typescript": "javascript", "kotlin": "java", "cpp": "c"}
# Languages of one family can use each other's definitions.
FAMILIES = {
    extension[1:]: _KIN.get(language.name, language.name)
    for language in LANGUAGES
    for extension in language.extensions.split()
} | dict.fromkeys(COMPONENTS, "javascript")

_TEST_FOLDERS = frozenset(("test", "tests", "__tests__", "spec", "specs", "e2e", "testing"))
_NOT_RUN = frozenset(("testdata", "fixtures", "__fixtures__", "__mocks__", "node_modules"))
_AFFIX = re.compile(
    r"^(?:test_|unittest_|Test(?=[A-Z]))|[._-](?:tests?|spec|unittest)$"
    r"|(?<=[a-z0-9])(?:Tests?|TestCase|Spec|IT)$"
)
_SUPPORT = re.compile(r"help|util|setup|common|support|fixture|mock|config|^(?:index|mod)$|\.d$")
_FOLDER_MODULES = ("__init__", "index", "mod", "tests", "test")


def family_of(path: str) -> str:
    """Empty for a file that is not code that forge reads."""
    return FAMILIES.get(path.rpartition(".")[2], "")


def folder_of(path: str) -> str:
    """With its slash, so that it is a prefix of what it holds; empty for the root."""
    return path[: path.rfind("/") + 1]


def folders_above(path: str) -> list[str]:
    """Nearest first, down to the root."""
    folders = [folder_of(path)]
    while folders[-1]:
        folders.append(folder_of(folders[-1][:-1]))
    return folders


def stem_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def module_name(path: str) -> str:
    """The word that others know the file by: its stem, or for `index.js` its folder."""
    stem = stem_of(path)
    return path.split("/")[-2] if stem in _FOLDER_MODULES and "/" in path else stem


def is_test_file(path: str, has_tests: bool) -> bool:
    """Whether a runner would be given the file. `has_tests`: it defines what looks like a test."""
    if path[-3:] == ".py" and not has_tests and "test_" not in path:
        return False  # most files, and quick to tell
    family, stem = family_of(path), stem_of(path)
    folders = path.split("/")[:-1]
    if stem in ("conftest", "__init__") or "testdata" in folders:
        return False
    if family == "go":
        return has_tests and stem.endswith("_test")
    if has_tests:
        return (
            family not in ("python", "javascript")
            or stem in ("test", "tests")
            or bool(_AFFIX.search(stem))
            or (not _TEST_FOLDERS.isdisjoint(folders) and _NOT_RUN.isdisjoint(folders))
        )
    if family == "python":
        return stem.startswith("test_") and not _TEST_FOLDERS.isdisjoint(folders)
    if _SUPPORT.search(_AFFIX.sub("", stem) if family == "java" else stem) and "." not in stem:
        return False
    in_tests = not _TEST_FOLDERS.isdisjoint(folders) and _NOT_RUN.isdisjoint(folders)
    if _AFFIX.search(stem):
        return in_tests or family in ("javascript", "ruby", "c", "")
    scripted = family in ("javascript", "rust", "c", "bash") and not _SUPPORT.search(stem)
    return scripted and in_tests and folders[-1] in _TEST_FOLDERS


def sibling_tests(path: str, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that are named as tests of `path`, the nearest first."""
    subject, kin = _plain(module_name(path)), _kin(path)
    found = [
        other
        for other in paths
        if subject in _plain(other)
        and other != path
        and _kin(other) == kin
        and subject_of(other) == subject
        and _is_named_as_a_test(other)
    ]
    folders = set(path.split("/")[:-1])
    return sorted(found, key=lambda other: (-len(folders.intersection(other.split("/"))), other))


def subject_of(path: str) -> str:
    """What a file and its sibling tests have in common: `a_b.py` and `TestAB.java` give "ab"."""
    name = _AFFIX.sub("", module_name(path))
    folders = [folder for folder in path.split("/")[:-1] if folder not in _TEST_FOLDERS]
    return _plain(folders[-1] if name in _FOLDER_MODULES and folders else name)


def _is_named_as_a_test(path: str) -> bool:
    stem, folders = stem_of(path), path.split("/")[:-1]
    in_tests = not _TEST_FOLDERS.isdisjoint(folders) and _NOT_RUN.isdisjoint(folders)
    by_folder = in_tests and family_of(path) not in ("python", "java", "go")
    return bool(_AFFIX.search(stem)) or stem in ("test", "tests") or by_folder


def _kin(path: str) -> str:
    return family_of(path) or path.rpartition(".")[2].removesuffix(
        "s"
    )  # Elixir tests `.ex` in `.exs`


def _plain(name: str) -> str:
    return name.replace("_", "").replace("-", "").lower()
