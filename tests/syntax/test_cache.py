import zlib

from forge_analyzers.code.languages import language_of
from forge_analyzers.code.syntax.read_outline import read_outline
from forge_analyzers.code.syntax.source import constructs_of, outline_of

PYTHON = language_of("a.py")
TEXT = (
    'from a import b\n\n@mark(1)\nclass Café(Base):\n    def f(self):  # why\n        return "é"\n'
)


def test_cold_warm_and_damaged_give_the_same(tmp_path):
    expected = read_outline(TEXT, PYTHON)
    assert outline_of(TEXT, PYTHON, str(tmp_path)) == expected
    assert outline_of(TEXT, PYTHON, str(tmp_path)) == expected
    [entry] = tmp_path.glob("outlines/*")
    entry.write_bytes(entry.read_bytes()[:-9])
    assert outline_of(TEXT, PYTHON, str(tmp_path)) == expected


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert outline_of(TEXT, PYTHON, str(tmp_path / "file")) == read_outline(TEXT, PYTHON)


def test_constructs_come_back_as_they_were_kept(tmp_path):
    text = "def f(a=1):  # why\n  try: b = g(a)\n  except E: assert a\n  if a: return {1: [2]}\n"
    fresh = constructs_of(text, PYTHON, None, str(tmp_path))
    assert all(fresh) and constructs_of(text, PYTHON, None, str(tmp_path)) == fresh


def test_an_entry_of_another_release_is_never_decoded(tmp_path):
    outline_of(TEXT, PYTHON, str(tmp_path))
    [entry] = tmp_path.glob("outlines/*")
    entry.write_bytes(zlib.compress(b'["0f3a", [], [], "", ""]'))
    assert outline_of(TEXT, PYTHON, str(tmp_path)) == read_outline(TEXT, PYTHON)


def test_the_entries_of_a_large_change_do_not_put_each_other_out(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "forge_analyzers.code.syntax.source.PARSER_VERSION", "1"
    )  # it decides the slots
    texts = [f"def f{number}(): pass\n" for number in range(120)]
    for text in texts:
        outline_of(text, PYTHON, str(tmp_path))
    assert len([*(tmp_path / "outlines").iterdir()]) == len(texts)
