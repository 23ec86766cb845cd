"""Checks that are still running when their tool call returns, kept until their result is known."""

from __future__ import annotations

import json
import os
import time

from forge_analyzers.base.state import cache_folder, replace_file
from forge_analyzers.session.marks import name_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from forge_analyzers.git.location import Location
    from forge_hooks.agents.event import Event

    class Job(TypedDict):
        command: str
        folder: str
        tree: str | None  # the files that it started on
        log: str  # the host's own file of its output
        written: str  # the file to which the command itself sends it
        output: str  # so far, where the host gives it in pieces
        started: float


_MAX_OUTPUT = 1024 * 1024
_GIVEN_UP_SECONDS = 6 * 3600
_QUIET_SECONDS = 5
_HOOK_DELAY_SECONDS = 10  # a quick job may have ended before forge heard of its start


def has_jobs(event: Event, where: Location) -> bool:
    return bool(_paths(event, where))


def start_job(event: Event, where: Location, name: str, log: str) -> None:
    from forge_analyzers.base.redaction import redact
    from forge_analyzers.evidence.observing import log_written_by, tree_beside_log
    from forge_analyzers.git.repo import open_repo

    written = log_written_by(event.command, event.folder)
    job: Job = {
        "command": redact(event.command),
        "folder": event.folder,
        "tree": tree_beside_log(open_repo(where.root), written)[0],
        "log": log,
        "written": written,
        "output": "",
        "started": time.time(),
    }
    _save(_path(event, where, name), job, event.text)


def add_output(event: Event, where: Location) -> None:
    path = _path(event, where, event.job)
    if job := _load(path):
        _save(path, job, event.text)


def finish_job(event: Event, where: Location) -> str | None:
    """Gives the advice on a loop, if there is news of one."""
    path = _path(event, where, event.job)
    job = _load(path)
    if job is None:
        return None
    os.remove(path)
    job["output"], job["log"] = _joined(job["output"], event.text), event.log or job["log"]
    return _record(event, where, job, event.exit_code, event.interrupted)


def settle_jobs(event: Event, where: Location) -> str | None:
    """Records those of whose end no event has told, where their log shows it."""
    advice = None
    for path in sorted(_paths(event, where), key=os.path.getmtime):
        job = _load(path)
        if job and _has_ended(job):
            os.remove(path)
            advice = _record(event, where, job, None, False) or advice
        elif job is None or job["started"] < time.time() - _GIVEN_UP_SECONDS:
            os.remove(path)
    return advice


def _record(
    event: Event, where: Location, job: Job, exit_code: int | None, interrupted: bool
) -> str | None:
    from forge_analyzers.evidence.observing import Observed, record_observed
    from forge_hooks.agents.written_logs import take_unread

    seen = Observed(job["command"], job["folder"], job["output"], exit_code, interrupted)
    seen = seen._replace(written=job["written"])
    start = take_unread(where.common_dir, job["written"], job["command"])
    # A job of the shell has no log but the one that it writes.
    saved = "" if job["log"] == job["written"] else job["log"]
    seen = seen.with_log(saved, job["started"] - _HOOK_DELAY_SECONDS, start)
    return record_observed(where, event.session, seen, job["tree"])


def _has_ended(job: Job) -> bool:
    log = job["written"] or job["log"]
    if not os.path.isfile(log) or not os.path.getsize(log):
        return False
    changed = os.path.getmtime(log)
    if changed < job["started"] - _HOOK_DELAY_SECONDS:
        return False  # an earlier run's
    if not os.path.isdir("/proc/self/fd"):
        return changed < time.time() - _QUIET_SECONDS
    from glob import iglob

    real = os.path.realpath(log)
    return not any(_target_of(link) == real for link in iglob("/proc/[0-9]*/fd/*"))


def _target_of(link: str) -> str:
    try:
        return os.readlink(link)
    except OSError:  # closed meanwhile, or another user's
        return ""


def _joined(earlier: str, later: str) -> str:
    """A host may give all of the output again, or only what is new."""
    return later if later.startswith(earlier.rstrip()) else f"{earlier}\n{later}"


def _save(path: str, job: Job, more_output: str) -> None:
    from forge_analyzers.base.redaction import redact

    job["output"] = _joined(job["output"], redact(more_output[-_MAX_OUTPUT:]))[-_MAX_OUTPUT:]
    replace_file(path, json.dumps(job).encode())


def _load(path: str) -> Job | None:
    try:
        with open(path, "rb") as file:
            job: Job = json.load(file)
    except (OSError, ValueError):
        return None
    return job


def _folder(where: Location) -> str:
    return os.path.join(cache_folder(where.common_dir), "jobs")


def _path(event: Event, where: Location, name: str) -> str:
    return os.path.join(_folder(where), name_for(event.session, where.root) + name_for(name))


def _paths(event: Event, where: Location) -> list[str]:
    folder, own = _folder(where), name_for(event.session, where.root)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, n) for n in names if n.startswith(own) and "." not in n]
