"""Swift."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import (
    TEST_FILES,
    Definitions,
    Idioms,
    Language,
    Modules,
    Syntax,
    Tests,
)
from forge_analyzers.code.syntax.nodes import Taken, member, words_of

if TYPE_CHECKING:
    from tree_sitter import Node


def _read_import(node: Node, code: bytes) -> Iterator[Taken]:
    """`import` declarations."""
    words = words_of(node, code)
    if words[-2:-1] == ["import"]:
        yield Taken(words[-1], "*", "", "@_exported" in words)
    elif words:  # `import struct Module.Name`
        yield member(words[-1], ".")


SWIFT = Language(
    syntax=Syntax(
        grammar="tree_sitter_swift.language", queries="swift", import_reader=_read_import
    ),
    idioms=Idioms(
        broad_errors=Names("_"),
        debuggers=Names("raise(SIGTRAP) raise(SIGSTOP)"),
        print_calls=Names("print debugPrint dump"),
        log_calls=Names("NSLog os_log logger.* log.* Logger.* Log.*"),
        environment=Names("environment getenv"),
        suppressions=Names("swiftlint:disable*"),
    ),
    tests=Tests(
        test_files=TEST_FILES + "*Test *Tests *TestCase *Spec",
        finds_tests="by name or folder",
        test_marks=Names("Test"),
        test_names=Names("test*"),
        assertions=Names("XCTAssert* XCTFail XCTUnwrap #expect #require expect*"),
        skip_marks=Names("XCTSkip* XCTExpectFailure Test(*.disabled*)"),
        test_run_signs=Names('*"XCTest*!=nil*'),
    ),
    definitions=Definitions(
        entry_points=Names("main"),
        constructors=Names("init"),
        inert_marks=Names("MainActor discardableResult available inlinable"),
    ),
    modules=Modules(settings_files=Names("Package.swift Package.resolved")),
)
