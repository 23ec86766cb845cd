"""A worktree's journal: one JSON record a line, appended under a lock and read without one."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from typing import Any

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.state import locked, make_folder, replace_file, state_folder, unwritable

SCHEMA = 1
MAX_BYTES = 4 * 1024 * 1024
TERMINAL = "terminal"  # the session of the person, as against an agent's conversation
LAPSE_HOURS = {"person": 72, "prompt": 24}  # for a task that nothing is added to, by its origin

_LOCK_SECONDS = 20
Record = dict[str, Any]


class Journal:
    def __init__(self, git_dir: str) -> None:
        self.git_dir = git_dir
        self.folder = state_folder(git_dir)
        self.path = os.path.join(self.folder, "journal.jsonl")
        # The ids of the failed runs of which the gate has found that no failure stands.
        self.settled_path = os.path.join(self.folder, "settled")
        self._content: bytes | None = None

    def read(self, kind: str | None = None, session: str | None = None) -> Iterator[Record]:
        """Newest first. A line that a kill or a full disk cut short is passed over."""
        # Looking for these first spares parsing most lines.
        marks = [json.dumps(value).encode() for value in (kind, session) if value is not None]
        for line in self._lines():
            record = self._parse(line) if all(mark in line for mark in marks) else None
            if record and kind in (None, record["kind"]) and session in (None, record["session"]):
                yield record

    def session(self, chosen: str | None = None) -> str:
        """The chosen session, or else the one most lately active."""
        newest = next(self.read(), None)  # also refuses a journal from a newer forge
        return chosen or (newest["session"] if newest else TERMINAL)

    def append(self, kind: str, session: str, fields: Mapping[str, object]) -> Record:
        try:
            make_folder(self.folder)
            with locked(self.path + ".lock", _LOCK_SECONDS):
                self._content = None
                return self._append(kind, session, fields)
        except TimeoutError as error:
            message = f"another forge has held {self.path} for {_LOCK_SECONDS} s"
            raise ForgeError("journal-busy", message, "try again") from error
        except OSError as error:
            raise unwritable(self.git_dir, error.strerror) from error
        finally:
            self._content = None

    def _append(self, kind: str, session: str, fields: Mapping[str, object]) -> Record:
        newest = next(self.read(), {"seq": 0})
        envelope = {"schema": SCHEMA, "kind": kind, "session": session}
        record = {**envelope, **fields, "seq": newest["seq"] + 1, "at": round(time.time(), 3)}
        line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
        content = self._content or b""
        if len(content) + len(line) > MAX_BYTES:
            replace_file(self.path, self._newest_half() + line)
        else:
            with open(self.path, "ab") as file:
                file.write(line if content[-1:] in (b"", b"\n") else b"\n" + line)
        return record

    def _newest_half(self) -> bytes:
        """Each kind has its own room, so that a flood of runs never pushes out a task."""
        room = {"run": MAX_BYTES // 4, "task": MAX_BYTES // 8}
        kept, seen, older_runs = [], set(), []
        for line in self._lines():
            if (record := self._parse(line)) is None:
                continue
            # A record with the id of an earlier one replaces it.
            identity = (record["kind"], record.get("id", record["seq"]))
            left = room.get(record["kind"], MAX_BYTES // 16)
            if identity not in seen and left > 0:
                room[record["kind"]] = left - len(line)
                kept.append(line + b"\n")
            elif identity not in seen and record["kind"] == "run":
                older_runs.append((record, line + b"\n"))
            seen.add(identity)
        kept += self._standing(older_runs[::-1])
        return b"".join(sorted(kept, key=lambda line: json.loads(line)["seq"]))

    def _standing(self, runs: list[tuple[Record, bytes]]) -> Iterator[bytes]:
        """Of runs, oldest first: the first of each unsettled failure, and a pass that followed."""
        from forge_analyzers.base.text import start_of_file

        settled, room = set(start_of_file(self.settled_path).split()), MAX_BYTES // 8
        failures: dict[str, str | None] = {}  # the run's id, by signature
        for run, line in runs:
            signature, retests = run.get("signature"), run.get("retests", ())
            is_first = signature and signature not in failures and run.get("id") not in settled
            mended = [s for s, id in failures.items() if id in retests and not signature]
            if (is_first or mended) and (room := room - len(line)) > 0:
                failures = {s: id for s, id in failures.items() if s not in mended}
                failures |= {signature: run.get("id")} if signature else {}
                yield line

    def _lines(self) -> Iterator[bytes]:
        if self._content is None:
            try:
                with open(self.path, "rb") as file:
                    self._content = file.read()
            except (FileNotFoundError, NotADirectoryError):
                self._content = b""
            except PermissionError as error:
                message = f"{self.folder} is another user's, and only its owner may read it"
                raise ForgeError("io", message, "run forge as that user, or `chown` it") from error
        content = self._content
        end = len(content)
        while end > 0:
            start = content.rfind(b"\n", 0, end)
            yield content[start + 1 : end]
            end = start

    def _parse(self, line: bytes) -> Record | None:
        try:
            record: Record = json.loads(line)
            if record["schema"] > SCHEMA:
                message = f"{self.path} is from a newer forge, and is left as it is"
                raise ForgeError("newer-journal", message, "upgrade forge")
            whole = isinstance(record["seq"], int) and {"kind", "session", "at"} <= record.keys()
        except (ValueError, TypeError, KeyError, RecursionError):
            return None
        return record if whole else None


def lineage(session: str) -> list[str]:
    """Whose tasks a session works on. A subagent's session is `CONVERSATION/AGENT`."""
    return [*dict.fromkeys((session, session.partition("/")[0], TERMINAL))]


def new_id() -> str:
    return os.urandom(4).hex()


def fields(record: tuple[object, ...]) -> dict[str, object]:
    """A named tuple's fields as JSON values, apart from those in its `internal_fields`.

    Those hold what another field already says, in the form that forge's own code needs.
    """
    internal_fields = getattr(record, "internal_fields", ())
    values = record._asdict()  # type: ignore[attr-defined]
    return {name: plain(value) for name, value in values.items() if name not in internal_fields}


def plain(value: object) -> object:
    """A named tuple becomes an object, where `json` alone would make it a list."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return fields(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value
