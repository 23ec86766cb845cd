"""Identifiers and prose cut into comparable words."""

import re
from functools import lru_cache

import Stemmer

_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_TOKEN = re.compile(r"\w+|[^\w\s]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_STEMMER = Stemmer.Stemmer("english", 0)


def identifiers(text: str) -> list[str]:
    return _IDENTIFIER.findall(text)


def tokens(text: str) -> list[str]:
    """Names, numbers and single marks: the text without its layout."""
    return _TOKEN.findall(text)


def stems(text: str) -> list[str]:
    """`parseHeaders`, `parse_header` and "parsing headers" all give the same."""
    return [stem for name in identifiers(text) for stem in name_stems(name)]


@lru_cache(maxsize=1 << 16)
def name_stems(name: str) -> tuple[str, ...]:
    words = [word.lower() for word in _WORD.findall(name[:200]) if len(word) > 1]
    return tuple(_STEMMER.stemWords(words))
