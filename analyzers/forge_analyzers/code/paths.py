"""What a path tells: the kind of file, whether it holds tests, and what those are tests of."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal

from forge_analyzers.base.names import Names, stem_of
from forge_analyzers.code.languages import UNKNOWN, language_of

Kind = Literal["source", "test", "docs", "config", "lock", "generated", "binary"]

REVIEWABLE: tuple[Kind, ...] = ("source", "test", "docs", "config")
TEST_FOLDERS = frozenset(("test", "tests", "__tests__", "spec", "specs", "e2e", "testing"))

_LOCKS = Names(
    "*.lock *.lockfile go.sum go.work.sum package-lock.json npm-shrinkwrap.json pnpm-lock.yaml"
    " bun.lockb package.resolved packages.lock.json pylock.toml .terraform.lock.hcl"
)
_VENDOR_FOLDERS = Names(
    "vendor _vendor vendored third_party third-party thirdparty node_modules bower_components"
    " site-packages .venv __pycache__ __generated__ __snapshots__"
)
_GENERATED = Names(
    "*.min.css *.css.map *.snap *.min.js *.js.map *_pb2.py *_pb2.pyi *_pb2_grpc.py *.pb.go"
    " *_generated.go *.pb.cc *.pb.h *.designer.cs *.g.cs"
)
# `testing/` is as often a library's help for its users' tests, so there each file's name decides.
_FOLDERS_OF_TEST_CODE = TEST_FOLDERS - {"testing"} | {
    *("__mocks__", "testdata", "testsuite", "unittests", "androidtest")
}
_NOT_RUN = frozenset(("testdata", "fixtures", "__fixtures__", "__mocks__", "node_modules"))
DOC_FOLDERS = Names("doc docs documentation man changelog.d newsfragments .changeset")
_DOC_ENDINGS = Names("md mdx markdown rst adoc asciidoc txt tex rdoc org 1")
DOC_NAMES = Names(
    "readme changelog changes history news license licence copying notice authors contributors"
    " contributing"
)
_CONFIG_ENDINGS = Names(
    "toml yaml yml json jsonc json5 ini cfg conf properties xml gradle in mod env csproj sln props"
    " targets gemspec cmake mk plist"
)
_CONFIG_NAMES = Names(
    "makefile dockerfile gemfile rakefile pipfile procfile jenkinsfile justfile codeowners setup.py"
    " noxfile.py cmakelists.txt constraints.txt go.work package.swift"
    " .* requirements*.txt *requirements.txt *.gradle.kts"
)
_AFFIX = (
    r"^(?:test_|unittest_|Test(?=[A-Z]))|[._-](?:tests?|spec|unittest)$"
    r"|(?<=[a-z0-9])(?:Tests?|TestCase|Spec|Suite|IT)$"
)
_FOR_TESTS = r"(?i)(?:^|[/_.-])test(?:s|ing|kit|lib|util|helper|support)?s?[/_.-]"
_SUPPORT = Names("*help* *util* *setup* *common* *support* *fixture* *mock* *config* *.d")


def kind_of(path: str, attributes: Mapping[str, str] | None = None, binary: bool = False) -> Kind:
    """`attributes` are the file's own, from `.gitattributes`."""
    attributes = attributes or {}
    *folders, name = path.lower().split("/")
    stem, ending = stem_of(name), name[1:].rpartition(".")[2] if "." in name[1:] else ""
    if binary or attributes.get("filter") == "lfs":
        return "binary"
    if name in _LOCKS:
        return "lock"
    vendored = _VENDOR_FOLDERS.has_any(folders) or folders[:1] == ["dist"]
    if _said(attributes, "linguist-generated", name in _GENERATED):
        return "generated"
    if _said(attributes, "linguist-vendored", vendored):
        return "generated"
    if _said(attributes, "linguist-documentation", False):
        return "docs"
    language = language_of(path)
    is_dockerfile = name.startswith("dockerfile.") and language is None
    named_config = name in _CONFIG_NAMES or stem.endswith(".config") or is_dockerfile
    if named_config or folders[:1] in (["requirements"], [".github"]):
        return "docs" if ending == "md" else "config"
    is_code = bool(ending) and ending not in _DOC_ENDINGS and ending not in _CONFIG_ENDINGS
    if (is_code and _has_test_name(path)) or not _FOLDERS_OF_TEST_CODE.isdisjoint(folders):
        return "test"
    documents = ending in _DOC_ENDINGS or (stem in DOC_NAMES and not ending)
    packaged = (language or UNKNOWN).modules.folders_are_packages or folders[:1] in (
        ["src"],
        ["lib"],
    )
    in_docs = not packaged and DOC_FOLDERS.has_any(folders[:2])
    if _said(attributes, "linguist-documentation", documents or in_docs):
        return "docs"
    return "config" if ending in _CONFIG_ENDINGS else "source"


