"""Files whose header says that a program wrote them."""

import os
import re
from typing import Literal, NamedTuple

from forge_analyzers.base.text import decode, start_of_file
from forge_analyzers.git.change import FileChange
from forge_analyzers.git.files import read_blobs
from forge_analyzers.git.repo import Repo, is_inside

_HEADER_BYTES = 2048
_MAX_FILES = 5000
_BLOCKS = (("/*", "*/"), ("<!--", "-->"), ('"""', '"""'))
_MARKER = (
    r"(?m)^[^\w@<\n]*+(?:@generated\b|<auto-?generated)"
    r"|\bthis (?:\w+ )?(?:file|code)\b.{0,30}\b(?:auto-?|automatically @?)generated"
)
# Scaffolding also says who generated it, and is meant to be edited.
_ORIGIN = (
    r"(?m)^[^\w\n]*+(?:code |file |auto-?|automatically )?generated\b"
    r"|(?:\bthis (?:\w+ )?(?:file|code)|do not (?:edit|modify))\b.{0,40}generated"
)
_WARNING = r"(?:do not|don't) (?:\w+ )?(?:edit|modify|change|make)|will be (?:lost|overwritten)"


class Headers(NamedTuple):
    generated: set[str]  # paths
    claimed: list[str]  # those to which the change adds such a header; they are read all the same


def says_generated(text: str) -> bool:
    start = text[:_HEADER_BYTES].lower()
    if "generated" not in start:
        return False
    header = "\n".join(_leading_comments(start))
    warns = re.search(_ORIGIN, header) and re.search(_WARNING, header)
    return bool(warns or re.search(_MARKER, header))


def read_headers(repo: Repo | None, files: list[FileChange], *, trust_new: bool) -> Headers:
    """`trust_new`: whether a file that the change adds is believed when it says so."""
    files = [file for file in files if file.regular][:_MAX_FILES]
    now = _generated(repo, [file for file in files if file.status != "deleted"], "new")
    older = [f for f in files if f.status == "deleted" or (f.path in now and f.status != "added")]
    before = _generated(repo, older, "old")
    gained = now - before
    claimed = [file.path for file in (older if trust_new else files) if file.path in gained]
    return Headers((now | before).difference(claimed), claimed)


def _generated(repo: Repo | None, files: list[FileChange], side: Literal["old", "new"]) -> set[str]:
    starts, stored = {}, {}
    for file in files:
        text, id = (file.new_text, file.new_id) if side == "new" else (file.old_text, file.old_id)
        if text is not None:
            starts[file.path] = text
        elif id:
            stored[file.path] = id
        elif repo and side == "new" and is_inside(file.path):
            starts[file.path] = start_of_file(os.path.join(repo.root, file.path), _HEADER_BYTES)
    if repo and stored:
        blobs = read_blobs(repo, stored.values(), _HEADER_BYTES, cut=True)
        starts |= {path: decode(blob or b"") for path, blob in zip(stored, blobs, strict=True)}
    return {path for path, text in starts.items() if says_generated(text)}


def _leading_comments(text: str) -> list[str]:
    """In any language, as the file may have no grammar here: code starts with a letter."""
    lines, closer = [], ""
    for line in map(str.strip, text.split("\n")):
        if not closer and line[:1].isalnum():
            break
        lines.append(line)
        for opening, closing in () if closer else _BLOCKS:
            if line.startswith(opening):
                closer, line = closing, line.removeprefix(opening)
        if closer in line:
            closer = ""
    return lines
