"""The sorts of file that get into a change without being a part of it."""

import re
from typing import NamedTuple

from forge_analyzers.base.names import stem_of
from forge_analyzers.task.wishes import Wish

_MAX_NAME = 255


class Sort(NamedTuple):
    rule: str
    message: str
    next_step: str
    wish: Wish | None  # a task that has it asks for such a file


SCRIPT = Sort(
    "scratch-file",
    "left-over throwaway script",
    "delete, or turn what is checked into a test beside the others",
    Wish.SCRIPT,
)
COPY = Sort(
    "scratch-file", "left-over backup copy", "delete; git keeps the old version", Wish.BACKUP
)
LOG = Sort("scratch-file", "left-over log", "delete, or add to .gitignore", Wish.LOG_FILE)
NOTE = Sort(
    "scratch-file",
    "left-over summary note",
    "delete, and put what matters in the commit message",
    Wish.NOTE,
)
# These may be a person's own, so no step says to delete them.
LOCAL = Sort(
    "stray-file",
    "local settings or state",
    "leave it out of the commit, and have .gitignore name it",
    Wish.AGENT_SETTINGS,
)
AGENT_SETUP = Sort(
    "stray-file",
    "an agent's set-up beside other work",
    "give it a commit of its own",
    Wish.AGENT_SETTINGS,
)
UNNAMED = Sort(
    "stray-file",
    "a new file that this work does not use",
    "leave it out of the commit, or add what uses it",
    None,
)


class Leftover(NamedTuple):
    sort: Sort
    reason: str


def name_words(path: str) -> str:
    """`fixNotes.v2.md` gives `fix_notes_v2`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-. ]", "_", stem_of(path)[-_MAX_NAME:]).lower()


def ending_of(path: str) -> str:
    """In lower case, without the dot."""
    name = path.rpartition("/")[2]
    return name[len(stem_of(path)) + 1 :].lower()