def is_test_file(path: str, has_tests: bool) -> bool:
    """Whether a runner would be given the file. `has_tests`: it defines what looks like a test."""
    lowered = path.lower()
    if not (has_tests or "test" in lowered or "spec" in lowered or "e2e" in lowered):
        return False  # most files, and quick to tell
    language, stem = language_of(path) or UNKNOWN, stem_of(path)
    folders = lowered.split("/")[:-1]
    if stem in language.tests.test_support_files or "testdata" in folders:
        return False
    named = stem in language.tests.test_files
    in_tests = not TEST_FOLDERS.isdisjoint(folders) and _NOT_RUN.isdisjoint(folders)
    if language.tests.finds_tests == "by name":
        return has_tests and named
    if has_tests:
        by_folder = in_tests and (
            language.tests.tests_go_by_folder or stem not in language.modules.package_files
        )
        return named or by_folder or language.tests.finds_tests == "anywhere"
    # Its tests may be inherited or made at run time, or be the script itself.
    if "." not in stem and (stem in _SUPPORT or stem in language.modules.package_files):
        return named and in_tests and stem.startswith("test_")
    if named:
        return in_tests or language.tests.tests_go_by_folder or language is UNKNOWN
    directly = in_tests and folders[-1] in TEST_FOLDERS
    return language.tests.tests_go_by_folder and directly and stem not in _SUPPORT


def is_test_support(path: str) -> bool:
    """Whether it is test code, or is named as help for tests: `testing.py`, `test-utils/run.js`."""
    return bool(re.search(_FOR_TESTS, path)) or kind_of(path) == "test"


def is_fixture(path: str) -> bool:
    """Whether it lies among what tests read, whatever its name."""
    return not _NOT_RUN.isdisjoint(path.split("/")[:-1])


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
        and _may_be_a_sibling(other)
    ]
    folders = set(path.split("/")[:-1])
    return sorted(found, key=lambda other: (-len(folders.intersection(other.split("/"))), other))


def subject_of(path: str) -> str:
    """What a file and its sibling tests have in common: `a_b.py` and `TestAB.java` give "ab"."""
    name = re.sub(_AFFIX, "", module_name(path))
    folders = [folder for folder in path.split("/")[:-1] if folder not in TEST_FOLDERS]
    return _plain(folders[-1] if folders and _stands_for_folder(name, path) else name)


def module_name(path: str) -> str:
    """The word that others know the file by: its stem, or for `index.js` its folder."""
    stem = stem_of(path)
    return path.split("/")[-2] if "/" in path and _stands_for_folder(stem, path) else stem


def _said(attributes: Mapping[str, str], name: str, otherwise: bool) -> bool:
    return attributes[name] not in ("unset", "false") if name in attributes else otherwise


def _has_test_name(path: str) -> bool:
    language, stem = language_of(path) or UNKNOWN, stem_of(path)
    return stem in language.tests.test_files or stem in language.tests.test_support_files


def _stands_for_folder(stem: str, path: str) -> bool:
    return stem in ("test", "tests") or stem in (language_of(path) or UNKNOWN).modules.package_files


def _may_be_a_sibling(path: str) -> bool:
    stem, folders = stem_of(path), path.split("/")[:-1]
    if re.search(_AFFIX, stem) or stem in ("test", "tests"):
        return True
    in_tests = not TEST_FOLDERS.isdisjoint(folders) and _NOT_RUN.isdisjoint(folders)
    language = language_of(path)
    return in_tests and (language is None or language.tests.tests_go_by_folder)


def _kin(path: str) -> str:
    """Elixir, which has no record, tests its `.ex` files in `.exs` files."""
    language = language_of(path)
    return language.family if language else path.rpartition(".")[2].removesuffix("s")


def _plain(name: str) -> str:
    return name.replace("_", "").replace("-", "").lower()
