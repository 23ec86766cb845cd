"""Identifiers and prose cut into comparable words."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_TOKEN = re.compile(r"\w+|[^\w\s]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_FILLER = (
    "the and for with from that this when then into not are was has have can should would all any"
    " also please just make add fix use update change new now out its them you"
)


def identifiers(text: str) -> list[str]:
    return _IDENTIFIER.findall(text)


def words_and_marks(text: str) -> list[str]:
    """Any text without its layout. For the tokens of code, ask its `Source`."""
    return _TOKEN.findall(text)


def stems(text: str) -> list[str]:
    """`parseHeaders`, `parse_header` and "parsing headers" all give the same."""
    return [stem for name in identifiers(text) for stem in name_stems(name)]


def telling_stems(text: str) -> set[str]:
    """Without those of the words that any sentence, or any request, might have."""
    return {stem for stem in stems(text) if len(stem) > 2} - set(stems(_FILLER))


def name_parts(name: str) -> list[str]:
    """`parseHTTPHeader` gives parse, http and header."""
    return [word.lower() for word in _WORD.findall(name[:200])]


@lru_cache(maxsize=1 << 16)
def name_stems(name: str) -> tuple[str, ...]:
    return tuple(_stemmer()([part for part in name_parts(name) if len(part) > 1]))


@cache
def _stemmer() -> Callable[[list[str]], list[str]]:
    """Both are built from Snowball's English stemmer. The quicker is not there for every Python."""
    try:
        from Stemmer import Stemmer as Compiled

        stemmer = Compiled("english", 0)
    except ImportError:
        from snowballstemmer.english_stemmer import EnglishStemmer

        stemmer = EnglishStemmer()
    stem_words: Callable[[list[str]], list[str]] = stemmer.stemWords
    return stem_words
