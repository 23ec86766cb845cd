"""The scripts by which a project runs its tests. They are read, and never run to find out.

Each kind of script has a module with two functions:

- `test_call(project, folder)`: how a person would run that folder's tests, such as `make test`;
- `called(project, step)`: the commands that such a call runs, or None for a step of another kind.
"""

from collections.abc import Iterator

from forge_analyzers.base.steps import Step
from forge_analyzers.runners.tools import ProjectFiles
from forge_analyzers.runners.tools.scripts import (
    composer,
    just,
    make,
    npm,
    python_tasks,
    shell,
    tox,
)

# In order of preference within a folder, each with the family that it tests, if only one.
_KINDS = (
    (npm, npm.FAMILY),
    (composer, composer.FAMILY),
    (make, None),
    (just, None),
    (python_tasks, python_tasks.FAMILY),
    (shell, None),
    (tox, python_tasks.FAMILY),
)


def test_calls(project: ProjectFiles, folder: str, family: str) -> Iterator[tuple[Step, bool]]:
    """Each with whether it runs that family's tests for certain, whatever program it starts."""
    for kind, tested in _KINDS:
        if tested in (None, family) and (call := kind.test_call(project, folder)):
            yield call, kind in (npm, composer)


def called(project: ProjectFiles, step: Step) -> list[Step] | None:
    found = (kind.called(project, step) for kind, _ in _KINDS)
    return next((commands for commands in found if commands is not None), None)
