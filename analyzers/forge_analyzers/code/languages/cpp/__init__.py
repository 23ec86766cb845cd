from forge_analyzers.base.names import Names
from forge_analyzers.code.languages.c import C

CPP = C._replace(
    name="cpp",
    # A `.h` file may hold either language, and the C++ grammar reads nearly all of C.
    extensions=".cc .cpp .cxx .h .hh .hpp .hxx",
    family="c",
    grammar="tree_sitter_cpp.language",
    queries="c/c.scm cpp/cpp.scm",
    broad_errors=Names("exception"),
    print_calls=C.print_calls + "cout cerr std.cout std.cerr",
    aside_print_calls=C.aside_print_calls + "cerr std.cerr",
    log_calls=Names("spdlog.* LOG"),
)
