import pytest

from forge_analyzers.code.languages import language_of
from forge_analyzers.code.syntax.source import Source


def read(path, text):
    return Source(text, language_of(path))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "x = f\"said {kept!r} {f('said')}\"  # said"),
        ("a.js", "x = `said ${`said ${kept}`}` // said"),
        ("a.rb", 'x = "said #{kept}"'),
        ("a.php", '<?php $x = "said $kept";'),
        ("a.kt", 'val x = "said $kept"'),
        ("a.rs", 'fn f() { format!("said {kept:?}"); }'),
        ("a.swift", 'let x = "said \\(kept)"'),
        ("a.cs", 'var x = $"said {kept}";'),
        ("a.sh", 'x="said $kept"'),
    ],
)
def test_the_tokenizer_sees_names_inside_a_string(path, text):
    names = {token.text for token in read(path, text).constructs.tokens if token.kind == "name"}
    assert "kept" in names and "said" not in names


@pytest.mark.parametrize(
    ("path", "text", "callee", "arguments"),
    [
        ("a.js", "await expect(f(1, 2))?.not.toBe([1, 2], 3)", "expect().not.toBe", ["[1,2]", "3"]),
        ("a.ts", "new Map<string, number>(a)", "Map", ["a"]),
        ("a.py", "assert a == 1, 'why'", "assert", ["a==1", '"why"']),
        ("a.rb", "binding.pry", "binding.pry", []),
        ("a.php", "<?php $this->log->info($a);", "this.log.info", ["$a"]),
        ("a.rs", "fn f() { std::dbg!(a, b); }", "std.dbg!", ["a", "b"]),
        ("a.sh", "set -x", "set", ["-x"]),
    ],
)
def test_a_call(path, text, callee, arguments):
    call = read(path, text).constructs.calls[0]
    assert (call.callee, ["".join(code) for code in call.arguments]) == (callee, arguments)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def f(a, b: dict[str, int] = 1): pass"),
        ("a.js", "function f(a, { b = 1 }) {}"),
        ("a.ts", "function f(a: Map<A, B>, b: Map<A, B> = 1) {}"),
        ("a.rb", "def f(a, b: 1); end"),
        ("a.kt", "fun f(a: Int, b: Map<A, B> = 1) {}"),
        ("a.swift", "func f(_ a: Int, b: Int = 1) {}"),
        ("a.cs", "class A { void F(int a, int b = 1) {} }"),
        ("a.cpp", "void f(int a, int *b = 1) {}"),
        ("a.php", "<?php function f($a, int $b = 1) {}"),
    ],
)
def test_parameters(path, text):
    found = read(path, text).constructs.parameters
    assert [(each.name, each.default) for each in found] == [("a", None), ("b", ("1",))]


def test_a_handler_is_read_whole_from_any_of_its_lines():
    source = read("a.py", "x = 1\ntry:\n    f()\nexcept (a.B, C) as d:\n    g()\n    raise\n")
    (handler,) = source.constructs_in([range(6, 7)]).handlers
    assert (handler.types, handler.body) == (("B", "C"), ("g", "(", ")", "raise"))
    assert (handler.start, handler.line, handler.end) == (2, 4, 6)


LATER = "\nclass Later {\n    fun run() {}\n}\n"
BROKEN = {
    "a guard": (
        "a.kt",
        "fun f(x: Any) = when (x) {\n    is Int if x > 0 -> 1\n    else -> 2\n}\n" + LATER,
    ),
    "a context": ("a.kt", "context(log: Log)\nfun f() {\n    g()\n}\n" + LATER),
    "a dollar string": ("a.kt", 'fun f() {\n    val a = $$"a $b"\n    g(a)\n}\n' + LATER),
    "an open bracket": ("a.py", "def f():\n    g(1,\n    return [\n\nclass Later:\n    pass\n"),
    "an open block": ("a.js", "function f() {\n  if (a) {\n  g()\n}\n\nclass Later {\n}\n"),
}


@pytest.mark.parametrize(("path", "text"), BROKEN.values(), ids=BROKEN)
def test_bad_or_newer_syntax_does_not_hide_what_follows(path, text):
    assert "Later" in [symbol.qualified for symbol in read(path, text).symbols]


def test_what_could_not_be_read_is_said(project):
    path, text = BROKEN["an open bracket"]
    project.commit()
    project.write({path: text})
    (unparsed,) = project.judge("Add f").unparsed
    assert unparsed.path == path and "syntax error" in unparsed.reason


def test_many_spans_give_what_each_gives_alone():
    text = "".join(f"def f{n}(a):\n    return g(\n        a, {n})\n\n" for n in range(200))
    source = Source(text, language_of("a.py"))
    spans = [range(line, line + 1) for line in range(3, 800, 8)]
    together, apart = source.constructs_in(spans), [source.constructs_in([s]) for s in spans]
    assert len(together.calls) == 100
    assert list(together.calls) == [call for each in apart for call in each.calls]
    assert list(together.tokens) == [token for each in apart for token in each.tokens]
