"""The languages that forge parses. Adding one takes a record here and a file in `queries/`."""

import os.path
from typing import NamedTuple


class Language(NamedTuple):
    name: str
    extensions: str
    grammar: str  # the function in a grammar's wheel that returns it
    queries: str  # the files in `queries/`; where two patterns match a node, the first wins


LANGUAGES = (
    Language("python", ".py .pyi .pyw", "tree_sitter_python.language", "python"),
    Language(
        "javascript",
        ".js .jsx .mjs .cjs",
        "tree_sitter_javascript.language",
        "ecmascript javascript jsx",
    ),
    Language(
        "typescript",
        ".ts .mts .cts",
        "tree_sitter_typescript.language_typescript",
        "ecmascript typescript",
    ),
    Language(
        "typescript", ".tsx", "tree_sitter_typescript.language_tsx", "ecmascript typescript jsx"
    ),
    Language("go", ".go", "tree_sitter_go.language", "go"),
    Language("rust", ".rs", "tree_sitter_rust.language", "rust"),
    Language("java", ".java", "tree_sitter_java.language", "java"),
    Language("kotlin", ".kt .kts", "tree_sitter_kotlin.language", "kotlin"),
    Language("c", ".c", "tree_sitter_c.language", "c"),
    # A `.h` file may hold either language, and the C++ grammar reads nearly all of C.
    Language("cpp", ".cc .cpp .cxx .h .hh .hpp .hxx", "tree_sitter_cpp.language", "c cpp"),
    Language("csharp", ".cs", "tree_sitter_c_sharp.language", "csharp"),
    Language("ruby", ".rb .rake .gemspec", "tree_sitter_ruby.language", "ruby"),
    Language("php", ".php", "tree_sitter_php.language_php", "php"),
    Language("swift", ".swift", "tree_sitter_swift.language", "swift"),
    Language("bash", ".sh .bash", "tree_sitter_bash.language", "bash"),
)

_BY_EXTENSION = {
    extension: language for language in LANGUAGES for extension in language.extensions.split()
}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(os.path.splitext(path)[1].lower())
