import ast
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import forge_analyzers
from forge_analyzers.code.languages import language_of
from forge_analyzers.code.languages.python_skim import skim
from forge_analyzers.code.syntax.read_outline import read_outline
from forge_analyzers.predict.graph.edits import compare
from forge_analyzers.predict.index.scan import read_terms, split_into_units

AWKWARD = '''
"""Docs.
def not_this(): pass
"""
from a import (b,  # why
    c as d)
try: import e
except ImportError:
    def fallback(): pass
import os; from fees import fee; print("see; import nothing")
if os: import f
TEXT = r"""
import nor_this
class Nor: pass
""" + '#' + "\\""
@first(
    1,
)
@second
class Outer(m.Base[int], Other, metaclass=Meta):
\tasync def method(
\t\tself,
\t) -> None:
\t\tfrom . import late
\tclass Inner: pass
'''
PIECES = [
    '"""',
    "'",
    '"',
    "\\",
    "\n",
    "\n ",
    "#",
    "@a",
    "class A",
    "def f(",
    ":",
    "x = ",
    "import ",
]


def definitions(node, prefix=""):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield prefix + child.name, min(n.lineno for n in (child, *child.decorator_list))
            if isinstance(child, ast.ClassDef):
                yield from definitions(child, f"{prefix}{child.name}.")
        elif isinstance(child, ast.stmt | ast.ExceptHandler):
            yield from definitions(child, prefix)


def test_agrees_with_the_interpreter():
    own = Path(forge_analyzers.__file__).parent.rglob("*.py")
    for text in (AWKWARD, *(file.read_text(encoding="utf-8") for file in own)):
        symbols, imports, _ = skim(text)
        tree = ast.parse(text)
        defined = (s for s in symbols if s.kind != "variable" and s.name != "__main__")
        found = [(s.qualified, s.start) for s in defined]
        assert found == list(definitions(tree))
        statements = [n for n in ast.walk(tree) if isinstance(n, ast.Import | ast.ImportFrom)]
        taken = {(alias.name, node.lineno) for node in statements for alias in node.names}
        assert {(entry.name or entry.module, entry.start) for entry in imports} == taken


def test_agrees_with_the_grammar():
    def outside_functions(symbols):
        kept = (s for s in symbols if s.parent < 0 or symbols[s.parent].kind == "class")
        return [(s.qualified, s.kind, s.start, s.bases, s.annotations) for s in kept]

    for file in Path(forge_analyzers.__file__).parent.glob("code/syntax/*.py"):
        text = file.read_text(encoding="utf-8")
        symbols, imports, _ = skim(text)
        outline = read_outline(text, language_of("a.py"))
        assert outside_functions(symbols) == outside_functions(outline.symbols)
        assert imports == outline.imports


def test_reads_bases():
    assert [s.bases for s in skim(AWKWARD)[0] if s.name == "Outer"] == [("Base", "Other")]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_keeps_its_lines(text):
    facts = split_into_units(language_of("a.py"), text)
    assert len(facts.lines) == text.count("\n") + 1
    assert len(read_terms(facts, language_of("a.py"))) == len(facts.units)
    assert compare("a.py", text, text, None) == []
