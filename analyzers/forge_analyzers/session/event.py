"""What happened in an agent's conversation, whichever host it runs in, and forge's answer."""

import os
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import Literal, NamedTuple, Self

Kind = Literal["start", "prompt", "plan", "message", "edit", "launch", "shell", "job", "stop"]
Occasion = Literal["new", "resumed", "forked", "compacted", "compacting"]
# From the host's own record: somebody's words, an edit, or the name of another tool that was used.
Entry = tuple[Literal["person", "agent", "edit", "tool"], str]

# How forge begins when it sends an agent back. Some hosts return those words as a prompt.
SEND_BACK_LEAD = "Before this turn ends, these are open:"


class Answer(NamedTuple):
    text: str  # for the model; at a stop for the person, unless the agent is sent back
    sends_back: bool = False


class FileEdit(NamedTuple):
    """`old` becomes `new`. With no `old`, `new` is the whole file."""

    path: str
    old: str = ""
    new: str = ""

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


class Event:
    """An adapter fills in what all kinds have, and then calls the method named for the kind."""

    kind: Kind

    def __init__(self, name: str, session: str, folder: str, call: str = "") -> None:
        self.name, self.session, self.folder = name, session, folder
        self.call = call  # the tool call's id, where the host has one
        self.subagent = ""  # its id, where `session` is that of the conversation that started it
        self.transcript: Callable[[], Iterable[Entry]] = tuple  # newest first
        self.occasion: Occasion = "new"
        self.text = ""  # the prompt, a plan, a command's output, or the agent's last message
        self.edits: list[FileEdit] = []
        self.command = ""
        self.is_powershell = os.name == "nt"  # the command's grammar
        self.exit_code: int | None = None
        self.interrupted = False
        self.is_partial = False  # the host has dropped the end of the output
        self.log = ""  # the host's file of a command's whole output
        self.job = ""  # the host's name for a command that it left running
        self.is_running = False
        self.is_continued = False  # a hook, forge's or another's, kept this turn going
        self.hooks_prompt = False  # in this host, what such a hook says arrives as a prompt
        self.forked_from: Callable[[], str] = str  # the conversation of which this began as a copy

    def start(self, occasion: Occasion) -> Self:
        self.kind, self.occasion = "start", occasion
        return self

    def words(self, kind: Literal["prompt", "plan", "message"], text: str) -> Self:
        """A "plan" was approved with a button. A "message" is the agent's, ahead of its stop."""
        self.kind, self.text = kind, text
        return self

    def edit(self, *edits: FileEdit) -> Self:
        self.kind, self.edits = "edit", [edit for edit in edits if edit.path]
        return self

    def launch(self) -> Self:
        """A shell command is about to start."""
        self.kind = "launch"
        return self

    def shell(
        self, command: str, output: str, exit_code: int | None, interrupted: bool = False
    ) -> Self:
        self.kind, self.command, self.text = "shell", command, output
        self.exit_code, self.interrupted = exit_code, interrupted
        return self

    def running(self, job: str, command: str = "", output: str = "", log: str = "") -> Self:
        """The command is known only to the first event of a job."""
        self.kind, self.job, self.is_running = "job", job, True
        self.command, self.text, self.log = command, output, log
        return self

    def finished(self, job: str, output: str, exit_code: int | None) -> Self:
        self.kind, self.job, self.text, self.exit_code = "job", job, output, exit_code
        return self

    def stop(self, last_message: str, is_continued: bool) -> Self:
        self.kind, self.text, self.is_continued = "stop", last_message, is_continued
        return self

    def last_message(self) -> str:
        return next((text for who, text in self.transcript() if who == "agent"), "")

    def since_prompt(self) -> list[Entry]:
        return [*takewhile(lambda entry: entry[0] != "person", self.transcript())][::-1]

    def said_before_editing(self) -> list[str]:
        """Since the last prompt. What follows the edits tells what was done, extras and all."""
        turn = [entry for entry in self.since_prompt() if entry[0] != "tool"]
        # Edits through the shell leave no mark, so at a stop only the first words surely precede.
        unmarked = len(turn) if self.kind == "edit" else min(len(turn) - 1, 1)
        first_edit = next((n for n, (who, _) in enumerate(turn) if who == "edit"), unmarked)
        return [text for _, text in turn[:first_edit]]
