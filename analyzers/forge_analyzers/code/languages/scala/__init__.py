from forge_analyzers.code.languages.java import JAVA

SCALA = JAVA._replace(
    name="scala",
    extensions=".scala .sc",
    grammar="tree_sitter_scala.language",
    broad_errors=JAVA.broad_errors + "NonFatal _",
    print_calls=JAVA.print_calls + "print println printf",
    test_files=JAVA.test_files + "*Suite",
    assertions=JAVA.assertions + "intercept* *.should*",
    skip_marks=JAVA.skip_marks + "ignore pending cancel pendingUntilFixed assume",
    settings_files=JAVA.settings_files + "*.sbt",
)
