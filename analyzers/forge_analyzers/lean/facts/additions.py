"""Everything of a known kind that a change adds, and what the task says about each."""

from collections.abc import Iterator
from functools import cache

from forge_analyzers.lean.facts import dependencies, in_code, in_prose
from forge_analyzers.lean.parsed import Added, ParsedChange


def find_additions(parsed: ParsedChange) -> list[Added]:
    """In the order of the change. With no task in sight, nothing is known to be unasked."""
    task = parsed.task
    found = [*in_code.find(parsed), *in_prose.find(parsed), *dependencies.find(parsed)]
    found += _forbidden_renames(parsed)
    # An alias may show both in its code and in its comment.
    found = [*{(each.kind, each.name, each.file, each.line): each for each in found}.values()]
    order = {file.path: position for position, file in enumerate(parsed.files)}
    found.sort(key=lambda added: (order[added.file.path], added.line))
    if task is None:
        return [added._replace(asked=True) for added in found]
    forbids, mentions = cache(task.forbids), cache(task.mentions)

    def held_to_task(added: Added) -> Added:
        if added.known_as and task.spells(added.known_as):
            return added._replace(asked=True)
        if forbids(added.kind):
            return added._replace(asked=False, forbidden=True)
        if added.kind == "dependency" and task.is_plan:
            return added  # a plan names each package that it needs
        return added._replace(asked=added.asked or task.points_elsewhere or mentions(added.kind))

    return [held_to_task(added) for added in found]


def _forbidden_renames(parsed: ParsedChange) -> Iterator[Added]:
    """Renames are too often needed to be worth listing otherwise."""
    renamed = [each for each in parsed.definitions if each.status == "renamed"]
    if renamed and parsed.task and parsed.task.forbids("rename"):
        for file, symbol, _, was in renamed:
            if was and file.kind == "source":
                name = f"{was.name} to {symbol.name}"
                yield Added("rename", name, file, symbol.line, known_as=symbol.name)
