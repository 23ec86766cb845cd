"""forge's own reports, saved into the working tree. They are not a part of the work."""

import os
import re

from forge_analyzers.base.text import start_of_file

START_BYTES = 1024
_USUAL_ENDINGS = (".json", ".md", ".html", ".sarif")
_SIZE = r"(?:no changes|[\d,]+ files?, \+[\d,]+ -[\d,]+)"
_STARTS = (
    r'\{\s*"schema": ?\d+,\s*"(?:data|error)": ?',
    r'\{\s*"\$schema": ?"[^"]*sarif[^\[]*\[\s*\{\s*"tool"[^"]*"driver"[^"]*"name": ?"forge"',
    r'\[\s*\{\s*"check_name": ?"forge/',
    r"<!doctype html>\n<!-- forge ",
    r"::(?:notice|warning|error) (?:file=[^\n,]*,line=\d+,)?title=forge\b",
    # A heading alone would be a comment in many kinds of code.
    rf"### forge lean: \w+\n\n{_SIZE}|## forge review\n\n(?:> \*\*Task|\| Check)",
    rf"(?:[^\n]*\n\n)?(?:lean|over|empty|unknown)  {_SIZE}|{_SIZE}  from ",  # for a terminal
)
_HEADING = r"#+ forge (?:lean|review)\b"
_COLOUR = r"\x1b\[[\d;]*m"


def is_saved_report(path: str, start: str) -> bool:
    """An empty one counts: `forge gate --json > gate.json` makes the file before forge starts."""
    if not start:
        return path.endswith(_USUAL_ENDINGS)
    if not ("forge" in start or '"schema"' in start or "from " in start):
        return False  # most files, which then cost no pattern
    if path.endswith(_USUAL_ENDINGS) and re.match(_HEADING, start):
        return True
    return bool(re.match("|".join(_STARTS), re.sub(_COLOUR, "", start)))


def holds_report(root: str, path: str) -> bool:
    start = start_of_file(os.path.join(root, path), START_BYTES)
    return bool(start) and is_saved_report(path, start)
