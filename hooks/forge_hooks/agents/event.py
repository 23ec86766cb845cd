"""What happened in an agent's conversation, whichever host it runs in.

Most events need nothing, and must cost little more than starting Python. So this module and the
adapters import `typing` only for the type checker.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, Protocol

    Payload = dict[str, object]
    Kind = Literal["prompt", "edit", "shell", "stop"]

    class Host(Protocol):
        SETTINGS: str  # the file that `forge install --agent` merges into
        DEFAULTS: Payload  # what such a file needs besides its hooks

        def parse(self, payload: Payload, arguments: list[str]) -> Event | None:
            """None for an event that forge has nothing to do with."""

        def reply(self, event: Event, text: str) -> Payload:
            """Context for the model, or at a stop a note for the person. Never a decision."""

        def hooks(self, command: str) -> dict[str, Payload]:
            """By the host's name for an event, the entry that calls `command`."""


_MAX_SAVED_BYTES = 8 * 1024 * 1024


class Event:
    def __init__(self, name: str, session: str, folder: str, call: str = "") -> None:
        self.name, self.session, self.folder = name, session, folder
        self.call = call  # the tool call's id, where the host has one
        self.kind: Kind | None = None
        self.text = ""  # the prompt, a command's output, or the agent's last message
        self.command = ""
        self.exit_code: int | None = None
        self.interrupted = False
        self.edits: list[FileEdit] = []

    def prompt(self, text: str) -> Event:
        self.kind, self.text = "prompt", text
        return self

    def edit(self, *edits: FileEdit) -> Event:
        self.kind, self.edits = "edit", [edit for edit in edits if edit.path]
        return self

    def shell(
        self, command: str, output: str, exit_code: int | None, interrupted: bool = False
    ) -> Event:
        self.kind, self.command, self.text = "shell", command, output
        self.exit_code, self.interrupted = exit_code, interrupted
        return self

    def stop(self, last_message: str) -> Event:
        self.kind, self.text = "stop", last_message
        return self


class FileEdit:
    """`old` becomes `new`. With no `old`, `new` is the whole file."""

    def __init__(self, path: str, old: str = "", new: str = "") -> None:
        self.path, self.old, self.new = path, old, new

    def line_in(self, text: str) -> int | None:
        """The first line that differs. Some hosts ask only once the edit is made."""
        old, new = (side.replace("\r\n", "\n") for side in (self.old or text, self.new))
        start = text.find(old)
        if start < 0 and new:
            start = text.find(new)
        if start < 0 or old == new:
            return None
        pairs = zip(old.split("\n"), new.split("\n"), strict=False)
        alike = next((n for n, (one, other) in enumerate(pairs) if one != other), old.count("\n"))
        return text.count("\n", 0, start) + alike + 1


def text_in(value: object, *keys: str) -> str:
    """The first of the keys that holds a string. A payload may hold anything."""
    found = (value.get(key) for key in keys) if isinstance(value, dict) else ()
    return next((item for item in found if isinstance(item, str)), "")


def object_in(value: object) -> Payload:
    """Some hosts send an object as JSON inside a string."""
    if isinstance(value, str) and value.startswith("{"):
        import json

        try:
            value = json.loads(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}


def number_after(text: str, label: str) -> int | None:
    """In the host's own lines, which come last. On Windows an exit code may be long or negative."""
    _, found, rest = text.rpartition(label)
    number = rest[:12].split("\n")[0].strip(" >\r")
    return int(number) if found and number.removeprefix("-").isdecimal() else None


def saved_output(path: str) -> str:
    """Hosts put long output in a file, and only its start in the payload."""
    if not path:
        return ""
    from forge_analyzers.text import start_of_file

    return start_of_file(path, _MAX_SAVED_BYTES)


def never_failing(command: str) -> str:
    """For hosts that take a missing program for a refusal. Windows PowerShell has no `||`."""
    return f"{command}; exit 0"
