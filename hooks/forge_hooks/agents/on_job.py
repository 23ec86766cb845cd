"""News of a command that the host left running: it is recorded when it has ended."""

from __future__ import annotations

from forge_analyzers.runners.command_line import checks_in
from forge_hooks.agents.jobs import add_output, finish_job, has_jobs, start_job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from forge_analyzers.git.location import Location
    from forge_hooks.agents.event import Event


def wanted(event: Event, where: Location) -> bool:
    return bool(checks_in(event.command)) if event.command else has_jobs(event, where)


def respond(event: Event, where: Location) -> str | None:
    if event.command:
        start_job(event, where, event.job, event.log)
    elif event.is_running:
        add_output(event, where)
    else:
        return finish_job(event, where)
    return None
