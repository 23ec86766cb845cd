from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import TEST_FILES, Language

PHP = Language(
    name="php",
    extensions=".php",
    grammar="tree_sitter_php.language_php",
    import_reader=f"{__name__}.imports.read",
    quotes_are_style=True,
    broad_errors=Names("Exception RuntimeException Throwable"),
    debuggers=Names("xdebug_break var_dump dd"),
    print_calls=Names("print_r dump"),
    aside_print_calls=Names("print_r(*,true)"),
    log_calls=Names("error_log Log.* logger logger().* *logger.*"),
    environment=Names("getenv env _ENV"),
    suppressions=Names("@phpstan-ignore* phpcs:ignore* @psalm-suppress*"),
    type_tests=Names("is_array is_string instanceof"),
    fragment="<?php {}",
    test_files=TEST_FILES + "*Test *TestCase *Spec",
    finds_tests="by name or folder",
    test_marks=Names("Test"),
    test_names=Names("test*"),
    assertions=Names("assert* *.assert* expect* *.expectException*"),
    skip_marks=Names(
        "*.markTestSkipped *.markTestIncomplete it().skip test().skip it().todo test().todo"
    ),
    test_run_signs=Names('*"*PHPUNIT*"* *"*PHPUnit*"* *runningUnitTests()* *ENV*=="testing"*'),
    case_marks=Names("TestWith"),
    constructors=Names("__construct"),
    implicit_members=Names("__*"),
    vendors_packages=True,
    settings_files=Names("composer.json composer.lock phpunit.xml*"),
    manifests=((Names("composer.json"), f"{__name__}.manifests.read_composer"),),
    starts_process="shell_exec( proc_open(",
    member_marks=("::", "->"),
)
