"""forge's own reports, saved into the working tree. They are not a part of the work."""

import os
import re

from forge_analyzers.text import start_of_file

START_BYTES = 200
_ENDINGS = (".json", ".md", ".html")
_START = r'\{"schema": \d+, "data": |#+ forge (?:lean|review)\b|<!doctype html>\n<!-- forge '


def is_saved_report(path: str, start: str) -> bool:
    """An empty one counts: `forge gate --json > gate.json` makes the file before forge starts."""
    return path.endswith(_ENDINGS) and (not start or bool(re.match(_START, start)))


def holds_report(root: str, path: str) -> bool:
    start = start_of_file(os.path.join(root, path), START_BYTES) if path.endswith(_ENDINGS) else ""
    return bool(start) and is_saved_report(path, start)
