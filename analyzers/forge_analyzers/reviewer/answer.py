"""Finding the one answer in what a reviewer printed."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from forge_analyzers.base.text import clip
from forge_analyzers.lean.report import Remark, Span

_LISTS = {"beyond", "undone", "untrue"}
_WRAPPERS = ("structured_output", "result", "response")  # the agents' fields for the model's words
_MAX_STARTS = 500
_MAX_WORDS = 300  # characters


class ReviewerAnswer(NamedTuple):
    beyond: tuple[Span, ...]
    undone: tuple[Remark, ...]
    untrue: tuple[Remark, ...]

    def as_json(self) -> str:
        undone = [{"request": about, "why": why} for about, why in self.undone]
        untrue = [{"claim": about, "why": why} for about, why in self.untrue]
        beyond = [span._asdict() for span in self.beyond]
        return json.dumps({"beyond": beyond, "undone": undone, "untrue": untrue})


def read_answer(output: str) -> ReviewerAnswer | None:
    """None if it is absent or malformed, or if there are two: one may be a quote from the diff."""
    try:
        answers = {_answer(found) for found in _objects(output)}
    except (KeyError, TypeError, ValueError, RecursionError):
        return None
    return answers.pop() if len(answers) == 1 else None


def _objects(text: str) -> Iterator[dict[str, Any]]:
    decoder, end = json.JSONDecoder(strict=False), 0
    for start in islice(re.finditer(r'\{\s*"', text), _MAX_STARTS):
        if start.start() < end:
            continue
        try:
            found, end = decoder.raw_decode(text, start.start())
        except ValueError:
            continue
        if found.keys() >= _LISTS:
            yield found
        elif not found.get("is_error"):
            for inner in filter(None, map(found.get, _WRAPPERS)):
                yield from _objects(inner if isinstance(inner, str) else json.dumps(inner))


def _answer(found: dict[str, Any]) -> ReviewerAnswer:
    if not all(isinstance(found[name], list) for name in _LISTS):
        raise TypeError("not a list")
    return ReviewerAnswer(
        tuple(map(_span, found["beyond"])),
        tuple(Remark(_words(each["request"]), _words(each["why"])) for each in found["undone"]),
        tuple(Remark(_words(each["claim"]), _words(each["why"])) for each in found["untrue"]),
    )


def _span(entry: dict[str, Any]) -> Span:
    start, end = (int(str(entry[name])) for name in ("start", "end"))
    if start > end:
        raise ValueError("not a range")
    return Span(_text(entry["path"]).removeprefix("./"), start, end, _words(entry["why"]))


def _words(value: object) -> str:
    return clip(_text(value), _MAX_WORDS)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value.replace("\\u0040", "@")
