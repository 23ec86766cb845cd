from forge_analyzers.languages.java import JAVA

KOTLIN = JAVA._replace(
    name="kotlin",
    extensions=".kt .kts",
    grammar="tree_sitter_kotlin.language",
    names_in_strings=r"\$([^\W\d]\w*)",
    print_calls=JAVA.print_calls + "print println",
    assertions=JAVA.assertions + "*.should* shouldThrow*",
)
