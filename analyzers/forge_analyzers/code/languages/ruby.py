"""Ruby."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from forge_analyzers.base.names import Names
from forge_analyzers.code.syntax.language import (
    Definitions,
    Idioms,
    Indexing,
    Language,
    Modules,
    Syntax,
    Tests,
)
from forge_analyzers.code.syntax.nodes import QUOTES, Taken, field_text
from forge_analyzers.code.syntax.units import TitledTests

if TYPE_CHECKING:
    from tree_sitter import Node


def _read_import(node: Node, code: bytes) -> Iterator[Taken]:
    """`require` and its kin."""
    path = field_text(node, "arguments", code).strip("() " + QUOTES)
    relative = field_text(node, "method", code) == "require_relative" and not path.startswith(".")
    yield Taken(f"./{path}" if relative else path, "*")


RUBY = Language(
    syntax=Syntax(
        grammar="tree_sitter_ruby.language",
        queries="ruby",
        heredoc_start=rb"<<[~-]?",
        import_reader=_read_import,
        quotes_are_style=True,
        directives=Names("#frozen_string_literal*"),
    ),
    idioms=Idioms(
        broad_errors=Names("StandardError Exception"),
        import_errors=Names("LoadError"),
        debuggers=Names("binding.pry binding.irb binding.break byebug debugger"),
        print_calls=Names("puts pp p"),
        log_calls=Names("logger.* *.logger.* @logger.* warn"),
        environment=Names("ENV"),
        suppressions=Names("rubocop:disable*"),
        unimplemented=Names("NotImplementedError"),
    ),
    tests=Tests(
        finds_tests="by name or folder",
        test_names=Names("test_*"),
        assertions=Names("assert* refute* expect* is_expected.* *.should *.must_* *.wont_*"),
        skip_marks=Names(
            "skip pending omit xit xspecify xexample xscenario xdescribe xcontext it(*,:skip)"
            " it(*,:pending) describe(*,:skip) context(*,:skip)"
        ),
        focus_marks=Names("fit fspecify fexample fdescribe fcontext *(*,focus:true) *(*,:focus)"),
        skip_options=Names("skip pending"),
        test_run_signs=Names('defined?*RSpec* defined?*Minitest* *env.test?* *ENV*=="test"*'),
    ),
    definitions=Definitions(constructors=Names("initialize")),
    modules=Modules(vendors_packages=True, settings_files=Names("Gemfile* .rspec *.gemspec")),
    indexing=Indexing(
        member_marks=("::",),
        starts_process="Open3. spawn( .spawn( .system(",
        unit_reader=TitledTests(),
    ),
)
