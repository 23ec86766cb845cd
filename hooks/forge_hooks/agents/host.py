"""The record that describes a host, and the means to read its payloads and its transcript."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from forge_analyzers.session.event import Answer, Entry, Event

Reply = dict[str, object]

# For hosts that take a missing program for a refusal. Windows PowerShell has no `||`.
NEVER_FAILING = "{command}; exit 0"

_MAX_TRANSCRIPT_BYTES = 8 * 1024 * 1024


class Payload(dict[str, object]):
    """A host's JSON object. It may hold anything, and what has the wrong type counts as absent."""

    def __init__(self, value: object) -> None:
        if isinstance(value, str) and value.startswith("{"):  # as some hosts send an object
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        super().__init__(value if isinstance(value, dict) else {})

    def text(self, *keys: str) -> str:
        """The first of the keys that holds a string."""
        return next((item for item in map(self.get, keys) if isinstance(item, str)), "")

    def part(self, *keys: str) -> "Payload":
        return Payload(next((self[key] for key in keys if key in self), None))

    def parts(self, key: str) -> "list[Payload]":
        return [*map(Payload, found)] if isinstance(found := self.get(key), list) else []


Reader = Callable[[Payload], Iterable[Entry]]


class Host(NamedTuple):
    """A program that runs a coding agent."""

    title: str
    settings: str  # the file that `forge install --agent` writes to
    parse: Callable[[Payload, list[str]], Event | None]  # None for an event of no interest
    reply: Callable[[Event, Answer], Reply]

    # Its name for each event that forge needs, with the tools to match. Empty if it takes a plugin.
    matchers: Mapping[str, str | None] = {}
    handler: Mapping[str, str | int] = {}  # its texts may hold {command} and {event}
    nests_handlers: bool = False  # in a list "hooks", beside the matcher
    defaults: Mapping[str, object] = {}  # what the file needs besides its hooks
    former_matchers: tuple[str, ...] = ()  # that an earlier release wrote

    # What it reads besides `settings`: files of its home folder before, and local ones after.
    home_variable: str = ""
    home_files: tuple[str, ...] = ()
    local_files: tuple[str, ...] = ()
    off_switch: tuple[str, bool] | None = None  # the key and value that turn every hook off
    plugin_switch: str = ""  # the key that turns on forge's plugin, where there is one
    needs_root: bool = False  # it looks for `settings` only in the folder where it is started
    if_never_ran: str = ""  # the likely remedy


def load_host(name: str) -> Host:
    """`name` is one of `HOSTS`."""
    host: Host = __import__(f"forge_hooks.agents.{name}", fromlist=["HOST"]).HOST
    return host


def number_after(text: str, label: str) -> int | None:
    """In the host's own lines, which come last. On Windows an exit code may be long or negative."""
    _, found, rest = text.rpartition(label)
    number = rest[:12].split("\n")[0].strip(" >\r")
    return int(number) if found and number.removeprefix("-").isdecimal() else None


def between(text: str, opening: str, closing: str) -> str:
    return text.partition(opening)[2].partition(closing)[0].strip()


def records_in(transcript: str, mark: str = "") -> Iterator[Payload]:
    """The JSON lines that hold `mark`, newest first, from the end of a host's transcript.

    No host documents that file, so whatever cannot be read there is taken as not said.
    """
    if not (os.path.isfile(transcript) and os.access(transcript, os.R_OK)):
        return
    with open(transcript, "rb") as file:
        file.seek(max(os.path.getsize(transcript) - _MAX_TRANSCRIPT_BYTES, 0))
        lines = file.read(_MAX_TRANSCRIPT_BYTES).split(b"\n")
    wanted = mark.encode(errors="replace")
    for line in reversed(lines):
        if wanted in line and (record := Payload(line.decode(errors="replace"))):
            yield record


def entries_in(records: Iterable[Payload], reader: Reader) -> Iterator[Entry]:
    """Newest first, as the records are."""
    for record in records:
        for who, text in reversed([*reader(record)]):
            if who == "edit" or text.strip():
                yield who, text
