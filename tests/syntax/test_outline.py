"""A sample is source code, a rule, then its outline. It is named for the source's extension.

In each, "remark" stands only in comments, "wording" only in strings, and "kept" only in code.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from forge_analyzers.code.languages import language_of
from forge_analyzers.code.syntax.outline import Unparsed
from forge_analyzers.code.syntax.read_outline import read_outline

SAMPLES = {
    path.stem: path.read_text(encoding="utf-8").split("----\n")
    for path in sorted(Path(__file__).with_name("samples").iterdir())
}


def outline_of(extension, text):
    return read_outline(text, language_of(f"file.{extension}"))


def describe(outline):
    for symbol in outline.symbols:
        bases = "".join(f" :{base}" for base in symbol.bases)
        yield f"{symbol.start}-{symbol.end} {symbol.kind} {symbol.qualified}{bases}".rstrip()
    for module, name, alias, start, _, exported, _ in outline.imports:
        yield f"{start} {'export' if exported else 'import'} {module} [{name}] as [{alias}]"


def shape(text):
    return [len(line) for line in text.split("\n")]


@pytest.mark.parametrize("extension", SAMPLES)
def test_sample(extension):
    text, expected = SAMPLES[extension]
    outline = outline_of(extension, text)
    assert list(describe(outline)) == expected.splitlines()
    assert shape(outline.code) == shape(outline.bare) == shape(text)
    words = ("remark", "wording", "kept")
    assert [word for word in words if word in outline.code] == ["wording", "kept"]
    assert [word for word in words if word in outline.bare] == ["kept"]


@pytest.mark.parametrize("extension", SAMPLES)
def test_a_file_cut_short_anywhere_keeps_its_shape(extension):
    text = SAMPLES[extension][0]
    for end in range(len(text)):
        assert shape(outline_of(extension, text[:end]).bare) == shape(text[:end])


@pytest.mark.parametrize(
    ("extension", "text"),
    [
        ("py", "@cached\ndef f(\n  a,\n):\n  pass\n"),
        ("js", "export default\nfunction f(\na,\n)\n{}"),
    ],
)
def test_the_signature_ends_where_the_body_starts(extension, text):
    (symbol,) = outline_of(extension, text).symbols
    assert (symbol.start, symbol.line, symbol.body) == (1, 2, 5)


def test_the_body_of_a_named_value_follows_its_parameters():
    assert outline_of("js", "const f = (\na,\n) => {\n}").symbols[0].body == 3


def test_threads_agree():
    text = SAMPLES["js"][0] * 50
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(outline_of, ["js"] * 8, [text] * 8)) == [outline_of("js", text)] * 8


def test_kotlin_that_ends_in_an_annotation_does_not_hang():
    assert outline_of("kt", "val x = 1\n@A(b").symbols[0].name == "x"


def test_heredocs_that_are_closed_do_not_count():
    assert len(outline_of("rb", "X = <<~TEXT\n  a\nTEXT\n" * 200).symbols) == 200


@pytest.mark.parametrize(
    ("extension", "text", "limit"),
    [
        ("go", "//" + "é" * 500_000, "1 MB"),
        ("py", "".join(" " * depth + "if 'x':\n" for depth in range(600)), "indentation"),
        ("rb", "f " + "<<AAAAAAA," * 400 + "1\n", "heredoc"),
        ("sh", "cat <<" + "A" * 1020 + "\n", "heredoc"),
    ],
    ids=["size", "indents", "many heredocs", "long heredoc marker"],
)
def test_limits(extension, text, limit):
    with pytest.raises(Unparsed, match=limit):
        outline_of(extension, text)


def test_a_slow_parse_is_given_up(monkeypatch):
    monkeypatch.setattr("forge_analyzers.code.syntax.tree.MAX_SECONDS", 0.05)
    with pytest.raises(Unparsed, match="took more than"):
        outline_of("py", "def f():\n  x\n" + "  # c\n" * 50_000)
