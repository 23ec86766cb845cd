"""Python, and the notebooks that hold it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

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
from forge_analyzers.code.syntax.nodes import field_text, text_of
from forge_analyzers.code.syntax.outline import Import, Role, Symbol
from forge_analyzers.code.syntax.units import FileUnits, Unit, UnitReader

if TYPE_CHECKING:
    from tree_sitter import Node

_NOT_TEST_BASES = ("object", "Generic", "ABC", "Protocol")
_DEFINE_BY_NAME = ("setattr(", "globals(", "locals(", "exec(")

_HOOKS = Names(
    "pytest_* pytestmark setup teardown setup_module teardown_module setup_function"
    " teardown_function setUpModule tearDownModule load_tests collect_ignore*"
    " __getattr__ __dir__ __path__"
)
_LOGGERS = ("log", "logger", "logging", "_log", "_logger", "LOG", "LOGGER", "*.log", "*.logger")
_LEVELS = ("debug", "info", "warning", "warn", "error", "exception", "critical", "log")


def _read_import(node: Node, code: bytes) -> Iterator[Import]:
    """`import` and `from ... import`."""
    is_future = node.type == "future_import_statement"
    module = "__future__" if is_future else field_text(node, "module_name", code)
    items = node.children_by_field_name("name")
    if not items:
        yield Import(module, "*")
    for item in items:
        name = field_text(item, "name", code) or text_of(item, code)
        alias = field_text(item, "alias", code) or name.partition(".")[0]
        yield Import(module, name, alias) if module else Import(name, "", alias)


class PythonUnits(UnitReader):
    def name_of(self, symbol: Symbol, role: Role) -> str:
        for annotation in symbol.annotations if role == "fixture" else ():
            for argument in annotation.arguments.split(","):
                if argument.startswith(("name='", 'name="')):
                    return argument.removeprefix("name=").strip("'\"")
        return symbol.name

    def amend_terms(self, file: FileUnits, terms: list[set[str]]) -> None:
        """`__all__` lists names, and uses none."""
        for unit, held in zip(file.units, terms, strict=True):
            if unit.name == "__all__":
                held.clear()

    def makers_of_tests(self, file: FileUnits, terms: Sequence[set[str]]) -> set[int]:
        if all(unit.role != "test" for unit in file.units):
            return set()
        variables = (unit.name for unit in file.units if unit.kind == "variable")
        borrowed = any(i.name == "*" or i.alias.startswith("test_") for i in file.imports)
        assigned = any(name.startswith(("test_", "Test")) for name in variables)
        return {0} if borrowed or assigned or not terms[0].isdisjoint(_DEFINE_BY_NAME) else set()

    def examples(self, text: str) -> list[str]:
        return [part.partition("\n\n")[0].partition('"""')[0] for part in text.split(">>> ")[1:]]

    def docstrings(self, text: str) -> list[str]:
        return text.replace("'''", '"""').split('"""')[1::2]

    def is_collected(self, unit: Unit) -> bool:
        """pytest takes a class for its name, unittest for its base; a mixin has neither."""
        bases = (base for base in unit.bases if base not in _NOT_TEST_BASES)
        return unit.name.startswith("Test") or any(not base.endswith("Mixin") for base in bases)


def _role(symbol: Symbol, is_member: bool, _around: Symbol | None) -> Role | None:
    for annotation in symbol.annotations:
        if annotation.name.endswith("fixture"):
            return "hook" if "autouse" in annotation.arguments and not is_member else "fixture"
    return "hook" if not is_member and symbol.name in _HOOKS else None


def _skim(text: str) -> tuple[list[Symbol], list[Import], str]:
    from forge_analyzers.code.languages.python_skim import skim

    return skim(text)


def _cells(text: str) -> str:
    from forge_analyzers.code.languages.notebooks import cells

    return cells(text)


def _parse_strictly(text: str) -> object:
    from ast import parse

    return parse(text)


