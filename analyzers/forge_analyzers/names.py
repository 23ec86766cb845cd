"""Sets of names in which `*` stands for any text."""

from collections.abc import Iterable


class Names:
    """Written as one string, with spaces between the names.

    Every hook builds hundreds of these and asks few of them, so the work waits for the first use.
    """

    def __init__(self, written: str = "") -> None:
        self.written = written
        self._parsed: tuple[frozenset[str], list[list[str]]] | None = None

    def __contains__(self, name: str) -> bool:
        if self._parsed is None:
            words = self.written.split()
            self._parsed = frozenset(words), [word.split("*") for word in words if "*" in word]
        exact, patterns = self._parsed
        return name in exact or any(_fits(name, pieces) for pieces in patterns)

    def has_any(self, names: Iterable[str]) -> bool:
        return any(name in self for name in names)

    def __add__(self, more: str) -> "Names":
        return Names(f"{self.written} {more}")


def _fits(name: str, pieces: list[str]) -> bool:
    if not (name.startswith(pieces[0]) and name.endswith(pieces[-1])):
        return False
    position, end = len(pieces[0]), len(name) - len(pieces[-1])
    for piece in pieces[1:-1]:
        position = name.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return position <= end
