"""Rust, and the Cargo features without which an item is not compiled."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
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
from forge_analyzers.code.syntax.nodes import field_text, member, text_of
from forge_analyzers.code.syntax.outline import Import, Role, Symbol, Unparsed
from forge_analyzers.code.syntax.units import FileUnits, UnitReader

if TYPE_CHECKING:
    from tree_sitter import Node

# The index reads no constructs, as they would double its cost.
_CALLS_A_MACRO = r"(?m)^ *+\w{0,40}test\w{0,40}!|^ ++\w++! ?[({]"

_TEST_MARKS = Names("test rstest test_case quickcheck wasm_bindgen_test")


def _read_import(node: Node, code: bytes) -> Iterator[Import]:
    """`use` trees and `extern crate`."""
    exported = text_of(node, code).startswith("pub")
    if node.type == "extern_crate_declaration":
        yield member(
            field_text(node, "name", code), "::", field_text(node, "alias", code), exported
        )
    pending = [("", tree) for tree in node.children_by_field_name("argument")]
    while pending:
        prefix, tree = pending.pop()
        if tree.type == "scoped_use_list":
            prefix += field_text(tree, "path", code) + "::"
            pending += [(prefix, items) for items in tree.children_by_field_name("list")]
        elif tree.type == "use_list":
            pending += [(prefix, item) for item in tree.named_children[::-1] if not item.is_extra]
        else:
            path = (
                field_text(tree, "path", code)
                if tree.type == "use_as_clause"
                else text_of(tree, code)
            )
            path = (prefix + path).removesuffix("::self")
            yield member(path, "::", field_text(tree, "alias", code), exported)


class RustUnits(UnitReader):
    knows_full_names = False  # a test's name starts with its module's path in the crate

    def examples(self, text: str) -> list[str]:
        return "\n".join(re.findall(r"//[/!](.*)", text)).split("```")[1::2]

    def makers_of_tests(self, file: FileUnits, terms: Sequence[set[str]]) -> set[int]:
        """A macro that is called among the tests may write more of them."""
        return {
            at
            for at, unit in enumerate(file.units)
            if (at == 0 or (unit.kind == "module" and "test" in unit.name))
            and re.search(_CALLS_A_MACRO, "\n".join(file.own_lines(at)))
        }


def features_of(text: str, language: Language, name: str | None) -> list[str]:
    """For the function or module of that name: its own, and those of what is around it."""
    from forge_analyzers.code.syntax.tree import tree_of

    try:
        parsed = tree_of(text, language)
    except Unparsed:
        return []
    code = parsed.source
    node: Node | None = (name and _item(parsed.root, name.split("::"), code)) or parsed.root
    attributes = []
    while node:
        attributes += [child for child in node.children if child.type == "inner_attribute_item"]
        before = node.prev_named_sibling
        while before and (before.type == "attribute_item" or before.is_extra):
            attributes.append(before)
            before = before.prev_named_sibling
        node = node.parent
    found = []
    for item in attributes:
        for attribute in (child for child in item.children if child.type == "attribute"):
            conditions = attribute.child_by_field_name("arguments")
            if conditions and text_of(attribute.children[0], code) == "cfg":
                found += [feature for needs in _needs(conditions, code) for feature in needs]
    return found


def _item(scope: Node, names: list[str], code: bytes) -> Node | None:
    """The names may begin with those of the modules that lead to this file."""
    items = {
        text_of(child.child_by_field_name("name"), code): child
        for child in scope.children
        if child.type in ("function_item", "mod_item")
    }
    for at, name in enumerate(names):
        if item := items.get(name):
            body, rest = item.child_by_field_name("body"), names[at + 1 :]
            if not rest:
                return item
            if body and (inner := _item(body, rest, code)):
                return inner
    return None


def _needs(conditions: Node, code: bytes) -> list[list[str]]:
    """For each condition between the brackets, the features that make it hold."""
    needs: list[list[str]] = []
    word = ""
    for node in conditions.named_children:
        if node.type == "identifier":
            word = text_of(node, code)
            needs.append([])
        elif word == "feature":
            needs[-1] = [text_of(node, code).strip('"')]
        elif word == "all":
            needs[-1] = [feature for inner in _needs(node, code) for feature in inner]
        elif word == "any":
            needs[-1] = min(_needs(node, code), key=len, default=[])
    return needs


def _role(symbol: Symbol, is_member: bool, around: Symbol | None) -> Role:
    if symbol.kind in ("function", "method") and _TEST_MARKS.has_any(symbol.marks):
        return "test"
    if "macro_rules" in symbol.heading:
        return "fixture"
    of_a_trait = is_member and around and (around.bases or around.kind == "interface")
    return "override" if of_a_trait else ""


RUST = Language(
    syntax=Syntax(
        grammar="tree_sitter_rust.language",
        queries="rust",
        import_reader=_read_import,
        names_in_strings=r"\{([^\W\d]\w*+)[:}]",
    ),
    idioms=Idioms(
        errors_are_values=True,
        debuggers=Names("dbg!"),
        print_calls=Names("print! println! eprint! eprintln!"),
        log_calls=Names("trace! debug! info! warn! error! log.* tracing.*"),
        log_modules=Names("log tracing"),
        environment=Names("env"),
        suppressions=Names("allow"),
        unimplemented=Names("todo unimplemented"),
    ),
    tests=Tests(
        tests_go_by_folder=True,
        inline_tests=True,
        only_in_tests=Names("cfg(test) test"),
        assertions=Names("assert* *.assert* debug_assert* prop_assert*"),
        skip_marks=Names(
            "ignore should_panic() cfg_attr(*,ignore*) cfg(any()) cfg(false) cfg(FALSE)"
        ),
        test_run_signs=Names("cfg!(test)*"),
        fixture_noun="macro",
    ),
    definitions=Definitions(
        is_private=lambda symbol: "pub" not in symbol.heading,
        role_of=_role,
        entry_points=Names("main"),
        constructors=Names("new"),
        inert_marks=Names("derive inline allow must_use doc"),
    ),
    modules=Modules(
        package_files=Names("mod"),
        names_need_import=True,
        settings_files=Names("Cargo.toml Cargo.lock build.rs rust-toolchain*"),
        package_manifests="Cargo.toml",
    ),
    indexing=Indexing(
        member_marks=("::",),
        members_need_dot=True,
        starts_process="Command. .cargo_bin(",
        unit_reader=RustUnits(),
    ),
)
