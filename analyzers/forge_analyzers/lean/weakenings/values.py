"""The literal values in code, in a form that is the same however they were written."""

import re
from collections.abc import Iterable

from forge_analyzers.code.syntax.constructs import Code, is_literal, split_at

ANSWERS = {"true", "false", "none", "null", "nil"}
_PLUMBING = {"return", "break", "new", "then", "yield", "echo", "to", "string", "int"}
# Any function may have a base case for one of these.
_ORDINARY = r'[012]|"(?:\W|\\\w)?"'
_NUMBER = r"\d++\.?\d*+(?:[eE][-+]?\d+)?"
_KEY = r"\W{0,2}(?:[^\W\d]\w*(?:[-./:+][^\W\d]\w*|-\d\b)*)?\W?"


def values_in(code: Iterable[str]) -> list[str]:
    """A string keeps its quotes. A number loses its sign, its suffix and a `.0`."""
    return [_plain(text) for text in code if is_literal(text)]


def telling(values: Iterable[str]) -> list[str]:
    return [value for value in values if not re.fullmatch(_ORDINARY, value)]


def constant_in(code: Code) -> tuple[str, ...] | None:
    """The values that code gives, or None if it uses a variable. A name may be a constructor."""
    returned = code[code.index("return") + 1 :] if "return" in code else ()
    value = returned if set(returned) - {";", ";;"} else split_at(code, "=")[-1]
    if {"raise", "throw", "panic"} & set(code):
        return None
    for before, text, after in zip(("", *value), value, (*value[1:], ""), strict=False):
        is_label = after in ("(", ":", "=", "{", "::", "!") or before == "." or text[0].isupper()
        if text.isidentifier() and not is_label and text.lower() not in ANSWERS | _PLUMBING:
            return None
    is_answer = not ANSWERS.isdisjoint(text.lower() for text in value)
    return tuple(values_in(value)) if values_in(value) or is_answer else None


def pieces_of(value: str) -> list[str]:
    """The values in a string that lists some, as a row of CSV or a list in JSON does."""
    texts = [text.strip(" '\"") for text in value[1:-1].strip("[]()").split(",")]
    if value[0] != '"' or len(texts) < 2:
        return []
    return [_plain(text) if number_of(text) is not None else f'"{text}"' for text in texts]


def number_of(text: str) -> float | None:
    found = re.fullmatch(rf"({_NUMBER})(?:[a-zA-Z]|[uif]\d+|usize)?", text.replace("_", ""))
    return float(found[1]) if found else None


def is_key(value: str) -> bool:
    """A word, flag, route or mark, such as programs choose by: `DE`, `--all`, `/api/users`."""
    return value[0] == '"' and bool(re.fullmatch(_KEY, value[1:-1]))


def is_sample(value: str) -> bool:
    """A piece of data, such as a sentence, an address or a date: one of countless like it."""
    return value[0] == '"' and len(value) > len('"abc"') and not is_key(value)


def _plain(text: str) -> str:
    number = number_of(text)
    return text if number is None else f"{number:.15g}"
