"""JavaScript and TypeScript, and the components that hold a script inside markup."""

from __future__ import annotations

import re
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
from forge_analyzers.code.syntax.nodes import QUOTES, field_text, text_of, words_of
from forge_analyzers.code.syntax.outline import Import
from forge_analyzers.code.syntax.units import COMPUTED_IMPORT, FileUnits, TitledTests

if TYPE_CHECKING:
    from tree_sitter import Node


# The index reads no constructs, as they would double its cost.
_COMPUTED = r"""\b(?:require|import)\(\s*+(?:[\w`]|["'][^"'\n]*+["'] ?\+)|import\.meta\.glob"""
# Front matter; a comment or an empty element, which hold no code; and a script that is not data.
_COMPONENT_PARTS = (
    r"(?s)\A\s*+---(.*?)\n---|<!--.*?(?:-->|\Z)|<script\b[^<>]*/>"
    r"""|<script\b(?![^<>]*type=["'][^"']*(?:json|importmap|template))"""
    r"""(?:"[^"]*+"|'[^']*+'|[^<>"'])*+>(.*?)(?:</script>|\Z)"""
)

_SUITES = ("describe", "context", "suite", "it", "test")
_SKIPS = ("skip", "skipIf", "todo", "fixme", "failing", "fails", "runIf", "ignore")
_LIBRARIES = Names("node next vue nuxt d3 chart three express react")


def _read_import(node: Node, code: bytes) -> Iterator[Import]:
    """ES modules and CommonJS."""
    if node.type == "call_expression":
        yield from _required(node, code)
    elif node.type == "import_require_clause":
        yield Import(field_text(node, "source", code), "", text_of(node.child(0), code))
    elif node.type == "expression_statement":
        yield from _assigned_exports(node.children[0], code)
    else:
        module, exported = field_text(node, "source", code), node.type == "export_statement"
        bindings = [pair for child in node.named_children for pair in _bindings(child, code)]
        for name, alias in bindings or [("*" if exported and module else "", "")]:
            # A bare `import "x"` is there for what loading it does.
            yield Import(module, name, alias, exported=exported, inline=not (alias or exported))


def _assigned_exports(assignment: Node, code: bytes) -> Iterator[Import]:
    """`module.exports = a`, `module.exports = { a, b }` or `exports.a = a`."""
    target, value = field_text(assignment, "left", code), assignment.children[-1]
    items = value.named_children if value.type == "object" else [value]
    names = [text_of(item, code) for item in items if item.type != "comment"]
    whole = target == "module.exports" and all(name.isidentifier() for name in names)
    if whole or names == [target.rpartition(".")[2]]:
        yield from (Import("", name, name, exported=True) for name in names)


def _bindings(node: Node, code: bytes) -> Iterator[tuple[str, str]]:
    """The (name, alias) pairs in a clause of an `import` or `export`."""
    if node.type == "identifier":
        yield "default", text_of(node, code)
    elif node.type in ("namespace_import", "namespace_export"):
        yield "", words_of(node, code)[-1]
    elif node.type in ("import_specifier", "export_specifier"):
        name = field_text(node, "name", code)
        yield name, field_text(node, "alias", code) or name
    elif node.type in ("import_clause", "named_imports", "export_clause"):
        for child in node.named_children:
            yield from _bindings(child, code)


def _required(call: Node, code: bytes) -> Iterator[Import]:
    """`require("m")` or `import("m")`, with the names that its result is bound to."""
    module = field_text(call, "arguments", code)[1:-1].partition(",")[0].strip().strip(QUOTES)
    name, user = "", call.parent
    is_require = field_text(call, "function", code) == "require"
    if user and user.type == "await_expression":
        user = user.parent
    elif user and user.type == "member_expression" and is_require:
        name, user = field_text(user, "property", code), user.parent
    declares = user is not None and user.type == "variable_declarator"
    target = user.child_by_field_name("name") if user and declares else None
    inline = not (user and declares and _is_all_of_a_top_statement(user))
    if target and target.type == "object_pattern" and target.named_children and not name:
        for item in target.named_children:
            if item.type == "rest_pattern":
                yield Import(module, "", text_of(item, code).lstrip(". "), inline=inline)
            elif item.type != "comment":
                key, _, alias = text_of(item, code).partition("=")[0].partition(":")
                key, alias = key.strip(), alias.strip()
                yield Import(module, key, alias if alias.isidentifier() else key, inline=inline)
    elif user and field_text(user, "left", code) == "module.exports":
        yield Import(module, name or "*", "", exported=True, inline=True)
    else:
        alias = text_of(target, code) if target and target.type == "identifier" else ""
        yield Import(module, name, alias, inline=inline or not alias)


def _is_all_of_a_top_statement(declarator: Node) -> bool:
    statement = declarator.parent
    if statement is None or statement.named_child_count > 1:
        return False
    return statement.parent is not None and statement.parent.type == "program"


class JavaScriptUnits(TitledTests):
    def amend_terms(self, file: FileUnits, terms: list[set[str]]) -> None:
        for at, held in enumerate(terms):
            if re.search(_COMPUTED, "\n".join(file.own_lines(at))):
                held.add(COMPUTED_IMPORT)


