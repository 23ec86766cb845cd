"""What was said in a conversation, from the end of its host's own record: one JSON object a line.

No host documents that record. Whatever cannot be read there is taken as not said.
"""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Literal

    from forge_hooks.agents.event import Event, Payload

    Entry = tuple[Literal["person", "agent", "edit", "conversation"], str]
    Reader = Callable[[Payload], Iterable[Entry]]

_MAX_BYTES = 8 * 1024 * 1024


def records_with(path: str, mark: str = "") -> Iterator[Payload]:
    """Newest first. Only the lines that hold `mark` are parsed."""
    if not os.path.isfile(path):
        return
    try:
        with open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - _MAX_BYTES, 0))
            lines = file.read(_MAX_BYTES).split(b"\n")
    except OSError:
        return
    wanted = mark.encode(errors="replace")
    for line in reversed(lines):
        try:
            record = json.loads(line) if wanted in line else None
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict):
            yield record


def last_message(event: Event) -> str:
    return next((text for who, text in _entries(event) if who == "agent"), "")


def said_before_editing(event: Event) -> list[str]:
    """Since the last prompt. What follows the edits tells what was done, extras and all."""
    turn: list[Entry] = []
    for entry in _entries(event):
        if entry[0] == "person":
            break
        turn += [entry] if entry[0] in ("agent", "edit") else []
    turn.reverse()
    # Edits through the shell leave no mark, so at a stop only the opening words are surely earlier.
    unmarked = len(turn) if event.kind == "edit" else min(len(turn) - 1, 1)
    first_edit = next((n for n, (who, _) in enumerate(turn) if who == "edit"), unmarked)
    return [*dict.fromkeys(text for _, text in turn[:first_edit])]


def forked_from(event: Event) -> str:
    """The conversation of which this one began as a copy."""
    ids = (text for who, text in _entries(event) if who == "conversation")
    return next((session for session in ids if session != event.session), "")


def _entries(event: Event) -> Iterator[Entry]:
    """Newest first."""
    for record in event.records[::-1] or records_with(event.transcript):
        entries = [*event.reader(record)] if event.reader else []
        yield from (entry for entry in reversed(entries) if entry[0] == "edit" or entry[1].strip())
