"""Bytes to text, and text to lines as git counts them."""

import webencodings


def decode(data: bytes) -> str:
    """UTF-8, or what the byte-order mark says, with LF line ends."""
    return webencodings.decode(data, "utf-8")[0].replace("\r\n", "\n")


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, leaves form feeds and Unicode separators inside their line."""
    return text.removesuffix("\n").split("\n") if text else []


def clip(text: str, width: int) -> str:
    """One line of at most `width` characters, for quoting as evidence."""
    line = " ".join(text[: width * 20].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
