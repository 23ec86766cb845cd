"""An agent's shell commands: each check is recorded as a run, at once or when it has ended."""

import os
import time
from glob import iglob

from forge_analyzers.base.journal import Journal
from forge_analyzers.base.redaction import redact
from forge_analyzers.base.text import decode
from forge_analyzers.evidence.observing import (
    Observed,
    log_written_by,
    record_observed,
    tree_beside_log,
)
from forge_analyzers.git.location import Location
from forge_analyzers.git.repo import open_repo
from forge_analyzers.runners.command_line import appends_output
from forge_analyzers.runners.shell import runs_in_background
from forge_analyzers.session.event import Event
from forge_analyzers.session.record import Job, Session

# Of a long log, a hook has time for the start, which names the tool, and the end with its verdict.
_START_BYTES = 256 * 1024
_END_BYTES = 1280 * 1024
_FRESH_SECONDS = 120
_GIVEN_UP_SECONDS = 6 * 3600
_QUIET_SECONDS = 5
_HOOK_DELAY_SECONDS = 10  # a quick job may have ended before forge heard of its start


def after_check(event: Event, where: Location, session: Session) -> str | None:
    """Gives the advice on a loop, if there is news of one."""
    if event.kind == "job" or runs_in_background(event.command):
        return _follow_job(event, where, session)
    # In `make && pytest > out.log` the tests may never start, and the log is then an old one.
    last_run = next(Journal(where.git_dir).read("run"), {"at": 0})
    since = max(last_run["at"], time.time() - _FRESH_SECONDS)
    seen = Observed(event.command, event.folder, event.text, event.exit_code, event.interrupted)
    seen = seen._replace(is_partial=event.is_partial, launched=session.launched)
    return _record(where, session, seen, event.log, since)


def record_ended_jobs(where: Location, session: Session) -> str | None:
    """For jobs of whose end no event has told, where their log shows it."""
    advice = None
    for name, job in [*session.jobs.items()]:
        if job["root"] == where.root and _has_ended(job):
            advice = _record_job(where, session, name, None, False) or advice
        elif job["started"] < time.time() - _GIVEN_UP_SECONDS:
            del session.jobs[name]
    return advice


def _follow_job(event: Event, where: Location, session: Session) -> str | None:
    name = event.job or redact(event.command)
    if event.command:
        written = log_written_by(event.command, event.folder)
        session.jobs[name] = Job(
            command=redact(event.command),
            folder=event.folder,
            root=where.root,
            tree=tree_beside_log(open_repo(where.root), written)[0],
            log="",
            output="",
            started=time.time() - _HOOK_DELAY_SECONDS,
        )
    job = session.jobs.get(name)
    if job is None or job["root"] != where.root:
        return None
    # A host may give all of the output again, or only what is new.
    earlier, later = job["output"], redact(event.text[-_END_BYTES:])
    whole = later if later.startswith(earlier.rstrip()) else f"{earlier}\n{later}"
    job["output"], job["log"] = whole[-_END_BYTES:], event.log or job["log"]
    if event.is_running or event.command:
        return None
    return _record_job(where, session, name, event.exit_code, event.interrupted)


def _record_job(
    where: Location, session: Session, name: str, exit_code: int | None, interrupted: bool
) -> str | None:
    job = session.jobs.pop(name)
    seen = Observed(job["command"], job["folder"], job["output"], exit_code, interrupted)
    return _record(where, session, seen._replace(tree=job["tree"]), job["log"], job["started"])


def _record(
    where: Location, session: Session, seen: Observed, saved: str, since: float
) -> str | None:
    """The output is best read from the file that the command wrote, or else the host's `saved`."""
    written, output = log_written_by(seen.command, seen.folder), ""
    if os.path.isfile(written) and os.path.getmtime(written) < since:
        seen = seen._replace(log="old")
    elif os.path.isfile(written):
        start, size = session.log_sizes.get(written, 0), os.path.getsize(written)
        session.log_sizes[written] = size
        output = _ends_of(written, start if appends_output(seen.command) and start < size else 0)
        seen = seen._replace(log="read" if output else None)
    if output := output or _ends_of(saved):
        seen = seen._replace(output=output, is_partial=False)
    elif len(seen.output) > _START_BYTES + _END_BYTES:
        seen = seen._replace(output=seen.output[:_START_BYTES] + seen.output[-_END_BYTES:])
    return record_observed(where, session.id, seen)


def _ends_of(path: str, offset: int = 0) -> str:
    """Empty for what is not a file that can be read."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        file.seek(offset)
        start = file.read(_START_BYTES)
        file.seek(max(os.path.getsize(path) - _END_BYTES, file.tell()))
        return decode(start + file.read(_END_BYTES))


def _has_ended(job: Job) -> bool:
    log = log_written_by(job["command"], job["folder"]) or job["log"]
    if not (os.path.isfile(log) and os.path.getsize(log)) or os.path.getmtime(log) < job["started"]:
        return False
    if not os.path.isdir("/proc/self/fd"):
        return os.path.getmtime(log) < time.time() - _QUIET_SECONDS
    return os.path.realpath(log) not in map(_target_of, iglob("/proc/[0-9]*/fd/*"))


def _target_of(link: str) -> str:
    try:
        return os.readlink(link)
    except OSError:  # closed meanwhile, or another user's
        return ""
