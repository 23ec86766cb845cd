from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import Language

C = Language(
    name="c",
    extensions=".c",
    reads_as_prose=lambda word: word.endswith((".c", ".h")),  # as likely a member
    grammar="tree_sitter_c.language",
    declared_name=f"{__name__}.nodes.declared_name",
    import_reader=f"{__name__}.nodes.read_include",
    debuggers=Names("__builtin_debugtrap __debugbreak DebugBreak raise(SIGTRAP)"),
    print_calls=Names("printf puts fprintf(stderr)"),
    aside_print_calls=Names("fprintf(stderr)"),
    environment=Names("getenv"),
    suppressions=Names("NOLINT*"),
    finds_tests="by name or folder",
    tests_go_by_folder=True,
    test_names=Names("test_*"),
    assertions=Names("assert* *_assert* ASSERT* EXPECT_* TEST_ASSERT* REQUIRE* CHECK*"),
    skip_marks=Names("GTEST_SKIP SKIP TEST_IGNORE* DISABLED_*"),
    is_private=lambda symbol: "static" in symbol.heading,
    entry_points=Names("main Java_* PyInit_*"),
    inert_marks=Names("*"),
    declaration_files=Names("*.h"),
    settings_files=Names("CMakeLists.txt Makefile meson.build"),
    generated_files=Names("*.pb.cc *.pb.h"),
    starts_process="fork( popen(",
    member_marks=("::", "->"),
)
