"""What happened in an agent's conversation, whichever host it runs in.

Most events need nothing, and must cost little more than starting Python. So this module and the
adapters import `typing` only for the type checker.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, Protocol

    from forge_hooks.agents.transcript import Reader

    Payload = dict[str, object]
    Kind = Literal["start", "prompt", "plan", "message", "edit", "shell", "job", "stop"]
    Occasion = Literal["new", "fork", "compacted", "compacting"]

    class Host(Protocol):
        SETTINGS: str  # the file that `forge install --agent` merges into
        DEFAULTS: Payload  # what such a file needs besides its hooks

        def parse(self, payload: Payload, arguments: list[str]) -> Event | None:
            """None for an event that forge has nothing to do with."""

        def reply(self, event: Event, text: str) -> Payload:
            """Context for the model, or at a stop a note for the person or one more turn."""

        def hooks(self, command: str) -> dict[str, Payload]:
            """By the host's name for an event, the entry that calls `command`."""


# In a hook's command, this lets forge give the agent one more turn at a stop.
TURN_FLAG = "--turn"
# How that turn begins. Some hosts send it back as a prompt.
TURN_LEAD = "Before this turn ends, these are open:"


class Event:
    def __init__(self, name: str, session: str, folder: str, call: str = "") -> None:
        self.name, self.session, self.folder = name, session, folder
        self.call = call  # the tool call's id, where the host has one
        self.subagent = ""  # its id, where `session` is that of the conversation that started it
        self.transcript = ""  # the path of the host's own record of the conversation
        self.records: list[Payload] = []  # its latest lines, from a host that keeps no such file
        self.reader: Reader | None = None  # for the lines of either
        self.kind: Kind | None = None
        self.occasion: Occasion = "new"
        self.text = ""  # the prompt, a plan, a command's output, or the agent's last message
        self.command = ""
        self.exit_code: int | None = None
        self.interrupted = False
        self.is_partial = False  # the host has dropped the end of the output
        self.job = ""  # the host's name for a command that it left running
        self.is_running = False
        self.log = ""  # the file that holds a command's whole output
        self.edits: list[FileEdit] = []
        self.is_continued = False  # a hook, forge's or another's, kept this turn going
        self.hooks_prompt = False  # in this host, what such a hook says arrives as a prompt
        self.may_turn = False  # the hook was installed with `TURN_FLAG`
        self.takes_turn = False  # what forge says is for the agent, which gets one more turn

    def start(self, occasion: Occasion) -> Event:
        self.kind, self.occasion = "start", occasion
        return self

    def prompt(self, text: str) -> Event:
        self.kind, self.text = "prompt", text
        return self

    def plan(self, text: str) -> Event:
        """One that the person has approved with a button, and so with no prompt."""
        self.kind, self.text = "plan", text
        return self

    def message(self, text: str) -> Event:
        self.kind, self.text = "message", text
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

    def running(self, job: str, command: str = "", output: str = "", log: str = "") -> Event:
        """The command is known only to the first event of a job."""
        self.kind, self.job, self.is_running = "job", job, True
        self.command, self.text, self.log = command, output, log
        return self

    def finished(self, job: str, output: str, exit_code: int | None) -> Event:
        self.kind, self.job, self.text, self.exit_code = "job", job, output, exit_code
        return self

    def stop(self, last_message: str, is_continued: bool) -> Event:
        self.kind, self.text, self.is_continued = "stop", last_message, is_continued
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


def list_in(value: object, key: str) -> list[object]:
    found = value.get(key) if isinstance(value, dict) else None
    return found if isinstance(found, list) else []


def between(text: str, opening: str, closing: str) -> str:
    return text.partition(opening)[2].partition(closing)[0].strip()


def never_failing(command: str) -> str:
    """For hosts that take a missing program for a refusal. Windows PowerShell has no `||`."""
    return f"{command}; exit 0"
