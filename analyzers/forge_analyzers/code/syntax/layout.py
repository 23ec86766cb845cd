"""Whether two versions of some code differ in anything but their layout."""

from collections.abc import Sequence

from forge_analyzers.code.syntax.constructs import GROUPING, Token
from forge_analyzers.code.syntax.language import Language

_NOT_LETTERS = str.maketrans("", "", " \t\v\\,;()'\"")
_CLOSERS = (")", "]", "}")


def same_letters(old: list[str], new: list[str]) -> bool:
    """A quick test of lines, which all that have the same meaning pass."""
    return "".join(old).translate(_NOT_LETTERS) == "".join(new).translate(_NOT_LETTERS)


def same_meaning(
    old: Sequence[Token], new: Sequence[Token], language: Language, following: str = ""
) -> bool:
    """`following` is the text of the token after both."""
    return _meaning(old, language, following) == _meaning(new, language, following)


def _meaning(tokens: Sequence[Token], language: Language, following: str) -> list[tuple[str, int]]:
    """A last comma is left out. Where it makes a tuple, the brackets' own forms differ."""
    next_texts = [*(token.text for token in tokens[1:]), following]
    return [
        (token.text, token.form)
        for token, after in zip(tokens, next_texts, strict=False)
        if token.text not in language.optional_marks and token.text != "\\"
        if token.form != GROUPING and not (token.text == "," and after in _CLOSERS)
    ]
