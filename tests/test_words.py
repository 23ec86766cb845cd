"""Stems are the same with the compiled stemmer and without it."""

import re
import sys
from pathlib import Path

from forge_analyzers.base import text as words

DOCS = Path(__file__).parent.parent / "docs"


def test_the_stemmer_for_newer_pythons_gives_the_same_stems(monkeypatch):
    text = " ".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    vocabulary = sorted({*re.findall(r"[^\W\d_]{2,}", text.lower()), "naïvely", "größe", "skies"})
    usual = words._stemmer()(vocabulary)
    monkeypatch.setitem(sys.modules, "Stemmer", None)
    in_python = words._stemmer.__wrapped__()
    assert in_python.__module__.startswith("snowballstemmer")
    assert in_python(vocabulary) == usual
    assert words.stems("parsingHeaders added queries") == ["pars", "header", "add", "queri"]
