"""After a shell command: record it if it ran a check, and speak of a loop at once."""

from __future__ import annotations

from forge_analyzers.evidence.runs import unrecorded_command
from forge_analyzers.runners.command_line import checks_in
from forge_analyzers.runners.shell import runs_in_background
from forge_hooks.agents.jobs import has_jobs, settle_jobs, start_job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from forge_analyzers.git.location import Location
    from forge_hooks.agents.event import Event


def wanted(event: Event, where: Location) -> bool:
    return bool(_check_in(event)) or has_jobs(event, where)


def respond(event: Event, where: Location) -> str | None:
    earlier = settle_jobs(event, where)
    if not (command := _check_in(event)):
        return earlier
    from forge_analyzers.evidence.observing import Observed, log_written_by, record_observed

    written = log_written_by(command, event.folder)
    if runs_in_background(command):
        if written:
            start_job(event, where, written, written)
        return earlier
    start = None
    if written:
        from forge_hooks.agents.written_logs import take_unread

        start = take_unread(where.common_dir, written, command)
    seen = Observed(command, event.folder, event.text, event.exit_code, event.interrupted, written)
    seen = seen._replace(is_partial=event.is_partial).with_log(event.log, start=start)
    return record_observed(where, event.session, seen) or earlier


def _check_in(event: Event) -> str | None:
    if checks_in(event.command):
        return event.command
    return unrecorded_command(event.command, event.text)
