"""C#."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import (
    TEST_FILES,
    Definitions,
    Idioms,
    Language,
    Modules,
    Syntax,
    Tests,
)
from forge_analyzers.code.syntax.nodes import Taken, field_text, member, text_of

if TYPE_CHECKING:
    from tree_sitter import Node


def _read_import(node: Node, code: bytes) -> Iterator[Taken]:
    """`using` directives."""
    path = text_of(node.named_children[-1], code) if node.named_children else ""
    alias = field_text(node, "name", code)
    yield member(path, ".", alias) if alias else Taken(path, "*")


CSHARP = Language(
    syntax=Syntax(
        grammar="tree_sitter_c_sharp.language", queries="csharp", import_reader=_read_import
    ),
    idioms=Idioms(
        broad_errors=Names("Exception"),
        debuggers=Names("*Debugger.Break *Debugger.Launch"),
        print_calls=Names("Console.Write* System.Console.Write*"),
        log_calls=Names("*ogger.Log* Log.* Debug.Write* Trace.Write*"),
        environment=Names("GetEnvironmentVariable"),
        suppressions=Names("SuppressMessage ReSharperdisable*"),
        unimplemented=Names("NotImplementedException"),
    ),
    tests=Tests(
        test_files=TEST_FILES + "*Test *Tests *TestCase *Spec",
        test_marks=Names("Fact Theory Test TestCase TestMethod"),
        assertions=Names("*Assert.* *.Should().*"),
        skip_marks=Names(
            "Ignore Explicit Fact(*Skip=*) Theory(*Skip=*) Assert.Ignore Assert.Skip"
            " InlineData(*Skip=*) TestCase(*Ignore=*) Assert.Inconclusive Assert.Pass Skip.If*"
        ),
        test_run_signs=Names('*"xunit*"* *"nunit*"* *"testhost*"*'),
    ),
    definitions=Definitions(
        entry_points=Names("Program Main Startup"),
        inert_marks=Names("Serializable Obsolete Suppress*"),
    ),
    modules=Modules(settings_files=Names("*.csproj *.props *.targets")),
)
