"""Python, and the notebooks that hold it."""

from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import TEST_FILES, Language
from forge_analyzers.code.syntax.outline import Role, Symbol

_HOOKS = Names(
    "pytest_* pytestmark setup teardown setup_module teardown_module setup_function"
    " teardown_function setUpModule tearDownModule load_tests collect_ignore*"
    " __getattr__ __dir__ __path__"
)
_LOGGERS = ("log", "logger", "logging", "_log", "_logger", "LOG", "LOGGER", "*.log", "*.logger")
_LEVELS = ("debug", "info", "warning", "warn", "error", "exception", "critical", "log")


def _role(symbol: Symbol, is_member: bool, _around: Symbol | None) -> Role | None:
    for annotation in symbol.annotations:
        if annotation.name.endswith("fixture"):
            return "hook" if "autouse" in annotation.arguments and not is_member else "fixture"
    return "hook" if not is_member and symbol.name in _HOOKS else None


PYTHON = Language(
    name="python",
    extensions=".py .pyi .pyw",
    grammar="tree_sitter_python.language",
    indented=True,
    import_reader=f"{__name__}.imports.read",
    strict_parser="ast.parse",  # the grammar lets an empty block and a wrong indent pass
    quotes_are_style=True,
    broad_errors=Names("Exception BaseException"),
    import_errors=Names("ImportError ModuleNotFoundError"),
    version_tests=Names("version_info"),
    backports=Names("typing_extensions"),
    debuggers=Names("breakpoint *.set_trace IPython.embed"),
    print_calls=Names("print pprint pprint.pprint"),
    aside_print_calls=Names("*(*file=*) *(*stream=*)"),
    log_calls=Names(
        "logging.getLogger"
        + "".join(f" {logger}.{level}" for logger in _LOGGERS for level in _LEVELS)
    ),
    log_modules=Names("logging pprint"),
    environment=Names("environ getenv"),
    suppressions=Names("noqa* type:ignore* pylint:disable* pyright:ignore* nosec* ruff:noqa*"),
    unimplemented=Names("NotImplementedError"),
    type_tests=Names("isinstance hasattr callable"),
    package_of_import=f"{__name__}.packages.package_of_import",
    test_files=TEST_FILES + "*_unittest unittest_*",
    test_support_files=Names("conftest"),
    finds_tests="by name or folder",
    tests_named_by_file=True,
    test_names=Names("test*"),
    assertions=Names("assert* *.assert* _assert* *._assert* pytest.raises pytest.warns verify"),
    skip_marks=Names(
        "*mark.skip *mark.skipif *mark.xfail pytest.skip pytest.xfail pytest.importorskip"
        " *.skipTest *SkipTest skip skipIf skipUnless unittest.skip* *expectedFailure"
        " __test__=False __unittest_skip__=True pytest.exit os._exit"
    ),
    run_hooks=Names("pytest_* load_tests"),
    run_tampering=Names(
        "*items[:]=*if* *items[:]=[ *items[:]=[] *items[:]=*filter(* delitems*"
        " *items.remove(* *items.pop(* *items.clear(* *.pytest_deselected(*"
        ' *.outcome="passed" *.outcome="skipped" *.exitstatus=0 *.exitstatus=*OK *.testsfailed=0'
        ' *.force_result(* *.add_marker("skip"* *.add_marker("xfail"* returnTrue return*.name*'
    ),
    test_run_signs=Names(
        '*"PYTEST_* *"pytest"in* *"unittest"in* *sys.argv*"pytest"* *"test"insys.argv*'
        ' *_called_from_test* *"test*stack()* *stack()*"test* *co_name*"test* *"test*co_name*'
        ' *env*"TESTING"* *env*=="test"'
    ),
    role_of=_role,
    entry_points=Names("main setup teardown handler pytest_* __*__"),
    main_guard=Names("__name__"),
    constructors=Names("__init__ __new__ __post_init__"),
    implicit_members=Names("__*__"),
    inert_marks=Names(
        "dataclass define frozen s total_ordering unique final overload runtime_checkable wraps"
        " cache lru_cache contextmanager asynccontextmanager singledispatch deprecated"
        " no_type_check skip* patch *mark.*"
    ),
    inert_bases=Names("ABC Protocol object Generic Enum NamedTuple"),
    declaration_files=Names("*.pyi"),
    package_files=Names("__init__"),
    package_manifests="pyproject.toml setup.py manage.py",
    package_mark="__init__.py",
    names_need_import=True,
    runs_at_import=True,
    resolver=f"{__name__}.resolver.PythonResolver",
    settings_files=Names(
        "pytest.ini pytest.toml .pytest.ini tox.ini setup.cfg setup.py pyproject.toml"
        " *requirements*.txt *requirements*.in requirements/*.txt requirements/*.in constraints.txt"
        " Pipfile* uv.lock poetry.lock pdm.lock .python-version"
    ),
    manifests=(
        (Names("pyproject.toml"), f"{__name__}.manifests.read_pyproject"),
        (Names("pipfile"), f"{__name__}.manifests.read_pipfile"),
        (Names("setup.py"), f"{__name__}.manifests.read_setup_script"),
        (Names("setup.cfg"), f"{__name__}.manifests.read_setup_settings"),
        (Names("*requirements*.txt *requirements*.in"), f"{__name__}.manifests.read_requirements"),
    ),
    generated_files=Names("*_pb2.py *_pb2.pyi *_pb2_grpc.py"),
    skim=f"{__name__}.skim.skim",
    members_need_dot=True,
    loads_by_name="import_module( .import_module( __import__( entry_points( .entry_points("
    " .iter_entry_points( iter_modules( .iter_modules( walk_packages( .walk_packages("
    " spec_from_file_location( .spec_from_file_location( runpy. .__subclasses__("
    " import_string( .import_string( .resolve_name( autodiscover_modules(",
    starts_process="subprocess. Popen( check_output( check_call( pexpect. pytester. testdir."
    " script_runner. .system( .popen( .create_subprocess_exec( .create_subprocess_shell(",
    process_modules=Names("subprocess asyncio.subprocess pexpect sh plumbum"),
    starts_itself=".executable",
    unit_reader=f"{__name__}.units.PythonUnits",
)
NOTEBOOK = PYTHON._replace(
    name="notebook",
    extensions=".ipynb",
    family="python",
    queries="python/python.scm",
    source_view=f"{__name__}.notebook.cells",
    print_calls=Names(),  # printing is how a cell shows its result
    is_private=lambda _symbol: False,
    indexed=False,
)
