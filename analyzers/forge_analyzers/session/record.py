"""The record of one conversation, which its hooks keep in the cache for each other.

A hook holds the record's lock while it runs, so the hooks of one conversation take turns. The
record is replaced whole, so anyone may read it without the lock.
"""

import json
import os
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Literal, TypedDict

from forge_analyzers.base.state import cache_folder, locked, make_folder, replace_file

_FOLDER = "sessions"  # a record of another shape needs another name here
_KEPT_SECONDS = 2 * 24 * 3600
_LOCK_SECONDS = 15
_MAX_TURNS = 50
_MAX_COMMANDS = 100
_MAX_SAID = 2000


class Files(TypedDict):
    """The state of a working tree, at a prompt or a stop."""

    root: str
    head: str | None
    uncommitted: dict[str, str]  # each path, with a stamp that any write to it changes


class Turn(TypedDict):
    """From a prompt to the last stop before the next one. Paths are from the root."""

    prompt: str  # the person's words, redacted
    at: float
    announced: list[str]  # the files that the agent's edit tools named
    changed: list[str]  # the files that changed meanwhile, whoever wrote them
    stopped: bool
    sent_back: bool


class Job(TypedDict):
    """A check that was still running when its tool call returned."""

    command: str
    folder: str
    root: str
    tree: str | None  # the files that it started on
    log: str  # the host's own file of its output
    output: str  # so far, where the host gives it in pieces
    started: float


class SeenCommand(TypedDict):
    """A shell command that may have checked something, whether or not it was recorded as a run."""

    at: float
    sorts: list[str]  # from `sorts_of_check`
    failed: bool  # surely, and in a check of its one sort


class Focus(TypedDict):
    """What a task points at."""

    task: str  # changes with the task's text
    words: list[str]  # its telling names and words, in lower case
    files: list[str]  # the source files that have them
    sets_limits: bool  # such as "only touch a.py"


class Point(TypedDict):
    """One thing to say at a stop."""

    line: str
    identity: str | None  # the same for as long as it is not news; None if it always is
    # "open" sends the agent back, a "note" goes along then, and a "guess" is for the person only.
    weight: Literal["open", "note", "guess"]


class Judgement(TypedDict):
    """What a stop found, apart from the claims of its message."""

    state: str  # of the files and the runs
    task: str
    worked: bool  # whether the task has changed any file
    points: list[Point]


class Session:
    """Each public attribute is stored."""

    def __init__(self, common_dir: str, id: str) -> None:
        self.id = id
        self.parent = ""  # of a subagent that has an id of its own
        self.turns: list[Turn] = []  # oldest first
        self.files: Files | None = None  # at the latest prompt or stop
        # When each file, by its full path, was last named by an edit tool, changed during a turn,
        # and changed between two turns.
        self.announced: dict[str, float] = {}
        self.written: dict[str, float] = {}
        self.between_turns: dict[str, float] = {}
        self.persons_files: list[str] = []  # those with their uncommitted work, at the last prompt
        self.head_at_prompt: str | None = None
        self.message = ""  # the agent's closing words, redacted, which the next prompt may answer
        self.task_at_stop = 0  # the number of its record, where a stop hook may prompt next
        self.needs_introduction = False
        self.focus: Focus | None = None
        self.judgement: Judgement | None = None
        self.launched: float | None = None  # when the latest shell command began
        self.commands: list[SeenCommand] = []  # the latest, oldest first
        self.jobs: dict[str, Job] = {}
        self.log_sizes: dict[str, int] = {}  # how much of each has been read as a run
        self.said: list[str] = []  # digests, for `first_time`
        self._path = _path_of(common_dir, id)
        with suppress(OSError, ValueError, TypeError), open(self._path, "rb") as file:
            vars(self).update(json.load(file))
        self._stored = self._content()

    @property
    def turn(self) -> Turn:
        """The one under way. It has no prompt if forge was installed in the middle of it."""
        return self.turns[-1] if self.turns else self.begin_turn("")

    def begin_turn(self, prompt: str) -> Turn:
        turn = Turn(
            prompt=prompt, at=time.time(), announced=[], changed=[], stopped=False, sent_back=False
        )
        self.turns = [*self.turns, turn][-_MAX_TURNS:]
        return turn

    def note_command(self, sorts: set[str], failed: bool) -> None:
        command = SeenCommand(at=time.time(), sorts=sorted(sorts), failed=failed)
        self.commands = [*self.commands, command][-_MAX_COMMANDS:]

    def has_said(self, *parts: str) -> bool:
        return digest(*parts) in self.said

    def first_time(self, *parts: str) -> bool:
        """True once for these parts."""
        if self.has_said(*parts):
            return False
        self.said = [*self.said, digest(*parts)][-_MAX_SAID:]
        return True

    def save(self) -> bool:
        """False where nothing can be written. A hook then repeats itself, and goes on working."""
        if (content := self._content()) != self._stored:
            try:
                replace_file(self._path, content)
            except OSError:
                return False
            self._stored = content
        return True

    def _content(self) -> bytes:
        return json.dumps({k: v for k, v in vars(self).items() if not k.startswith("_")}).encode()


