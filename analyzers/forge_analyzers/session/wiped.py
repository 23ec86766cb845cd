"""The person's uncommitted work that a turn has wiped, and how to get it back."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

from forge_analyzers.base.state import replace_file
from forge_analyzers.base.text import count, decode, quote, split_lines, start_of_file
from forge_analyzers.git.files import read_blobs
from forge_analyzers.git.repo import Repo
from forge_analyzers.session.record import Point, Session, digest, keepsake_path
from forge_analyzers.session.stored import OpenTask

_MAX_FILES = 20
_MAX_COMPARED = 50  # lines, which tell well enough whether the work was only reworded
_ALIKE = 0.7
_ASKS_TO_DISCARD = (
    r"(?i)(?<!n't )(?<!not )\b(?:revert|discard|undo|reset|restore|roll ?back|stash|throw"
    r"|start over|delete|remove|drop|get rid|clean|rewrite|replace|regenerate)\b"
)


def wiped_work(repo: Repo, session: Session, task: OpenTask) -> Iterator[tuple[str, Point]]:
    """`task` is as it was stored, so that its snapshot has the files as the person left them."""
    changed, head = session.turn["changed"], session.head_at_prompt
    paths = [path for path in changed if path in session.persons_files][:_MAX_FILES]
    if not paths or re.search(_ASKS_TO_DISCARD, session.turn["prompt"]):
        return
    trees = (head or repo.empty_tree(), task.own_tree or task.tree)
    blobs = [*read_blobs(repo, [f"{tree}:{path}" for path in paths for tree in trees])]
    present = {path: _lines(start_of_file(os.path.join(repo.root, path))) for path in changed}
    anywhere = {line for lines in present.values() for line in lines}
    for path, committed, theirs in zip(paths, blobs[::2], blobs[1::2], strict=True):
        if not theirs or b"\0" in theirs:
            continue
        before, left = _lines(decode(committed or b"")), _lines(decode(theirs))
        if not (lost := _lost(before, left, present[path], anywhere)):
            continue
        with suppress(OSError):  # the snapshot goes with its task, so the command needs a copy
            command = _command(repo, path, committed or b"", theirs)
            line = (
                f"This turn wiped earlier, uncommitted work in {quote(path, 120)}:"
                f" {count(len(lost), 'line')}, from {quote(lost[0], 60)}."
                f" Bring it back with: {command}"
            )
            yield path, Point(line=line, identity=digest(path, *lost), weight="note")


def _lines(text: str) -> list[str]:
    return [line.strip() for line in split_lines(text) if any(map(str.isalnum, line))]


def _lost(committed: list[str], theirs: list[str], now: list[str], anywhere: set[str]) -> list[str]:
    """The person's new lines, if none of them was kept, moved or reworded."""
    old = set(committed)
    added = [line for line in theirs if line not in old]
    if not added or not anywhere.isdisjoint(added):
        return []
    from difflib import get_close_matches

    new = [line for line in now if line not in old][: 10 * _MAX_COMPARED]
    replaced = old.difference(theirs)
    if not new or (replaced and replaced.issubset(now)):
        return added
    is_reworded = any(get_close_matches(line, new, 1, _ALIKE) for line in added[:_MAX_COMPARED])
    # One line that has given way to others is a placeholder or a note of what to do.
    return [] if is_reworded or len(added) == 1 else added


def _command(repo: Repo, path: str, committed: bytes, theirs: bytes) -> str:
    """For the root folder. It keeps what the agent has done to the file since."""

    def kept(content: bytes) -> str:
        replace_file(copy := keepsake_path(repo.common_dir, content), content)
        return os.path.relpath(copy, repo.root)

    file = f"./{path}" if path.startswith("-") else path
    if os.path.isfile(os.path.join(repo.root, path)):
        return shlex.join(["git", "merge-file", file, kept(committed), kept(theirs)])
    folder = os.path.dirname(file)
    is_there = os.path.isdir(os.path.join(repo.root, folder))
    making = "" if is_there else f"mkdir -p {shlex.quote(folder)} && "
    return making + shlex.join(["cp", kept(theirs), file])
