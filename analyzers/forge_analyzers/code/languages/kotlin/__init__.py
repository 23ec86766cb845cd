from forge_analyzers.code.languages.java import JAVA

KOTLIN = JAVA._replace(
    name="kotlin",
    extensions=".kt .kts",
    grammar="tree_sitter_kotlin.language",
    names_in_strings=r"\$([^\W\d]\w*)",
    print_calls=JAVA.print_calls + "print println",
    skip_marks=JAVA.skip_marks + "xtest xit xdescribe xcontext *.config(*enabled=false*)",
    assertions=JAVA.assertions + "*.should* shouldThrow*",
)
