"""One of the user's files, with forge added or taken out, in its own encoding and line ends.

Taking forge out cannot always tell what was there before, such as an empty table. So the file as
it was is kept in the git directory, and comes back if nobody has edited it since.
"""

import codecs
import json
import os
from collections.abc import Callable
from contextlib import suppress
from difflib import unified_diff
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.state import replace_file, state_folder
from forge_analyzers.git.location import path_within
from forge_analyzers.git.repo import Repo

# From the text, and the text before forge came if that is known. An empty result deletes the file.
Removal = Callable[[str, str | None], str]

_ENCODINGS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}


class FileRewrite(NamedTuple):
    """Planned, and not yet made. None stands for no file."""

    name: str
    before: bytes | None
    after: bytes | None
    without_forge: bytes | None

    @property
    def changes(self) -> bool:
        return self.before != self.after

    @property
    def diff(self) -> list[str]:
        old, new = (_text(content).splitlines() for content in (self.before, self.after))
        return [line for line in list(unified_diff(old, new, n=0))[2:] if line[0] != "@"]


def plan_addition(repo: Repo, name: str, add: Callable[[str], str], remove: Removal) -> FileRewrite:
    plan = plan_removal(repo, name, remove)
    return plan._replace(after=_content(add(_text(plan.before)), plan.before))


def plan_removal(repo: Repo, name: str, remove: Removal) -> FileRewrite:
    path = _location(repo, name)
    content = path.read_bytes() if path.exists() else None
    try:
        text = _text(content)
    except UnicodeError as error:
        message = f"{name} is not sound UTF-16"
        raise ForgeError("bad-input", message, "save it as UTF-8 and try again") from error
    try:
        kept = json.loads(_receipt(repo, name).read_bytes())
        original = None if kept["original"] is None else bytes.fromhex(kept["original"])
        if kept["written"] == sha256(content or b"").hexdigest():
            return FileRewrite(name, content, original, original)
        known = _text(original)
    except (OSError, ValueError, KeyError, TypeError):
        known = None
    rest = remove(text, known)
    if rest == text:
        return FileRewrite(name, content, content, content)
    is_gone = not rest.strip() and not os.path.islink(os.path.join(repo.root, name))
    after = None if is_gone else _content(rest, content)
    return FileRewrite(name, content, after, after)


def apply(repo: Repo, edit: FileRewrite) -> None:
    path, receipt = _location(repo, edit.name), _receipt(repo, edit.name)
    if edit.after == edit.without_forge:
        _delete(receipt)
    elif edit.changes:
        original = None if edit.without_forge is None else edit.without_forge.hex()
        written = sha256(edit.after or b"").hexdigest()
        replace_file(str(receipt), json.dumps({"original": original, "written": written}).encode())
    if edit.changes and edit.after is None:
        _delete(path)
    elif edit.changes:
        replace_file(str(path), edit.after or b"")


def forget_originals(repo: Repo) -> None:
    """Some are left if forge was taken out of a file by hand."""
    for receipt in list(_receipt(repo, "").parent.glob("*")):
        _delete(receipt)


def _location(repo: Repo, name: str) -> Path:
    path = os.path.realpath(os.path.join(repo.root, name))
    if path_within(repo.root, path) is None:
        raise ForgeError("bad-input", f"{name} links to outside the repository; edit it by hand")
    return Path(path)


def _receipt(repo: Repo, name: str) -> Path:
    return Path(state_folder(repo.git_dir), "originals", sha256(os.fsencode(name)).hexdigest()[:16])


def _delete(path: Path) -> None:
    if not path.exists():
        return
    path.unlink()
    with suppress(OSError):  # it holds other files
        os.removedirs(path.parent)


def _decoded(content: bytes | None) -> tuple[bytes, str]:
    """The byte-order mark and the rest. Unlike `text.decode`, this can be undone exactly."""
    content = content or b""
    mark = next(mark for mark in _ENCODINGS if content.startswith(mark))
    return mark, content[len(mark) :].decode(_ENCODINGS[mark], "surrogateescape")


def _text(content: bytes | None) -> str:
    return _decoded(content)[1].replace("\r\n", "\n")


def _content(text: str, like: bytes | None) -> bytes | None:
    """In the encoding of `like`, and with the line end that most of its lines have."""
    if text == _text(like):
        return like
    mark, source = _decoded(like)
    end = "\r\n" if source.count("\r\n") * 2 > source.count("\n") else "\n"
    return mark + text.replace("\n", end).encode(_ENCODINGS[mark], "surrogateescape")
