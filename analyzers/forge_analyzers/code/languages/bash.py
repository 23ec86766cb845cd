"""Bash."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import (
    Definitions,
    Idioms,
    Language,
    Syntax,
    Tests,
)
from forge_analyzers.code.syntax.nodes import Taken, field_text

if TYPE_CHECKING:
    from tree_sitter import Node


def _read_import(node: Node, code: bytes) -> Iterator[Taken]:
    """`source` and `.`."""
    yield Taken(field_text(node, "argument", code).replace('"', ""), "*")


BASH = Language(
    is_shell=True,
    syntax=Syntax(
        grammar="tree_sitter_bash.language",
        queries="bash",
        heredoc_start=rb"(?<!<)<<-? *+(?!\d)",
        import_reader=_read_import,
    ),
    idioms=Idioms(
        debuggers=Names("set(-x)"),
        print_calls=Names("echo printf"),
        suppressions=Names("shellcheckdisable*"),
    ),
    tests=Tests(
        finds_tests="by name or folder",
        tests_go_by_folder=True,
        test_names=Names("test*"),
        assertions=Names("assert*"),
        skip_marks=Names("skip startSkipping"),
    ),
    definitions=Definitions(entry_points=Names("main")),
)
