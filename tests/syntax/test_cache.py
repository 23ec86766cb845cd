from forge_analyzers.syntax.cache import outline_of
from forge_analyzers.syntax.languages import language_of
from forge_analyzers.syntax.parse import parse

PYTHON = language_of("a.py")
TEXT = 'from a import b\n\nclass Café(Base):\n    def f(self):  # why\n        return "é"\n'


def test_cold_warm_and_damaged_give_the_same(tmp_path):
    expected = parse(TEXT, PYTHON)
    assert outline_of(TEXT, PYTHON, str(tmp_path)) == expected
    assert outline_of(TEXT, PYTHON, str(tmp_path)) == expected
    [entry] = tmp_path.glob("outlines/*")
    entry.write_bytes(entry.read_bytes()[:-9])
    assert outline_of(TEXT, PYTHON, str(tmp_path)) == expected


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert outline_of(TEXT, PYTHON, str(tmp_path / "file")) == parse(TEXT, PYTHON)
