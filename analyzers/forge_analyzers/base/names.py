"""Names of files and symbols: sets of them with wildcards, and the parts of a path.

A path is from the repository's root, and always has forward slashes.
"""

from collections.abc import Iterable

# Whole names; then `start*`, `*end` and `*middle*` without their stars; and the rest in pieces.
_Parsed = tuple[frozenset[str], tuple[str, ...], tuple[str, ...], list[str], list[list[str]]]


class Names:
    """Written as one string, with spaces between the names.

    Every hook builds hundreds of these and asks few of them, so the work waits for the first use.
    """

    def __init__(self, written: str = "") -> None:
        self.written = written
        self._parsed: _Parsed | None = None

    def __contains__(self, name: str) -> bool:
        if self._parsed is None:
            self._parsed = _parsed(self.written.split())
        exact, starts, ends, middles, others = self._parsed
        if name in exact or name.startswith(starts) or name.endswith(ends):
            return True
        for middle in middles:
            if middle in name:
                return True
        for pieces in others:
            if name.startswith(pieces[0]) and name.endswith(pieces[-1]) and _fits(name, pieces):
                return True
        return False

    def has_any(self, names: Iterable[str]) -> bool:
        return any(map(self.__contains__, names))

    def __add__(self, more: str) -> "Names":
        return Names(f"{self.written} {more}")


def _parsed(words: list[str]) -> _Parsed:
    patterns = [word.split("*") for word in words if "*" in word]
    starts = tuple(pieces[0] for pieces in patterns if pieces[1:] == [""])
    ends = tuple(pieces[1] for pieces in patterns if pieces[:-1] == [""])
    longer = [pieces for pieces in patterns if len(pieces) > 2 or all(pieces)]
    middles = [pieces[1] for pieces in longer if pieces == ["", pieces[1], ""]]
    others = [pieces for pieces in longer if pieces != ["", pieces[1], ""]]
    return frozenset(words), starts, ends, middles, others


def _fits(name: str, pieces: list[str]) -> bool:
    """Whether the middle pieces follow in order, in a name that has the first and the last."""
    position, end = len(pieces[0]), len(name) - len(pieces[-1])
    for piece in pieces[1:-1]:
        position = name.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return position <= end


def folder_of(path: str) -> str:
    """With its slash, so that it is a prefix of what it holds; empty for the root."""
    return path[: path.rfind("/") + 1]


def as_prefix(folder: str) -> str:
    """`web` gives `web/`, and the root stays empty."""
    return f"{folder}/" if folder else ""


def folders_above(path: str) -> list[str]:
    """Nearest first, down to the root."""
    folders = [folder_of(path)]
    while folders[-1]:
        folders.append(folder_of(folders[-1][:-1]))
    return folders


def stem_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name
