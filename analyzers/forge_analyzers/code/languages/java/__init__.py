from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import TEST_FILES, Language
from forge_analyzers.code.syntax.outline import Role, Symbol


def _role(symbol: Symbol, is_member: bool, _around: Symbol | None) -> Role | None:
    """JUnit 3 goes by a method's name."""
    by_name = is_member and symbol.name.startswith("test") and symbol.heading == ("public", "void")
    return "test" if by_name else None


JAVA = Language(
    name="java",
    extensions=".java",
    family="jvm",
    grammar="tree_sitter_java.language",
    broad_errors=Names("Exception RuntimeException Throwable"),
    debuggers=Names("Thread.dumpStack"),
    print_calls=Names("System.out.print* System.err.print*"),
    aside_print_calls=Names("System.err.*"),
    log_calls=Names("log.* logger.* LOG.* LOGGER.* Log.* Timber.*"),
    environment=Names("getenv"),
    suppressions=Names("SuppressWarnings Suppress NOSONAR* noinspection*"),
    unimplemented=Names("UnsupportedOperationException TODO"),
    type_tests=Names("instanceof isNaN isFinite"),
    test_files=TEST_FILES + "*Test *Tests *TestCase *Spec",
    test_marks=Names("Test ParameterizedTest RepeatedTest TestFactory TestTemplate Property"),
    assertions=Names("assert* *.assert* verify* expect*"),
    skip_marks=Names(
        "Ignore Disabled* Test(*enabled=false*) assume* Assume.assume* Assumptions.assume*"
        " Enabled* Assumptions.abort SkipException"
        " Test(expected=Assertion*) Test(expected=Throwable*)"
    ),
    test_run_signs=Names('*"*junit*"* *"*surefire*"* *"org.gradle.test*"* *"org.testng*"*'),
    role_of=_role,
    entry_points=Names("main"),
    inert_marks=Names("Deprecated Suppress* FunctionalInterface Jvm* Serializable"),
    resolver=f"{__name__}.resolver.JvmResolver",
    settings_files=Names("pom.xml *.gradle *.gradle.kts gradle.properties libs.versions.toml"),
    package_manifests="pom.xml build.gradle build.gradle.kts",
    manifests=(
        (Names("pom.xml"), f"{__name__}.manifests.read_pom"),
        (Names("*.gradle build.gradle.kts"), f"{__name__}.manifests.read_gradle"),
        (Names("*.versions.toml"), f"{__name__}.manifests.read_catalog"),
    ),
    member_marks=("::",),
    loads_by_name="ServiceLoader. .forName( SpringBootTest SpringBootTest( QuarkusTest"
    " MicronautTest",
    starts_process="ProcessBuilder(",
    unit_reader=f"{__name__}.units.JvmUnits",
)
