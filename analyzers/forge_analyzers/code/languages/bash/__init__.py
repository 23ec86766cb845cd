from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import Language

BASH = Language(
    name="bash",
    extensions=".sh .bash",
    grammar="tree_sitter_bash.language",
    heredoc_start=rb"(?<!<)<<-? *+(?!\d)",
    import_reader=f"{__name__}.imports.read",
    debuggers=Names("set(-x)"),
    print_calls=Names("echo printf"),
    is_shell=True,
    suppressions=Names("shellcheckdisable*"),
    finds_tests="by name or folder",
    tests_go_by_folder=True,
    test_names=Names("test*"),
    assertions=Names("assert*"),
    skip_marks=Names("skip startSkipping"),
    entry_points=Names("main"),
)
