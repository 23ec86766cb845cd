"""An agent's shell commands: each check is recorded as a run, at once or when it has ended."""

import os
import time
import zlib

from forge_analyzers.evidence.runs import unrecorded_command
from forge_analyzers.git.location import Location
from forge_analyzers.runners.command_line import appends_output, checks_in
from forge_analyzers.runners.shell import runs_in_background
from forge_analyzers.session.event import Event
from forge_analyzers.session.record import Job, LogRead, Session, all_sessions

_MAX_OUTPUT = 1024 * 1024
_CHECKED_BYTES = 4096
_GIVEN_UP_SECONDS = 6 * 3600
_QUIET_SECONDS = 5
_HOOK_DELAY_SECONDS = 10  # a quick job may have ended before forge heard of its start


def after_command(event: Event, where: Location, session: Session) -> str | None:
    """Gives the advice on a loop, if there is news of one."""
    if event.kind == "job":
        return _follow_job(event, where, session)
    earlier = record_ended_jobs(where, session)
    is_check = checks_in(event.command)
    command = event.command if is_check else unrecorded_command(event.command, event.text)
    if not command:
        return earlier
    from forge_analyzers.evidence.observing import Observed, log_written_by, record_observed

    written = log_written_by(command, event.folder)
    if runs_in_background(command):
        if written:
            session.jobs[written] = _new_job(event, where, written)
        return earlier
    seen = Observed(command, event.folder, event.text, event.exit_code, event.interrupted, written)
    start = _take_unread(where, session, written, command)
    seen = seen._replace(is_partial=event.is_partial).with_log(event.log, start=start)
    return record_observed(where, session.id, seen) or earlier


def record_ended_jobs(where: Location, session: Session) -> str | None:
    """For jobs of whose end no event has told, where their log shows it."""
    advice = None
    for name, job in [*session.jobs.items()]:
        if job["root"] == where.root and _has_ended(job):
            advice = _record(where, session, session.jobs.pop(name), None, False) or advice
        elif job["started"] < time.time() - _GIVEN_UP_SECONDS:
            del session.jobs[name]
    return advice


def _follow_job(event: Event, where: Location, session: Session) -> str | None:
    job = session.jobs.get(event.job)
    if event.command:
        if checks_in(event.command):
            session.jobs[event.job] = _new_job(event, where, event.log)
    elif job and event.is_running:
        _add_output(job, event.text)
    elif job and job["root"] == where.root:
        del session.jobs[event.job]
        _add_output(job, event.text)
        job["log"] = event.log or job["log"]
        return _record(where, session, job, event.exit_code, event.interrupted)
    return None


def _new_job(event: Event, where: Location, log: str) -> Job:
    from forge_analyzers.base.redaction import redact
    from forge_analyzers.evidence.observing import log_written_by, tree_beside_log
    from forge_analyzers.git.repo import open_repo

    written = log_written_by(event.command, event.folder)
    job = Job(
        command=redact(event.command),
        folder=event.folder,
        root=where.root,
        tree=tree_beside_log(open_repo(where.root), written)[0],
        log=log,
        written=written,
        output="",
        started=time.time(),
    )
    _add_output(job, event.text)
    return job


def _add_output(job: Job, text: str) -> None:
    """A host may give all of the output again, or only what is new."""
    from forge_analyzers.base.redaction import redact

    earlier, later = job["output"], redact(text[-_MAX_OUTPUT:])
    whole = later if later.startswith(earlier.rstrip()) else f"{earlier}\n{later}"
    job["output"] = whole[-_MAX_OUTPUT:]


def _record(
    where: Location, session: Session, job: Job, exit_code: int | None, interrupted: bool
) -> str | None:
    from forge_analyzers.evidence.observing import Observed, record_observed

    command, written = job["command"], job["written"]
    seen = Observed(command, job["folder"], job["output"], exit_code, interrupted, written)
    start = _take_unread(where, session, written, command)
    # A job of the shell has no log but the one that it writes.
    saved = "" if job["log"] == written else job["log"]
    seen = seen.with_log(saved, job["started"] - _HOOK_DELAY_SECONDS, start)
    return record_observed(where, session.id, seen, job["tree"])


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


def _take_unread(where: Location, session: Session, log: str, command: str) -> int | None:
    """Where the command's own output starts in its log, once. None if it has written nothing.

    In `make && pytest > out.log` the tests may never start, and the log is then an old one,
    perhaps of another conversation.
    """
    if not (os.path.isfile(log) and os.access(log, os.R_OK)):
        return None
    log, status = os.path.realpath(log), os.stat(log)
    reads = [s.logs[log] for s in (session, *all_sessions(where.common_dir)) if log in s.logs]
    last = max(reads, key=lambda read: read["modified"], default=None)
    if last and last["modified"] == status.st_mtime_ns:
        return None
    session.logs[log] = LogRead(
        modified=status.st_mtime_ns, size=status.st_size, checksum=_checksum(log, status.st_size)
    )
    if last and appends_output(command) and last["checksum"] == _checksum(log, last["size"]):
        return last["size"]
    return 0


def _checksum(log: str, end: int) -> int:
    with open(log, "rb") as file:
        file.seek(max(end - _CHECKED_BYTES, 0))
        return zlib.crc32(file.read(min(end, _CHECKED_BYTES)))