PYTHON = Language(
    syntax=Syntax(
        grammar="tree_sitter_python.language",
        queries="python",
        indented=True,
        import_reader=_read_import,
        strict_parser=_parse_strictly,  # the grammar lets an empty block and a wrong indent pass
        quotes_are_style=True,
        type_nodes=Names("type ->"),
        directives=Names("#coding:* #coding=* #-*-coding:*"),
    ),
    idioms=Idioms(
        broad_errors=Names("Exception BaseException"),
        import_errors=Names("ImportError ModuleNotFoundError"),
        debuggers=Names("breakpoint *.set_trace IPython.embed"),
        print_calls=Names("print pprint pprint.pprint"),
        log_calls=Names(
            "logging.getLogger"
            + "".join(f" {logger}.{level}" for logger in _LOGGERS for level in _LEVELS)
        ),
        log_modules=Names("logging pprint"),
        environment=Names("environ getenv"),
        suppressions=Names("noqa* type:ignore* pylint:disable* pyright:ignore* nosec* ruff:noqa*"),
        missing_name=r"(?:name|variable|attribute|module named) '(?:\w+\.)*(\w+)'",
        unimplemented=Names("NotImplementedError"),
    ),
    tests=Tests(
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
            ' *.outcome="passed" *.outcome="skipped" *.exitstatus=0 *.exitstatus=*OK'
            ' *.testsfailed=0 *.force_result(* *.add_marker("skip"* *.add_marker("xfail"*'
            " returnTrue return*.name*"
        ),
        test_swaps=Names(
            "*.obj=* *._obj=* *.runtest=* *.pytest_pyfunc_call=*"
            ' *setattr(*"obj",* *setattr(*"runtest",* *.runtest",*'
        ),
        test_run_signs=Names(
            '*"PYTEST_* *"pytest"in* *"unittest"in* *sys.argv*"pytest"* *"test"insys.argv*'
            ' *_called_from_test* *"test*stack()* *stack()*"test* *co_name*"test* *"test*co_name*'
            ' *env*"TESTING"* *env*=="test"'
        ),
    ),
    definitions=Definitions(
        role_of=_role,
        entry_points=Names("main setup teardown handler pytest_* __*__"),
        constructors=Names("__init__ __new__ __post_init__"),
        implicit_members=Names("__*__"),
        inert_marks=Names(
            "dataclass define frozen s total_ordering unique final overload runtime_checkable wraps"
            " cache lru_cache contextmanager asynccontextmanager singledispatch deprecated"
            " no_type_check skip* patch *mark.*"
        ),
        inert_bases=Names("ABC Protocol object Generic Enum NamedTuple"),
        declaration_files=Names("*.pyi"),
    ),
    modules=Modules(
        package_files=Names("__init__"),
        package_manifests="pyproject.toml setup.py manage.py",
        package_mark="__init__.py",
        names_need_import=True,
        runs_at_import=True,
        settings_files=Names(
            "pytest.ini pytest.toml .pytest.ini tox.ini setup.cfg setup.py pyproject.toml"
            " *requirements*.txt *requirements*.in requirements/*.txt requirements/*.in"
            " constraints.txt Pipfile* uv.lock poetry.lock pdm.lock .python-version"
        ),
    ),
    indexing=Indexing(
        skim=_skim,
        members_need_dot=True,
        loads_by_name="import_module( .import_module( __import__( entry_points( .entry_points("
        " .iter_entry_points( iter_modules( .iter_modules( walk_packages( .walk_packages("
        " spec_from_file_location( .spec_from_file_location( runpy. .__subclasses__("
        " import_string( .import_string( .resolve_name( autodiscover_modules(",
        starts_process="subprocess. Popen( check_output( check_call( pexpect. pytester. testdir."
        " script_runner. .system( .popen( .create_subprocess_exec( .create_subprocess_shell(",
        process_modules=Names("subprocess asyncio.subprocess pexpect sh plumbum"),
        reads_any_docs=".__doc__ .__doc__. getdoc( .getdoc( pydoc.",
        reads_own_docs="__doc__ __doc__. fire. Fire( cmd. Cmd BaseModel",
        marks_blind_to_docs="property cached_property setter *method override fixture",
        starts_itself=".executable",
        unit_reader=PythonUnits(),
    ),
)
NOTEBOOK = PYTHON._replace(
    source_view=_cells,
    idioms=PYTHON.idioms._replace(
        print_calls=Names(),  # printing is how a cell shows its result
    ),
    definitions=PYTHON.definitions._replace(is_private=lambda _symbol: False),
)
