"""What a change adds, by kind, and whether the task or the change itself accounts for each."""

from forge_analyzers.lean.additions import (
    aliases,
    comments,
    documents,
    layers,
    logs,
    options,
    packages,
    resilience,
    surface,
)
from forge_analyzers.lean.additions.added import KINDS, Added, Standing
from forge_analyzers.lean.additions.survey import Survey
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.task.task import Task

_FINDERS = (options, surface, layers, resilience, logs, aliases, comments, documents, packages)
_SMALL_CHANGE = 150  # reviewable lines
_CONSEQUENCES = ("dependency", "suppression")  # of other code, and so no extras by themselves


def find_additions(parsed: ParsedChange) -> list[Added]:
    """In the order of the change."""
    survey = Survey(parsed)
    found = [_held_to_task(added, parsed.task) for each in _FINDERS for added in each.find(survey)]
    order = {file.path: position for position, file in enumerate(parsed.files)}
    found.sort(key=lambda added: (order[added.file.path], added.line))
    return _with_piles(found, parsed)


def _held_to_task(added: Added, task: Task | None) -> Added:
    """Where the task is out of sight, nothing is known to be unasked."""
    wish = added.wish or KINDS[added.kind].wish
    if task is None or _is_named(added, task):
        return added._replace(standing=Standing.ACCOUNTED)
    if task.forbids(wish):
        return added._replace(standing=Standing.FORBIDDEN)
    if added.standing is Standing.ACCOUNTED or (added.kind == "dependency" and task.is_plan):
        return added  # a plan names each package that it needs
    if task.points_elsewhere or task.wants(wish):
        return added._replace(standing=Standing.ACCOUNTED)
    return added


def _is_named(added: Added, task: Task) -> bool:
    """One shared word is not enough: the task has to have all of a name."""
    return any(task.spells(name) for name in added.known_as)


def _with_piles(found: list[Added], parsed: ParsedChange) -> list[Added]:
    task = parsed.task
    is_small = task and not task.is_plan
    unasked = [added for added in found if added.standing >= Standing.UNASKED]
    if not is_small or (parsed.stats.reviewable or 0) > _SMALL_CHANGE or not _is_pile(unasked):
        return found
    return [
        added._replace(standing=Standing.PILED) if added.standing is Standing.UNASKED else added
        for added in found
    ]


def _is_pile(unasked: list[Added]) -> bool:
    """Three routes or sections are one thing in three parts, but each log call stands alone."""
    kinds = [added.kind for added in unasked if added.kind not in _CONSEQUENCES]
    return len(set(kinds)) > 1 or kinds.count("log") > 1
