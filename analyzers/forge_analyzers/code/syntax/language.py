"""The records that describe a language, one for each part of forge that asks.

Every field has a default, which makes a rule quiet rather than wrong.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.nodes import dotted_paths
from forge_analyzers.code.syntax.outline import Import, Role, Symbol
from forge_analyzers.code.syntax.units import UnitReader

_NONE = Names()
TEST_FILES = Names("test tests test_* *_test *_tests *.test *.tests *-test *_spec *.spec *-spec")

_Node = Any  # tree-sitter's, which is imported only when something has to be parsed


class Syntax(NamedTuple):
    """How to parse it."""

    grammar: str = ""  # the dotted name of the function in the grammar's wheel
    queries: str = ""  # files in `languages/queries/`, without the extension
    script: Callable[[str], list[slice]] | None = None  # finds the code amid a file's markup
    indented: bool = False  # the scanner keeps a stack of indents, which can overflow
    heredoc_start: bytes = b""  # a pattern for the markers that the scanner keeps likewise
    # From a declarator to the node of its name, and whether that is a function's
    declared_name: Callable[[_Node], tuple[_Node, bool]] | None = None
    import_reader: Callable[[_Node, bytes], Iterable[Import]] = dotted_paths
    strict_parser: Callable[[str], object] | None = None  # raises for what the grammar lets pass
    quotes_are_style: bool = False  # 'a' and "a" are the same string
    names_in_strings: str = ""  # a pattern for interpolated names that the grammar leaves as text
    optional_marks: Names = _NONE  # tokens that a formatter adds or drops, such as `;`
    type_nodes: Names = _NONE  # the nodes that only a type checker reads
    directives: Names = _NONE  # the starts of comments that a compiler or a runner acts on


class Idioms(NamedTuple):
    """How it spells what the rules look for. A call is one of `Call.spellings`."""

    broad_errors: Names = _NONE  # a handler of one of these takes any error
    import_errors: Names = _NONE
    errors_are_values: bool = False  # turning one into a plain answer is ordinary control flow
    debuggers: Names = _NONE
    print_calls: Names = _NONE
    log_calls: Names = _NONE
    log_modules: Names = _NONE  # imported only in order to print or log
    environment: Names = _NONE  # the last name before that of an environment variable
    suppressions: Names = _NONE  # annotations, and comments without their spaces
    missing_name: str = ""  # a pattern for the error of a name that is not there, with that name
    unimplemented: Names = _NONE  # names in the body of a stub


class Tests(NamedTuple):
    """Where its tests are, and how they are written."""

    test_files: Names = TEST_FILES  # names of files, without the extension
    test_support_files: Names = _NONE  # among the tests, but never given to a runner
    # Which files a runner finds tests in: those named so, also those in a folder of tests, or all
    finds_tests: Literal["by name", "by name or folder", "anywhere"] = "anywhere"
    tests_go_by_folder: bool = False  # any file in a folder of tests is run, whatever its name
    tests_named_by_file: bool = False  # a test's file is a part of what identifies it
    inline_tests: bool = False  # tests stand in source files, in a module named for them
    only_in_tests: Names = _NONE  # annotations that leave a definition out of any other build
    test_marks: Names = _NONE  # annotations that make a function a test
    test_names: Names = _NONE  # names that do
    assertions: Names = _NONE
    skip_marks: Names = _NONE  # annotations, calls and names that keep a test from running
    focus_marks: Names = _NONE  # those that keep all other tests from running
    test_run_signs: Names = _NONE  # conditions, without spaces, that hold only under a test runner
    skip_options: Names = _NONE  # keys that skip a test, in the options where it is declared
    focus_options: Names = _NONE
    run_hooks: Names = _NONE  # functions through which a runner lets a project steer it
    run_tampering: Names = _NONE  # lines in those, without spaces, that drop or pass a test
    test_swaps: Names = _NONE  # lines, without spaces, that give a test another body
    table_marks: Names = _NONE  # those of a test whose titles are computed from a table
    fixture_noun: str = "fixture"  # what people call a definition with that role


def _marked_private(symbol: Symbol) -> bool:
    return symbol.name.startswith("_") or not {"private", "fileprivate"}.isdisjoint(symbol.heading)


class Definitions(NamedTuple):
    """Who can use a definition, and which ones are used without being named."""

    is_private: Callable[[Symbol], bool] = _marked_private
    scripts_share_names: bool = False  # unless they import something, which makes them modules
    # From a symbol, whether it is a member, and the symbol around it. None means the usual role.
    role_of: Callable[[Symbol, bool, Symbol | None], Role | None] = lambda *_: None
    entry_points: Names = _NONE  # definitions that are found by their name
    constructors: Names = _NONE
    implicit_members: Names = _NONE  # called without being named
    inert_marks: Names = _NONE  # annotations that hand a definition to nobody
    inert_bases: Names = _NONE  # bases through which nothing finds a class
    implements_by_methods: bool = False  # a type need not name the interfaces that it implements
    interfaces_describe_data: bool = False  # one without methods is only a shape
    declaration_files: Names = _NONE  # what they declare is defined and used elsewhere


class Modules(NamedTuple):
    """How its files make up packages."""

    package_files: Names = _NONE  # without the extension: each stands for its folder
    package_mark: str = ""  # the file that makes a folder a package
    package_manifests: str = ""  # the names of files that make a folder a package of a monorepo
    folders_are_packages: bool = False  # whatever their name, so code in `doc/` is no document
    vendors_packages: bool = False  # `vendor/` is where its package manager puts them
    names_need_import: bool = False  # a file cannot use its neighbours' definitions without one
    runs_at_import: bool = False  # loading a file runs its top level
    # Where an unused import is an error: from its line to one that is none
    idle_import: Callable[[str], str] | None = None
    settings_files: Names = _NONE  # an edit to one can change how every test runs


class Indexing(NamedTuple):
    """What the index of a whole repository has to know."""

    # A quicker reader than the grammar, from a text to its symbols, imports and other code
    skim: Callable[[str], tuple[list[Symbol], list[Import], str]] | None = None
    member_marks: Sequence[str] = ()  # what joins a member to its owner, besides a dot
    name_marks: str = ""  # characters of a name, besides letters, digits and `_`
    members_need_dot: bool = False  # a method is never called by its bare name
    loads_by_name: str = ""  # the index's terms for calls that may load any code
    starts_process: str = ""  # those for calls that start another program
    process_modules: Names = _NONE  # whatever is imported from one may start another program
    starts_itself: str = ""  # those for the path of the running interpreter
    reads_any_docs: str = ""  # those for reading the docstring of whatever is given
    reads_own_docs: str = ""  # those by which a file has its own docstrings read
    marks_blind_to_docs: str = ""  # annotations that read none, besides the inert ones
    unit_reader: UnitReader = UnitReader()


class Language(NamedTuple):
    name: str = ""  # this and the family come from the table in `languages/`
    family: str = ""  # languages that use each other's definitions
    is_shell: bool = False  # a file is run by its path, and printing is how it speaks
    # Whether a word with one of its extensions is more likely something else than a file's name
    reads_as_prose: Callable[[str], bool] = lambda _word: False
    source_view: Callable[[str], str] | None = None  # from a notebook to what a person wrote in it
    syntax: Syntax = Syntax()
    idioms: Idioms = Idioms()
    tests: Tests = Tests()
    definitions: Definitions = Definitions()
    modules: Modules = Modules()
    indexing: Indexing = Indexing()
