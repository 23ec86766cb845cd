"""From a commit message to the task that it states."""

import os
import re

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.text import decode
from forge_analyzers.git.repo import Repo, read_settings
from forge_analyzers.task.task import MAX_TASK_CHARACTERS

_SCISSORS = " ------------------------ >8 ------------------------"
_AUTOMATIC_COMMENT_MARKS = "#;@!$%^&|:"
_GENERATED_SUBJECTS = (
    *("fixup! ", "squash! ", "amend! ", "Merge pull request #", "Merge commit "),
    *(f"Merge {what} '" for what in ("branch", "branches", "remote-tracking branch", "tag")),
)
# A key of one word, as in "Note: also renames x", is more often prose than bookkeeping.
_TRAILER = re.compile(r"(?!breaking-)(?:\w+(?:-\w+)+|cc|link|refs?): ", re.IGNORECASE)
_FOOTERS = ("(cherry picked from commit ", "🤖 Generated with ")


def read_message(repo: Repo, path: str) -> str:
    """The message that git will record, from the file that it gives to commit-msg."""
    try:
        with open(path, "rb") as file:
            # `commit -v` appends a diff of any size; a message that fills this is over the limit.
            lines = decode(file.read(4 * MAX_TASK_CHARACTERS + 4)).split("\n")
    except OSError as error:
        message = f"cannot read the commit message {path} ({error.strerror}); check the path"
        raise ForgeError("bad-input", message) from error
    cut = next((at for at, line in enumerate(lines) if _is_scissors(line)), len(lines))
    mark = _comment_mark(repo, lines[: cut + 1])
    return "\n".join(line for line in lines[:cut] if not (mark and line.startswith(mark))).strip()


def is_generated(message: str) -> bool:
    """Whether git wrote the subject, so that it states no task."""
    return message.startswith(_GENERATED_SUBJECTS)


def without_trailers(message: str) -> str:
    body, _, last = message.strip().rpartition("\n\n")
    if not body:
        return last
    kept, in_trailer = [*body.split("\n"), ""], False
    for line in last.split("\n"):
        in_trailer = bool(_TRAILER.match(line)) or (in_trailer and line[:1].isspace())
        if not in_trailer:
            kept.append(line)
    return "\n".join(line for line in kept if not line.startswith(_FOOTERS)).strip()


def _is_scissors(line: str) -> bool:
    return line.endswith(_SCISSORS) and " " not in line.removesuffix(_SCISSORS)


def _comment_mark(repo: Repo, lines: list[str]) -> str | None:
    """What starts the lines that git will drop; None if it keeps them, as with `-m '#12 x'`."""
    mark, cleanup = "#", "default"
    for setting in read_settings(repo, r"^(core\.comment(char|string)|commit\.cleanup)$"):
        if setting.key == "commit.cleanup":
            cleanup = setting.value
        else:
            mark = setting.value
    if mark == "auto":
        last = next((line for line in reversed(lines) if line), "#")
        mark = last[0] if last[0] in _AUTOMATIC_COMMENT_MARKS else "#"
    # Git's own list of files would make every file look asked for, even where it is kept.
    lists_files = any(line.startswith(mark + "\t") for line in lines)
    edited = os.environ.get("GIT_EDITOR") != ":"
    return mark if lists_files or cleanup == "strip" or (cleanup == "default" and edited) else None
