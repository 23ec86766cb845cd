"""C and C++."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import (
    Definitions,
    Idioms,
    Indexing,
    Language,
    Modules,
    Syntax,
    Tests,
)
from forge_analyzers.code.syntax.nodes import Taken, field_text

if TYPE_CHECKING:
    from tree_sitter import Node


def _read_include(node: Node, code: bytes) -> Iterator[Taken]:
    yield Taken(field_text(node, "path", code).strip("<>"), "*")


def _declared_name(node: Node) -> tuple[Node, bool]:
    """The name inside declarators, and whether it is a function's (`*f()`, not `(*f)()`)."""
    innermost = ""
    while inner := node.child_by_field_name("declarator") or _unlabelled_declarator(node):
        innermost, node = node.type, inner
    return node, innermost == "function_declarator"


def _unlabelled_declarator(node: Node) -> Node | None:
    if node.type in ("reference_declarator", "parenthesized_declarator") and node.named_children:
        return node.named_children[-1]
    return None


C = Language(
    reads_as_prose=lambda word: word.endswith((".c", ".h")),  # as likely a member
    syntax=Syntax(
        grammar="tree_sitter_c.language",
        queries="c",
        declared_name=_declared_name,
        import_reader=_read_include,
    ),
    idioms=Idioms(
        debuggers=Names("__builtin_debugtrap __debugbreak DebugBreak raise(SIGTRAP)"),
        print_calls=Names("printf puts fprintf(stderr)"),
        environment=Names("getenv"),
        suppressions=Names("NOLINT*"),
    ),
    tests=Tests(
        finds_tests="by name or folder",
        tests_go_by_folder=True,
        test_names=Names("test_*"),
        assertions=Names("assert* *_assert* ASSERT* EXPECT_* TEST_ASSERT* REQUIRE* CHECK*"),
        skip_marks=Names("GTEST_SKIP SKIP TEST_IGNORE* DISABLED_*"),
    ),
    definitions=Definitions(
        is_private=lambda symbol: "static" in symbol.heading,
        entry_points=Names("main Java_* PyInit_*"),
        inert_marks=Names("*"),
        declaration_files=Names("*.h"),
    ),
    modules=Modules(settings_files=Names("CMakeLists.txt Makefile meson.build")),
    indexing=Indexing(starts_process="fork( popen(", member_marks=("::", "->")),
)


CPP = C._replace(
    syntax=C.syntax._replace(grammar="tree_sitter_cpp.language", queries="c cpp"),
    idioms=C.idioms._replace(
        broad_errors=Names("exception"),
        print_calls=C.idioms.print_calls + "cout cerr std.cout std.cerr",
        log_calls=Names("spdlog.* LOG"),
    ),
)
