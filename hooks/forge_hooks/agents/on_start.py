"""A conversation begins, or loses its history: the model is told that forge is there."""

from __future__ import annotations

from forge_analyzers.session.marks import keep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from forge_analyzers.git.location import Location
    from forge_hooks.agents.event import Event

INTRODUCTION = (
    "In this repository, the diff of each turn is held against the user's request. Changes that it"
    " does not ask for, leftover files and weakened tests are reported to the user.\n"
    "A claim that tests pass is checked against the test runs that were seen.\n"
    "`git forge lean` shows what goes beyond the request, and `git forge tests` which tests the"
    " change may break."
)


def wanted(event: Event, where: Location) -> bool:
    return True


def respond(event: Event, where: Location) -> str | None:
    if event.occasion == "compacting":  # whatever is said now would be lost with the rest
        keep(where.common_dir, event.session, "to say", INTRODUCTION)
        return None
    if event.occasion == "fork":
        from forge_analyzers.base.journal import Journal

        # The host does not say of what. Its transcript may, and is asked first.
        keep(where.common_dir, event.session, "forked from", Journal(where.git_dir).session())
        return None
    return INTRODUCTION
