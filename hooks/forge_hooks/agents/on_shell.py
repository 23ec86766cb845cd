"""After a shell command: record it if it ran a check, and speak of a loop at once."""

from __future__ import annotations

from forge_analyzers.runs.command_line import checks_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from forge_analyzers.git.location import Location
    from forge_hooks.agents.event import Event


def wanted(event: Event) -> bool:
    return not event.interrupted and bool(checks_in(event.command))


def respond(event: Event, where: Location) -> str | None:
    from forge_analyzers.runs.observe import record_observed

    return record_observed(
        where, event.session, event.folder, event.command, event.text, event.exit_code
    )