@contextmanager
def open_session(common_dir: str, id: str) -> Iterator[Session]:
    """The record, locked. It is saved at the end, even after an error."""
    lock = _path_of(common_dir, id) + ".lock"
    with ExitStack() as stack:
        with suppress(OSError):  # the store is read-only, or another hook hangs
            make_folder(os.path.dirname(lock))
            stack.enter_context(locked(lock, _LOCK_SECONDS))
        session = Session(common_dir, id)
        stack.callback(session.save)
        yield session


def other_sessions(common_dir: str, id: str, active_since: float) -> Iterator[Session]:
    for entry in _entries(common_dir):
        with suppress(OSError, ValueError, KeyError):
            is_other = entry.name.endswith(".json") and entry.path != _path_of(common_dir, id)
            if is_other and entry.stat().st_mtime >= active_since - 1:
                with open(entry.path, "rb") as file:
                    yield Session(common_dir, json.load(file)["id"])


def keepsake_path(common_dir: str, content: bytes) -> str:
    """For a copy that is kept as long as the records are."""
    return os.path.join(cache_folder(common_dir), _FOLDER, digest(content.hex()))


def forget_old_sessions(common_dir: str) -> None:
    for entry in _entries(common_dir):
        with suppress(OSError):
            is_old = entry.stat().st_mtime < time.time() - _KEPT_SECONDS
            if is_old and not entry.name.endswith(".lock"):
                os.remove(entry.path)
                os.remove(f"{entry.path}.lock")


def _entries(common_dir: str) -> list[os.DirEntry[str]]:
    try:
        return [*os.scandir(os.path.join(cache_folder(common_dir), _FOLDER))]
    except OSError:
        return []


def note_now(times: dict[str, float], root: str, paths: Iterable[str]) -> None:
    times.update(dict.fromkeys((os.path.join(root, path) for path in paths), time.time()))


def stamp_of(root: str, path: str) -> str:
    try:
        status = os.lstat(os.path.join(root, path))
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def digest(*parts: str) -> str:
    """Importing hashlib would be a tenth of a hook's time."""
    key = "\0".join(parts).encode(errors="replace")
    return f"{zlib.crc32(key):08x}{zlib.adler32(key):08x}"


def note_run(common_dir: str, hook: str) -> None:
    """For `forge doctor`, which tells when each hook last ran."""
    with suppress(OSError):
        replace_file(os.path.join(cache_folder(common_dir), "ran", hook), b"")


def last_run(common_dir: str, hook: str) -> float | None:
    path = os.path.join(cache_folder(common_dir), "ran", hook)
    return os.path.getmtime(path) if os.path.exists(path) else None


def _path_of(common_dir: str, id: str) -> str:
    return os.path.join(cache_folder(common_dir), _FOLDER, f"{digest(id)}.json")
