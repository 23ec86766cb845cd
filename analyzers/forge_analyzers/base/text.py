"""Bytes to text, and text to lines as git counts them."""

import os
from collections.abc import Collection, Sequence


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
