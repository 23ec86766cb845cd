"""A Jupyter notebook as the source of its cells."""

import json
from collections.abc import Iterator
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from typing import Any

_MAGIC = ("%", "!", "?")


class _Located(str):
    """A JSON string that knows where it was written."""

    offset = 0


def cells(text: str) -> str:
    """Each line stands where the file has it, and all others are empty. Raises `ValueError`.

    What is not Python (Markdown, magics) becomes a comment.
    """
    offset = lines_before = 0
    lines: list[str] = []
    for piece, is_code in _pieces(_decoder().decode(text) if text.strip() else {}):
        offset, lines_before = piece.offset, lines_before + text.count("\n", offset, piece.offset)
        lines += [""] * (lines_before - len(lines))
        for line in piece.removesuffix("\n").split("\n"):
            is_python = is_code and not line.lstrip().startswith(_MAGIC)
            lines.append(line if is_python or not line.strip() else f"# {line}")
    return "".join(f"{line}\n" for line in lines)


def _pieces(notebook: object) -> Iterator[tuple[_Located, bool]]:
    listed = notebook.get("cells") if isinstance(notebook, dict) else None
    for cell in listed if isinstance(listed, list) else ():
        source = cell.get("source") if isinstance(cell, dict) else None
        for piece in source if isinstance(source, list) else [source]:
            if isinstance(piece, _Located):
                yield piece, cell.get("cell_type") == "code"


def _decoder() -> json.JSONDecoder:
    """Only the scanner that is written in Python lets a caller see each string's offset."""
    decoder: Any = json.JSONDecoder()
    read_string = decoder.parse_string

    def located(text: str, offset: int, strict: bool) -> tuple[str, int]:
        value, end = read_string(text, offset, strict)
        string = _Located(value)
        string.offset = offset
        return string, end

    decoder.parse_string = located
    decoder.scan_once = py_make_scanner(decoder)
    return decoder  # type: ignore[no-any-return]
