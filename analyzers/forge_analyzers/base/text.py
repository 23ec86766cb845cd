"""Text: from bytes, into lines and words, and into the phrases of messages."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache
from typing import Any

_IDENTIFIER = r"[^\W\d]\w*"
_TOKEN = r"\w+|[^\w\s]"
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+"
_FILLER = (
    "the and for with from that this when then into not are was has have can should would all any"
    " also please just make add fix use update change new now out its them you"
)


def decode(data: bytes) -> str:
    """UTF-8, or what the byte-order mark says, with LF line ends."""
    import webencodings  # most hook events decode nothing

    return webencodings.decode(data, "utf-8")[0].replace("\r\n", "\n")


def start_of_file(path: str, limit: int = 1024 * 1024) -> str:
    """Empty for what is not a file that can be read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return decode(file.read(limit))
    except OSError:
        return ""


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, leaves form feeds and Unicode separators inside their line."""
    return text.removesuffix("\n").split("\n") if text else []


def clip(text: str, width: int) -> str:
    """One line of at most `width` characters, for quoting as evidence."""
    line = " ".join(text[: width * 20].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def shortened(text: str, limit: int) -> str:
    """Of too long a text, the middle is left out."""
    return text if len(text) <= limit else f"{text[: limit // 2]}\n{text[-(limit // 2) :]}"


def quote(text: str, width: int) -> str:
    """Other people's text as one short piece of data, which cannot close its own quotes."""
    return f"`{clip(text, width).replace('`', chr(39))}`"


def listed(names: Sequence[str], limit: int = 3) -> str:
    """As in "a, b and c", or "a, b, c and 4 more"."""
    shown = [*names[:limit], f"{len(names) - limit} more"] if len(names) > limit else names
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def unknown_name(what: str, name: str, known: Collection[str]) -> str:
    """A complaint about a misspelt name, with the likely one or else all of them."""
    from difflib import get_close_matches

    close = get_close_matches(name[:100], known, n=1, cutoff=0.75)
    remedy = f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(known)}"
    return f"unknown {what} '{clip(name, 100)}'; {remedy}"


def identifiers(text: str) -> list[str]:
    return re.findall(_IDENTIFIER, text)


def words_and_marks(text: str) -> list[str]:
    """Any text without its layout. For the tokens of code, ask its `Source`."""
    return re.findall(_TOKEN, text)


def stems(text: str) -> list[str]:
    """`parseHeaders`, `parse_header` and "parsing headers" all give the same."""
    return [stem for name in identifiers(text) for stem in name_stems(name)]


def telling_stems(text: str) -> set[str]:
    """Without those of the words that any sentence, or any request, might have."""
    return {stem for stem in stems(text) if len(stem) > 2} - set(stems(_FILLER))


def name_parts(name: str) -> list[str]:
    """`parseHTTPHeader` gives parse, http and header."""
    return [word.lower() for word in re.findall(_WORD, name[:200])]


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


def read_toml(text: str) -> dict[str, Any]:
    """Raises `ValueError` or `RecursionError` for bad text.

    Cargo and uv accept TOML 1.1, which `tomllib` reads only from Python 3.15 on.
    """
    import tomli

    return tomli.loads(text)