def _names_a_library(word: str) -> bool:
    return word.endswith(".js") and (word[0].isupper() or word.removesuffix(".js") in _LIBRARIES)


def _scripts(text: str) -> list[slice]:
    """Where the code is in a Vue, Svelte or Astro file. Their markup has no grammar here."""
    parts = re.finditer(_COMPONENT_PARTS, text)
    return [slice(*part.span(part.lastindex)) for part in parts if part.lastindex]


JAVASCRIPT = Language(
    reads_as_prose=_names_a_library,
    syntax=Syntax(
        grammar="tree_sitter_javascript.language",
        queries="ecmascript javascript jsx",
        import_reader=_read_import,
        quotes_are_style=True,
        optional_marks=Names(";"),
        directives=Names("*@jest-environment* *@vitest-environment* //@ts-* *@jsx* ///<*"),
    ),
    idioms=Idioms(
        debuggers=Names("debugger"),
        print_calls=Names("console.log console.debug console.dir console.trace console.table"),
        log_calls=Names("console.* log.* logger.* *.log.* *.logger.*"),
        environment=Names("env"),
        missing_name=r"(\w+)\)? is not (?:defined|a function|a constructor)",
        suppressions=Names(
            "eslint-disable* @ts-ignore* @ts-expect-error* @ts-nocheck*"
            " biome-ignore* oxlint-disable*"
        ),
    ),
    tests=Tests(
        test_files=TEST_FILES + "*.test-d *.cy *.e2e",
        finds_tests="by name or folder",
        tests_go_by_folder=True,
        assertions=Names(
            "assert* *.assert* expect* verify* *.should.* *.should *.expect"
            " t.is t.not t.true t.false t.equal t.deepEqual t.ok t.throws*"
        ),
        skip_marks=Names(
            "xit xtest xdescribe xcontext xspecify this.skip t.skip t.todo ctx.skip context.skip"
            " testInfo.skip pending() process.exit(0) test.fail"
            + "".join(f" {s}.{skip} {s}.*.{skip} {s}.{skip}.*" for s in _SUITES for skip in _SKIPS)
        ),
        focus_marks=Names("fit fdescribe" + "".join(f" {s}.only* {s}.*.only" for s in _SUITES)),
        skip_options=Names("skip todo fails ignore"),
        focus_options=Names("only"),
        test_run_signs=Names(
            '*JEST_WORKER_ID* *env.VITEST* *meta.vitest* *NODE_TEST_CONTEXT* *env*=="test"*'
            ' *typeofjest!=* *typeofvi!=* *typeof*it==*"function"* *typeof*describe==*"function"*'
            ' *argv*"jest"* *argv*"mocha"* *argv*"vitest"* *.stack*test*'
        ),
        table_marks=Names("each for"),
    ),
    definitions=Definitions(
        is_private=lambda symbol: "export" not in symbol.heading,
        scripts_share_names=True,
        entry_points=Names("default main init setup teardown handler"),
        constructors=Names("constructor"),
        declaration_files=Names("*.d.ts"),
    ),
    modules=Modules(
        package_manifests="package.json",
        package_files=Names("index"),
        names_need_import=True,
        runs_at_import=True,
        vendors_packages=True,
        settings_files=Names(
            "package.json package-lock.json yarn.lock pnpm-*.yaml bun.lock bun.lockb bunfig.toml"
            " tsconfig*.json jsconfig*.json deno.json deno.jsonc .mocharc* .babelrc*"
            " .swcrc* mocha.opts jest.config.* vite.config.* vitest.config.*"
            " vitest.workspace.* babel.config.* karma.conf.* ava.config.*"
            " playwright.config.*"
        ),
    ),
    indexing=Indexing(
        member_marks=(".#",),
        name_marks="$",
        members_need_dot=True,
        loads_by_name="proxyquire( rewire( .importActual( .requireActual(",
        starts_process="spawn( .spawn( spawnSync( .spawnSync( execSync( .execSync("
        " execFile( .execFile( execFileSync( .execFileSync( execa( execaSync( execaNode("
        " execaCommand( fork( exec( Worker(",
        process_modules=Names(
            "child_process node:child_process execa cross-spawn tinyexec zx shelljs"
        ),
        starts_itself=".execPath",
        unit_reader=JavaScriptUnits(),
    ),
)
TYPESCRIPT = JAVASCRIPT._replace(
    syntax=JAVASCRIPT.syntax._replace(
        grammar="tree_sitter_typescript.language_typescript",
        queries="ecmascript typescript",
        type_nodes=Names(
            "type_annotation type_arguments type_parameters type_alias_declaration"
            " interface_declaration"
        ),
    ),
    definitions=JAVASCRIPT.definitions._replace(interfaces_describe_data=True),
)
TSX = TYPESCRIPT._replace(
    syntax=TYPESCRIPT.syntax._replace(
        grammar="tree_sitter_typescript.language_tsx", queries="ecmascript typescript jsx"
    )
)
VUE = TYPESCRIPT._replace(syntax=TYPESCRIPT.syntax._replace(script=_scripts))
SVELTE = ASTRO = VUE
