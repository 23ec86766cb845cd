"""The languages that need little but their record: Bash, C, C++, C#, PHP, Ruby and Swift."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import (
    TEST_FILES,
    Definitions,
    Idioms,
    Indexing,
    Language,
    Modules,
    Syntax,
    Tests,
)
from forge_analyzers.code.syntax.nodes import QUOTES, field_text, member, text_of, words_of
from forge_analyzers.code.syntax.outline import Import
from forge_analyzers.code.syntax.units import TitledTests

if TYPE_CHECKING:
    from tree_sitter import Node


def _read_bash_import(node: Node, code: bytes) -> Iterator[Import]:
    """`source` and `.`."""
    yield Import(field_text(node, "argument", code).replace('"', ""), "*")


BASH = Language(
    is_shell=True,
    syntax=Syntax(
        grammar="tree_sitter_bash.language",
        queries="bash",
        heredoc_start=rb"(?<!<)<<-? *+(?!\d)",
        import_reader=_read_bash_import,
    ),
    idioms=Idioms(
        debuggers=Names("set(-x)"),
        print_calls=Names("echo printf"),
        suppressions=Names("shellcheckdisable*"),
    ),
    tests=Tests(
        finds_tests="by name or folder",
        tests_go_by_folder=True,
        test_names=Names("test*"),
        assertions=Names("assert*"),
        skip_marks=Names("skip startSkipping"),
    ),
    definitions=Definitions(entry_points=Names("main")),
)


def _read_include(node: Node, code: bytes) -> Iterator[Import]:
    yield Import(field_text(node, "path", code).strip("<>"), "*")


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


def _read_csharp_import(node: Node, code: bytes) -> Iterator[Import]:
    """`using` directives."""
    path = text_of(node.named_children[-1], code) if node.named_children else ""
    alias = field_text(node, "name", code)
    yield member(path, ".", alias) if alias else Import(path, "*")


CSHARP = Language(
    syntax=Syntax(
        grammar="tree_sitter_c_sharp.language", queries="csharp", import_reader=_read_csharp_import
    ),
    idioms=Idioms(
        broad_errors=Names("Exception"),
        debuggers=Names("*Debugger.Break *Debugger.Launch"),
        print_calls=Names("Console.Write* System.Console.Write*"),
        log_calls=Names("*ogger.Log* Log.* Debug.Write* Trace.Write*"),
        environment=Names("GetEnvironmentVariable"),
        suppressions=Names("SuppressMessage ReSharperdisable*"),
        unimplemented=Names("NotImplementedException"),
    ),
    tests=Tests(
        test_files=TEST_FILES + "*Test *Tests *TestCase *Spec",
        test_marks=Names("Fact Theory Test TestCase TestMethod"),
        assertions=Names("*Assert.* *.Should().*"),
        skip_marks=Names(
            "Ignore Explicit Fact(*Skip=*) Theory(*Skip=*) Assert.Ignore Assert.Skip"
            " InlineData(*Skip=*) TestCase(*Ignore=*) Assert.Inconclusive Assert.Pass Skip.If*"
        ),
        test_run_signs=Names('*"xunit*"* *"nunit*"* *"testhost*"*'),
    ),
    definitions=Definitions(
        entry_points=Names("Program Main Startup"),
        inert_marks=Names("Serializable Obsolete Suppress*"),
    ),
    modules=Modules(settings_files=Names("*.csproj *.props *.targets")),
)


def _read_php_import(node: Node, code: bytes) -> Iterator[Import]:
    """`use` declarations."""
    group = node.child_by_field_name("body")
    prefix = text_of(node.named_child(0), code) + "\\" if group else ""
    for clause in (group or node).named_children:
        if clause.type == "namespace_use_clause" and clause.named_children:
            path = prefix + text_of(clause.named_children[0], code)
            yield member(path.lstrip("\\"), "\\", field_text(clause, "alias", code))


PHP = Language(
    syntax=Syntax(
        grammar="tree_sitter_php.language_php",
        queries="php",
        import_reader=_read_php_import,
        quotes_are_style=True,
        directives=Names("*@test* *@dataProvider* *@depends* *@ORM* *@Route* *@Assert*"),
    ),
    idioms=Idioms(
        broad_errors=Names("Exception RuntimeException Throwable"),
        debuggers=Names("xdebug_break var_dump dd"),
        print_calls=Names("print_r dump"),
        log_calls=Names("error_log Log.* logger logger().* *logger.*"),
        environment=Names("getenv env _ENV"),
        suppressions=Names("@phpstan-ignore* phpcs:ignore* @psalm-suppress*"),
    ),
    tests=Tests(
        test_files=TEST_FILES + "*Test *TestCase *Spec",
        finds_tests="by name or folder",
        test_marks=Names("Test"),
        test_names=Names("test*"),
        assertions=Names("assert* *.assert* expect* *.expectException*"),
        skip_marks=Names(
            "*.markTestSkipped *.markTestIncomplete it().skip test().skip it().todo test().todo"
        ),
        test_run_signs=Names('*"*PHPUNIT*"* *"*PHPUnit*"* *runningUnitTests()* *ENV*=="testing"*'),
    ),
    definitions=Definitions(constructors=Names("__construct"), implicit_members=Names("__*")),
    modules=Modules(
        vendors_packages=True, settings_files=Names("composer.json composer.lock phpunit.xml*")
    ),
    indexing=Indexing(starts_process="shell_exec( proc_open(", member_marks=("::", "->")),
)


def _read_ruby_import(node: Node, code: bytes) -> Iterator[Import]:
    """`require` and its kin."""
    path = field_text(node, "arguments", code).strip("() " + QUOTES)
    relative = field_text(node, "method", code) == "require_relative" and not path.startswith(".")
    yield Import(f"./{path}" if relative else path, "*")


RUBY = Language(
    syntax=Syntax(
        grammar="tree_sitter_ruby.language",
        queries="ruby",
        heredoc_start=rb"<<[~-]?",
        import_reader=_read_ruby_import,
        quotes_are_style=True,
        directives=Names("#frozen_string_literal*"),
    ),
    idioms=Idioms(
        broad_errors=Names("StandardError Exception"),
        import_errors=Names("LoadError"),
        debuggers=Names("binding.pry binding.irb binding.break byebug debugger"),
        print_calls=Names("puts pp p"),
        log_calls=Names("logger.* *.logger.* @logger.* warn"),
        environment=Names("ENV"),
        suppressions=Names("rubocop:disable*"),
        unimplemented=Names("NotImplementedError"),
    ),
    tests=Tests(
        finds_tests="by name or folder",
        test_names=Names("test_*"),
        assertions=Names("assert* refute* expect* is_expected.* *.should *.must_* *.wont_*"),
        skip_marks=Names(
            "skip pending omit xit xspecify xexample xscenario xdescribe xcontext it(*,:skip)"
            " it(*,:pending) describe(*,:skip) context(*,:skip)"
        ),
        focus_marks=Names("fit fspecify fexample fdescribe fcontext *(*,focus:true) *(*,:focus)"),
        skip_options=Names("skip pending"),
        test_run_signs=Names('defined?*RSpec* defined?*Minitest* *env.test?* *ENV*=="test"*'),
    ),
    definitions=Definitions(constructors=Names("initialize")),
    modules=Modules(vendors_packages=True, settings_files=Names("Gemfile* .rspec *.gemspec")),
    indexing=Indexing(
        member_marks=("::",),
        starts_process="Open3. spawn( .spawn( .system(",
        unit_reader=TitledTests(),
    ),
)


def _read_swift_import(node: Node, code: bytes) -> Iterator[Import]:
    """`import` declarations."""
    words = words_of(node, code)
    if words[-2:-1] == ["import"]:
        yield Import(words[-1], "*", exported="@_exported" in words)
    elif words:  # `import struct Module.Name`
        yield member(words[-1], ".")


SWIFT = Language(
    syntax=Syntax(
        grammar="tree_sitter_swift.language", queries="swift", import_reader=_read_swift_import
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
