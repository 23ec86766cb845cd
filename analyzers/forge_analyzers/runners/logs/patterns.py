"""Regular expressions that cost nothing until they are used."""

import re
from collections.abc import Callable
from functools import cached_property


class LazyPattern:
    """Compiling a reader's patterns takes far longer than importing it, and most go unused."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def match(self) -> Callable[[str], re.Match[str] | None]:
        return re.compile(self._source).match

    @cached_property
    def search(self) -> Callable[[str], re.Match[str] | None]:
        return re.compile(self._source).search

    @cached_property
    def findall(self) -> Callable[[str], list[tuple[str, ...]]]:
        return re.compile(self._source).findall

    @cached_property
    def sub(self) -> Callable[[str, str], str]:
        return re.compile(self._source).sub
