"""Where the code is in a Vue, Svelte or Astro file."""

from html.parser import HTMLParser
from itertools import accumulate

_FENCE = "---"
_DATA_TYPES = ("json", "importmap", "template")


def scripts(text: str, start: int = 0) -> list[slice]:
    finder = _ScriptFinder(text[start:])
    finder.feed(text[start:])
    return [slice(start + found.start, start + found.stop) for found in finder.found]


def front_matter_and_scripts(text: str) -> list[slice]:
    opening = text.find(_FENCE) + len(_FENCE)
    closing = text.find(f"\n{_FENCE}", opening)
    if not text.lstrip().startswith(_FENCE) or closing < 0:
        return scripts(text)
    return [slice(opening, closing), *scripts(text, closing)]


class _ScriptFinder(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._opened: int | None = None
        self.found: list[slice] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        holds_data = any(word in (dict(attrs).get("type") or "") for word in _DATA_TYPES)
        if tag == "script" and not holds_data:
            self._opened = self._offset() + len(self.get_starttag_text() or "")

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        """`<script src="a.js" />` holds nothing."""

    def handle_endtag(self, tag: str) -> None:
        if tag == "script" and self._opened is not None:
            self.found.append(slice(self._opened, self._offset()))
            self._opened = None

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column
