"""Java, Kotlin and Scala."""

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
from forge_analyzers.code.syntax.outline import Role, Symbol
from forge_analyzers.code.syntax.units import Unit, UnitReader


class JvmUnits(UnitReader):
    def runner_name(self, unit: Unit) -> str:
        if unit.kind in ("suite", "test"):
            return unit.qualified
        *classes, last = unit.qualified.split(".")
        is_class = unit.kind == "class" or not classes
        return "$".join([*classes, last]) if is_class else f"{'$'.join(classes)}::{last}"


def _role(symbol: Symbol, is_member: bool, _around: Symbol | None) -> Role | None:
    """JUnit 3 goes by a method's name."""
    by_name = is_member and symbol.name.startswith("test") and symbol.heading == ("public", "void")
    return "test" if by_name else None


JAVA = Language(
    syntax=Syntax(grammar="tree_sitter_java.language", queries="java"),
    idioms=Idioms(
        broad_errors=Names("Exception RuntimeException Throwable"),
        debuggers=Names("Thread.dumpStack"),
        print_calls=Names("System.out.print* System.err.print*"),
        log_calls=Names("log.* logger.* LOG.* LOGGER.* Log.* Timber.*"),
        environment=Names("getenv"),
        suppressions=Names("SuppressWarnings Suppress NOSONAR* noinspection*"),
        unimplemented=Names("UnsupportedOperationException TODO"),
    ),
    tests=Tests(
        test_files=TEST_FILES + "*Test *Tests *TestCase *Spec",
        test_marks=Names("Test ParameterizedTest RepeatedTest TestFactory TestTemplate Property"),
        assertions=Names("assert* *.assert* verify* expect*"),
        skip_marks=Names(
            "Ignore Disabled* Test(*enabled=false*) assume* Assume.assume* Assumptions.assume*"
            " Enabled* Assumptions.abort SkipException"
            " Test(expected=Assertion*) Test(expected=Throwable*)"
        ),
        test_run_signs=Names('*"*junit*"* *"*surefire*"* *"org.gradle.test*"* *"org.testng*"*'),
    ),
    definitions=Definitions(
        role_of=_role,
        entry_points=Names("main"),
        inert_marks=Names("Deprecated Suppress* FunctionalInterface Jvm* Serializable"),
    ),
    modules=Modules(
        settings_files=Names("pom.xml *.gradle *.gradle.kts gradle.properties libs.versions.toml"),
        package_manifests="pom.xml build.gradle build.gradle.kts",
    ),
    indexing=Indexing(
        member_marks=("::",),
        loads_by_name="ServiceLoader. .forName( SpringBootTest SpringBootTest( QuarkusTest"
        " MicronautTest",
        starts_process="ProcessBuilder(",
        unit_reader=JvmUnits(),
    ),
)


KOTLIN = JAVA._replace(
    syntax=JAVA.syntax._replace(
        grammar="tree_sitter_kotlin.language", queries="kotlin", names_in_strings=r"\$([^\W\d]\w*)"
    ),
    idioms=JAVA.idioms._replace(print_calls=JAVA.idioms.print_calls + "print println"),
    tests=JAVA.tests._replace(
        skip_marks=JAVA.tests.skip_marks + "xtest xit xdescribe xcontext *.config(*enabled=false*)",
        assertions=JAVA.tests.assertions + "*.should* shouldThrow*",
    ),
)


SCALA = JAVA._replace(
    syntax=JAVA.syntax._replace(grammar="tree_sitter_scala.language", queries="scala"),
    idioms=JAVA.idioms._replace(
        broad_errors=JAVA.idioms.broad_errors + "NonFatal _",
        print_calls=JAVA.idioms.print_calls + "print println printf",
    ),
    tests=JAVA.tests._replace(
        test_files=JAVA.tests.test_files + "*Suite",
        assertions=JAVA.tests.assertions + "intercept* *.should*",
        skip_marks=JAVA.tests.skip_marks + "ignore pending cancel pendingUntilFixed assume",
    ),
    modules=JAVA.modules._replace(settings_files=JAVA.modules.settings_files + "*.sbt"),
)
