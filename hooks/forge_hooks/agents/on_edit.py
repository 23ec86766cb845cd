"""Before an edit: the advice, once for each symbol."""

import os

from forge_analyzers.base.text import start_of_file
from forge_analyzers.git.location import Location, locate, path_within
from forge_analyzers.session.advice import advise
from forge_analyzers.session.marks import first_time, kept
from forge_hooks.agents.event import Event

_MAX_EDITS = 6  # of a patch that holds many


def wanted(event: Event, where: Location) -> bool:
    return bool(event.edits)


def respond(event: Event, here: Location) -> str | None:
    messages = []
    for edit in event.edits[:_MAX_EDITS]:
        full = os.path.join(event.folder, edit.path)
        where = locate(os.path.dirname(full))  # a worktree may lie inside another
        if not (where and (path := path_within(where.root, full))):
            continue
        _at_first_edit(event, where)
        advice = advise(
            where, path, edit.line_in(start_of_file(full)), event.session, may_parse=False
        )
        for kind, message in advice.notes:
            place = path if kind == "scope" else f"{path} {advice.symbol}"
            about = "" if kind == "tests" else message
            if first_time(where.common_dir, event.session, event.subagent, kind, place, about):
                messages.append(message)
    return "\n".join(dict.fromkeys(messages))


def _at_first_edit(event: Event, where: Location) -> None:
    """Of each prompt, in each worktree."""
    prompt = kept(where.common_dir, event.session, "prompt")
    if prompt and first_time(where.common_dir, event.session, "edit", prompt, where.root):
        from forge_hooks.agents.conversation import follow_into_worktree, note_context

        follow_into_worktree(event, where)
        if not event.subagent:
            note_context(event, where)
