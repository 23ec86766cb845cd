"""What a file is for, judged from its path and its git attributes."""

import posixpath
import re
from collections.abc import Mapping
from typing import Literal

Kind = Literal["source", "test", "docs", "config", "lock", "generated", "binary"]
REVIEWABLE: tuple[Kind, ...] = ("source", "test", "docs", "config")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_LOCK_NAMES = _set(
    "go.sum go.work.sum package-lock.json npm-shrinkwrap.json pnpm-lock.yaml bun.lockb"
    " package.resolved packages.lock.json pylock.toml .terraform.lock.hcl"
)
_VENDOR_FOLDERS = _set(
    "vendor _vendor vendored third_party third-party thirdparty node_modules bower_components"
    " site-packages .venv __pycache__ __generated__ __snapshots__"
)
_GENERATED_ENDINGS = (
    *(".min.js", ".min.css", ".js.map", ".css.map", ".snap", ".designer.cs", ".g.cs"),
    *("_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".pb.go", ".pb.cc", ".pb.h", "_generated.go"),
)
_TEST_FOLDERS = _set(
    "test tests __tests__ __mocks__ spec specs testdata e2e testsuite unittests androidtest"
)
_TEST_NAME = re.compile(
    r"^(?:test_.*|tests?|conftest)\.\w+$|[._-](?:tests?|spec|test-d)\.\w+$"
    r"|[a-z0-9](?:Tests?|TestCase|Spec)\.(?:java|kt|cs|php|swift|scala)$"
)
_DOC_FOLDERS = _set("doc docs documentation man changelog.d newsfragments .changeset")
_DOC_ENDINGS = _set(".md .mdx .markdown .rst .adoc .asciidoc .txt .tex .rdoc .org .1")
_DOC_NAMES = _set(
    "readme changelog changes history news license licence copying notice authors contributors"
    " contributing"
)
_CONFIG_ENDINGS = _set(
    ".toml .yaml .yml .json .jsonc .json5 .ini .cfg .conf .properties .xml .gradle .in .mod .env"
    " .csproj .sln .props .targets .gemspec .cmake .mk .plist"
)
_NOT_CODE = _DOC_ENDINGS | _CONFIG_ENDINGS
_CONFIG_NAMES = _set(
    "makefile dockerfile gemfile rakefile pipfile procfile jenkinsfile justfile codeowners setup.py"
    " noxfile.py cmakelists.txt constraints.txt go.work package.swift"
)
_CONFIG_NAME = re.compile(
    r"^\.|^requirements.*\.txt$|requirements\.txt$|^dockerfile\.(?!py$|go$|rs$|[jt]s$)"
    r"|\.config\.\w+$|\.gradle\.kts$"
)


def kind_of(path: str, attributes: Mapping[str, str] | None = None, binary: bool = False) -> Kind:
    attributes = attributes or {}
    *folders, name = path.lower().split("/")
    stem, ending = posixpath.splitext(name)
    if binary or attributes.get("filter") == "lfs":
        return "binary"
    if name in _LOCK_NAMES or ending in (".lock", ".lockfile"):
        return "lock"
    vendored = not _VENDOR_FOLDERS.isdisjoint(folders) or folders[:1] == ["dist"]
    if _said(attributes, "linguist-generated", name.endswith(_GENERATED_ENDINGS)):
        return "generated"
    if _said(attributes, "linguist-vendored", vendored):
        return "generated"
    if _said(attributes, "linguist-documentation", False):
        return "docs"
    config_name = name in _CONFIG_NAMES or _CONFIG_NAME.search(name)
    if config_name or folders[:1] in (["requirements"], [".github"]):
        return "docs" if ending == ".md" else "config"
    named_test = _TEST_NAME.search(posixpath.basename(path)) and ending not in _NOT_CODE
    if named_test or not _TEST_FOLDERS.isdisjoint(folders):
        return "test"
    documents = ending in _DOC_ENDINGS or (stem in _DOC_NAMES and not ending)
    # In Go, a folder of code is a package whatever its name; so is anything under a source root.
    packaged = ending == ".go" or folders[:1] in (["src"], ["lib"])
    in_docs = not packaged and not _DOC_FOLDERS.isdisjoint(folders[:2])
    if _said(attributes, "linguist-documentation", documents or in_docs):
        return "docs"
    return "config" if ending in _CONFIG_ENDINGS else "source"


def _said(attributes: Mapping[str, str], name: str, otherwise: bool) -> bool:
    return attributes[name] not in ("unset", "false") if name in attributes else otherwise
