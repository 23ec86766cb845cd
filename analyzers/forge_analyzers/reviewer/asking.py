"""Putting the question to a reviewer, and what its answers amount to."""

import hashlib
import json
import os
import re
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.redaction import redact, redacted
from forge_analyzers.base.state import cache_folder, replace_file
from forge_analyzers.base.text import clip, count, decode, start_of_file
from forge_analyzers.evidence.process import Process, interruptions
from forge_analyzers.git.repo import Repo, outside_environment
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit, Opinion, Remark, ReviewerState
from forge_analyzers.reviewer.answer import ReviewerAnswer, read_answer
from forge_analyzers.reviewer.programs import INSIDE_A_REVIEWER, Reviewer
from forge_analyzers.reviewer.question import (
    INSTRUCTION,
    PART_CHARACTERS,
    Closing,
    QuestionPart,
    question,
)
from forge_analyzers.task.task import Task

MAX_PARTS = 8

_SIDE_BY_SIDE = 4
_MAX_OUTPUT_BYTES = 4 * 1024 * 1024
_KEPT_ANSWERS = 200
_RATE_LIMIT = r"(?i)\b429\b|rate.?limit|usage limit|quota"
_LOGGED_OUT = r"(?i)\b40[13]\b|log(?:ged)?.?in\b|credential|authenticat|auth method|api.?key"
_TOO_SLOW = "was stopped by {}; try again, or name a quicker model"


class _NoAnswer(Exception):
    """Its message follows the reviewer's name, and ends with the remedy."""


class Consultation(NamedTuple):
    reviewer: Reviewer
    seconds: float  # for all parts of the question
    progress: Callable[[str], None] | None  # takes a line to show, and "" at the end
    closing: Closing = Closing()


def consult(
    repo: Repo | None, how: Consultation, task: Task, parsed: ParsedChange, facts: Sequence[Hit]
) -> Opinion:
    parts = question(task, parsed, facts, how.closing)
    replies = _replies(repo, how, parts[:MAX_PARTS])
    limit = f"{MAX_PARTS} parts of {PART_CHARACTERS:,} characters"
    replies += [f"read only the limit of {limit}; judge a smaller range"] * len(parts[MAX_PARTS:])
    pairs = [*zip(parts, replies, strict=True)]
    answers = [(part, reply) for part, reply in pairs if isinstance(reply, ReviewerAnswer)]
    name = how.reviewer.name
    reason = next((f"{name} {reply}" for reply in replies if isinstance(reply, str)), None)
    if not answers:
        return Opinion(ReviewerState(name, "failed", reason))
    beyond = [span for part, answer in answers for span in answer.beyond if span.path in part.paths]
    if reason:
        unread = {path for part, reply in pairs if isinstance(reply, str) for path in part.paths}
        reason = f"{count(len(unread), 'file')} went unread: {reason}"
        return Opinion(ReviewerState(name, "partial", reason), beyond, unread=unread)
    undone = _in_every_part([answer.undone for _, answer in answers])
    untrue = _in_every_part([answer.untrue for _, answer in answers])
    return Opinion(ReviewerState(name, "answered", None), beyond, undone, untrue)


def _in_every_part(remarks: list[tuple[Remark, ...]]) -> list[Remark]:
    """What one part lacks may be in another. Two quotes of one sentence may differ in length."""

    def is_among(remark: Remark, others: tuple[Remark, ...]) -> bool:
        return any(remark.about in other.about or other.about in remark.about for other in others)

    return [each for each in remarks[0] if all(is_among(each, others) for others in remarks[1:])]


def _replies(
    repo: Repo | None, how: Consultation, parts: list[QuestionPart]
) -> list[ReviewerAnswer | str]:
    """For each part its answer, or else what went wrong and the remedy."""
    inherited = outside_environment(repo) if repo else os.environ
    env = {name: value for name, value in inherited.items() if not name.startswith("FORGE_")}
    env |= {**how.reviewer.env, INSIDE_A_REVIEWER: "1"}
    deadline, show = time.monotonic() + how.seconds, how.progress or (lambda _line: None)

    def reply(part: QuestionPart) -> ReviewerAnswer | str:
        key = hashlib.sha256(ascii((how.reviewer.argv, part.text)).encode()).hexdigest()
        kept = os.path.join(cache_folder(repo.common_dir), "answers", key) if repo else ""
        if known := read_answer(start_of_file(kept)):
            return known
        found = _ask(how.reviewer, part.text, env, deadline, interrupted)
        if kept and isinstance(found, ReviewerAnswer):
            _keep(kept, found)
        return found

    with interruptions() as interrupted, ThreadPoolExecutor(_SIDE_BY_SIDE) as pool:
        asked = [pool.submit(reply, part) for part in parts]
        show(f"asking {how.reviewer.name}")
        for done, _ in enumerate(as_completed(asked), 1):
            show(f"asking {how.reviewer.name}: {done} of {count(len(parts), 'part')} read")
        show("")
    if interrupted.is_set():
        raise KeyboardInterrupt
    return [future.result() for future in asked]


