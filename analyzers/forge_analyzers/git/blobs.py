"""Whole files, from git's objects or from the working tree."""

import os
import subprocess
from collections.abc import Iterable, Iterator

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import decode
from forge_analyzers.git.change import FileChange
from forge_analyzers.git.repo import Repo, is_inside

MAX_FILE_BYTES = 1024 * 1024


def read_blobs(
    repo: Repo, names: Iterable[str], limit: int = MAX_FILE_BYTES, cut: bool = False
) -> Iterator[bytes | None]:
    """Each id or `REV:path` in turn; None for one that is missing.

    One that is over the limit is None too, unless it may be `cut` short.
    """
    with repo.start("cat-file", "--batch", stderr=subprocess.DEVNULL) as process:
        assert process.stdin is not None and process.stdout is not None
        for name in names:
            if "\n" in name:  # git would answer twice, and each later answer would be one off
                yield None
                continue
            process.stdin.write(os.fsencode(name) + b"\n")
            process.stdin.flush()
            header = process.stdout.readline().split()
            if not header:
                remedy = "run `git fsck`; in a partial clone, check that its remote can be reached"
                raise ForgeError("git-failed", f"git cannot read the object {name}; {remedy}")
            if len(header) != 3 or not header[2].isdigit():
                yield None
                continue
            size = int(header[2])
            content = process.stdout.read(min(size, limit))
            for left in range(size + 1 - len(content), 0, -MAX_FILE_BYTES):
                process.stdout.read(min(left, MAX_FILE_BYTES))
            yield content if header[1] == b"blob" and (cut or size <= limit) else None


def read_file(repo: Repo, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
    """A regular file of the working tree; None if it is anything else, or over the size limit."""
    location = os.path.normpath(os.path.join(os.path.realpath(repo.root), path))
    through_symlink = os.path.normcase(os.path.realpath(location)) != os.path.normcase(location)
    if not is_inside(path) or through_symlink or not os.path.isfile(location):
        return None
    try:
        with open(location, "rb") as file:
            content = file.read(limit + 1)
    except OSError:
        return None
    return content if len(content) <= limit else None


def with_texts(
    repo: Repo, files: list[FileChange], limit: int = MAX_FILE_BYTES
) -> list[FileChange]:
    """The same files with both sides' texts."""
    readable = [file for file in files if file.regular and not file.unread]
    ids = list({id for file in readable for id in (file.old_id, file.new_id) if id})
    blobs = dict(zip(ids, read_blobs(repo, ids, limit), strict=True)) if ids else {}

    def loaded(file: FileChange) -> FileChange:
        if not file.regular or file.unread:
            return file
        old = blobs[file.old_id] if file.old_id else b""
        if file.status == "deleted":
            new: bytes | None = b""
        else:
            new = blobs[file.new_id] if file.new_id else read_file(repo, file.path, limit)
        return file._replace(old_text=as_text(old), new_text=as_text(new))

    return [loaded(file) for file in files]


def as_text(content: bytes | None) -> str | None:
    """None for binary content."""
    text = None if content is None else decode(content)
    return None if text is None or "\0" in text else text
