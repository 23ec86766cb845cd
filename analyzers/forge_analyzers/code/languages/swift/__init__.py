from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import TEST_FILES, Language

SWIFT = Language(
    name="swift",
    extensions=".swift",
    grammar="tree_sitter_swift.language",
    import_reader=f"{__name__}.imports.read",
    broad_errors=Names("_"),
    debuggers=Names("raise(SIGTRAP) raise(SIGSTOP)"),
    print_calls=Names("print debugPrint dump"),
    aside_print_calls=Names("*(*to:*)"),
    log_calls=Names("NSLog os_log logger.* log.* Logger.* Log.*"),
    environment=Names("environment getenv"),
    suppressions=Names("swiftlint:disable*"),
    type_tests=Names("isFinite isNaN"),
    test_files=TEST_FILES + "*Test *Tests *TestCase *Spec",
    finds_tests="by name or folder",
    test_marks=Names("Test"),
    test_names=Names("test*"),
    assertions=Names("XCTAssert* XCTFail XCTUnwrap #expect #require expect*"),
    skip_marks=Names("XCTSkip* XCTExpectFailure Test(*.disabled*)"),
    test_run_signs=Names('*"XCTest*!=nil*'),
    entry_points=Names("main"),
    constructors=Names("init"),
    inert_marks=Names("MainActor discardableResult available inlinable"),
    settings_files=Names("Package.swift Package.resolved"),
    manifests=((Names("package.swift"), f"{__name__}.manifests.read_package"),),
)
