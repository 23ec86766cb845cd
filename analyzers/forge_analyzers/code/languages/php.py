"""PHP."""

from __future__ import annotations

from collections.abc import Iterator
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
from forge_analyzers.code.syntax.nodes import Taken, field_text, member, text_of

if TYPE_CHECKING:
    from tree_sitter import Node


def _read_import(node: Node, code: bytes) -> Iterator[Taken]:
    """`use` declarations."""
    group = node.child_by_field_name("body")
    prefix = text_of(node.named_child(0), code) + "\\" if group else ""
    for clause in (group or node).named_children:
        if clause.type == "namespace_use_clause" and clause.named_children:
            path = prefix + text_of(clause.named_children[0], code)
            yield member(path.lstrip("\\"), "\\", field_text(clause, "alias", code))


PHP = Language(
    syntax=Syntax(
        grammar="tree_sitter_php.language_php",
        queries="php",
        import_reader=_read_import,
        quotes_are_style=True,
    ),
    idioms=Idioms(
        broad_errors=Names("Exception RuntimeException Throwable"),
        debuggers=Names("xdebug_break var_dump dd"),
        print_calls=Names("print_r dump"),
        log_calls=Names("error_log Log.* logger logger().* *logger.*"),
        environment=Names("getenv env _ENV"),
        suppressions=Names("@phpstan-ignore* phpcs:ignore* @psalm-suppress*"),
    ),
    tests=Tests(
        test_files=TEST_FILES + "*Test *TestCase *Spec",
        finds_tests="by name or folder",
        test_marks=Names("Test"),
        test_names=Names("test*"),
        assertions=Names("assert* *.assert* expect* *.expectException*"),
        skip_marks=Names(
            "*.markTestSkipped *.markTestIncomplete it().skip test().skip it().todo test().todo"
        ),
        test_run_signs=Names('*"*PHPUNIT*"* *"*PHPUnit*"* *runningUnitTests()* *ENV*=="testing"*'),
    ),
    definitions=Definitions(constructors=Names("__construct"), implicit_members=Names("__*")),
    modules=Modules(
        vendors_packages=True, settings_files=Names("composer.json composer.lock phpunit.xml*")
    ),
    indexing=Indexing(starts_process="shell_exec( proc_open(", member_marks=("::", "->")),
)
