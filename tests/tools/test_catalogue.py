"""What holds for every tool, and that knowledge of a tool stays in its module."""

import ast
import re
import sys
from pathlib import Path

import pytest

import forge_analyzers
import forge_hooks
from forge_analyzers.code.languages import family_of
from forge_analyzers.evidence.results import covers
from forge_analyzers.evidence.runs import Run
from forge_analyzers.runners import tools
from forge_analyzers.runners.tools import SPELLINGS, all_tools, tool_named
from forge_analyzers.runners.tools.tool import Tool

LIBRARY, HOOKS = (Path(package.__file__).parent for package in (forge_analyzers, forge_hooks))
TEST_FILES = ("a.py", "a.ts", "a.go", "a.rs", "A.java", "a.rb", "a.php", "A.cs")
# These are also the names of languages, of which the code may speak.
NAMES = {tool.name for tool in all_tools()} - {"go", "python"}


def strings_in(path):
    """Apart from docstrings."""
    nodes = [*ast.walk(ast.parse(path.read_text(encoding="utf-8")))]
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = [node for node in nodes if isinstance(node, ast.Constant)]
    return [c.value for c in constants if isinstance(c.value, str) and c not in docstrings]


def test_no_module_outside_names_a_tool():
    modules = [path for root in (LIBRARY, HOOKS) for path in root.rglob("*.py")]
    # A language's record says what its own ecosystem calls things.
    inside = {"tools", "scripts.py", "languages"}
    outside = [path for path in modules if inside.isdisjoint(path.parts[-3:])]
    assert len(outside) > 100
    assert [(p.name, text) for p in outside for text in strings_in(p) if text in NAMES] == []


@pytest.mark.parametrize("package", ["evidence", "actions"])
def test_no_list_of_tools_hides_in_one_string(package):
    for path in (LIBRARY / package).rglob("*.py"):
        for text in strings_in(path):
            assert len(NAMES.intersection(re.findall(r"\w+", text))) < 2, (path.name, text)


@pytest.mark.parametrize("tool", all_tools(), ids=lambda tool: tool.name)
def test_a_record_is_whole(tool):
    assert bool(tool.cues) == bool(tool.reader)
    assert set(tool.families) <= {family_of(path) for path in TEST_FILES}
    lists = (tool.families, tool.programs, tool.prose_names, tool.cues, tool.reports.written)
    assert not any(
        isinstance(words, str) for words in (*lists, *tool.arguments._replace(subfolders=()))
    )
    if tool.command:
        assert tool.families


@pytest.mark.parametrize("name", [None, "junit-xml", "project", "../text"])
def test_nothing_is_assumed_of_an_unknown_tool(name):
    assert tool_named(name) == Tool()


def test_each_spelling_starts_a_runner_of_its_family():
    for family, runners in SPELLINGS.items():
        for name in runners:
            assert tool_named(name).command
            assert family in tool_named(name).families


def loaded_by(project, code):
    """The tools that the code imports, and those of which it compiles a pattern."""
    report = """
import sys
from forge_analyzers.runners.logs.reader import LazyPattern
SHARED = ("tool", "project", "command")
for name, module in [*sys.modules.items()]:
    package, _, tool = name.rpartition(".")
    if package == "forge_analyzers.runners.tools" and tool not in SHARED:
        patterns = [value for value in vars(module).values() if isinstance(value, LazyPattern)]
        print(tool, any(len(vars(pattern)) > 1 for pattern in patterns))
"""
    done = project.run(sys.executable, "-c", code + report)
    assert done.stderr == ""
    rows = [line.split() for line in done.stdout.splitlines()]
    return {tool for tool, _ in rows}, {tool for tool, used in rows if used == "True"}


def test_telling_a_check_from_another_command_imports_no_tool(project):
    code = "from forge_analyzers.runners.command_line import checks_in; checks_in('pytest | tail')"
    assert loaded_by(project, code) == (set(), set())


@pytest.mark.parametrize(
    ("path", "imported"),
    [("test_a.py", {"pytest", "python"}), ("a_test.go", {"go"}), ("a_test.c", set())],
)
def test_advising_a_command_imports_only_the_runner_that_it_names(project, path, imported):
    code = (
        "from forge_analyzers.predict.command import Prediction, command_for;"
        f"command_for('.', [Prediction({path!r}, None, 1, '')])"
    )
    assert loaded_by(project, code) == (imported, set())


def test_a_log_compiles_only_the_readers_that_it_cues(project):
    code = "from forge_analyzers.runners.read_log import read_text; read_text('ok  \\tshop\\t0.1s')"
    assert loaded_by(project, code)[1] == {"go"}


def test_no_tool_compiles_a_pattern_as_it_is_imported():
    for path in Path(tools.__file__).parent.glob("*.py"):
        assert "re.compile(" not in path.read_text(encoding="utf-8"), path.name


@pytest.mark.parametrize(
    ("runner", "path", "covered"),
    [
        ("pytest", "test_a.py", True),
        ("pytest", "README.md", True),
        ("pytest", "a.test.js", False),
        ("pytest", "spec/a_spec.rb", False),
        ("rspec", "spec/a_spec.rb", True),
        ("rspec", "test_a.py", False),
        ("phpunit", "ATest.java", False),
        ("gradle", "ATest.kt", True),
        ("tap", "a.test.js", True),
        (None, "a_test.go", True),
    ],
)
def test_a_runner_runs_only_its_own_languages(runner, path, covered):
    assert covers(Run("1", "make", "passed", runner=runner), {}, path, None) is covered


@pytest.mark.parametrize(
    ("runner", "ran_tests"),
    [("pytest", True), ("rspec", True), ("phpunit", True), ("gradle", False), ("ruff", False)],
)
def test_only_a_runners_failure_to_load_counts_against_the_tests(runner, ran_tests):
    assert Run("1", "make", "failed", runner=runner, signature="a").ran_tests is ran_tests
