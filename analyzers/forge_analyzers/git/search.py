"""Searching the text of a revision, or of the working tree."""

import os
import subprocess
from collections.abc import Iterable, Sequence

from forge_analyzers.base.text import decode
from forge_analyzers.git.repo import GitError, Repo, nul_separated
from forge_analyzers.git.scratch_index import list_untracked

_MAX_OUTPUT_BYTES = 2 * 1024 * 1024
_PLAIN_OUTPUT = ("-z", "-I", "--no-color", "--no-line-number", "--no-column")
_FATAL = 128


def search(repo: Repo, rev: str, pattern: str, endings: Iterable[str]) -> list[tuple[str, str]]:
    """Path and text of the first few megabytes of matching lines, in files with these endings.

    The pattern has to mean the same to Perl and to POSIX: not every git has the faster engine.
    """
    rest = (*_PLAIN_OUTPUT, "--no-recurse-submodules", "-f", "-", rev, "--")
    globs = [f"*{ending}" for ending in endings]
    env = {"GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
    for engine in ("-P", "-E"):
        with repo.start("grep", engine, *rest, *globs, env=env, stderr=subprocess.DEVNULL) as git:
            assert git.stdin is not None and git.stdout is not None
            git.stdin.write(pattern.encode())
            git.stdin.close()
            output = git.stdout.read(_MAX_OUTPUT_BYTES)
            if len(output) == _MAX_OUTPUT_BYTES:
                git.kill()
        if output or git.returncode != _FATAL:
            break
    records = (line.partition(b"\0") for line in output.split(b"\n"))
    return [(os.fsdecode(name)[len(rev) + 1 :], decode(text)) for name, _, text in records if text]


def count_files(repo: Repo, rev: str, query: Sequence[str], globs: Sequence[str] = ()) -> int:
    """How many of a revision's files match. `query` has options of `git grep`."""
    plain = ("-l", "-z", "-I", "--no-color", "--no-recurse-submodules")
    try:
        listing = repo.git(
            "grep", *plain, *query, rev, "--", *globs, env={"GIT_NO_LAZY_FETCH": "1"}
        )
    except GitError:  # also its way to say "none"
        return 0
    return listing.count(b"\0")


def files_with(repo: Repo, texts: Iterable[str], *options: str) -> list[str]:
    """The working tree's files that have one of the texts. `options` are those of `git grep`."""
    patterns = "".join(f"{text}\n" for text in texts).encode(errors="replace")
    plain = ("-l", "-z", "-I", "-F", "--no-color", "--untracked", "--no-recurse-submodules")
    if not patterns:
        return []
    unread = [f":(exclude,literal){path}" for path in list_untracked(repo)[1]]
    try:
        listing = repo.git("grep", *plain, *options, "-f", "-", "--", *unread, stdin=patterns)
    except GitError:  # also its way to say "none"
        return []
    return nul_separated(listing)
