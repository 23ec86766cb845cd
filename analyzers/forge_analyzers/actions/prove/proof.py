"""What the experiments showed, and the copy of it that is kept for `review`."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from forge_analyzers.base.journal import plain
from forge_analyzers.base.state import replace_file, state_folder
from forge_analyzers.base.text import start_of_file

Outcome = Literal["passes", "fails", "cannot-load", "unknown"]
# "needed": without it the code does not load, or lacks a name, which says nothing of what it does.
State = Literal["unnoticed", "noticed", "needed", "unknown"]
Cause = Literal["change", "base", "flaky"]

_MAX_BYTES = 16 * 1024 * 1024


class ChangedTest(NamedTuple):
    path: str
    name: str
    before: Outcome = "unknown"  # with the base's source
    after: Outcome = "unknown"
    loosened: bool = False  # it passes on both sides, and its old text fails on the change


class Part(NamedTuple):
    path: str
    start: int  # on the new side; a deletion has the line before it
    end: int
    symbol: str | None
    quote: Sequence[str]  # its most telling line, or both sides of its only one, after + or -
    minor: bool  # text, data or markup, as against logic
    state: State = "unknown"
    missed_by: Sequence[str] | None = None
    reason: str | None = None  # why the state is unknown


class BlamedFailure(NamedTuple):
    path: str | None  # None for a command of which only the exit code is known
    name: str  # the path again, for a file that does not load
    cause: Cause
    error: str
    parts: Sequence[Part] = ()


class Proof(NamedTuple):
    tests: Sequence[ChangedTest] = ()
    parts: Sequence[Part] = ()  # the weightiest first
    failures: Sequence[BlamedFailure] = ()
    reason: str | None = None  # why nothing is said of any part
    stopped: Literal["time", "interrupt"] | None = None
    notes: Sequence[str] = ()
    runs: int = 0
    seconds: float = 0

    def parts_that_are(self, state: State) -> list[Part]:
        return [part for part in self.parts if part.state == state]


def save_proof(git_dir: str, tree: str, proof: Proof) -> None:
    with suppress(OSError):  # the result stands, and only `review` goes without it
        replace_file(_file(git_dir), json.dumps({"tree": tree, "proof": plain(proof)}).encode())


def saved_proof(git_dir: str, is_present: Callable[[str], bool]) -> Proof | None:
    """The last one, if `is_present` says that its tree is the one in question."""
    try:
        saved = json.loads(start_of_file(_file(git_dir), _MAX_BYTES))
        if not is_present(saved["tree"]):
            return None
        found = saved["proof"]
        found["tests"] = [ChangedTest(**test) for test in found["tests"]]
        for holder in (found, *found["failures"]):
            holder["parts"] = [Part(**part) for part in holder["parts"]]
        found["failures"] = [BlamedFailure(**failure) for failure in found["failures"]]
        return Proof(**found)
    except (ValueError, KeyError, TypeError):  # there is none, or it is another release's
        return None


def _file(git_dir: str) -> str:
    return os.path.join(state_folder(git_dir), "proof.json")