def _ask(
    reviewer: Reviewer, text: str, env: dict[str, str], deadline: float, stop: threading.Event
) -> ReviewerAnswer | str:
    if refusal := reviewer.refusal():
        return f"{refusal.reason}; {refusal.remedy}"
    if not (program := reviewer.program()):
        return "is not installed, or not on PATH; install it, or name another with --reviewer"
    run, argv = partial(_run, reviewer, env, deadline, stop), [program, *reviewer.argv[1:]]
    try:
        if reviewer.has_named_servers:
            argv += _servers_off(run([program, "mcp", "list", "--json"], ""))
        output = run(argv, text)
    except _NoAnswer as failure:
        return str(failure)
    # A program that echoes the question would answer with whatever the diff holds.
    answer = None if INSTRUCTION in output else read_answer(output)
    if answer is None:
        said = clip(redact(output), 80) or "nothing"
        return f"gave no answer in the JSON asked for (it said: {said}); try again"
    harmless: ReviewerAnswer = redacted(answer)
    return harmless


def _servers_off(listing: str) -> list[str]:
    try:
        return [f"--disable-mcp-server={name}" for name in json.loads(listing)["mcpServers"]]
    except (ValueError, KeyError, TypeError) as error:
        raise _NoAnswer("did not list its MCP servers, which must be off; update it") from error


def _run(
    reviewer: Reviewer,
    env: dict[str, str],
    deadline: float,
    stop: threading.Event,
    argv: list[str],
    text: str,
) -> str:
    """What the program prints for `text`, in a folder of its own."""
    seconds = deadline - time.monotonic()
    if seconds <= 0 or stop.is_set():
        raise _NoAnswer(_TOO_SLOW.format("the timeout"))
    printed = {1: bytearray(), 2: bytearray()}
    with (
        tempfile.TemporaryDirectory(prefix="forge-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as stdin,
    ):
        for name, content in reviewer.files.items():
            replace_file(os.path.join(folder, name), content.encode())
        stdin.write(text.encode(errors="replace"))
        stdin.seek(0)
        try:
            process = Process(
                *(argv, folder, env | {"PWD": folder}, stop, seconds, _MAX_OUTPUT_BYTES),
                echo=lambda stream, chunk: printed[stream].extend(chunk),
                stdin=stdin,
            )
        except ForgeError as error:
            raise _NoAnswer(f"did not start: {error}") from error
        exit_code = process.wait()
    output, errors = (decode(bytes(stream)) for stream in printed.values())
    if process.stopped:
        raise _NoAnswer(_TOO_SLOW.format(process.stopped))
    if exit_code:
        raise _NoAnswer(_failure(reviewer, exit_code, output, errors.replace(text.strip(), "")))
    return output


def _failure(reviewer: Reviewer, exit_code: int, output: str, errors: str) -> str:
    said = _error_in(output) or _error_in(errors) or f"{output[-2000:]}\n{errors[-2000:]}".strip()
    if re.search(_RATE_LIMIT, said):
        return "has reached a rate limit; try again later"
    if re.search(_LOGGED_OUT, said):
        return f"is not logged in; {reviewer.log_in}"
    last = clip(redact(said).rpartition("\n")[2], 160) or "no message"
    return f"exited {exit_code} ({last}); check that it works by itself"


def _error_in(printed: str) -> str | None:
    """The message of a closing JSON object, whose other fields may hold any word or number."""
    with suppress(ValueError, RecursionError):
        match json.loads(printed[printed.rfind("\n{") + 1 :]):
            case {"is_error": True, "result": str(message)}:  # Claude Code
                return " ".join(message.split())
            case {"error": {"message": str(message), "code": code}}:  # Gemini CLI
                return " ".join([f"{code}:", *message.split()])
    return None


def _keep(path: str, answer: ReviewerAnswer) -> None:
    with suppress(OSError):  # the store is read-only, or another forge is doing the same
        replace_file(path, answer.as_json().encode())
        for old in sorted(Path(path).parent.iterdir(), key=os.path.getmtime)[:-_KEPT_ANSWERS]:
            old.unlink()
