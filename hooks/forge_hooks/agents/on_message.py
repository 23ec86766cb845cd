"""The agent has said something, in a host whose stop does not bring its last message."""

from forge_analyzers.git.location import Location
from forge_hooks.agents.conversation import keep_message
from forge_hooks.agents.event import Event


def wanted(event: Event, where: Location) -> bool:
    return bool(event.text.strip())


def respond(event: Event, where: Location) -> None:
    keep_message(event, where, event.text)
