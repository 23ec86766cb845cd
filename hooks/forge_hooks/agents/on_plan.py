"""The person has approved a plan, which so becomes a part of the task."""

from forge_analyzers.git.location import Location
from forge_analyzers.session.opening import MAX_PLAN_CHARACTERS, add_to_task
from forge_analyzers.session.work import Work
from forge_hooks.agents.event import Event
from forge_hooks.agents.on_prompt import task_to_add_to


def wanted(event: Event, where: Location) -> bool:
    return bool(event.text.strip())


def respond(event: Event, where: Location) -> None:
    work, plan = Work(where.root, event.session), event.text[: 5 * MAX_PLAN_CHARACTERS]
    task = task_to_add_to(work, event.session)
    add_to_task(work.repo, task, "" if task.text else "Carry out the plan.", plan)
