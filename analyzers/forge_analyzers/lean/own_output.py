"""A change without forge's own output, which quotes both the task and the stray code.

Left in, it would tie the two together, and would itself be called a stray file.
"""

import os

from forge_analyzers.base.text import decode, start_of_file
from forge_analyzers.code.languages import language_of
from forge_analyzers.git.change import Change, FileChange
from forge_analyzers.git.files import read_blobs
from forge_analyzers.git.repo import Repo
from forge_analyzers.git.saved_reports import START_BYTES, is_saved_report

_STANDARD_STREAMS = (1, 2)


def without_saved_reports(repo: Repo, change: Change) -> Change:
    """Of a change to the working tree. A report may be new, or replace an earlier one."""
    files = [f for f in change.files if not (_holds_output(repo, f) and held_no_work(repo, f))]
    return change._replace(files=files)


def without_committed_reports(change: Change) -> Change:
    """Of a change that is staged or committed, and was read with its hunks."""
    return change._replace(files=[file for file in change.files if not _adds_a_report(file)])


def held_no_work(repo: Repo, file: FileChange) -> bool:
    """Whether it held nothing but a report before: emptying README.md is an edit."""
    if file.old_id is None:
        return True
    [old] = read_blobs(repo, [file.old_id])
    return old is not None and is_saved_report(file.path, decode(old[:START_BYTES]))


def _holds_output(repo: Repo, file: FileChange) -> bool:
    if file.status == "deleted" or not file.regular or language_of(file.path):
        return False
    location = os.path.join(repo.root, file.path)
    if is_being_written(location):
        return True
    start = start_of_file(location, START_BYTES)
    return (bool(start) or file.added == 0) and is_saved_report(file.path, start)


def is_being_written(location: str) -> bool:
    """`forge lean > out` has made the file, with nothing in it, before forge starts."""
    try:
        status = os.lstat(location)
        return any(os.path.samestat(status, os.fstat(stream)) for stream in _STANDARD_STREAMS)
    except OSError:
        return False


def _adds_a_report(file: FileChange) -> bool:
    if file.status != "added" or not file.hunks or language_of(file.path):
        return False
    start = "\n".join(line[:START_BYTES] for line in file.hunks[0].added[:20])
    return bool(start) and is_saved_report(file.path, start[:START_BYTES])
